//! A job directory that release 0.1 wrote must stay readable. Never regenerate the fixture: a new
//! format gets a fixture of its own.

use crate::support::{PRIVATE_MOUNTS, World, assert_has, json, needs_namespaces, seq};

const PROJECT: &str = "/home/user/project";

fn world() -> World {
    let world = World::new();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");
    assert!(world.command("cp").args(["-R", fixture]).arg(&world.home).status().unwrap().success());
    world.write(&world.config, "keep_for = 'never'\n");
    world
}

#[test]
fn every_job_is_listed_as_it_ended() {
    let reports = world().sh("xcheck --json --all --everywhere").ok().json_lines();
    let expected = json!([
        {
            "id": "khk1", "state": "exited", "exit_code": 0, "name": null, "total_bytes": 20,
            "owner": PROJECT, "project": PROJECT, "cwd": PROJECT, "duration_ms": 1,
            "started_at": "2026-12-25T20:10:34.014510Z", "ended_at": "2026-12-25T20:10:34.015947Z",
        },
        { "id": "cjj2", "exit_code": 3, "command": "echo \"error: boom\"; exit 3" },
        { "id": "hgd3", "exit_code": 0, "name": "build" },
        { "id": "khh4", "exit_code": 0, "owner": "agent" },
        { "id": "ttw5", "exit_code": 0, "total_bytes": 3893, "dropped_bytes": 3065 },
        { "id": "dmz6", "state": "timed_out", "exit_code": null, "signal": 15 },
        { "id": "dsd7", "state": "stopped", "name": "server", "pinned": true },
        { "id": "jxb8", "exit_code": 127, "pid": null },
        { "id": "kth9", "state": "lost", "survivors": [] },
    ]);
    assert_has(&json!(reports), expected);
}

#[test]
fn every_log_can_be_read() {
    let world = world();
    world.sh("xlog khk1").ok().prints("hello\nbold\n");
    world.sh("xlog khk1 --raw").ok().prints("hello\n\x1b[1mbold\x1b[0m\r\n");
    world
        .sh("xlog hgd3 --timestamps")
        .prints("2026-12-25T20:10:34Z one\n2026-12-25T20:10:35Z two\n");
    world.sh("xlog khh4 --stdout; xlog khh4 --stderr").ok().prints("out\nmore\nerr\n");
    world.sh("xlog ttw5 --raw").ok().prints(seq(1..=88) + &seq(858..=1000)).says("not kept");
    let found = "cjj2:1:error: boom\nttw5:900:900\nkth9:1:so far\n";
    world.sh("xlog cjj2 ttw5 kth9 -n -g 'boom|900|far'").ok().prints(found);
    world.sh("xlog --everywhere -l -g boom").ok().prints("cjj2\n");
}

#[test]
fn owners_keep_their_read_positions_and_their_last_jobs() {
    let world = world();
    let as_owner = |call: &str| world.sh(&format!("{call} --owner {PROJECT}"));
    as_owner("xcheck cjj2").exits(3).prints("");
    as_owner("xcheck hgd3 --wait").ok().prints("two\n");
    as_owner("xcheck last --wait").exits(125).prints("so far\n").says("lost");
    as_owner("xstop --json --all").ok().reports(json!({ "id": "kth9" }));
    world
        .sh("xcheck --json last --owner agent")
        .ok()
        .reports(json!({ "id": "khh4", "output": "" }));
}

#[test]
fn names_are_found_from_the_project() {
    needs_namespaces();
    let world = world();
    // The program is copied, since the mount hides it if it was built under /home.
    let steps = format!(
        r#"cp "$(type -P xlog)" ~ && mount -t tmpfs empty /home && mkdir -p {PROJECT} &&
        cd {PROJECT} && ~/xlog build server"#
    );
    world.write("steps", steps);
    world.sh(&format!("{PRIVATE_MOUNTS} bash steps")).ok().prints("one\ntwo\nup\n");
}

#[test]
fn rules_requests_and_decisions_can_be_read() {
    let world = world();
    // A request lasts for only a day.
    let renew = r#"s/"asked_at":"[^"]*"/"asked_at":"'$(date -u +%FT%TZ)'"/"#;
    world.sh(&format!("sed -i '{renew}' $XJOB_HOME/gate/requests/*")).ok();
    let request = json!({ "id": "req3", "command": "npm publish", "options": ["sets TOKEN"] });
    world.sh("xgate pending --json").ok().reports(request);
    world.sh("xrun --mode ask touch made").exits(76).says("req5");

    world.sh("xgate check --mode ask --owner agent npm test").ok();
    world.sh("xgate check --mode ask npm test").exits(76);
    world.sh("xgate check --mode ask 'make && make install'").ok();

    let log = world.sh("xgate log --json").ok().json_lines();
    assert_eq!(log.len(), 9);
    assert_has(&log[1], json!({ "command": "npm test", "decision": "allow", "by": "person" }));
}

#[test]
fn new_jobs_join_the_old_ones_and_collection_spares_the_pinned_one() {
    let world = world();
    let id = world.run("true");
    assert!(id.ends_with("10"), "{id}");
    world.await_supervisor(&id);
    world.sh("xjob gc --json").ok().reports(json!({ "kept_jobs": 10 }));
    world.sh("xjob gc --keep-size 0 >/dev/null; xcheck -q --all --everywhere").prints("dsd7\n");
}

#[test]
fn an_approval_that_was_stored_with_a_plain_hash_still_counts() {
    let (world, values) = (world(), xjob_common::ids::Key::of(&["made-up-5521"]));
    let mut request = json!({
        "id": "req9", "asked_at": world.sh("date -u +%FT%TZ").text(), "command": "touch made",
        "cwd": world.project, "options": ["sets TOKEN"], "owner": "agent", "project": world.project,
        "class": "other", "reason": "it sets `TOKEN`", "remember": null, "approved": true,
    });
    request["values_key"] = values.to_string().into();
    world.write(world.home.join("gate/requests/0123456789abcdef.json"), request.to_string());
    let call = |value| format!("xrun --mode ask --owner agent -e TOKEN={value} touch made");
    world.sh(&call("other")).exits(76);
    world.sh(&format!("grep -rs {values} $XJOB_HOME/gate/requests")).exits(1);
    world.sh(&call("made-up-5521")).ok();
}
