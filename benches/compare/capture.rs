//! How fast a flood of output reaches the log.

use crate::Result;
use crate::bench::{self, Bench};
use crate::corpus::Style;
use crate::race::Race;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::Duration;

pub fn run(bench: &Bench) -> Result {
    let corpus = bench.corpus(Style::Plain)?;
    let Some(mut piped) = bench.peer("bash", &["-c", &format!("cat {corpus} | cat > copy")]) else {
        return Ok(());
    };
    // Each lap removes its copy, so that writing it to disk does not slow the next.
    Race::new(bench, 11)
        .enter(format!("xrun 'cat LOG', {}", bench.size()), || {
            let took = archive(bench, corpus)?;
            bench.forget_jobs()?;
            Ok(took)
        })
        .enter("cat LOG | cat > file", || {
            let took = bench::run(&mut piped)?.took;
            check_copy(&bench.file(corpus), &bench.file("copy"))?;
            fs::remove_file(bench.file("copy"))?;
            Ok(took)
        })
        .target(Some(1.4))
        .run()
}

/// Makes the corpus the output of the newest job.
pub fn archive(bench: &Bench, corpus: &str) -> Result<Duration> {
    let mut xrun = bench.tool("xrun", &["--bg-after", "never", &format!("cat {corpus}")]);
    let took = bench::run(&mut xrun)?.took;
    check_copy(&bench.file(corpus), &bench.last_log()?)?;
    Ok(took)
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
