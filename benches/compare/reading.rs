//! Whether reading a little of a log costs more when the log is large.

use crate::Result;
use crate::bench::{self, Bench};
use crate::corpus::Style;
use crate::race::Race;
use std::fs::File;

pub fn run(bench: &Bench) -> Result {
    let corpus = bench.corpus(Style::Plain)?;
    let middle = (bench.file(corpus).metadata()?.len() / 2).to_string();
    for (name, source) in
        [("small", format!("tail -c 1024 {corpus}")), ("large", format!("cat {corpus}"))]
    {
        bench::run(&mut bench.tool("xrun", &["--bg-after", "never", "-n", name, &source]))?;
    }
    // Otherwise the kernel writes the log back in the middle of the race.
    File::open(bench.last_log()?)?.sync_all()?;
    for (tool, large, small) in [
        ("xlog", &["--tail", "100"][..], None),
        ("xlog", &["-n", "--tail", "100"], None),
        ("xlog", &["--limit", "10k", "--offset", &middle], Some(&["--limit", "10k"][..])),
        ("xcheck", &[], None),
    ] {
        let lap = |job, flags: &[&str]| {
            let run = bench::run(bench.tool(tool, flags).arg(job))?;
            match run.stdout.is_empty() && tool == "xlog" {
                true => Err("xlog printed nothing".into()),
                false => Ok(run.took),
            }
        };
        Race::new(bench, 201)
            .enter(format!("{tool} {}, {}", large.join(" "), bench.size()), || lap("large", large))
            .enter("on 1 KiB", || lap("small", small.unwrap_or(large)))
            .target(Some(2.0))
            .run()?;
    }
    Ok(())
}
