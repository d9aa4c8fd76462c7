//! What the OS sandbox adds to a run.

use crate::Result;
use crate::bench::{self, Bench};
use crate::race::Race;

pub fn run(bench: &Bench) -> Result {
    // The usual project holds the job directory, which no sandbox allows.
    let project = bench.file("confined");
    std::fs::create_dir_all(project.join(".git"))?;
    for method in ["bubblewrap", "landlock"] {
        let mut confined = bench.tool("xrun", &["--sandbox", "os", "true"]);
        let mut bare = bench.tool("xrun", &["--sandbox", "none", "true"]);
        confined.current_dir(&project).env("XJOB_OS_SANDBOX", method);
        bare.current_dir(&project);
        if let Err(error) = bench::run(&mut confined) {
            println!("  skipped: {error}");
            continue;
        }
        Race::new(bench, 201)
            .enter(format!("xrun true, under {method}"), || Ok(bench::run(&mut confined)?.took))
            .enter("with no sandbox", || Ok(bench::run(&mut bare)?.took))
            .most_added_ms(15.0)
            .run()?;
    }
    Ok(())
}
