//! The memory and processor time of whatever looks after a silent job. Needs Linux.

use crate::Result;
use crate::bench::{self, Bench};
use crate::queues::Queue;
use crate::race::verdict;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, Instant};

const JOBS: usize = 50;
/// Past the minute after which a silent job's processes are first examined.
const WATCHED: Duration = Duration::from_secs(90);
const MOST_KIB: f64 = 450.0;
const MOST_PERCENT: f64 = 0.05;

pub fn run(bench: &Bench) -> Result {
    bench.make_fifo("fifo")?;
    let queues = Queue::all(bench)?;
    // Each job ends when this closes.
    let _fifo = File::options().read(true).write(true).open(bench.file("fifo"))?;
    let mut keepers = vec![("xjob", start(bench, "xjob", |words, _| bench.tool("xbg", words))?)];
    for queue in &queues {
        let add = |words: &[&str], number| {
            let mut add = queue.add(words);
            // One folder's jobs would take turns.
            add.env("NQDIR", format!("nq{number}"));
            add
        };
        keepers.push((queue.name, start(bench, queue.name, add)?));
    }
    let busy = |pids| sum(pids, "schedstat", "");
    let before = keepers.iter().map(|(_, pids)| busy(pids)).collect::<Result<Vec<_>>>()?;
    std::thread::sleep(WATCHED);
    for ((name, pids), before) in keepers.iter().zip(before) {
        let kib = sum(pids, "smaps_rollup", "Pss:")? / JOBS as f64;
        let percent = (busy(pids)? - before) / WATCHED.as_nanos() as f64 * 100.0 / JOBS as f64;
        let is_met = kib < MOST_KIB && percent < MOST_PERCENT;
        let judged = verdict(is_met, &format!("{MOST_KIB} KiB and {MOST_PERCENT}%"));
        let judged = if *name == "xjob" { judged.as_str() } else { "" };
        println!("  {name:44} {kib:7.0} KiB PSS and {percent:.4}% of a core a job{judged}");
    }
    Ok(())
}

/// Starts the jobs, and returns their parents.
fn start(
    bench: &Bench,
    name: &str,
    add: impl Fn(&[&str], usize) -> Command,
) -> Result<BTreeSet<String>> {
    // pueue puts a shell of its own in between.
    let parent = if name == "pueue" { "$(ps -o ppid= -p $PPID)" } else { "$PPID" };
    let text = format!("exec <fifo; echo {parent} >>{name}.pids; exec cat");
    for number in 0..JOBS {
        bench::run_and_leave(&mut add(&["sh", "-c", &text], number))?;
    }
    let started = Instant::now();
    while started.elapsed() < WATCHED {
        let listed = fs::read_to_string(bench.file(&format!("{name}.pids"))).unwrap_or_default();
        if listed.lines().count() == JOBS {
            return Ok(listed.split_whitespace().map(String::from).collect());
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    Err(format!("{name} did not start its jobs").into())
}

/// Adds up the number after `label` in a file of each thread, or for memory of each process.
pub fn sum(pids: &BTreeSet<String>, file: &str, label: &str) -> Result<f64> {
    let mut total = 0.0;
    for pid in pids {
        let threads = fs::read_dir(format!("/proc/{pid}/task"))?;
        for thread in threads.take(if label.is_empty() { usize::MAX } else { 1 }) {
            let text = fs::read_to_string(thread?.path().join(file))?;
            let figure =
                text.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next());
            total += figure.ok_or_else(|| format!("no figure in {file}"))?.parse::<f64>()?;
        }
    }
    Ok(total)
}
