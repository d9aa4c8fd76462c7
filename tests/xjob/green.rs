//! Open failures: `xcheck --green` and `--ack`.

use crate::support::{World, json};

#[test]
fn a_failure_is_open_until_the_same_command_succeeds_in_the_same_folder() {
    let world = World::new();
    world.sh("xcheck --green").ok().prints("").says_nothing();
    world.write("sub/fixed", "");
    let id = world.run("'sh fixed'");
    world
        .sh("xrun true; xrun -C sub 'sh fixed'; xcheck --green")
        .exits(1)
        .shows(&id)
        .shows("sh fixed");
    world.sh("xcheck --green --json").exits(1).reports(json!({ "id": id, "open_failure": true }));
    world.sh("xcheck --green --owner other").ok();
    world.sh("touch fixed; xrun sh fixed; xcheck --green").ok();
    assert_eq!(world.report(&id)["open_failure"], false);
    world.sh("rm fixed; xrun sh fixed; xcheck --green").exits(1);
}

#[test]
fn every_kind_of_failure_opens_one() {
    for failure in [
        "xrun -t 0.05 sleep 300",
        "xrun no-such-program",
        "xrun --fail-on ERROR echo ERROR",
        "xrun --fail-on ERROR 'echo ERROR; sleep 300'",
        "xrun --fail-on ERROR 'echo ERROR; sleep 300'; xstop last",
        "xrun --expect-quiet true",
        "xrun 'kill -KILL $PPID'",
        "xrun 'read <go; sleep 300' & echo >go; kill $!; wait",
        "xrun '(echo 1 failed; exit 1) | tail -1'",
        "xrun 'sleep 300 & exit 1'",
    ] {
        let world = World::new();
        world.sh(&format!("{failure}; xcheck --green")).exits(1).says("open failures: 1");
        world.sh("xcheck --ack; xstop --all; xcheck --green").ok();
    }
}

#[test]
fn answers_stops_and_allowed_failures_open_none() {
    let world = World::new();
    for harmless in [
        "xrun grep x /dev/null",
        "xrun 'ls nothing && cat nothing'",
        "xrun test -f nothing",
        "xrun --may-fail false",
        "xstop $(xbg sleep 300)",
        "xstop $(xbg --expect-quiet sleep 300)",
        "xrun 'yes | head -1'",
        "xrun 'seq 3 | grep x | cat'",
        "xrun 'false | cat; true'",
    ] {
        world.sh(&format!("{harmless}; xcheck --green")).ok();
    }
}

#[test]
fn a_hidden_failure_keeps_the_shells_status_and_is_named() {
    let world = World::new();
    let hints = json!([{ "kind": "masked_failure" }]);
    let report = json!({ "exit_code": 0, "open_failure": true, "hints": hints });
    world.sh("xrun --json 'cd . && sh check 2>&1 | tail -1'").ok().reports(report);
    world.sh("xrun 'cd . && sh check 2>&1 | tail -1'").ok().says("`sh check 2>&1` exited");
    world
        .sh("touch check; xrun 'cd . && sh check 2>&1 | tail -1'; xcheck --green")
        .ok()
        .says_nothing();
}

#[test]
fn looking_for_a_hidden_failure_does_not_show() {
    let world = World::new();
    world.sh("xrun 'env | cat'").ok().hides("BASH_ENV");
    world.write("own", "greet() { echo hello; }");
    world.sh("BASH_ENV=own xrun 'greet | cat; echo $BASH_ENV'").ok().prints("hello\nown\n");
    world.sh("xrun 'set -eux; true | true'").ok().prints("+ true\n+ true\n");
    world.sh("xrun 'trap \"echo mine\" EXIT; true | true; exit 3'").exits(3).prints("mine\n");
}

#[test]
fn a_running_job_is_undecided_unless_it_is_a_server_or_the_caller_itself() {
    let world = World::new();
    world.bg("--expect-quiet sleep 300");
    world.sh("xrun xcheck --green").ok();
    let id = world.bg("'read <go; exit 1'");
    world.sh("xcheck --green").exits(75).shows(&id);
    let waiter = world.spawn("xcheck --green --wait");
    world.go();
    waiter.finish().exits(1);
    world.bg("'read <go; exit 1'");
    world.sh("xcheck --green").exits(75);
}

#[test]
fn ack_closes_the_named_failure_and_its_earlier_runs() {
    let world = World::new();
    let [_, again, other] = ["false", "false", "'exit 2'"].map(|command| world.run(command));
    world.sh(&format!("xcheck --ack {again}")).ok().says(&again);
    world.sh("xcheck --green --json").exits(1).reports(json!({ "id": other }));
    world.sh(&format!("xcheck --ack last; xjob rm {again}; xjob gc; xcheck --green")).ok();
}

#[test]
fn a_server_that_gets_ready_again_closes_its_crash() {
    let world = World::new();
    let start = "xbg --expect-quiet --wake ready 'sh config && echo ready && sleep 300'";
    world.sh(&format!("{start}; xcheck --green")).exits(1);
    world.sh(&format!("touch config; {start}; xcheck --green")).ok();
}

#[test]
fn a_listing_keeps_an_old_open_failure_in_view() {
    let world = World::new();
    let id = world.run("false");
    world.sh("for n in $(seq 12); do xrun true; done; xcheck").shows(&id).shows("open failure");
}

#[test]
fn a_listing_has_the_ten_latest_open_failures_and_failed_has_all() {
    let world = World::new();
    world
        .sh("for n in $(seq 13); do xrun \"exit $n\"; done; for n in $(seq 10); do xrun true; done")
        .ok();
    world.sh("xcheck | grep -c 'open failure'").prints("10\n").says("--all lists older jobs");
    world.sh("xcheck | grep -c 'exit 13'").prints("1\n");
    world.sh("xcheck --failed -q | grep -c .").prints("13\n");
}

const WATCHER: &str = "'echo 0 errors; while read count; do echo $count errors; done'";
const BUILD: &str = "--wake '^0 errors' --fail-on '^[1-9] errors'";

#[test]
fn a_readers_fail_on_opens_a_failure_and_its_later_wake_closes_that() {
    let world = World::new();
    world.sh(&format!("xbg -n tsc --expect-quiet --wake errors {WATCHER}; xcheck tsc"));
    for (count, status) in [(7, 1), (8, 1), (0, 0), (2, 1)] {
        world.sh(&format!("xsend tsc {count}; xcheck tsc {BUILD}")).exits(status);
        world.sh("xcheck --green").exits(status);
        assert_eq!(world.report("tsc")["open_failure"], status == 1);
    }
    world.sh("xcheck --green --owner other").ok();
    // An old line is no recovery, and neither is a stop.
    world.sh("xcheck tsc --from-start --wake '^0 errors'; xstop tsc; xcheck --green").exits(1);
    world.sh("xcheck --failed").shows("tsc");
    world.sh(&format!("xcheck --ack; xcheck tsc --from-start {BUILD}; xcheck --green")).ok();
}

#[test]
fn a_watchers_latest_build_decides_a_wait() {
    let world = World::new();
    for (counts, status) in [("0 7", 1), ("7 0", 0), ("7 0 3 0 9", 1)] {
        let id = world.bg(&format!(
            "--expect-quiet --wake end 'printf \"%s errors\\n\" {counts}; echo end; sleep 300'"
        ));
        let last = counts.rsplit(' ').next().unwrap();
        world.sh(&format!("xcheck {id} {BUILD}")).exits(status).says(format!("{last} errors"));
    }
    let id = world.bg("--wake end 'echo 0 errors; echo 7 errors; echo end; sleep 300'");
    world.sh(&format!("xcheck {id} {BUILD}")).ok();
}

#[test]
fn a_watchers_own_markers_follow_every_build() {
    let world = World::new();
    world.bg(&format!("-n tsc --expect-quiet {BUILD} {WATCHER}"));
    for (count, status) in [(7, 1), (0, 0), (0, 0), (3, 1)] {
        world.sh(&format!("xsend tsc {count} --wake errors")).ok();
        crate::support::eventually("green follows", || world.sh("xcheck --green").status == status);
    }
    world.sh("xcheck --ack; xcheck --green").ok();
    world.sh("xsend tsc 4").ok();
    crate::support::eventually("it is red again", || world.sh("xcheck --green").status == 1);
}

#[test]
fn an_exit_with_0_does_not_undo_a_readers_match_and_a_new_run_does() {
    let world = World::new();
    world.write("said", "ERROR\n");
    let id = world.bg("'cat said; read <go'");
    world.sh(&format!("xcheck {id} --fail-on ERROR")).exits(1);
    world.sh(&format!("echo >go; xcheck {id} --wait; xcheck --green")).exits(1);
    world.sh("echo >go & xrun 'cat said; read <go'; xcheck --green").ok();
}

#[test]
fn a_pipe_hides_no_failure_beside_a_trap_or_in_any_way_of_running_text() {
    let long = format!("# {}\nsh tests | tail", "x".repeat(110_000));
    let traced = "xrun 'trap \"echo err >&2\" EXIT; set -x; true | (exit 5)'";
    World::new().sh(traced).exits(5).shows("\nerr\n").hides("__xjob");
    for (options, text) in [
        ("", "trap 'echo cleaned' EXIT; sh tests | tail"),
        ("", &long),
        ("", "IFS=,; sh tests | tail"),
        ("--login --shell bash", "sh tests | tail"),
        ("--shell zsh", "sh tests | tail"),
    ] {
        if options.ends_with("zsh") {
            crate::support::needs("zsh");
        }
        let world = World::new();
        world.write("tests", "exit 3");
        world.write("text", text);
        let ran = world.sh(&format!("xrun {options} --script text")).ok().says("exited 3");
        ran.prints(if text.contains("trap") { "cleaned\n" } else { "" });
        world.sh("xcheck --green").exits(1);
    }
}
