//! `xlog`: printing, paging and following.

use crate::support::{World, json, seq};
use regex::Regex;

#[test]
fn xlog_prints_all_of_the_last_job() {
    let world = World::new();
    let first = world.run("echo first");
    world.run("'seq 50000; exit 3'");
    world.sh("xlog").ok().prints(seq(1..=50000)).says_nothing();
    world.sh(&format!("xlog {first} last")).ok().prints("first\n".to_owned() + &seq(1..=50000));
}

#[test]
fn lines_are_chosen_by_number() {
    let world = World::new();
    world.run("seq 200000");
    for (flags, lines) in [
        ("--head 3", 1..=3),
        ("--tail 2", 199_999..=200_000),
        ("--lines 150000:150002", 150_000..=150_002),
        ("--lines 199999:", 199_999..=200_000),
        ("--lines :2", 1..=2),
        ("--lines 199999:300000", 199_999..=200_000),
        ("--raw --tail 1", 200_000..=200_000),
    ] {
        world.sh(&format!("xlog {flags}")).ok().prints(seq(lines));
    }
    world.sh("xlog --head 0; xlog --tail 0; xlog --lines 300000:").ok().prints("");
    world.sh("xlog --lines 5:2").exits(2);
}

#[test]
fn pages_join_up_to_the_whole() {
    let world = World::new();
    let line = |n: usize| format!("\x1b[1m{n}\x1b[0m {}\r\n", "é".repeat(n * 7 % 300));
    world.write("text", (0..60).map(line).collect::<String>() + "no line end");
    world.run("cat text");
    for flag in ["", "--raw"] {
        let (mut joined, mut offset) = (String::new(), json!(0));
        loop {
            let page =
                world.sh(&format!("xlog {flag} --json --offset {offset} --limit 401")).ok().json();
            let output = page["output"].as_str().unwrap();
            assert!(!output.is_empty() && output.len() <= 401);
            joined += output;
            offset = page["next_offset"].clone();
            if offset == page["total_bytes"] {
                break;
            }
        }
        world.sh(&format!("xlog {flag}")).prints(joined);
    }
}

#[test]
fn a_page_ends_at_a_line_end_and_says_where_the_next_begins() {
    let world = World::new();
    let id = world.run("seq 10 19");
    world.sh("xlog --limit 8").ok().prints("10\n11\n").says("--offset 6");
    let page = json!({ "id": id, "output": "12\n13\n", "next_offset": 12, "total_bytes": 30 });
    world.sh("xlog --json --offset 6 --limit 8").ok().reports(page);
    world.sh("xlog --json --offset 30").ok().reports(json!({ "output": "", "next_offset": 30 }));
    world.sh("xlog --limit 0").exits(2);
}

#[test]
fn follow_prints_output_as_it_comes_and_ends_with_the_job() {
    let world = World::new();
    world.bg("--wake 3 'seq 3; read <go; seq 4 5; exit 9'");
    let (mut all, mut tail) = (world.spawn("xlog --follow"), world.spawn("xlog -f --tail 1"));
    all.await_output("3\n");
    tail.await_output("3\n");
    world.go();
    all.finish().ok().prints(seq(1..=5));
    tail.finish().ok().prints(seq(3..=5));
}

#[test]
fn a_split_job_has_each_stream_apart() {
    let world = World::new();
    world.run("--split 'for i in {1..500}; do echo $i; echo $((i + 1000)) >&2; done'");
    world.sh("xlog --stdout").ok().prints(seq(1..=500));
    world.sh("xlog --stderr --raw").ok().prints(seq(1001..=1500));
    world.sh("xlog last --stderr -g 500").ok().prints("1500\n");
    world.sh("xlog | wc -c").prints(format!("{}\n", seq(1..=500).len() + 2500));
    world.sh("xrun true; xlog --stderr").exits(2).says("--split");
}

#[test]
fn timestamps_tell_when_each_line_was_written() {
    let world = World::new();
    let report = world.sh("xrun --json 'echo early; sleep 1.1; echo late'").ok().json();
    let ran = world.sh("xlog --timestamps").ok();
    let shape = Regex::new(r"^([\dT:-]{19})Z early\n([\dT:-]{19})Z late\n$").unwrap();
    let (_, [early, late]) = shape.captures(&ran.stdout).expect(&ran.stdout).extract();
    let second = |field: &str| &report[field].as_str().unwrap()[..19];
    assert!(second("started_at") <= early && early < late && late <= second("ended_at"));
    world.sh("xlog --since 1h").ok().prints("early\nlate\n");
    world.sh("xlog --since 0").ok().hides("early");
}

#[test]
fn a_preview_and_the_path_can_be_asked_for() {
    let world = World::new();
    world.run("seq 20000");
    assert!(world.sh("xlog --preview 200").ok().shows("\n20000\n").bytes.len() <= 200);
    world.sh(r#"cat "$(xlog --path)""#).ok().prints(seq(1..=20000));
}

#[test]
fn xlog_ends_quietly_when_its_reader_leaves() {
    let world = World::new();
    world.run("seq 200000");
    for flags in ["", "--raw", "last -g ."] {
        world
            .sh(&format!("set -o pipefail; xlog {flags} | head -1"))
            .ok()
            .prints("1\n")
            .says_nothing();
    }
}
