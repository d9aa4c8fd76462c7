//! Returning when the output matches.

use crate::support::{World, json, needs};

#[test]
fn a_wake_returns_0_and_the_job_runs_on() {
    let world = World::new();
    let job = "--wake 'port \\d+' 'echo starting; echo on port 80; sleep 300'";
    let report = json!({ "state": "running", "woke": "marker", "match": "on port 80" });
    world.sh(&format!("xrun --json {job}")).ok().reports(report);
    world.sh(&format!("xrun {job}")).ok().prints("starting\non port 80\n");
    let ran = world.sh(&format!("xbg {job}")).ok().says("on port 80");
    world.sh(&format!("xcheck {}", ran.text())).exits(75);
}

#[test]
fn fail_on_returns_1_and_the_job_runs_on() {
    let world = World::new();
    let job = "--wake ready --fail-on ERROR 'echo ERROR: no; sleep 300'";
    let report = json!({ "state": "running", "woke": "fail_marker", "match": "ERROR: no" });
    for call in [format!("xrun --json {job}"), format!("xbg --json {job}")] {
        world.sh(&call).exits(1).reports(report.clone());
    }
    world.sh("xcheck --json last --from-start --fail-on ERROR").exits(1).reports(report);
    world.sh("xrun --fail-on ERROR echo fine").ok();
    world.sh("xrun --fail-on ERROR echo ERROR").exits(1);
}

#[test]
fn a_job_that_dies_before_its_marker_ends_the_wait_with_its_status_and_preview() {
    let world = World::new();
    let job = "'echo no such port; exit 3'";
    world.sh(&format!("xrun --wake ready {job}")).exits(3).prints("no such port\n");
    world.sh(&format!("xbg --wake ready {job}")).exits(3).says("no such port\n");
    world.sh(&format!("xcheck $(xbg {job}) --wake ready")).exits(3).prints("no such port\n");
}

#[test]
fn an_exit_of_0_without_the_marker_is_1_and_with_it_0() {
    let world = World::new();
    world.sh("xrun --wake ready true").exits(1).says("before its wake condition");
    world.sh("xbg --wake ready true").exits(1);
    world.sh("xcheck $(xbg true) --wake ready").exits(1);
    world.sh("xrun --json --wake ready printf ready").ok().reports(json!({ "woke": "marker" }));
}

#[test]
fn a_marker_does_not_hide_a_failure() {
    let world = World::new();
    world.await_supervisor(&world.bg("'echo ready; exit 3'"));
    world.sh("xcheck last --wake ready").exits(3);
}

#[test]
fn a_marker_matches_however_it_is_written() {
    let world = World::new();
    for printer in [
        "echo READY",
        "printf REA; sleep .1; echo DY",
        "printf READY",
        "echo READY >&2",
        r"printf 'RE\e[1mAD\e[0mY\n'",
        r"printf 'READY\rnext frame\n'",
        r"printf '\e]0;never ended\nREADY\n'",
        "seq 100000; echo READY",
    ] {
        world.write("job", format!("{printer}; sleep 300"));
        let report = json!({ "woke": "marker", "match": "READY" });
        for call in [
            "xbg --json --wake ^READY$ --script job",
            "xbg --json --split --wake ^READY$ --script job",
            "xcheck --json last --from-start --wake ^READY$",
            "xcheck --json $(xbg --script job) --wake ^READY$",
        ] {
            world.sh(&format!("{call} # {printer}")).ok().reports(report.clone());
        }
    }
}

#[test]
fn the_earliest_match_wins_and_on_one_line_fail_on_does() {
    let world = World::new();
    let markers = "--wake up --wake ready --fail-on bad --fail-on worse";
    for (text, status, line) in
        [(r"ready\nbad", 0, "ready"), (r"worse\nup", 1, "worse"), ("up but bad", 1, "up but bad")]
    {
        let report = json!({ "match": line });
        let call = format!(r#"xrun --json {markers} 'printf "{text}\n"; sleep 300'"#);
        world.sh(&call).exits(status).reports(report.clone());
        world
            .sh(&format!("xcheck --json last --from-start {markers}"))
            .exits(status)
            .reports(report);
    }
}

#[test]
fn a_second_wake_waits_for_the_next_build() {
    let world = World::new();
    world.bg("-n w 'echo built 1; read <go; echo built 2; sleep 300'");
    world.sh("xcheck w --wake built").ok().prints("built 1\n");
    world.sh("xcheck w --wake built --max-wait 50ms").exits(75).prints("");
    let second = world.spawn("xcheck w --wake built");
    world.go();
    second.finish().ok().prints("built 2\n");
    world
        .sh("xcheck --json w --wake built --from-start")
        .ok()
        .reports(json!({ "match": "built 1" }));
}

#[test]
fn python_does_not_hold_its_marker_back() {
    needs("python3");
    let call = r#"xbg --wake READY python3 -c 'import time; print("READY"); time.sleep(300)'"#;
    World::new().sh(call).ok().says("READY");
}

#[test]
fn xbg_gives_up_at_max_wait_or_does_not_wait_at_all() {
    let world = World::new();
    let ran = world.sh("xbg --wake ready --max-wait 20ms sleep 300").exits(75);
    world.sh(&format!("xcheck {}", ran.text())).exits(75);
    let report = json!({ "state": "running", "woke": null });
    world.sh("xbg --json --wake ready --no-wait sleep 300").ok().reports(report);
}
