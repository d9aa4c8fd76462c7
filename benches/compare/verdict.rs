//! What judging a command, and logging the decision, adds to running it.

use crate::Result;
use crate::bench::{self, Bench};
use crate::race::Race;
use std::fs;

const SETTINGS: &str = r#"
mode = "smart"
allow = ["cargo test", "cargo build", "npm test", "make"]
deny = ["git push", "npm publish"]
"#;

pub fn run(bench: &Bench) -> Result {
    let settings = bench.file("smart.toml");
    fs::write(&settings, SETTINGS)?;
    fs::write(bench.file("notes.txt"), "one\n")?;
    bench::run(&mut bench.tool("xgate", &["allow", "cargo clippy"]))?;
    for command in ["true", "grep -n one notes.txt | sort"] {
        let (mut smart, mut off) = (bench.tool("xrun", &[command]), bench.tool("xrun", &[command]));
        smart.env("XJOB_CONFIG", &settings);
        Race::new(bench, 1001)
            .enter(format!("smart: {command}"), || Ok(bench::run(&mut smart)?.took))
            .enter("off, with no rules", || Ok(bench::run(&mut off)?.took))
            .most_added_ms(0.3)
            .run()?;
    }
    match bench::run(&mut bench.tool("xgate", &["log", "--tail", "1"]))?.stdout.contains("allow") {
        true => Ok(()),
        false => Err("no verdict was logged".into()),
    }
}
