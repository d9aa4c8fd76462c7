//! Whether each job costs more when many run at once.

use crate::Result;
use crate::bench::{self, Bench};
use std::fs::File;
use std::path::Path;
use std::time::Instant;

const JOB: &str = "exec <fifo; echo waiting; read -r _; echo ready; exec sleep 600";

pub fn run(bench: &Bench) -> Result {
    bench.make_fifo("fifo")?;
    for count in [100, 1000] {
        let [start, wake, stop] = measure(bench, count)?.map(|ms| ms / f64::from(count));
        let label = format!("{count} jobs at once");
        println!("  {label:44} {start:7.2} ms to start each, {wake:.2} to wake, {stop:.2} to stop");
        bench.forget_jobs()?;
    }
    Ok(())
}

fn measure(bench: &Bench, count: u32) -> Result<[f64; 3]> {
    let ms = |since: Instant| since.elapsed().as_secs_f64() * 1000.0;
    let fifo = File::options().read(true).write(true).open(bench.file("fifo"))?;
    let since = Instant::now();
    let start =
        |_| bench::run_and_leave(&mut bench.tool("xbg", &["--json", "--wake", "waiting", JOB]));
    let started = (0..count).map(start).collect::<Result<Vec<_>>>()?;
    let start = ms(since);
    let reports = started.iter().map(|run| serde_json::from_str(&run.stdout));
    let reports: Vec<serde_json::Value> = reports.collect::<serde_json::Result<_>>()?;

    let since = Instant::now();
    drop(fifo);
    for report in &reports {
        let id = report["id"].as_str().unwrap_or_default();
        bench::run(&mut bench.tool("xcheck", &[id, "--wake", "ready"]))?;
    }
    let wake = ms(since);

    let since = Instant::now();
    bench::run(&mut bench.tool("xstop", &["--all"]))?;
    let stop = ms(since);
    match reports.iter().find(|report| Path::new(&format!("/proc/{}", report["pid"])).exists()) {
        Some(report) => Err(format!("job {} outlived its stop", report["id"]).into()),
        None => Ok([start, wake, stop]),
    }
}
