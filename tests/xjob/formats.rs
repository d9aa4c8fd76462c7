//! The same work, as each format stores it, must leave its owner in the same standing. Never
//! regenerate the fixture of a released format.

use crate::support::{
    PRIVATE_MOUNTS, World, assert_has, fault_points, json, needs_namespaces, note,
};
use std::fs::File;

const FORMAT_1: &str = "format-1-with-events";
const FORMAT_2: &str = "format-2";
const NAMES: &str = r#"grep -o '"name":"[a-z]*' | cut -d'"' -f4 | grep -vx old | xargs"#;

fn world(fixture: &str) -> World {
    let mut world = World::new();
    let fixture = format!("{}/tests/fixtures/{fixture}", env!("CARGO_MANIFEST_DIR"));
    assert!(
        world.command("cp").args(["-R", &fixture]).arg(&world.home).status().unwrap().success()
    );
    world.write(&world.config, "keep_for = 'never'\n");
    world.variables.push(("XJOB_OWNER", "agent".into()));
    world
}

fn id_of(world: &World, name: &str) -> String {
    let all = world.sh("xcheck --json --all --everywhere").ok().json_lines();
    all.iter().find(|job| job["name"] == name).unwrap()["id"].as_str().unwrap().into()
}

fn assert_is_whole(world: &World) {
    world.sh(&format!("xcheck --green --json | {NAMES}")).prints("tests deploy watcher\n");
    let events = world.sh("xcheck --json --events --peek").ok().json_lines();
    let expected = json!([
        { "event": "exit", "job": { "name": "deploy", "exit_code": 4, "output": "step 2\n" } },
        { "event": "marker", "job": { "name": "watcher", "match": "2 errors" } },
    ]);
    assert_has(&json!(events), expected);
    let logs = format!("xlog {} {}", id_of(world, "deploy"), id_of(world, "lint"));
    world.sh(&logs).ok().prints("step 1\nstep 2\nwarning\n");
}

#[test]
fn failures_events_read_positions_and_logs_are_kept() {
    for fixture in [FORMAT_1, FORMAT_2] {
        let world = world(fixture);
        assert_is_whole(&world);
        world.sh("xcheck --events").ok().shows("step 2");
        world.sh("xcheck --events").ok().prints("");
        world.sh("xcheck --ack && xcheck --green").ok();
    }
}

#[test]
fn a_stored_failure_closes_when_its_command_succeeds() {
    needs_namespaces();
    for fixture in [FORMAT_1, FORMAT_2] {
        let world = world(fixture);
        // The program is copied, since the mount hides it if it was built under /home.
        let steps = r#"cp "$(type -P xrun)" ~ && mount -t tmpfs empty /home &&
            mkdir -p /home/user/project && cd /home/user/project && touch fixed &&
            ~/xrun 'echo 1 failed; sh fixed 2>/dev/null'"#;
        world.write("steps", steps);
        world.sh(&format!("{PRIVATE_MOUNTS} bash steps")).ok();
        world.sh(&format!("xcheck --green --json | {NAMES}")).prints("deploy watcher\n");
    }
}

#[test]
fn format_2_keeps_masks_and_the_failures_of_collected_jobs() {
    let world = world(FORMAT_2);
    world.sh(&format!("xlog {}", id_of(&world, "token"))).ok().prints("************\n");
    world.sh("xcheck --green").exits(1).shows("echo gone");
}

#[test]
fn reading_leaves_the_format_as_it_is_and_the_first_job_raises_it() {
    let world = world(FORMAT_1);
    assert_is_whole(&world);
    world.sh("cat $XJOB_HOME/format").prints("1\n");
    world.sh("xrun true && cat $XJOB_HOME/format").ok().prints("2\n");
    assert_is_whole(&world);
}

#[test]
fn a_migration_that_is_killed_or_fails_at_any_write_can_be_run_again() {
    for kind in ["kill", "fail"] {
        for write in fault_points() {
            note(format!("{kind} at write {write}"));
            let world = world(FORMAT_1);
            let tally = File::create(world.root.join("tally")).unwrap();
            let plan = format!("XJOB_FAULT=\"{kind} {write} $HOME/tally\"");
            world.sh(&format!("{plan} xrun --owner other true; flock $HOME/tally true"));
            world.sh("xrun --owner other true && cat $XJOB_HOME/format").ok().prints("2\n");
            assert_is_whole(&world);
            if tally.metadata().unwrap().len() < write {
                assert!(tally.metadata().unwrap().len() > 4, "this build does not inject faults");
                break;
            }
        }
    }
}

#[test]
fn a_stored_recipe_holds_the_options_and_no_variables_value() {
    let world = World::new();
    world.write("more.env", "COLOUR=made-up-colour\n");
    let options =
        "-e PLAIN=made-up-plain -e API_TOKEN=made-up-5521 --env-file more.env --timeout 90";
    let id = world.run(&format!("{options} --notify 'true made-up-5521' true made-up-5521"));
    let recipe = world.sh(&format!("cat $XJOB_HOME/jobs/{id}/recipe.json")).hides("made-up");
    recipe.reports(json!({ "env": ["PLAIN", "API_TOKEN"], "timeout": "1m 30s" }));
}

#[test]
fn format_2_keeps_remote_jobs_and_one_with_no_supervisor_is_not_lost() {
    let world = world("format-2-remote");
    // The world would otherwise try to stop the detached job, on a host that is not there.
    let all = world.sh("xcheck --json --all --everywhere; rm -r $XJOB_HOME/jobs/zfc2").json_lines();
    let expected = json!([
        { "name": "train", "stopped_by": "engine", "remote": { "engine": "slurm", "host": "localhost" } },
        { "name": "build", "state": "running", "remote": { "engine": "ssh", "host": "box" } },
    ]);
    assert_has(&json!(all), expected);
    assert!(all[1]["reason"].as_str().unwrap().starts_with("detached from ssh:box"));
    let train = id_of(&world, "train");
    world.sh(&format!("xcheck {train}")).exits(143).prints("epoch 1\n").says("preempted");
}
