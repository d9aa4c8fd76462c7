//! Green means that nothing has failed, and that nothing is in doubt.

use super::{assert_fails, await_end, await_exit_of_supervisor, clock_an_hour_ahead, finished};
use crate::support::{World, json};

/// What a crash or a stray write may leave of a record.
const SPOILT_RECORDS: [&str; 2] = ["", r#"{"version":1,"sta"#];

#[test]
fn a_running_job_whose_record_is_spoilt_is_not_green() {
    for record in SPOILT_RECORDS {
        let world = World::new();
        let id = world.bg("'read <go'");
        world.write(world.job_folder(&id).join("state.json"), record);
        let [green, wait] =
            ["xcheck --green", "xcheck --wait --max-wait 100ms"].map(|it| world.sh(it));
        world.go();
        assert_fails(&green);
        assert_fails(&wait);
    }
}

#[test]
fn a_job_with_a_spoilt_record_and_no_supervisor_is_not_green() {
    for record in SPOILT_RECORDS {
        let world = World::new();
        let id = world.bg("'read <go'");
        world.lose(&id);
        world.go();
        world.write(world.job_folder(&id).join("state.json"), record);
        assert_fails(&world.sh("xcheck --green"));
        assert_fails(&world.sh("xcheck --wait"));
        let checked = world.sh(&format!("xcheck --json {id}")).exits(125);
        match record.trim_matches('\0') {
            // That is what a power cut leaves.
            "" => checked.reports(json!({ "state": "lost" })),
            _ => checked.fails_with("bad_record"),
        };
    }
}

#[test]
fn a_bare_wait_counts_a_failure_from_before_it_began() {
    for later_job in ["xbg true", ""] {
        let world = World::new();
        await_end(&world, &world.bg("'exit 4'"));
        world.sh(&format!("{later_job}\nxcheck --wait")).exits(4);
        world.sh("xcheck --ack && xcheck --wait").ok();
    }
}

#[test]
fn collection_closes_no_failure() {
    for limit in ["--keep-size 50k", "--keep-for 0"] {
        let world = World::new();
        finished(&world, "'seq 50000; exit 4'");
        world.sh(&format!("xjob gc {limit}")).ok();
        world.sh("xcheck --green").exits(1);
        world.sh("xcheck --ack && xcheck --green").ok();
    }
}

#[test]
fn a_pass_with_other_variables_closes_no_failure() {
    for option in ["-e TARGET=", "--env-file "] {
        let world = World::new();
        world.write("build", "test -e $TARGET.works");
        world.sh("echo TARGET=arm >arm; echo TARGET=x86 >x86; touch x86.works").ok();
        let build = |target| world.sh(&format!("xrun {option}{target} sh build"));
        build("arm").exits(1);
        build("x86").ok();
        world.sh("xcheck --green").exits(1);
        world.write("arm.works", "");
        build("arm").ok();
        world.sh("xcheck --green").ok();
    }
}

#[test]
fn a_job_does_not_vanish_with_the_timeout_of_the_job_that_started_it() {
    let world = World::new();
    let inner = world.sh("xrun --timeout 2s xbg sleep 300").ok().text();
    // It may run on or count as failed, so this only has to outlast the timeout.
    world.sh(&format!("xcheck {inner} --peek --wait --max-wait 4s"));
    assert_fails(&world.sh("xcheck --green"));
}

#[test]
fn a_failure_is_open_though_the_clock_puts_it_before_the_last_pass() {
    let world = World::new();
    world.write("suite", "exit 0");
    let ahead = clock_an_hour_ahead(&world);
    await_exit_of_supervisor(&world.sh(&format!("{ahead} xrun --json sh suite")).ok().json());
    world.write("suite", "exit 4");
    world.sh("xrun sh suite").exits(4);
    world.sh("xcheck --green").exits(1);
    world.write("suite", "exit 0");
    world.sh("xrun sh suite && xcheck --green").ok();
}
