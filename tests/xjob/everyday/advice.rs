//! Advice for a call that does not do what it seems to.

use super::hint_kinds;
use crate::support::{World, eventually, needs};

#[test]
fn a_change_to_the_shell_is_said_not_to_last() {
    let world = World::new();
    for command in ["'cd ..'", "'export A=1'", "'source /dev/null'", "cd .."] {
        world.sh(&format!("xrun {command}")).says("no lasting effect").says("--term");
    }
    for command in ["'cd .. && true'", "-c 'cd ..'", "--term t --shell bash 'cd ..'"] {
        world.sh(&format!("xrun {command}")).ok().says_nothing();
    }
}

#[test]
fn an_option_after_the_command_is_named() {
    let world = World::new();
    for call in ["xrun 'touch ran' --timeout 5", "xbg 'touch ran' --timeout=5"] {
        world.sh(call).exits(125).says("`--timeout` comes after the command");
    }
    world.sh("xcheck -q").prints("");
    assert_eq!(hint_kinds(&world.sh("xrun --json sort --timeout 5")), ["misplaced_option"]);
}

#[test]
fn a_busy_and_silent_job_is_offered_an_interrupt() {
    let world = World::new();
    let advice = |id: &str| world.sh(&format!("xcheck {id} --wait --max-wait 100ms")).exits(75);
    let (busy, idle) = (world.bg("'while :; do :; done'"), world.bg("sleep 300"));
    eventually("the hint is given", || advice(&busy).stderr.contains("xstop --signal INT"));
    advice(&idle).hides("--signal");
}

#[test]
fn a_program_that_may_hold_its_marker_back_is_named() {
    needs("perl");
    let world = World::new();
    let id = world.bg(r#"perl -e 'print "ready\n"; sleep 300'"#);
    let wait = format!("xcheck {id} --json --wake ready --max-wait 100ms");
    eventually("the hint is given", || hint_kinds(&world.sh(&wait)) == ["buffered"]);
}
