//! What it costs to run a command that does nothing.

use crate::Result;
use crate::bench::{self, Bench};
use crate::race::Race;

pub fn run(bench: &Bench) -> Result {
    let Some(mut timeout) = bench.peer("timeout", &["10", "bash", "-c", "true"]) else {
        return Ok(());
    };
    let mut xrun = bench.tool("xrun", &["true"]);
    Race::new(bench, 501)
        .enter("xrun true", || Ok(bench::run(&mut xrun)?.took))
        .enter("timeout 10 bash -c true", || Ok(bench::run(&mut timeout)?.took))
        .target(Some(1.6))
        .run()
}
