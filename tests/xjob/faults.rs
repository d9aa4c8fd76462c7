//! Each write to the job directory is spoiled in turn, and the promises must still hold.

use crate::support::{Value, World, eventually, fault_points, needs_to_be_outside_jobs, note, seq};
use std::fs::{self, File};

/// More output than a pipe holds, so that a supervisor that stops reading would block it.
const PRINTS: &str = "touch started; cat numbers; touch finished; exit 3";
const NUMBERS: u32 = 20_000;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// That write fails, half done.
    Fail,
    /// So does every later one.
    FailFrom,
    /// The process that was about to write is killed.
    Kill,
}

struct Scenario {
    /// Runs before any fault.
    setup: &'static str,
    calls: &'static str,
}

macro_rules! under_each_fault {
    ($($name:ident: $setup:literal, $calls:literal;)*) => {$(
        mod $name {
            use super::*;
            const SCENARIO: Scenario = Scenario { setup: $setup, calls: $calls };
            #[test]
            fn survives_a_failed_write() { spoil_each_write(&SCENARIO, Fault::Fail) }
            #[test]
            fn survives_a_disk_that_stops() { spoil_each_write(&SCENARIO, Fault::FailFrom) }
            #[test]
            fn survives_a_kill() { spoil_each_write(&SCENARIO, Fault::Kill) }
        }
    )*};
}

under_each_fault! {
    a_first_run: "", r#"xrun --json -n build "$PRINTS""#;
    a_capped_log: "xrun true", r#"XJOB_MAX_LOG=40k xrun --json "$PRINTS""#;
    a_secret: "xrun true", r#"xrun --json -n secret --secret PIN -e PIN=1999 "$PRINTS""#;
    a_background_job: "xrun true",
        r#"xbg --json "$PRINTS"; xcheck --events --watch >&2; xcheck --json --wait last"#;
    a_stopped_server: "xrun true",
        "xbg --json --wake ready 'setsid sleep 300 & echo ready; wait'; xjob set last -n web >&2; xstop --json --all";
    a_retry_in_a_queue: "xrun -n first true",
        "xrun --json --after first --queue q --free-port PORT --retry 1 --retry-delay 0 'echo try; exit 3'";
    a_named_terminal: "xrun true", "xrun --json --term main --shell bash 'echo typed; (exit 3)'";
    an_approval: "xrun true",
        r#"id=$(xrun --json --mode ask 'sh -c "exit 3"' | grep -o 'req[0-9]\+' | head -1)
           xgate approve "$id" >&2; xrun --json --mode ask 'sh -c "exit 3"'"#;
    a_collection: "for n in 1 2; do xrun -n old 'exit 3'; done; xrun --pin 'exit 3'; true",
        "xjob gc --keep-for 0 >&2";
}

fn spoil_each_write(scenario: &Scenario, fault: Fault) {
    if scenario.calls.contains("xgate approve") {
        needs_to_be_outside_jobs();
    }
    let kind = match fault {
        Fault::Fail => "fail",
        Fault::FailFrom => "fail-from",
        Fault::Kill => "kill",
    };
    for write in fault_points() {
        note(format!("{kind} at write {write}"));
        let mut world = World::new();
        world.variables.push(("PRINTS", PRINTS.into()));
        world.write("numbers", seq(1..=NUMBERS));
        world.sh(scenario.setup).ok();
        let tally = File::create(world.root.join("tally")).unwrap();

        let plan = format!("export XJOB_FAULT=\"{kind} {write} $HOME/tally\"");
        let ran = world.sh(&format!("{plan}\n{}", scenario.calls));
        note(&ran.stderr);
        assert!(!ran.stderr.contains("panicked") && !ran.stdout.contains("panicked"));
        let told = ran.stdout.lines().flat_map(serde_json::from_str::<Value>);
        let told: Vec<Value> = told.collect();
        if fault != Fault::Kill && world.has("started") {
            eventually("the command has written all its output", || world.has("finished"));
            assert_ne!(told[0]["state"], "lost", "the caller that started it was not told its end");
        }
        let told = told.into_iter().filter(has_ended).collect();
        // An end that could not be written down is known only to those who waited for it.
        check_promises(&world, if fault == Fault::FailFrom { Vec::new() } else { told }, &tally);
        if tally.metadata().unwrap().len() < write {
            assert!(tally.metadata().unwrap().len() > 4, "this build does not inject faults");
            return;
        }
    }
}

fn has_ended(report: &Value) -> bool {
    report["state"].as_str().is_some_and(|state| !["pending", "running"].contains(&state))
}

fn check_promises(world: &World, mut told: Vec<Value>, tally: &File) {
    told.extend(listed(world).into_iter().filter(has_ended));
    for _ in 0..2 {
        world.sh("xstop --force --if-exists $(xcheck --all --quiet) none").ok();
    }
    eventually("every xjob process has gone", || tally.try_lock().is_ok());
    world.assert_nothing_is_left();

    let reports = listed(world);
    let folders = fs::read_dir(world.home.join("jobs")).into_iter().flatten().flatten();
    let visible = folders.filter(|folder| !folder.file_name().to_string_lossy().starts_with('.'));
    assert_eq!(reports.len(), visible.count(), "a job is half made, or not listed");
    for earlier in told {
        let later = reports.iter().find(|report| report["id"] == earlier["id"]).unwrap();
        for field in ["state", "exit_code", "signal"] {
            assert_eq!(earlier[field], later[field], "an end changed: {earlier} {later}");
        }
    }
    reports.iter().for_each(|report| check_job(world, report));

    for _ in 0..2 {
        world.sh("xjob gc --keep-for 0").ok();
    }
    assert!(listed(world).iter().all(|report| report["pinned"] == true));
    world
        .sh("xgate pending >&2 && xcheck --events >&2 && xrun -n build --queue q --free-port PORT echo again")
        .ok()
        .prints("again\n");
}

fn listed(world: &World) -> Vec<Value> {
    world.sh("xcheck --all --json").ok().json_lines()
}

fn check_job(world: &World, report: &Value) {
    let (id, command) = (report["id"].as_str().unwrap(), report["command"].as_str().unwrap());
    assert!(has_ended(&world.sh(&format!("xcheck --json --wait {id}")).json()));
    if report["name"] == "secret" {
        world.sh(&format!("xlog {id} | grep -E '^1?1999'")).exits(1);
    }
    if report["state"] != "exited" || !report["launch_error"].is_null() {
        return;
    }
    if command.contains("exit 3") {
        assert_eq!(report["exit_code"], 3, "{report}");
        world.sh("xcheck --green").exits(1);
    }
    if command == PRINTS {
        let (whole, kept) = (seq(1..=NUMBERS), world.sh(&format!("xlog --raw {id}")).ok().stdout);
        assert_eq!(report["total_bytes"], whole.len(), "{report}");
        assert_eq!(report["dropped_bytes"], whole.len() - kept.len(), "{report}");
        let head = kept.bytes().zip(whole.bytes()).take_while(|(a, b)| a == b).count();
        // With one gap at most, and the same bytes as before on each side of it.
        assert!(whole.ends_with(&kept[head..]), "the log has bytes that were not written");
    }
}
