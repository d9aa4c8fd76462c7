//! Whether finished jobs slow the calls that come after them.

use crate::bench::{self, Bench};
use crate::race::Race;
use crate::{Result, start};

const KEPT: usize = 10_000;

pub fn run(bench: &Bench) -> Result {
    // Every command differs, one in ten fails, and half of each kind run in the background.
    for number in 0..KEPT {
        let text = format!("echo job {number}; exit {}", u8::from(number % 20 < 2));
        bench.tool(["xrun", "xbg"][number % 2], &[&text]).output()?;
    }
    let listed = bench::run(&mut bench.tool("xcheck", &["--all", "-q"]))?.stdout.lines().count();
    if listed != KEPT {
        return Err(format!("{listed} jobs are kept, and not {KEPT}").into());
    }
    let (mut events, mut took) = (0, std::time::Duration::ZERO);
    loop {
        let read = bench::run(&mut bench.tool("xcheck", &["--events", "--json"]))?;
        if read.stdout.is_empty() {
            break;
        }
        (events, took) = (events + read.stdout.lines().count(), took + read.took);
    }
    println!("  {KEPT} jobs are kept; reading their {events} events took {} ms", took.as_millis());
    for arguments in [&[][..], &["--events"]] {
        let mut xcheck = bench.tool("xcheck", arguments);
        Race::new(bench, 51)
            .enter(format!("xcheck {}", arguments.join(" ")), || Ok(bench::run(&mut xcheck)?.took))
            .most_ms(15.0, None)
            .run()?;
    }
    start::run_foreground(bench)
}
