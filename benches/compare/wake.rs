//! How soon a waiter returns. Each job is `cat` on a FIFO, and the clock starts at the write to it.

use crate::Result;
use crate::bench::{self, Bench};
use crate::queues::Queue;
use crate::race::Race;
use std::fs::File;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const JOB: [&str; 2] = ["cat", "fifo"];
/// Long enough for a waiter to start and block.
const SETTLING: Duration = Duration::from_millis(30);

#[derive(Clone, Copy, PartialEq)]
enum Trigger {
    Marker,
    Exit,
}

pub fn run(bench: &Bench) -> Result {
    bench.make_fifo("fifo")?;
    for (trigger, xrun, xcheck) in [
        (Trigger::Marker, &["--wake", "ready"][..], &["--wake", "ready"][..]),
        (Trigger::Exit, &[], &["--wait"]),
    ] {
        let (label, floor) = match trigger {
            Trigger::Marker => ("cat | grep -q", "grep -q ready < <(exec cat fifo 2>&-)"),
            Trigger::Exit => ("timeout", "exec timeout 10 cat fifo"),
        };
        let run = || lap(bench, bench.tool("xrun", &[xrun, &JOB].concat()), trigger);
        let check = || {
            let id = bench::run_and_leave(&mut bench.tool("xbg", &JOB))?.stdout;
            lap(bench, bench.tool("xcheck", &[xcheck, &[id.trim_end()]].concat()), trigger)
        };
        for (tool, flags, own) in
            [("xrun", xrun, &run as &dyn Fn() -> _), ("xcheck", xcheck, &check)]
        {
            Race::new(bench, 201)
                .enter(format!("{tool} {}", flags.join(" ")), own)
                .enter(label, || lap(bench, bench.shell(floor), trigger))
                .most_ms(1.5, Some(3.0))
                .target((flags == ["--wait"]).then_some(1.5))
                .run()?;
        }
    }
    // pueue's waiter looks every two seconds, and has been seen to miss the end for good.
    for queue in Queue::all(bench)?.into_iter().filter(|queue| queue.name != "pueue") {
        let wait = || {
            let id = bench::run_and_leave(&mut queue.add(&JOB))?.stdout;
            lap(bench, queue.command(&["-w", id.trim_end()]), Trigger::Exit)
        };
        Race::new(bench, 101).enter(format!("{}, waiting for the exit", queue.name), wait).run()?;
    }
    Ok(())
}

fn lap(bench: &Bench, mut waiter: Command, trigger: Trigger) -> Result<Duration> {
    let waiter = waiter.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let mut fifo = File::options().write(true).open(bench.file("fifo"))?;
    std::thread::sleep(SETTLING);
    let started = Instant::now();
    fifo.write_all(b"ready\n")?;
    let kept_open = (trigger == Trigger::Marker).then_some(fifo);
    let output = waiter.wait_with_output()?;
    let took = started.elapsed();
    drop(kept_open);
    bench::await_orphans();
    // A job that nobody adopted must have closed the FIFO before the next opens it.
    std::thread::sleep(SETTLING / 3);
    match output.status.success() {
        true => Ok(took),
        false => {
            Err(format!("a waiter failed: {}", String::from_utf8_lossy(&output.stderr)).into())
        }
    }
}
