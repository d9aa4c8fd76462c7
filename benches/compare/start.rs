//! What it costs to run a command that does nothing.

use crate::Result;
use crate::bench::{self, Bench};
use crate::queues::Queue;
use crate::race::Race;

pub fn run_foreground(bench: &Bench) -> Result {
    let queues = Queue::all(bench)?;
    // With `; :`, bash has to run the text itself.
    for (own, peers, target) in [
        (
            &["true; :"][..],
            &["bash", "-c", "true; :"][..],
            if bench.is_static()? { 1.1 } else { 1.2 },
        ),
        (&["/bin/true", "x"], &["/bin/true", "x"], 1.3),
    ] {
        let Some(mut timeout) = bench.peer("timeout", &[&["10"], peers].concat()) else {
            return Ok(());
        };
        let (mut xrun, command) = (bench.tool("xrun", own), peers.join(" "));
        let mut race = Race::new(bench, 1001)
            .enter(format!("xrun {}", own.join(" ")), || Ok(bench::run(&mut xrun)?.took))
            .enter(format!("timeout 10 {command}"), || Ok(bench::run(&mut timeout)?.took));
        if let Some(tsp) = queues.iter().find(|queue| queue.name == "tsp") {
            let mut tsp = tsp.command(&[&["-f"], peers].concat());
            race = race.enter(format!("tsp -f {command}"), move || Ok(bench::run(&mut tsp)?.took));
        }
        race.target(Some(target)).run()?;
    }
    Ok(())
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
