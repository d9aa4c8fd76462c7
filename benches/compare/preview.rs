//! What it adds to the preview of a large log that the job failed.

use crate::Result;
use crate::bench::{self, Bench};
use crate::corpus::Style;
use crate::race::verdict;
use std::fs::File;
use std::time::Duration;

const TARGET: Duration = Duration::from_millis(500);
const ERROR: &str = "fatal: the planted error";

pub fn run(bench: &Bench) -> Result {
    let (plain, coloured) = (bench.corpus(Style::Plain)?, bench.corpus(Style::Coloured)?);
    let bytes = bench.file(plain).metadata()?.len();
    println!("  {}, with an error three fifths of the way in", bench.size());
    for (label, source, separator) in [
        ("a build log", format!("cat {plain}"), r"\n"),
        ("in colour", format!("cat {coloured}"), r"\n"),
        ("harmless words", "yes 'test error_path: 0 errors, 0 failed ... ok'".into(), r"\n"),
        ("one error line, repeated", "yes 'error: connection reset'".into(), r"\n"),
        ("one giant line", r"tr \\0 x </dev/zero".into(), " "),
    ] {
        let part = |fifths: u64| format!("{source} | head -c {}", bytes / 5 * fifths);
        let job = format!("{}; printf '{separator}{ERROR}{separator}'; {}", part(3), part(2));
        let (passed, _) = time_preview(bench, &job, 0)?;
        let (failed, preview) = time_preview(bench, &job, 1)?;
        if !preview.contains(ERROR) {
            return Err(format!("{label}: the preview does not show the error").into());
        }
        let added = failed.saturating_sub(passed);
        let judged = verdict(added < TARGET, &format!("{TARGET:?}"));
        println!("  {label:44} {:7} ms more than a success{judged}", added.as_millis());
    }
    Ok(())
}

/// Runs a job that ends with `status`, and returns its preview with the median time that took.
fn time_preview(bench: &Bench, job: &str, status: u8) -> Result<(Duration, String)> {
    let id = bench::run(&mut bench.tool("xbg", &[&format!("{job}; exit {status}")]))?.stdout;
    // Its status is the job's.
    bench.tool("xcheck", &[id.trim_end(), "--wait"]).output()?;
    // Otherwise the kernel writes the log back in the middle of the runs.
    File::open(bench.last_log()?)?.sync_all()?;
    let mut xlog = bench.tool("xlog", &["last", "--preview", "medium"]);
    let mut runs: Vec<_> =
        (0..bench.rounds.unwrap_or(7)).map(|_| bench::run(&mut xlog)).collect::<Result<_>>()?;
    bench.forget_jobs()?;
    runs.sort_by_key(|run| run.took);
    let median = runs.swap_remove(runs.len() / 2);
    Ok((median.took, median.stdout))
}
