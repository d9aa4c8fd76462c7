//! A call comes back, and for the right reason.

use super::{Process, UNREAD_9, await_end, await_logged, await_suspension};
use crate::support::{World, eventually};
use rustix::process::Signal;

#[test]
fn a_waiter_that_has_missed_many_notices_still_learns_that_its_probe_passed() {
    let world = World::new();
    // A program for each line keeps the lines apart, so that each causes a notice.
    let id = world.bg("'read <go; seq 1500 | xargs -n 1 echo; touch built; sleep 300'");
    let probe = "touch tried; test -e built && echo $$ >pid && mv pid passed";
    let waiter = world.spawn(&format!("exec xcheck {id} --fail-on panic --wake-cmd '{probe}'"));
    let waiter = waiter.with_patience();
    eventually("the probe is tried", || world.has("tried"));
    waiter.signal(Signal::STOP);
    await_suspension(waiter.pid());
    world.go();
    world.spawn(&format!("xcheck {id} --peek --wake ^1500")).with_patience().finish().ok();
    eventually("the probe passes", || world.has("passed"));
    let probe = world.sh("cat passed").text().parse().unwrap();
    eventually("the supervisor has reaped it", || Process::find(probe).is_none());
    waiter.signal(Signal::CONT);
    eventually("the waiter returns", || Process::find(waiter.pid()).unwrap().is_dead());
    waiter.finish().ok();
}

#[test]
fn a_pipeline_returns_at_the_hand_off_and_its_input_arrives_whole() {
    for (option, status) in [("--bg-after 100ms", 75), ("--wake waiting", 0)] {
        let world = World::new();
        let job = "echo waiting; read <go; cat >received";
        world.sh(&format!("seq 300000 | xrun {option} '{job}'")).exits(status);
        world.go();
        world.sh("xcheck last --wait && seq 300000 | cmp - received").ok();
    }
}

#[test]
fn a_stream_ends_when_either_of_its_readers_has_gone() {
    for stream in [1, 2] {
        let world = World::new();
        let job = format!("while date >&{stream}; do :; done");
        world.sh(&format!("{UNREAD_9}; xrun -p stream '{job}' {stream}>&9")).exits(141);
        world.assert_nothing_is_left();
    }
}

#[test]
fn a_callers_timeout_holds_when_another_reuses_its_job() {
    let world = World::new();
    let job = "-n web 'echo up; sleep 300'";
    let first = world.spawn(&format!("XJOB_TIMEOUT=3s xrun -p blocking {job}"));
    await_logged(&world, "web", "up");
    world.bg(&format!("--reuse --wake up {job}"));
    first.finish().exits(124);
}

#[test]
fn a_script_that_is_suspended_and_continued_still_waits_for_its_step() {
    let world = World::new();
    world.write("script", "xrun 'echo building; read <go; exit 4'\necho the step gave $?");
    let mut script = world.spawn("exec bash script");
    script.await_output("building");
    script.signal(Signal::TSTP);
    await_suspension(script.pid());
    eventually("xrun has taken the signal", || {
        Process::children_of(script.pid()).all(|xrun| xrun.is_suspended() || xrun.is_dead())
    });
    script.signal(Signal::CONT);
    world.go();
    script.finish().prints("building\nthe step gave 4\n");
}

#[test]
fn a_reader_of_events_that_has_stalled_holds_up_no_other() {
    let world = World::new();
    await_end(&world, &world.bg("seq 100000"));
    let pager = "{ read; echo stalled; sleep 300; }";
    let mut stalled = world.spawn(&format!("xcheck --events --preview 500k | {pager}"));
    stalled.await_output("stalled");
    let later = world.bg("true");
    await_end(&world, &later);
    world.sh("xcheck --events --json").ok().shows(later);
}

#[test]
fn the_screen_is_drawn_however_much_work_the_output_asks_for() {
    // These repeat a character, insert blanks, and insert lines, each as often as can be asked.
    for sequence in ["-\x1b[65535b", "\x1b[65535@", "\x1b[65535L"] {
        let world = World::new();
        world.write("drawing", sequence.repeat(25_000) + "\x1b[H\x1b[2Jthe end");
        world.run("--tty cat drawing");
        world.sh("xlog last --screen").ok().shows("the end");
    }
}
