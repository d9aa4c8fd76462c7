//! Searching one large log, against ripgrep on the same file.

use crate::bench::{self, Bench};
use crate::corpus::Style;
use crate::race::Race;
use crate::{Result, capture};
use regex::Regex;
use std::process::Command;

/// Flags and a pattern. No pattern spans a change of colour, which rg would not see through.
const QUERIES: [(&[&str], &str); 3] = [
    (&["-n"], "undefined reference"),
    (&["-n"], r"error\[E0[0-9]+\]|FAILED"),
    (&["-n", "-i"], "connection refused"),
];

pub fn run_plain(bench: &Bench) -> Result {
    run(bench, Style::Plain, 0.9)
}

/// xlog must remove the escape sequences, and rg need not.
pub fn run_coloured(bench: &Bench) -> Result {
    run(bench, Style::Coloured, 2.0)
}

fn run(bench: &Bench, style: Style, target: f64) -> Result {
    let Some(mut version) = bench.peer("rg", &["--version"]) else { return Ok(()) };
    let version = bench::run(&mut version)?.stdout;
    println!("  {}, {}", bench.size(), version.lines().next().unwrap_or_default());
    capture::archive(bench, bench.corpus(style)?)?;
    let log = bench.last_log()?;
    // Otherwise the kernel writes the log back in the middle of the race.
    std::fs::File::open(&log)?.sync_all()?;

    let colours = Regex::new(r"\x1b\[[0-9;]*m")?;
    for (flags, pattern) in QUERIES {
        let Some(mut rg) = bench.peer("rg", flags) else { return Ok(()) };
        rg.arg(pattern).arg(&log);
        let mut xlog = bench.tool("xlog", flags);
        xlog.args(["--grep", pattern, "last"]);

        let answer = colours.replace_all(&bench::run(&mut rg)?.stdout, "").into_owned();
        let lap = |command: &mut Command| {
            let run = bench::run(command)?;
            if colours.replace_all(&run.stdout, "") != answer {
                return Err(format!("xlog and rg disagree about {pattern}").into());
            }
            Ok(run.took)
        };
        let flags = flags.join(" ");
        Race::new(bench, 21)
            .enter(format!("xlog {flags} --grep '{pattern}'"), || lap(&mut xlog))
            .enter(format!("rg {flags}, the same {} lines", answer.lines().count()), || {
                lap(&mut rg)
            })
            .target(Some(target))
            .run()?;
    }
    Ok(())
}
