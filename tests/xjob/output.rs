//! No output is lost, and what is shown of it is clean and bounded.

use crate::support::{World, json, seq};

#[test]
fn every_byte_arrives_in_order_every_time() {
    let world = World::new();
    let (job, expected) = ("'seq 20000; echo err >&2; printf END'", seq(1..=20000) + "err\nEND");
    for _ in 0..50 {
        let call =
            format!("xrun -p stream {job} 2>&1; xlog --raw; xrun {job} &>/dev/null; xlog --raw");
        world.sh(&call).ok().prints(expected.repeat(3));
    }
}

#[test]
fn reopening_stderr_by_name_loses_nothing() {
    let world = World::new();
    world.sh("xrun 'echo a; echo b >/dev/stderr; echo c >/dev/stdout'").ok().prints("a\nb\nc\n");
}

#[test]
fn clean_text_has_the_last_frame_and_no_escapes() {
    let world = World::new();
    for (job, clean) in [
        (r"printf '\r%d%%' $(seq 100)", "100%"),
        (r"printf 'one\r\ntwo\r\n'", "one\ntwo\n"),
        (r"printf '\e[1;31mred\e[0m \e]0;title\atext\n'", "red text\n"),
    ] {
        world.sh(&format!("xrun {job}")).ok().prints(clean);
        world.sh("xlog").ok().prints(clean);
        world.sh("xlog --raw").ok().prints(world.sh(job).stdout);
    }
}

#[test]
fn a_preview_collapses_cursor_up_redraws() {
    let call = r"xrun printf 'start\na 0\nb 0\n\e[2A\e[Ka 1\n\e[Kb 1\n\e[2A\e[Ka 2\n\e[Kb 2\n'";
    World::new().sh(call).ok().prints("start\na 2\nb 2\n");
}

#[test]
fn odd_bytes_are_kept_exactly_and_the_text_among_them_is_found() {
    let world = World::new();
    let bytes = b"caf\xe9 latin\n\0\0after nul\n\xf0\x9f";
    world.write("odd", bytes);
    world.sh("xrun cat odd").ok();
    assert_eq!(world.sh("xlog --raw").ok().bytes, bytes);
    world.sh("xlog last -g latin").ok().prints("caf\u{fffd} latin\n");
    world.sh("xlog last -g 'after nul' -c").ok().prints("1\n");
}

#[test]
fn a_cut_never_splits_a_character() {
    let world = World::new();
    world.write("wide", "日本語".repeat(2000));
    for size in 200..204 {
        world.sh(&format!("xrun --preview {size} cat wide")).ok().shows("語").hides("\u{fffd}");
        world.sh(&format!("xlog --limit {size}")).ok().shows("語").hides("\u{fffd}");
    }
}

#[test]
fn binary_output_is_summarised_in_a_preview() {
    let world = World::new();
    let bytes: Vec<u8> =
        (0..50_000_u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    world.write("blob", &bytes);
    let ran = world.sh("xrun cat blob").ok().shows("binary");
    assert!(ran.bytes.len() < 1000, "{}", ran.stdout);
    assert!(world.sh("xlog --raw").ok().bytes == bytes);
}

#[test]
fn a_flood_needs_no_more_memory_than_a_trickle_and_its_end_is_visible() {
    let world = World::new();
    // Holding the output would take more than the limit allows.
    let limited = |call: &str| world.sh(&format!("ulimit -d 32768; {call}"));
    for flood in ["yes $(seq -s, 30)", r#"tr \\0 x </dev/zero"#] {
        let ran = limited(&format!("xrun --bg-after never '{flood} | head -c 48M; echo END'"));
        assert!(ran.bytes.len() <= 10 << 10);
        ran.ok().shows("END\n");
        limited("xlog --raw | wc -c").ok().prints(format!("{}\n", (48 << 20) + 4));
        limited("xlog last -c -g END").ok().prints("1\n");
    }
}

#[test]
fn a_preview_is_at_most_its_size() {
    let world = World::new();
    for (flag, size) in [
        ("", 10 << 10),
        ("--preview small", 5 << 10),
        ("--preview medium", 10 << 10),
        ("--preview large", 20 << 10),
        ("--preview 300", 300),
        ("--preview 1KB", 1024),
    ] {
        let length = world.sh(&format!("xrun {flag} seq 20000")).ok().bytes.len();
        assert!((size * 3 / 4..=size).contains(&length), "{flag}: {length} bytes");
    }
    world.sh("xrun --preview 18 seq 9").ok().prints(seq(1..=9)).says_nothing();
    world.sh("xrun --preview 0 seq 9").ok().prints("");
}

#[test]
fn a_preview_and_the_call_that_it_suggests_make_up_the_whole() {
    let world = World::new();
    let ran = world.sh("xrun seq 20000").ok();
    let gap = ran.stdout.split_inclusive('\n').find(|line| line.contains("omitted")).unwrap();
    let omitted = world.sh(ran.stderr.split('`').nth(1).unwrap()).ok();
    assert!(gap.contains(omitted.lines()[0]) && gap.contains(omitted.lines().last().unwrap()));
    assert!(ran.stdout.replace(gap, &omitted.stdout) == seq(1..=20000));
}

#[test]
fn excerpt_chooses_the_start_the_end_or_both() {
    let world = World::new();
    let preview =
        |part: &str| world.sh(&format!("xrun --excerpt {part} 'echo A; seq 20000; echo Z'"));
    preview("smart").ok().shows("A\n").shows("Z\n");
    preview("head").ok().shows("A\n").hides("Z\n");
    preview("tail").ok().hides("A\n").shows("Z\n");
}

#[test]
fn a_preview_shows_both_ends_of_a_long_line() {
    let ran = World::new().sh("xrun --preview 200 seq -s, 100000").ok();
    ran.shows("1,2,3,").shows("bytes omitted").shows(",100000\n");
}

#[test]
fn output_sent_to_a_file_is_whole() {
    let world = World::new();
    world
        .sh("xrun 'seq 100000; echo err >&2' >file; cat file")
        .prints(seq(1..=100_000))
        .says("err");
    world.sh("xrun seq 100000 >file 2>&1; cat file").prints(seq(1..=100_000));
}

#[test]
fn a_file_that_cannot_be_written_is_an_error() {
    World::new().sh("xrun -p stream echo text >/dev/full").exits(125).says("No space left");
}

#[test]
fn a_person_at_a_terminal_gets_every_byte_unless_a_preview_is_asked_for() {
    let world = World::new();
    world.terminal("xrun seq 5000").finish().ok().prints(seq(1..=5000).replace('\n', "\r\n"));
    world.terminal("xrun --preview 1k seq 5000").finish().ok().shows("omitted");
}

#[test]
fn a_stream_is_live_and_keeps_stdout_and_stderr_apart() {
    let world = World::new();
    let mut xrun = world.spawn("xrun -p stream 'printf prompt; read <go; echo err >&2; exit 3'");
    xrun.await_output("prompt");
    world.go();
    assert_eq!(xrun.finish().exits(3).prints("prompt").stderr, "err\n");
    world.sh("xlog --stderr").ok().prints("err\n");
}

#[test]
fn the_blocking_profile_shows_the_last_30000_bytes() {
    let ran = World::new().sh("xrun --json -p blocking 'echo A; seq 20000'").ok();
    let report = ran.reports(json!({ "truncated": true })).json();
    let output = report["output"].as_str().unwrap();
    assert!((29_000..=30_000).contains(&output.len()));
    assert!(output.ends_with("\n20000\n") && !output.contains("A\n"));
}
