//! Each read, each new descriptor and each spawn fails in turn. The answer must then be true, or an
//! error. It must never be a false 0.

use crate::support::{Ran, World, eventually, fault_points, note, seq};
use std::fs::File;

const FAILED: &str =
    "xbg 'seq 20000; sh -c \"exit 3\"' >id; flock -s $XJOB_HOME/jobs/$(cat id)/lock true";
const SERVING: &str = "xbg --wake up '(setsid sleep 300 &); echo up; sleep 300' >id";
const TROUBLE: i32 = 125;

struct Scenario {
    /// Runs before any fault.
    setup: fn(&World),
    call: &'static str,
    /// Runs after the call, with no fault.
    judge: fn(&World, Ran),
}

fn nothing(_: &World) {}

fn failed(world: &World) {
    world.sh(FAILED).ok();
}

fn serving(world: &World) {
    world.sh(SERVING).ok();
}

fn lost(world: &World) {
    serving(world);
    world.lose(&world.sh("cat id").text());
}

#[track_caller]
fn is_one_of(ran: Ran, statuses: &[i32]) -> Ran {
    let status = if statuses.contains(&ran.status) { ran.status } else { statuses[0] };
    ran.exits(status)
}

/// An error leaves no job running that it does not name.
fn names_what_it_leaves(world: &World, ran: &Ran) {
    for id in world.sh("xcheck -q --running").ok().lines() {
        assert!(
            ran.stderr.contains(id) || ran.stdout.contains(id) || !world.has("started"),
            "job {id} is not named"
        );
    }
}

fn ran_whole_or_failed(world: &World, ran: Ran) {
    let ran = is_one_of(ran, &[0, TROUBLE]);
    if ran.status == 0 {
        ran.prints(seq(1..=20_000));
    } else {
        names_what_it_leaves(world, &ran);
    }
}

fn stopped_or_failed(world: &World, ran: Ran) {
    if is_one_of(ran, &[0, 1, TROUBLE]).status == 0 {
        world.assert_nothing_is_left();
    }
}

macro_rules! under_each_fault {
    ($($name:ident: $setup:expr, $call:literal, $judge:expr;)*) => {$(
        #[test]
        fn $name() {
            let scenario = Scenario { setup: $setup, call: $call, judge: $judge };
            let tried = ["read", "descriptor", "spawn"].map(|kind| fail_each(&scenario, kind));
            assert!(tried[0] > 2 && tried[1] > 2, "this build does not inject faults");
        }
    )*};
}

under_each_fault! {
    a_stream: nothing, "xrun -p stream 'touch started; seq 20000'", ran_whole_or_failed;
    a_preview: nothing, "xrun --preview 1m 'touch started; seq 20000'", ran_whole_or_failed;
    piped_input: nothing, "seq 20000 | xrun --preview 1m -p agent 'touch started; cat'", |world, ran| {
        // A job whose input was lost is stopped.
        if ran.status != 143 { ran_whole_or_failed(world, ran) }
    };
    a_failing_command: nothing, "xrun -n job -e A=1 --notify true 'sh -c \"exit 3\"'", |world, ran| {
        if is_one_of(ran, &[3, TROUBLE]).status == 3 {
            world.sh("xcheck --green").exits(1);
        }
    };
    a_command_in_a_terminal: nothing, "xrun --term t --shell bash '(exit 3)'", |_, ran| {
        is_one_of(ran, &[3, TROUBLE]);
    };
    a_start_in_the_background: nothing, "xbg touch started", |world, ran| {
        if is_one_of(ran, &[0, TROUBLE]).status == 0 {
            eventually("the command has run", || world.has("started"));
        }
    };
    a_job_behind_another: |world| drop(world.bg("--queue q sleep 300")),
        "xrun --bg-after 0 --queue q touch started", |world, ran| {
        is_one_of(ran, &[75, TROUBLE]);
        assert!(!world.has("started"));
    };
    a_stack_that_fails: |world| world.write("Procfile", "release: exit 3\nweb: touch started"), "xjob up", |world, ran| {
        is_one_of(ran, &[3, TROUBLE]);
        assert!(!world.has("started"));
    };
    a_denied_command: |world| world.write(".xjob.toml", "deny = ['touch']"), "xrun touch started", |world, ran| {
        is_one_of(ran, &[77, TROUBLE]);
        assert!(!world.has("started"));
    };
    green_after_a_failure: failed, "xcheck --green", |_, ran| drop(is_one_of(ran, &[1, TROUBLE]));
    green_while_a_job_runs: serving, "xcheck --green", |_, ran| drop(is_one_of(ran, &[75, TROUBLE]));
    a_wait_for_a_failure: failed, "xcheck last --wait", |_, ran| drop(is_one_of(ran, &[3, TROUBLE]));
    a_bare_wait: failed, "xcheck --wait", |_, ran| drop(is_one_of(ran, &[3, TROUBLE]));
    a_wait_for_a_running_job: serving, "xcheck --wait --max-wait 1ms", |_, ran| {
        is_one_of(ran, &[75, TROUBLE]);
    };
    a_listing: failed, "xcheck -q --failed", |world, ran| {
        if is_one_of(ran.clone(), &[0, TROUBLE]).status == 0 {
            ran.prints(world.sh("cat id").stdout);
        }
    };
    events: failed, "xcheck --events", |world, ran| {
        let told = is_one_of(ran, &[0, TROUBLE]);
        if told.status == 0 || told.stdout.contains("[exit]") { told } else { world.sh("xcheck --events") }.shows("[exit]");
    };
    an_acknowledgement: failed, "xcheck --ack", |world, ran| {
        if is_one_of(ran, &[0, TROUBLE]).status == 0 {
            world.sh("xcheck --green").ok();
        }
    };
    a_collection: failed, "xjob gc --keep-for 0", |world, _| drop(world.sh("xcheck --green").exits(1));
    a_capped_log: |world| drop(world.sh("xbg --max-log 256k --wake ^200000 'seq 200000; sleep 300'").ok()),
        "xlog last --raw", |world, ran| {
        if is_one_of(ran.clone(), &[0, 2]).status == 0 {
            ran.prints(world.sh("xlog last --raw").stdout);
        }
    };
    a_log_with_a_secret: |world| drop(world.sh("xrun -e API_TOKEN=made-up-5521 printenv API_TOKEN").ok()),
        "xlog last", |_, ran| drop(is_one_of(ran, &[0, 2]).hides("5521"));
    a_search: failed, "xlog -c -g ^19999$", |_, ran| drop(is_one_of(ran, &[0, 2]));
    input: |world| drop(world.bg("--stdin open 'read line; touch $line'")), "xsend last started", |world, ran| {
        if is_one_of(ran, &[0, TROUBLE]).status == 0 {
            eventually("the job has the line", || world.has("started"));
        }
    };
    a_stop: serving, "xstop --all", stopped_or_failed;
    a_stop_of_a_lost_job: lost, "xstop --all", stopped_or_failed;
}

/// Returns how many operations of that kind the call makes.
fn fail_each(scenario: &Scenario, kind: &str) -> u64 {
    // A call starts only a few processes, so each of those is always tried.
    let numbers: Box<dyn Iterator<Item = u64>> =
        if kind == "spawn" { Box::new(1..) } else { Box::new(fault_points()) };
    let mut made = 0;
    // Long runs are mostly the process table, whose length is not xjob's to choose.
    for number in numbers.filter(|number| *number <= 150 || number % 7 == 0) {
        note(format!("{kind} {number} fails"));
        let world = World::new();
        (scenario.setup)(&world);
        let tally = File::create(world.root.join("tally")).unwrap();
        let ran = world.sh(&format!(
            "export XJOB_FAULT=\"{kind} {number} $HOME/tally\"\n{}; exit",
            scenario.call
        ));
        (scenario.judge)(&world, ran.hides("panicked"));
        drop(world);

        made = tally.metadata().unwrap().len();
        if made < number {
            break;
        }
    }
    made
}
