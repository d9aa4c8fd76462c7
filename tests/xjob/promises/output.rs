//! Output and input arrive, or their loss is told.

use super::{
    assert_fails, await_end, await_exit_of_supervisor, await_logged, await_suspension,
    clock_an_hour_ahead,
};
use crate::support::{Ran, World, eventually, json, seq};
use regex::Regex;
use rustix::process::Signal;

#[test]
fn a_slow_reader_gets_all_of_a_stream_that_passes_through_tee() {
    let world = World::new();
    // The reader stalls at the worst moment: the command has exited, and tee has more to write.
    let reader = "until [ -e printed ]; do head -c 4k; done
        xcheck last --peek --wait --max-wait 1s &>/dev/null
        cat";
    let job = "exec > >(tee saved); seq 120000; touch printed";
    let call = format!("set -o pipefail; xrun '{job}' | {{ {reader}; }}");
    world.spawn(&call).with_patience().finish().ok().prints(seq(1..=120_000));
}

#[test]
fn a_stream_goes_on_when_another_caller_reuses_its_job() {
    for second in ["xbg", "xrun"] {
        let world = World::new();
        let job = "-n web 'echo up; read <go; echo down'";
        let mut first = world.spawn(&format!("xrun -p stream {job}"));
        first.await_output("up\n");
        world.sh(&format!("{second} --reuse --wake up {job}")).ok();
        world.go();
        first.finish().ok().prints("up\ndown\n");
    }
}

#[test]
fn xsend_does_not_mark_as_read_what_it_has_not_shown() {
    let world = World::new();
    let id = world.bg("--stdin open 'echo disk is low; read; echo saved; sleep 300'");
    await_logged(&world, &id, "disk is low");
    world.sh("xsend last save --wake saved && xcheck last").exits(75).shows("disk is low");
}

#[test]
fn a_stream_that_cannot_be_written_is_a_failure() {
    for stream in [1, 2] {
        assert_fails(
            &World::new().sh(&format!("xrun -p stream 'seq 3 >&{stream}' {stream}>/dev/full")),
        );
    }
}

#[test]
fn following_says_that_survivors_may_print_more_and_where_to_find_it() {
    let world = World::new();
    let id = world.run("'{ read <go; echo two; } & echo one'");
    let call = format!("xlog {id} --offset 4");
    world
        .sh(&format!("xlog {id} --follow"))
        .ok()
        .prints("one\n")
        .says("left 1 process")
        .says(&call);
    world.sh(&format!("xlog {id} --follow --json")).ok().reports(json!({ "may_grow": true }));
    world.go();
    world.await_supervisor(&id);
    world.sh(&format!("{call} --follow")).ok().prints("two\n").says_nothing();
}

#[test]
fn a_follower_that_falls_behind_the_cap_is_told_just_what_it_missed() {
    let world = World::new();
    let id = world.bg("--max-log 128k 'seq 15000; read <go; seq 15001 250000'");
    let mut follower = world.spawn(&format!("exec xlog {id} --follow --raw"));
    follower.await_output("\n15000\n");
    follower.signal(Signal::STOP);
    await_suspension(follower.pid());
    world.go();
    await_end(&world, &id);
    follower.signal(Signal::CONT);
    let ran = follower.finish().ok();
    let counts = Regex::new(r"(\d+) bytes").unwrap();
    let missed = counts.captures_iter(&ran.stderr).map(|count| count[1].parse::<usize>().unwrap());
    assert_eq!(ran.bytes.len() + missed.sum::<usize>(), seq(1..=250_000).len(), "{}", ran.stderr);
}

/// Output that is only omitted can still be read, so that word is not enough.
#[track_caller]
fn assert_tells_of_a_loss(ran: &Ran) {
    let told = format!("{}{}", ran.stdout, ran.stderr);
    assert!(Regex::new("not kept|dropped").unwrap().is_match(&told), "{told}");
}

#[test]
fn even_a_tiny_preview_says_that_the_cap_dropped_output() {
    let world = World::new();
    for call in [
        "xrun -n big --max-log 32k --preview 100 seq 200000",
        "xcheck big --owner new --preview 100",
    ] {
        assert_tells_of_a_loss(&world.sh(call).ok());
    }
}

#[test]
fn a_preview_tells_of_a_small_gap_deep_in_a_large_log() {
    let world = World::new();
    world.write("print", "yes $(seq -s ' ' 25) | head -c $1");
    // The gap is so small that evenly spaced samples of the unread part would miss it.
    let id = world.bg("--max-log 192m 'sh print 6M; read <go; sh print 187M'");
    eventually("the first part is logged", || world.report(&id)["total_bytes"] == 6 << 20);
    world.sh("xcheck last").exits(75);
    world.go();
    let ran = world.spawn("xcheck last --wait").with_patience().finish().ok();
    assert_ne!(world.report(&id)["dropped_bytes"], 0);
    assert_tells_of_a_loss(&ran);
}

#[test]
fn input_that_is_piped_to_xbg_reaches_the_job() {
    for (call, input) in [
        ("xbg cat <<<pear", "pear\n".into()),
        ("{ echo plum; echo >go; } | { read <go; xbg --stdin inherit cat; :; }", "plum\n".into()),
        ("echo fig >file; id=$(xbg cat <file)", "fig\n".into()),
        ("echo lime | xbg --expect-quiet --wake lime cat", "lime\n".into()),
        ("seq 100000 | xbg cat", seq(1..=100_000)),
    ] {
        let world = World::new();
        world.sh(call).ok();
        world.sh("xcheck last --wait").ok();
        world.sh("xlog last").ok().prints(input);
    }
}

#[test]
fn a_job_leaves_a_loops_input_to_the_loop_and_says_so() {
    for list in ["seq 3 >list; exec <list;", "exec < <(seq 3; echo >go); read <go;"] {
        let world = World::new();
        let ran = world.sh(&format!("{list} while read n; do xbg cat >/dev/null; echo $n; done"));
        ran.ok().prints("1\n2\n3\n").says("--stdin inherit");
        world.sh("xcheck --wait").ok().prints("");
        world.sh(&format!("{list} xbg --stdin null true; :")).ok().says_nothing();
    }
}

#[test]
fn a_pipe_that_the_shell_goes_on_reading_is_not_read_ahead() {
    let world = World::new();
    world.sh("exec 3< <(seq 2; echo >go); read <go; xrun true <&3; cat <&3").ok().prints("1\n2\n");
    world.sh("seq 2 | { xrun true; cat; }").ok().prints("1\n2\n");
}

#[test]
fn notify_runs_when_the_jobs_folder_has_gone() {
    for removal in ["rmdir", "mv -t .git"] {
        let world = World::new();
        world.sh("mkdir build").ok();
        world.bg(&format!("-C build --notify 'touch ~/notified' 'cd ..; {removal} build; exit 4'"));
        eventually("the notice has come", || world.has("../notified"));
    }
}

#[test]
fn jobs_keep_their_logs_after_a_call_whose_clock_was_ahead() {
    let world = World::new();
    let ahead = clock_an_hour_ahead(&world);
    // New files look old to that call's supervisor, which tidies up while the next jobs start.
    let call = format!("rm -f $XJOB_HOME/collected; {ahead} xrun --json true >first");
    let later =
        "until [ -e $XJOB_HOME/collected ]; do :; done; for _ in 1 2 3; do xbg echo kept; done";
    for _ in 0..5 {
        let ids = world.sh(&format!("{call}; {later}")).ok();
        await_exit_of_supervisor(&world.sh("cat first").json());
        for id in ids.lines() {
            world.sh(&format!("xcheck --wait {id}")).ok();
            world.sh(&format!("xlog {id}")).ok().prints("kept\n");
        }
    }
}
