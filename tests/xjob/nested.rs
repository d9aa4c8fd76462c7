//! Jobs that are started inside jobs.

use crate::support::{World, assert_has, json};

#[test]
fn a_job_knows_the_jobs_that_enclose_it() {
    let world = World::new();
    let ran = world.sh("xrun xrun xrun printenv XJOB_PARENTS XJOB_ID").ok();
    let ids = world.sh("xcheck -q").stdout;
    assert_eq!(ran.stdout.replace(' ', "\n"), ids);
    assert_eq!(ids.lines().count(), 3);
}

#[test]
fn the_inner_status_passes_out() {
    World::new().sh("xrun xrun -p stream 'echo deep; exit 7'").exits(7).prints("deep\n");
}

#[test]
fn an_inner_job_is_no_survivor_and_outlives_the_outer_command() {
    let world = World::new();
    world.sh("xrun --json xbg -n inner sleep 300").ok().reports(json!({ "survivors": [] }));
    world.sh("xcheck inner").exits(75);
}

#[test]
fn stopping_the_outer_job_stops_the_inner_one_in_good_order() {
    for launcher in ["xbg", "xrun -p stream"] {
        let world = World::new();
        let inner = "trap 'echo cleaned; exit' TERM; sh -c 'echo >go; exec sleep 300' & wait";
        world.write("inner", inner);
        world.bg(&format!("-n outer '{launcher} -n inner --script inner; sleep 300'"));
        world.sh("read <go; xstop outer").ok();
        world.assert_nothing_is_left();
        assert_has(&world.report("inner"), json!({ "state": "stopped" }));
        world.sh("xlog inner").ok().prints("cleaned\n");
    }
}

#[test]
fn an_inner_job_that_ignores_term_is_killed_and_not_lost() {
    let world = World::new();
    world.write("inner", "trap '' TERM; echo up; sleep 300");
    world.bg(
        "-n outer --wake matched 'xbg -n inner --grace 1h --wake up --script inner; sleep 300'",
    );
    world.sh("xstop --grace 50ms outer").ok();
    world.assert_nothing_is_left();
    assert_has(&world.report("inner"), json!({ "state": "stopped", "signal": 9 }));
}

#[test]
fn stopping_an_outer_job_that_has_ended_or_is_lost_stops_the_inner_one() {
    let world = World::new();
    let ended = world.run("xbg -n first sleep 300");
    let lost = world.bg("--wake up 'xbg -n second sleep 300; echo up; sleep 300'");
    world.lose(&lost);
    world.sh(&format!("xstop {ended} {lost}")).ok();
    world.assert_nothing_is_left();
    for inner in ["first", "second"] {
        assert_has(&world.report(inner), json!({ "state": "stopped" }));
    }
}

#[test]
fn last_all_and_a_bare_wait_disregard_the_callers_own_jobs() {
    let world = World::new();
    world.bg("--wake earlier 'echo earlier; sleep 300'");
    world.sh("xrun xrun xlog last").ok().prints("earlier\n");
    let call = "xrun -p blocking --wrapped 'xstop --all && xcheck --wait && echo still here'";
    world.sh(call).ok().shows("still here");
    world.assert_nothing_is_left();
}

#[test]
fn a_job_cannot_wait_for_itself() {
    let world = World::new();
    for call in ["xcheck $XJOB_ID --wait", "xbg -n own --replace true"] {
        world.sh(&format!("xrun -p blocking -n own '{call}'")).exits(125).shows("from inside it");
    }
}

#[test]
fn an_inner_job_has_the_outer_ones_owner() {
    let world = World::new();
    world.sh("xrun --owner me --clean-env xrun -n inner true").ok();
    assert_has(&world.report("inner"), json!({ "owner": "me" }));
}
