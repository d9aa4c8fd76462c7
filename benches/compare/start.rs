//! What it costs to run a command that does nothing.

use crate::Result;
use crate::bench::{self, Bench};
use crate::queues::Queue;
use crate::race::Race;

pub fn run_foreground(bench: &Bench) -> Result {
    let Some(mut timeout) = bench.peer("timeout", &["10", "bash", "-c", "true"]) else {
        return Ok(());
    };
    let queues = Queue::all(bench)?;
    let mut xrun = bench.tool("xrun", &["true"]);
    let mut race = Race::new(bench, 1001)
        .enter("xrun true", || Ok(bench::run(&mut xrun)?.took))
        .enter("timeout 10 bash -c true", || Ok(bench::run(&mut timeout)?.took));
    if let Some(tsp) = queues.iter().find(|queue| queue.name == "tsp") {
        let mut tsp = tsp.command(&["-f", "bash", "-c", "true"]);
        race = race.enter("tsp -f bash -c true", move || Ok(bench::run(&mut tsp)?.took));
    }
    race.target(Some(if bench.is_static()? { 1.15 } else { 1.35 })).run()
}

pub fn run_background(bench: &Bench) -> Result {
    let mut xbg = bench.tool("xbg", &["true"]);
    let mut race = Race::new(bench, 301).enter("xbg true", || Ok(bench::run(&mut xbg)?.took));
    let queues = Queue::all(bench)?;
    let has_nq = queues.first().is_some_and(|queue| queue.name == "nq");
    for queue in &queues {
        let mut add = queue.add(&["true"]);
        race = race.enter(queue.name, move || Ok(bench::run(&mut add)?.took));
    }
    race.target(has_nq.then_some(2.2)).run()
}
