//! Peak resident memory during a capture, as the kernel records it. Needs Linux and GNU time.

use crate::Result;
use crate::bench::{self, Bench};
use crate::capture::{MARKER, check_copy};
use crate::corpus::Style;
use crate::masking::SECRETS;
use crate::race::verdict;
use std::fs;

const TARGET_MIB: f64 = 8.0;

pub fn run(bench: &Bench) -> Result {
    let Some(mut timed) = bench.peer("time", &["-f", "%M", "-o", "caller.kib"]) else {
        return Ok(());
    };
    let corpus = bench.corpus(Style::Plain)?;
    // Nobody waits for the supervisor, so its child reads the peak once all the output is written.
    let job = format!(
        "cat {corpus} && grep VmHWM /proc/$PPID/status > supervisor.kib \
         && awk '/^Private/ {{ sum += $2 }} END {{ print sum }}' /proc/$PPID/smaps_rollup > private.kib"
    );
    let xrun = bench.tool("xrun", &[&MARKER[..], &["--bg-after", "never", &job]].concat());
    bench::run(timed.arg(xrun.get_program()).args(xrun.get_args()).envs(SECRETS))?;
    check_copy(&bench.file(corpus), &bench.last_log()?)?;
    bench.forget_jobs()?;

    let (caller, supervisor) = (read_mib(bench, "caller.kib")?, read_mib(bench, "supervisor.kib")?);
    // Most of the supervisor's pages are its caller's too, since it is a fork.
    let both = caller + read_mib(bench, "private.kib")?;
    print(&format!("xrun, capturing {}", bench.size()), caller, "");
    print("its supervisor", supervisor, "");
    print(
        "both, with shared pages counted once",
        both,
        &verdict(both < TARGET_MIB, &format!("{TARGET_MIB} MiB")),
    );

    let pipeline = format!("cat {corpus} | command time -f %M -o cat.kib cat > copy");
    let Some(mut piped) = bench.peer("bash", &["-c", &pipeline]) else { return Ok(()) };
    bench::run(&mut piped)?;
    check_copy(&bench.file(corpus), &bench.file("copy"))?;
    fs::remove_file(bench.file("copy"))?;
    print("the cat of | cat > file", read_mib(bench, "cat.kib")?, "");
    Ok(())
}

/// The first number in a file, taken as KiB.
pub fn read_mib(bench: &Bench, name: &str) -> Result<f64> {
    let text = fs::read_to_string(bench.file(name))?;
    let kib = text.split_whitespace().find_map(|word| word.parse::<u32>().ok());
    Ok(f64::from(kib.ok_or_else(|| format!("no figure in {name}: {text:?}"))?) / 1024.0)
}

pub fn print(label: &str, mib: f64, remark: &str) {
    println!("  {label:44} {mib:7.1} MiB{remark}");
}
