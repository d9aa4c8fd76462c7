//! The log cap, a full disk, and what is too long.

use crate::support::{PRIVATE_MOUNTS, Ran, World, assert_has, json, needs_namespaces, seq};
use std::os::unix::fs::MetadataExt;

#[test]
fn past_the_cap_the_start_and_the_end_stay_and_the_gap_is_counted() {
    let world = World::new();
    let whole = seq(1..=500_000);
    let ran = world.sh("xrun --json --max-log 256k 'seq 500000; exit 3'").exits(3);
    let report = ran.reports(json!({ "total_bytes": whole.len(), "truncated": true })).json();
    let log = std::fs::metadata(report["log"].as_str().unwrap()).unwrap();
    assert!(log.blocks() * 512 < 512 << 10);

    let raw = world.sh("xlog --raw").ok().says("not kept");
    assert_eq!(report["dropped_bytes"], whole.len() - raw.bytes.len());
    assert!(raw.bytes.len() <= 256 << 10);
    let clean = world.sh("xlog").ok().says_nothing();
    let mark = clean.stdout.split_inclusive('\n').find(|line| line.contains("not kept")).unwrap();
    let (start, end) = clean.stdout.split_once(mark).unwrap();
    assert!(!start.is_empty() && whole.starts_with(start) && whole.ends_with(end));
    assert!(raw.stdout == [start, end].concat());
}

#[test]
fn offsets_and_line_numbers_stay_valid_after_the_gap() {
    let world = World::new();
    world.run("--max-log 64k seq 500000");
    let offset = seq(1..=499_998).len();
    world.sh(&format!("xlog --offset {offset}")).ok().prints("499999\n500000\n");
    world.sh("xlog --lines 499999:499999").ok().prints("499999\n");
    world.sh("xlog last -n -g '^499999$'").ok().prints("499999:499999\n");
    world.sh("xlog last -g '^250000$'").exits(1).says("not kept");
}

#[test]
fn an_endless_job_runs_on_under_its_cap_and_can_be_read_meanwhile() {
    let world = World::new();
    world.bg("--max-log 128k --wake up 'yes | head -c 2M; echo up; yes'");
    for _ in 0..10 {
        world.sh("xlog --raw").ok().shows("y\n").hides("\0");
    }
    let report = world.sh("xstop --json last").ok().reports(json!({ "state": "stopped" })).json();
    assert!(report["dropped_bytes"].as_u64().unwrap() > 1 << 20);
}

#[test]
fn a_stream_and_a_marker_see_every_byte_whatever_the_cap() {
    let world = World::new();
    world.sh("xrun -p stream --max-log 1k seq 200000").ok().prints(seq(1..=200_000));
    world.sh("xrun --max-log 1k --wake '^100000$' seq 200000").ok().says("matched: 100000");
}

/// Runs steps with the job directory on a disk of 1 MiB, which `fill` uses up.
fn on_a_small_disk(world: &World, steps: &str) -> Ran {
    let start = "mkdir $XJOB_HOME && mount -t tmpfs -o size=1m,mode=700 small $XJOB_HOME || exit
        trap 'xstop --all --force &>/dev/null' EXIT
        fill() { cat /dev/zero >$XJOB_HOME/filler 2>/dev/null; }";
    world.write("steps", format!("{start}\n{steps}"));
    world.sh(&format!("{PRIVATE_MOUNTS} bash steps"))
}

#[test]
fn on_a_nearly_full_disk_a_job_keeps_a_little_of_each_end() {
    needs_namespaces();
    let report = on_a_small_disk(&World::new(), "xrun --json 'seq 500000; exit 3'").exits(3).json();
    assert_has(&report, json!({ "total_bytes": seq(1..=500_000).len() }));
    let output = report["output"].as_str().unwrap();
    assert!(output.starts_with("1\n2\n") && output.ends_with("\n500000\n"), "{output}");
    assert!(report["dropped_bytes"].as_u64().unwrap() > 2 << 20);
}

#[test]
fn a_disk_that_fills_blocks_no_job_and_its_status_is_recorded() {
    needs_namespaces();
    let steps = "xbg 'read <go; seq 500000; exit 3' >/dev/null; fill; echo >go
        xcheck last --wait &>/dev/null; xcheck --json last";
    let total = seq(1..=500_000).len();
    let ran = on_a_small_disk(&World::new(), steps).exits(3);
    let report = ran.reports(json!({ "state": "exited", "total_bytes": total })).json();
    assert!(report["dropped_bytes"].as_u64().unwrap() > 2 << 20);
}

#[test]
fn a_full_disk_is_an_error_before_anything_runs() {
    needs_namespaces();
    let world = World::new();
    let steps = "xbg sleep 300 >/dev/null; fill; xrun touch ran";
    on_a_small_disk(&world, steps).exits(125).says("No space left");
    assert!(!world.has("ran"));
    world.assert_nothing_is_left();
}

#[test]
fn a_limit_on_file_size_does_not_lose_the_job() {
    let ran = World::new().sh("ulimit -f 64; xrun --json 'seq 100000; exit 3'");
    ran.exits(3).reports(json!({ "state": "exited", "total_bytes": seq(1..=100_000).len() }));
}

#[test]
fn command_text_may_be_1_mib_and_no_more() {
    let world = World::new();
    let text = |length: usize| format!("echo ran #{}", "x".repeat(length - 10));
    world.write("most", text(1 << 20));
    world.write("more", text((1 << 20) + 1));
    world.sh("xrun --script most").ok().prints("ran\n");
    world.sh("xrun --script more").exits(125).prints("").says("larger than 1.0 MiB");
    assert!(world.sh("xcheck").ok().bytes.len() < 500);
}

#[test]
fn a_name_is_up_to_64_plain_characters_and_not_last() {
    let world = World::new();
    for name in ["A-z_0.9", "..", &"n".repeat(64)] {
        world
            .sh(&format!("xrun -n {name} true && xcheck --json {name}"))
            .reports(json!({ "name": name }));
    }
    for name in ["", "last", "a b", "a/b", "é", &"n".repeat(65)] {
        world.sh(&format!("xrun --json -n '{name}' true")).exits(125).fails_with("usage");
    }
}
