//! Input that is endless, or that only looks right, is refused.

use crate::support::{World, needs_to_be_outside_jobs};

#[test]
fn endless_input_is_refused_within_a_memory_cap() {
    let world = World::new();
    world.bg("-n reader --stdin open cat");
    for (call, status, limit) in [
        ("xrun --env-file - true", 125, "1.0 MiB"),
        ("xrun --script -", 125, "1.0 MiB"),
        ("xsend reader -", 125, "1 MiB"),
        ("xgate check --batch >&2", 125, "1 MiB"),
        ("xjob hook claude", 2, "16 MiB"),
        ("xjob mcp", 125, "16 MiB"),
    ] {
        let capped = format!("tr '\\0' x </dev/zero | (ulimit -d 200000; {call})");
        world.spawn(&capped).with_patience().finish().exits(status).says(limit);
    }
}

#[test]
fn rules_that_could_never_hold_are_refused() {
    let world = World::new();
    for rule in ["git\u{a0}push", "git push, npm publish", "git push \u{2013}force", "curl,wget"] {
        world.write(&world.config, format!("deny = '{rule}'"));
        world.sh("xgate check true").exits(125).says("config.toml:1");
    }
    world.sh("XJOB_CONFIG=<(echo \"deny = ['ls']\") xgate check ls").exits(125).says("pipe");
    world.sh("XJOB_CONFIG=/dev/null xgate check ls").ok();
}

#[test]
fn a_long_rule_of_two_lines_pads_no_other_and_is_forgotten_as_it_is_shown() {
    needs_to_be_outside_jobs();
    let world = World::new();
    let long = "x".repeat(500);
    world.sh(&format!("xrun --mode ask $'true\\ntrue {long}'")).exits(76);
    world.sh("xgate approve req1 --remember always && xgate allow make").ok();
    let rules = world.sh("xgate rules").shows(format!("true\\ntrue {long}"));
    assert!(rules.lines().iter().any(|line| line.len() < 200), "{}", rules.stdout);
    world.sh(&format!("xgate forget 'true\\ntrue {long}'")).ok();
}
