//! The next step that a report suggests.

use crate::support::{World, json, needs};

#[track_caller]
fn assert_hint(world: &World, arguments: &str, kind: &str, advice: &str) {
    let ran = world
        .sh(&format!("xrun --json {arguments}"))
        .reports(json!({ "hints": [{ "kind": kind }] }));
    let message = ran.json()["hints"][0]["message"].as_str().unwrap().to_owned();
    assert!(message.contains(advice), "{message}");
}

#[test]
fn there_is_none_when_all_went_well_or_nothing_specific_is_known() {
    let world = World::new();
    let alarming = "echo 'x: command not found'; echo Address already in use; echo not a tty";
    for command in [alarming, "echo 'test: Permission denied was expected'; exit 1"] {
        world.sh(&format!("xrun --json \"{command}\"")).reports(json!({ "hints": [] }));
    }
}

#[test]
fn a_missing_command_gets_a_near_name_or_the_projects_copy() {
    let world = World::new();
    for call in ["'gerp x'", "gerp x", "--shell sh 'gerp x'"] {
        assert_hint(&world, call, "not_found", "did you mean `grep`");
    }
    world.sh("xrun 'gerp x'").exits(127).says("xrun: hint: ");
    world.sh("mkdir -p sub node_modules/.bin; ln -s /bin/true node_modules/.bin/bundler-x; touch build.sh").ok();
    assert_hint(&world, "'bundler-x dev'", "not_found", "./node_modules/.bin/bundler-x");
    assert_hint(&world, "-C sub bundler-x dev", "not_found", "/node_modules/.bin/bundler-x");
    assert_hint(&world, "./biuld.sh", "not_found", "`./build.sh`");
    assert_hint(&world, "A=1 env", "not_found", "quote the whole command");
    assert_hint(&world, "nothing-is-like-this", "not_found", "install it");
}

#[test]
fn a_file_that_cannot_run_is_named() {
    let world = World::new();
    world.write("my script", "echo hi");
    assert_hint(&world, "\"'./my script'\"", "permission", "chmod +x './my script'");
    assert_hint(&world, "'./my script' x", "permission", "chmod +x './my script'");
    assert_hint(&world, "./.git", "permission", "is a folder");
}

#[test]
fn a_missing_manifest_is_found_elsewhere_in_the_project() {
    needs("make");
    let world = World::new();
    world.sh("xrun --json make").reports(json!({ "hints": [] }));
    world.write("node_modules/x/Makefile", "");
    world.write("apps/web/Makefile", "all:\n\tfalse\n");
    assert_hint(&world, "make", "wrong_directory", "--cwd ./apps/web");
    world.sh("xrun --json -C apps/web make nothing").reports(json!({ "hints": [] }));
}

#[test]
fn a_taken_port_names_the_job_that_has_it() {
    needs("python3");
    let world = World::new();
    let server = "python3 -m http.server --bind 127.0.0.1";
    let id = world.bg(&format!("--wake-port any {server} 0"));
    let port = &world.report(&id)["ports"][0];
    assert_hint(
        &world,
        &format!("{server} {port}"),
        "port_in_use",
        &format!("port {port} is held by job {id}"),
    );
}

#[test]
fn the_way_a_job_ended_is_explained() {
    let world = World::new();
    assert_hint(&world, "'read x </dev/tty'", "needs_terminal", "terminal");
    assert_hint(&world, "'kill -KILL $$'", "killed", "memory");
    assert_hint(&world, "'echo x >/dev/full'", "disk_full", "free");
    assert_hint(&world, "-t 50ms sleep 300", "timeout", "50ms");
    world.sh("xstop --force --json $(xbg sleep 300)").reports(json!({ "hints": [] }));
    world.sh("xcheck --json last").reports(json!({ "hints": [] }));
}

#[test]
fn a_filter_that_holds_back_the_output_is_named() {
    let world = World::new();
    let job = |filter| format!("--bg-after 50ms '(echo x; sleep 300) | {filter}'");
    assert_hint(&world, &job("tail -5"), "buffered", "`tail`");
    assert_hint(&world, &job("grep x"), "buffered", "--line-buffered");
    world.sh("xrun --json --bg-after 0 sleep 300").reports(json!({ "hints": [] }));
}
