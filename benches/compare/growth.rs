//! Whether a call's time and memory grow faster than its work. Needs Linux, GNU time and `script`.

use crate::Result;
use crate::bench::{self, Bench};
use crate::race::verdict;
use rustix::process::{Pid, Signal, kill_process};
use std::fs;
use std::process::Stdio;
use std::time::Duration;

/// Ten times the work, with room for noise.
const MOST_GROWTH: f64 = 15.0;
const MOST_TOP_PERCENT: f64 = 2.0;
const TOP_WATCHED: Duration = Duration::from_secs(20);
/// Each with the number of turns that it can take, since the last two use their work up.
const OF_FAILURES: [(&str, usize); 6] = [
    ("xcheck", 5),
    ("xcheck --all --json", 5),
    ("xcheck --green --json", 5),
    ("xjob context", 5),
    ("xcheck --events --json", 1),
    ("xcheck --ack --json", 1),
];
const OF_LOST: [(&str, usize); 3] =
    [("xcheck", 5), ("xcheck --green --json", 5), ("xstop --all", 1)];

#[derive(Clone, Copy)]
struct Cost {
    ms: f64,
    mib: f64,
}

pub fn run(bench: &Bench) -> Result {
    if bench.peer("time", &[]).is_none() || bench.peer("script", &[]).is_none() {
        return Ok(());
    }
    compare(bench, "jobs, each a failure and an event", 1000, &OF_FAILURES, fail)?;
    compare(bench, "lost jobs", 20, &OF_LOST, lose)
}

fn compare(
    bench: &Bench,
    what: &str,
    few: usize,
    calls: &[(&str, usize)],
    make: fn(&Bench, usize) -> Result,
) -> Result {
    let costs = |count| -> Result<Vec<Cost>> {
        make(bench, count)?;
        let costs = calls.iter().map(|&(call, turns)| least_cost(bench, call, turns)).collect();
        bench.forget_jobs().and(costs)
    };
    let (small, large) = (costs(few)?, costs(few * 10)?);
    println!("  from {few} to {} {what}", few * 10);
    for ((call, _), (small, large)) in calls.iter().zip(small.iter().zip(large)) {
        let growth = (large.ms / small.ms).max(large.mib / small.mib);
        println!(
            "  {call:28} {:7.1} to {:7.1} ms, {:5.1} to {:5.1} MiB{}",
            small.ms,
            large.ms,
            small.mib,
            large.mib,
            verdict(growth < MOST_GROWTH, &format!("{MOST_GROWTH}x"))
        );
    }
    Ok(())
}

fn fail(bench: &Bench, count: usize) -> Result {
    for number in 0..count {
        bench::run(&mut bench.tool("xbg", &[&format!("exit 1 # {number}")]))?;
    }
    let percent = idle_top(bench)?;
    let judged = verdict(percent < MOST_TOP_PERCENT, &format!("{MOST_TOP_PERCENT}%"));
    println!(
        "  {:44} {percent:7.2}% of a core{judged}",
        format!("xjob top, with {count} open failures")
    );
    Ok(())
}

fn lose(bench: &Bench, count: usize) -> Result {
    for _ in 0..count {
        let started = bench::run_and_leave(&mut bench.tool("xbg", &["--json", "sleep", "600"]))?;
        let report: serde_json::Value = serde_json::from_str(&started.stdout)?;
        let pid =
            report["supervisor_pid"].as_i64().and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
        kill_process(pid.ok_or("a job has no supervisor")?, Signal::KILL)?;
    }
    Ok(())
}

/// A call that hands events over in parts is repeated until it has none left.
fn least_cost(bench: &Bench, call: &str, turns: usize) -> Result<Cost> {
    let words: Vec<&str> = call.split(' ').collect();
    let tool = bench.tool(words[0], &[]);
    let mut least = Cost { ms: f64::MAX, mib: f64::MAX };
    for _ in 0..turns {
        let mut cost = Cost { ms: 0.0, mib: 0.0 };
        loop {
            let mut timed =
                bench.peer("time", &["-q", "-f", "%M", "-o", "peak.kib"]).ok_or("no time")?;
            let began = std::time::Instant::now();
            let output = timed.arg(tool.get_program()).args(&words[1..]).output()?;
            cost.ms += began.elapsed().as_secs_f64() * 1000.0;
            if !matches!(output.status.code(), Some(0 | 1)) {
                return Err(format!("`{call}` failed ({})", output.status).into());
            }
            cost.mib = cost
                .mib
                .max(fs::read_to_string(bench.file("peak.kib"))?.trim().parse::<f64>()? / 1024.0);
            if !call.contains("--events") || output.stdout.is_empty() {
                break;
            }
        }
        least = Cost { ms: least.ms.min(cost.ms), mib: least.mib.min(cost.mib) };
    }
    Ok(least)
}

/// Its share of a core once it has drawn its first screen.
fn idle_top(bench: &Bench) -> Result<f64> {
    let text = r#"stty rows 40 cols 120; echo $$ >top.pid; exec "$XJOB" top"#;
    let mut script = bench.peer("script", &["-qc", text, "/dev/null"]).ok_or("no script")?;
    script.env("XJOB", bench.tool("xjob", &[]).get_program()).env("TERM", "xterm");
    let mut terminal = script.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    std::thread::sleep(TOP_WATCHED / 4);
    let pid: i32 = fs::read_to_string(bench.file("top.pid"))?.trim().parse()?;
    // These two fields count the threads that have ended too, in hundredths of a second.
    let ticks = || -> Result<f64> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
        stat.split(' ').skip(13).take(2).map(|field| Ok(field.parse::<f64>()?)).sum()
    };
    let before = ticks()?;
    std::thread::sleep(TOP_WATCHED);
    let used = ticks()? - before;
    kill_process(Pid::from_raw(pid).ok_or("top has no id")?, Signal::TERM)?;
    terminal.wait()?;
    Ok(used / TOP_WATCHED.as_secs_f64())
}
