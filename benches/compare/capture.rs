//! How fast a flood of output reaches the log.

use crate::Result;
use crate::bench::{self, Bench};
use crate::corpus::Style;
use crate::race::Race;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

/// Armed for the whole run, since it never matches.
pub const MARKER: [&str; 2] = ["--fail-on", "panicked at .*:[0-9]+"];

pub fn run_plain(bench: &Bench) -> Result {
    let race = Race::new(bench, 11).target(Some(1.15));
    compare(bench, race, "a build log", (Style::Plain, "cat"), "cat >")
}

pub fn run_shapes(bench: &Bench) -> Result {
    for (label, source, rounds) in [
        ("80-byte writes", (Style::Plain, "dd status=none ibs=64k obs=80 <"), 3),
        ("colour on every line", (Style::Coloured, "cat"), 11),
        ("one line", (Style::OneLine, "cat"), 11),
    ] {
        compare(
            bench,
            Race::new(bench, rounds).target(Some(1.0)),
            label,
            source,
            "tee >/dev/null",
        )?;
    }
    Ok(())
}

/// `writer` and `peer` are shell text that lacks only a file's name.
fn compare<'a>(
    bench: &'a Bench,
    race: Race<'a>,
    label: &str,
    (style, writer): (Style, &str),
    peer: &str,
) -> Result {
    let corpus = bench.corpus(style)?;
    let mut xrun = bench.tool("xrun", &MARKER);
    xrun.args(["--bg-after", "never", &format!("{writer} {corpus}")]);
    let mut piped = bench.shell(&format!("{writer} {corpus} | {peer} copy"));
    // Each lap removes its copy, so that writing it to disk does not slow the next.
    race.enter(format!("xrun, {}, {label}", bench.size()), move || {
        let took = bench::run(&mut xrun)?.took;
        check_copy(&bench.file(corpus), &bench.last_log()?)?;
        bench.forget_jobs()?;
        Ok(took)
    })
    .enter(format!("| {peer} file"), move || {
        let took = bench::run(&mut piped)?.took;
        check_copy(&bench.file(corpus), &bench.file("copy"))?;
        fs::remove_file(bench.file("copy"))?;
        Ok(took)
    })
    .run()
}

/// Makes the corpus the output of the newest job.
pub fn archive(bench: &Bench, corpus: &str) -> Result {
    let mut xrun = bench.tool("xrun", &["--bg-after", "never", &format!("cat {corpus}")]);
    bench::run(&mut xrun)?;
    check_copy(&bench.file(corpus), &bench.last_log()?)
}

pub fn check_copy(original: &Path, copy: &Path) -> Result {
    let mut files = [File::open(original)?, File::open(copy)?];
    let mut blocks = [Vec::new(), Vec::new()];
    loop {
        for (file, block) in files.iter_mut().zip(&mut blocks) {
            block.clear();
            file.take(256 << 10).read_to_end(block)?;
        }
        if blocks[0] != blocks[1] {
            return Err(format!("{} differs from what was written", copy.display()).into());
        } else if blocks[0].is_empty() {
            return Ok(());
        }
    }
}
