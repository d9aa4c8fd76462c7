//! `xlog --merge`.

use crate::support::{World, assert_has, json, seq};
use rustix::process::Signal;
use std::fs;

/// An ended job whose pieces of output came at these tenths of a second after 2033-05-18T03:33:20Z.
fn timed_job(world: &World, options: &str, pieces: &[(u64, &str)]) -> String {
    world.write("output", String::from_iter(pieces.iter().map(|(_, text)| *text)));
    let id = world.run(&format!("{options} cat output"));
    world.await_supervisor(&id);
    let (mut records, mut offset, mut line) = (String::new(), 0, 1);
    for (tenths, text) in pieces {
        let time = format!("{}.{}", 2_000_000_000 + tenths / 10, tenths % 10);
        records += &format!("{offset:16} {line:15} {time} 1\n");
        (offset, line) = (offset + text.len(), line + text.matches('\n').count());
    }
    fs::write(world.job_folder(&id).join("output.checkpoints"), records).unwrap();
    id
}

fn web_and_db() -> World {
    let world = World::new();
    let web = [(1, "one\nfo"), (4, "ur\n\n"), (12, "\x1b[1msix\x1b[0m")];
    timed_job(&world, "-n web", &web);
    timed_job(&world, "-n db", &[(2, "two\n"), (3, "10%\rthree\n"), (5, "five\n")]);
    world
}

#[test]
fn lines_come_whole_in_the_order_in_which_they_ended() {
    let merged = "web | one\ndb  | two\ndb  | three\nweb | four\nweb | \ndb  | five\nweb | six\n";
    let world = web_and_db();
    for arguments in ["web db", "db web db", "web db --follow"] {
        world.sh(&format!("xlog --merge {arguments}")).ok().prints(merged).says_nothing();
    }
}

#[test]
fn the_other_options_keep_their_meaning() {
    let world = web_and_db();
    let merge = |options: &str| world.sh(&format!("xlog --merge web db {options}"));
    merge("--tail 1").ok().prints("db  | five\nweb | six\n");
    merge("--head 1 -n").ok().prints("web | 1:one\ndb  | 1:two\n");
    merge("-g '^f' -t")
        .ok()
        .prints("web | 2033-05-18T03:33:20.4Z four\ndb  | 2033-05-18T03:33:20.5Z five\n");
    merge("-g o -m 1 -o").ok().prints("web | o\ndb  | o\n");
    merge("-g absent").exits(1).prints("");
    world.sh("xlog --merge -g '^f'").ok().prints("web | four\ndb  | five\n");
    let lines = merge("--json").ok().json_lines();
    let time = "2033-05-18T03:33:20.4Z";
    assert_has(&lines[3], json!({ "name": "web", "time": time, "line": 2, "offset": 4 }));
    assert_has(&lines[6], json!({ "id": lines[0]["id"], "line": 4, "text": "six" }));
    for refused in ["--raw", "--lines 1:2", "--offset 1", "-c", "--screen", "--preview small"] {
        merge(refused).exits(2).says("cannot be used with");
    }
    merge("-g e -C 1").exits(2).says("grep -C");
    merge("--stderr").exits(2).says("--split");
}

#[test]
fn a_real_exchange_is_recorded_finely_enough_to_merge() {
    let world = World::new();
    world.sh("mkfifo ping pong").ok();
    // Each turn lets more than a tenth of a second pass, which is what the order is promised for.
    world.bg("-n b 'for n in 2 4; do read <ping; echo $n; sleep .25; echo >pong; done'");
    world.run("-n a 'for n in 1 3; do echo $n; sleep .25; echo >ping; read <pong; done'");
    world.sh("xcheck --wait b").ok();
    world.sh("xlog --merge a b").ok().prints("a | 1\nb | 2\na | 3\nb | 4\n");
}

#[test]
fn following_holds_back_half_a_line_and_waits_for_a_silent_job() {
    let world = World::new();
    world.sh("mkfifo later last").ok();
    world.bg("-n a --wake first 'printf \"first\\nhal\"; read <go; echo f; printf end'");
    let silent = world.bg("'read <later; echo late; read <last'");
    let mut follower = world.spawn(&format!("xlog --merge --follow a {silent}"));
    follower.await_output("first");
    world.sh("echo >later").ok();
    follower.await_output("late");
    world.go();
    follower.await_output("end");
    world.sh("echo >last").ok();
    follower
        .finish()
        .ok()
        .prints(format!("a    | first\n{silent} | late\na    | half\na    | end\n"));
}

#[test]
fn following_ends_when_the_reader_leaves_or_has_its_matches() {
    let world = World::new();
    world.bg("-n a --wake up 'echo up; sleep 300'");
    world.bg("-n b --wake up 'echo up; sleep 300'");
    world.sh("xlog --merge -f a b | head -n 1").ok().prints("a | up\n");
    world.sh("xlog --merge -f a b -g up -m 1").ok().prints("a | up\nb | up\n");
    world.sh("xlog --merge -f a b -g absent | true; exit ${PIPESTATUS[0]}").exits(141);
    world.sh("xrun 'xlog --merge -f a $XJOB_ID'").exits(2).shows("from inside it");
}

#[test]
fn a_line_too_long_to_hold_is_not_broken_by_another_job() {
    let (world, half) = (World::new(), "x".repeat(1 << 20));
    timed_job(&world, "-n a", &[(1, &half), (3, &half), (5, "\n")]);
    timed_job(&world, "-n b", &[(2, "early\n"), (6, "late\n")]);
    world.sh("xlog --merge a b").ok().prints(format!("b | early\na | {half}{half}\nb | late\n"));
}

#[test]
fn a_secret_stays_masked_even_across_two_times() {
    let world = World::new();
    let secret = "-n a -e KEY=hunter2hunter2 --secret KEY";
    timed_job(&world, secret, &[(1, "key hunter2"), (3, "hunter2 used\n")]);
    timed_job(&world, "-n b", &[(2, "key\n")]);
    for options in ["", "-g key"] {
        let merged = world.sh(&format!("xlog --merge a b {options}"));
        merged.ok().prints("b | key\na | key ************** used\n");
    }
    world.sh("xlog --merge a b --json").ok().hides("hunter");
}

#[test]
fn a_gap_is_told_once_and_lines_keep_their_numbers() {
    let world = World::new();
    world.run("-n a --max-log 64k seq 3000000");
    let plain = world.sh("xlog a").ok();
    let expected = String::from_iter(plain.lines().iter().map(|line| format!("a | {line}\n")));
    world.sh("xlog --merge a").ok().prints(expected).shows("not kept");
    world.sh("xlog --merge a -n | tail -n 1").prints("a | 3000000:3000000\n");
    world.sh("xlog --merge a -g '^3000000'").ok().prints("a | 3000000\n").says("not kept");
    let objects = world.sh("xlog --merge a --json").ok().json_lines();
    assert_eq!(objects.iter().filter(|it| it["gap"].is_object() && it["name"] == "a").count(), 1);
}

#[test]
fn a_missing_log_is_trouble_and_the_others_are_still_merged() {
    let world = World::new();
    let broken = world.run("seq 2");
    world.run("-n a seq 2");
    fs::remove_file(world.job_folder(&broken).join("output.log")).unwrap();
    world.sh(&format!("xlog --merge a {broken} | cut -c 8-")).prints(seq(1..=2)).says(&broken);
    world.sh(&format!("xlog --merge a {broken}")).exits(2);
}

#[test]
fn logs_of_format_1_merge_to_the_second() {
    let world = World::new();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");
    world.sh(&format!("cp -R '{fixture}' $XJOB_HOME")).ok();
    let merged = world.sh("xlog --merge hgd3 khk1 -t").ok();
    assert_eq!(merged.lines().len(), 4);
    assert_eq!(merged.lines()[0], "khk1  | 2026-12-25T20:10:34.0Z hello");
    assert_eq!(merged.lines()[3], "build | 2026-12-25T20:10:35.0Z two");
}

#[test]
fn a_held_line_whose_masks_were_freed_with_the_gap_shows_no_secret() {
    let world = World::new();
    let script = r#"seq 20000; printf "key first\nkey $KEY "; read <go; yes $KEY | head -c 3000000; echo end; read <last"#;
    world.sh("mkfifo last").ok();
    world.bg(&format!(
        "-n a --max-log 64k -e KEY=hunter2hunter2 --secret KEY --wake first '{script}'"
    ));
    let mut follower = world.spawn("exec xlog --merge --follow a -g key");
    follower.await_output("first");
    follower.signal(Signal::STOP);
    world.sh("echo >go; xcheck a --wake '^\\**end'").ok();
    follower.signal(Signal::CONT);
    world.sh("echo >last").ok();
    follower.finish().ok().prints("a | key first\na | ***\n").says("not kept");
}
