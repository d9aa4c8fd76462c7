//! A tool whose reader has gone keeps its true status.

use super::{UNREAD_9, await_end, await_logged};
use crate::support::World;

#[test]
fn green_is_red_whether_or_not_its_list_is_read() {
    let world = World::new();
    // A short list is written only as the call ends, and a long one on the way.
    for failures in
        ["xrun 'exit 4'", r#"for n in {1..4}; do xrun "exit $n # $(seq -s, 9000)"; done"#]
    {
        world.sh(failures).exits(4);
        for call in ["xcheck --green --json", "xcheck --green"] {
            world.sh(&format!("{UNREAD_9}; {call} >&9")).exits(1);
        }
    }
}

#[test]
fn a_report_that_nobody_reads_still_gives_the_jobs_status() {
    let world = World::new();
    for call in ["xrun 'seq 50000; exit 4'", "xcheck last --peek"] {
        let (tool, job) = call.split_once(' ').unwrap();
        for options in ["--preview 100", "--preview 200k", "--preview 200k --json"] {
            world.sh(&format!("{UNREAD_9}; {tool} {options} {job} >&9")).exits(4);
        }
    }
}

const FOLLOW_ONE_LINE: &str = "xcheck last --follow | head -1; exit ${PIPESTATUS[0]}";

#[test]
fn following_an_ended_job_into_head_gives_its_status() {
    for status in [4, 0] {
        let world = World::new();
        await_end(&world, &world.bg(&format!("'seq 300000; exit {status}'")));
        world.sh(FOLLOW_ONE_LINE).prints("1\n").exits(status);
    }
}

#[test]
fn following_a_running_job_into_head_gives_141() {
    let world = World::new();
    let id = world.bg("'seq 300000; sleep 300'");
    await_logged(&world, &id, "\n300000\n");
    world.sh(FOLLOW_ONE_LINE).prints("1\n").exits(141);
    assert_eq!(world.report(&id)["state"], "running");
}

#[test]
fn a_bad_answer_to_xsend_fails_though_nobody_reads_it() {
    let world = World::new();
    world.bg("--stdin open 'while read name; do echo no such $name; done'");
    for format in ["", "--json"] {
        let call = format!("xsend {format} last table --wake dropped --fail-on 'no such'");
        world.sh(&format!("{UNREAD_9}; {call} >&9")).exits(1);
    }
}
