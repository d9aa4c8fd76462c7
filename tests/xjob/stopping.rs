//! A stop or a timeout leaves nothing of the job, and touches nothing else.

use crate::support::{World, assert_has, eventually, json, needs_root, needs_that};
use rustix::process::Signal;

/// Each prints `up` once its children are in place.
const FAMILIES: [&str; 7] = [
    "sleep 300 & sleep 300 & echo up; wait",
    "setsid sh -c 'echo up; sleep 300' & wait",
    "timeout 300 sh -c 'echo up; sleep 300'; :",
    "(env -i setsid sh -c '(sleep 300 & echo up) >&2' &); sleep 300",
    "trap '' TERM; sleep 300 & echo up; wait",
    "sleep 300 & kill -STOP $!; echo up; kill -STOP $$",
    "trap '' TERM; echo up; for i in {1..3000}; do (setsid sleep 300 &); sleep .005; done",
];

#[test]
fn xstop_leaves_no_kind_of_child() {
    for family in FAMILIES {
        let world = World::new();
        world.write("family", family);
        let id = world.bg("--wake up --script family");
        assert!(!world.processes().is_empty());
        world.sh(&format!("xstop --grace 100ms {id} # {family}")).ok();
        world.assert_nothing_is_left();
        world.sh(&format!("xcheck --json {id}")).exits(143).reports(json!({ "state": "stopped" }));
    }
}

#[test]
fn a_timeout_leaves_no_kind_of_child() {
    for family in FAMILIES {
        let world = World::new();
        world.write("family", family);
        let call = format!("xrun --json --timeout 200ms --grace 100ms --script family # {family}");
        world.sh(&call).exits(124).reports(json!({ "state": "timed_out", "survivors": [] }));
        world.assert_nothing_is_left();
    }
}

#[test]
fn a_job_may_clean_up_and_xstop_does_not_sit_out_the_grace() {
    let world = World::new();
    world.bg(
        r#"--wake up 'trap "echo cleaned; exit" TERM; sh -c "echo up; exec sleep 300" & wait'"#,
    );
    world.sh("xstop --grace 1h last").ok();
    world.sh("xlog").ok().prints("up\ncleaned\n");
}

#[test]
fn a_suspended_job_gets_to_clean_up_too() {
    let world = World::new();
    world.bg(
        r#"--wake up 'trap "echo cleaned; exit" TERM; sh -c "echo up; exec sleep 300" & wait'"#,
    );
    world.sh("xstop --signal STOP last && xstop --grace 1h last").ok();
    world.sh("xlog").ok().shows("cleaned\n");
}

#[test]
fn force_skips_the_grace() {
    let world = World::new();
    world.bg(r#"--grace 1h --wake up 'trap "echo asked" TERM; echo up; read <go; read <go'"#);
    world.sh("xstop --json --force last").ok().reports(json!({ "state": "stopped", "signal": 9 }));
    world.sh("xlog").ok().prints("up\n");
}

#[test]
fn signal_only_sends_that_signal() {
    let world = World::new();
    let id =
        world.bg(r#"--wake up 'trap "echo reload" HUP; echo up; while :; do sleep .05; done'"#);
    world.sh(&format!("xstop --signal HUP {id}")).ok();
    let report = json!({ "state": "running", "match": "reload" });
    world.sh(&format!("xcheck --json {id} --wake reload")).ok().reports(report);
    world.sh(&format!("xstop --signal NOSUCH {id}")).exits(125).says("NOSUCH");
}

#[test]
fn stopping_one_job_spares_the_caller_and_the_others() {
    let call = "sleep 300 & a=$(xbg sleep 300); b=$(xbg sleep 300)
        xstop $a; xcheck $a; echo $?; xcheck $b; echo $?; kill $! && echo alive";
    World::new().sh(call).ok().prints("143\n75\nalive\n");
}

#[test]
fn a_job_outlives_its_launchers_process_group() {
    let world = World::new();
    for signal in [Signal::HUP, Signal::KILL] {
        let mut launcher = world.spawn("xbg 'read <go; echo finished'; echo launched; sleep 300");
        launcher.await_output("launched");
        launcher.signal(signal);
        assert_eq!(launcher.finish().signal, Some(signal.as_raw()));
        world.sh("echo >go; xcheck last --wait").ok().prints("finished\n");
    }
}

#[test]
fn a_timeout_holds_after_the_hand_off() {
    let world = World::new();
    world.sh("xrun --bg-after 0 --timeout 2 sleep 300").exits(75);
    let ran = world.sh("xcheck --json last --wait").exits(124);
    let report = ran.reports(json!({ "state": "timed_out", "signal": 15 })).json();
    assert!(report["duration_ms"].as_u64().unwrap() >= 2000);
}

#[test]
fn a_timeout_of_zero_is_none() {
    World::new().sh("XJOB_TIMEOUT=1ms xrun --timeout 0 'sleep .1; echo ran'").ok().prints("ran\n");
}

#[test]
fn a_timeout_ends_survivors_and_the_status_stays_the_commands() {
    let world = World::new();
    let id = world.run("--timeout 2s 'sleep 300 &'");
    world.await_supervisor(&id);
    world.assert_nothing_is_left();
    assert_has(&world.report(&id), json!({ "state": "exited", "exit_code": 0 }));
}

#[test]
fn a_second_stop_succeeds_and_changes_nothing() {
    let world = World::new();
    for id in [world.bg("sleep 300"), world.run("'exit 3'")] {
        let first = world.sh(&format!("xstop --json {id}")).ok().json();
        world.sh(&format!("xstop --json {id}")).ok().reports(first);
        world.sh(&format!("xstop {id}")).ok().says("already ended");
    }
}

#[test]
fn stops_that_race_with_the_exit_all_see_one_end() {
    let world = World::new();
    for round in 0..20 {
        let call = format!(
            "id=$(xbg 'sleep .0{round:02}; exit 3'); xstop --json $id & xstop --json $id && wait $! &&
            xstop --json $id"
        );
        let reports = world.sh(&call).ok().json_lines();
        assert!(reports[0]["ended_at"].is_string());
        assert!(reports.iter().all(|report| report == &reports[2]), "{reports:#?}");
    }
}

#[test]
fn an_unknown_job_is_an_error_that_spares_no_other_job() {
    let world = World::new();
    world.bg("-n web sleep 300");
    world.sh("xstop wbe web").exits(125).says("did you mean `web`");
    world.assert_nothing_is_left();
    world.sh("xstop --if-exists nothing").ok().says_nothing();
}

#[test]
fn all_is_the_owners_running_and_lost_jobs_and_survivors() {
    let world = World::new();
    world.bg("sleep 300");
    world.lose(&world.bg("sleep 300"));
    world.run("'sleep 300 &'");
    world.run("true");
    world.bg("--owner other sleep 301");
    assert_eq!(world.sh("xstop --json --all").ok().json_lines().len(), 3);
    assert_eq!(world.processes(), ["sleep 301"]);
    world.sh("xstop --json --all").ok().prints("");
}

#[test]
fn a_tied_job_ends_with_the_process_it_is_tied_to() {
    let world = World::new();
    let anchor = world.spawn("read <go");
    let id = world.bg(&format!("--tie {} 'sleep 300 & wait'", anchor.pid()));
    world.sh(&format!("xcheck {id}")).exits(75);
    world.go();
    let report = json!({ "state": "stopped", "stopped_by": "tie" });
    world.sh(&format!("xcheck --json {id} --wait")).exits(143).reports(report);
    world.assert_nothing_is_left();
    world.sh("true & wait; xbg --tie $! touch ran").exits(125).says("cannot tie");
}

#[test]
fn term_to_the_supervisor_stops_the_job() {
    let world = World::new();
    let id = world.bg("sleep 300");
    world.signal_supervisor(&id, Signal::TERM);
    world.sh("xcheck --json last --wait").exits(143).reports(json!({ "stopped_by": "signal" }));
    world.assert_nothing_is_left();
}

#[test]
fn xstop_works_on_a_suspended_supervisor() {
    let world = World::new();
    let id = world.bg("sleep 300");
    world.signal_supervisor(&id, Signal::STOP);
    world.sh("xstop --json last").ok().reports(json!({ "state": "stopped" }));
    world.assert_nothing_is_left();
}

#[test]
fn xstop_names_a_process_that_it_may_not_end() {
    let world = World::new();
    let as_nobody = "setpriv --reuid 65534";
    let unable_to_kill = "setpriv --bounding-set -kill --inh-caps -kill";
    needs_root();
    needs_that(&format!("{unable_to_kill} {as_nobody} true"));
    let job = format!("{as_nobody} sh -c 'echo up; exec sleep 300'");
    world.sh(&format!("{unable_to_kill} xbg --wake up {job}")).ok();
    let pid = world.report("last")["pid"].to_string();
    let ran = world.sh(&format!("{unable_to_kill} xstop --force last"));
    world.sh(&format!("kill {pid}")).ok();
    ran.exits(1).says("could not end").says(pid);
    eventually("it has gone", || world.report("last")["survivors"] == json!([]));
}
