//! The job directory tells the truth, whoever reads it and whatever happens to it.

use crate::support::{PRIVATE_MOUNTS, World, json, needs_namespaces};
use std::collections::HashSet;

#[test]
fn a_job_is_running_when_seen_from_another_pid_namespace() {
    needs_namespaces();
    let world = World::new();
    world.bg("sleep 300");
    let elsewhere = format!("{PRIVATE_MOUNTS} --pid --fork --mount-proc");
    let ran = world.sh(&format!("{elsewhere} xcheck --json last"));
    ran.exits(75).reports(json!({ "state": "running" }));
    world.sh(&format!("{elsewhere} xstop last")).ok();
    world.assert_nothing_is_left();
}

#[test]
fn a_wait_after_the_end_gives_the_status() {
    let world = World::new();
    world.await_supervisor(&world.bg("'echo bye; exit 7'"));
    world.sh("xcheck last --wait").exits(7).prints("bye\n");
    world.sh("xcheck last --wait").exits(7).prints("");
}

#[test]
fn jobs_started_at_once_get_distinct_ids_while_listings_stay_whole() {
    let world = World::new();
    let lister =
        world.spawn("until [ -e enough ]; do xcheck --json --all || exit; done; xcheck --json");
    let ran = world.sh("for i in {1..200}; do xbg true & done; wait; touch enough").says_nothing();
    let ids: HashSet<&str> = ran.lines().into_iter().collect();
    assert_eq!(ids.len(), 200);
    for report in lister.finish().ok().json_lines() {
        assert!(report["state"] == "running" || report["exit_code"] == 0, "{report}");
    }
    let listed = world.sh("xcheck --wait >/dev/null 2>&1 && xcheck --all -q").ok();
    assert_eq!(listed.lines().into_iter().collect::<HashSet<_>>(), ids);
}

#[test]
fn a_garbled_record_affects_only_its_job_and_is_named() {
    for (file, contents) in [("spec.json", ""), ("spec.json", "{\"id\":"), ("state.json", "{\0\0")]
    {
        let world = World::new();
        let (good, bad) = (world.run("echo fine"), world.run("echo fine"));
        world.await_supervisor(&bad);
        world.write(world.job_folder(&bad).join(file), contents);

        world.sh(&format!("xcheck {bad}")).exits(125).says(&bad);
        world.sh(&format!("xcheck --json {bad}")).exits(125).fails_with("bad_record");
        world.sh("xcheck -q").ok().prints(format!("{good}\n")).says(&bad);
        world.sh("xlog -g fine").exits(2).prints(format!("{good}:fine\n")).says(&bad);
        world.sh(&format!("xrun true && xjob gc && xjob rm {bad} && xcheck")).ok().says_nothing();
    }
}

#[test]
fn a_running_job_with_a_garbled_record_can_be_stopped() {
    let world = World::new();
    let id = world.bg("sleep 300");
    world.write(world.job_folder(&id).join("spec.json"), "");
    world.sh(&format!("xstop {id}")).ok();
    world.assert_nothing_is_left();
}

#[test]
fn a_torn_index_entry_spoils_no_other() {
    let world = World::new();
    let first = world.run("-n one true");
    world.sh(r"for index in $XJOB_HOME/*/*/*.index; do printf '\nstart ab' >>$index; done").ok();
    let second = world.run("-n one true");
    world.sh("xcheck -q").ok().prints(format!("{first}\n{second}\n")).says_nothing();
    assert_eq!(world.report("one")["id"], second);
}

#[test]
fn files_are_private_whatever_the_umask_and_the_job_keeps_the_callers() {
    let world = World::new();
    world
        .sh("umask 022; xrun -n a --max-log 1k seq 99999 && xjob set a --pin && xbg sleep 300")
        .ok();
    world.sh("find $XJOB_HOME -perm /077").ok().prints("");
    world.sh("umask 022; xrun umask").ok().prints("0022\n");
}

#[test]
fn an_unusable_job_directory_is_an_error_before_anything_runs() {
    let world = World::new();
    world.write("file", "");
    world.sh("XJOB_HOME=$PWD/file/jobs xrun touch ran").exits(125).says("file/jobs");
    world.sh("XJOB_HOME=$PWD/file xbg --json touch ran").exits(125).fails_with("job_directory");
    needs_namespaces();
    world.write("steps", "mkdir $XJOB_HOME; mount -t tmpfs -o ro x $XJOB_HOME && xrun touch ran");
    world.sh(&format!("{PRIVATE_MOUNTS} bash steps")).exits(125).says("Read-only");
    assert!(!world.has("ran"));
}

#[test]
fn a_job_directory_with_a_long_path_works() {
    let mut world = World::new();
    world.home = world.root.join("a long name ".repeat(17) + "x");
    world.bg("-n web --wake up 'echo up; sleep 300'");
    world.sh("xcheck web --wait --max-wait 50ms").exits(75).prints("up\n");
    world.sh("xstop --json web").ok().reports(json!({ "state": "stopped" }));
}

#[test]
fn jobs_live_in_the_users_state_directory_by_default() {
    let world = World::new();
    let root = world.root.display();
    let call = "unset XJOB_HOME; xrun true; xlog --path";
    world.sh(call).ok().shows(format!("{root}/.local/state/xjob/jobs/"));
    world
        .sh(&format!("export XDG_STATE_HOME=~/xdg; {call}"))
        .ok()
        .shows(format!("{root}/xdg/xjob/"));
    world.sh("ls -A").prints(".git\ngo\n");
}

#[test]
fn a_job_can_be_checked_and_stopped_after_an_upgrade() {
    let world = World::new();
    let start = "mkdir bin; cp $(type -P xbg) bin; bin/xbg -n web --wake up 'echo up; sleep 300'";
    world.sh(&format!("{start} && rm bin/xbg && echo newer >bin/xbg")).ok();
    world.sh("xcheck web").exits(75).prints("up\n");
    world.sh("xstop --json web").ok().reports(json!({ "state": "stopped" }));
    world.assert_nothing_is_left();
}

#[test]
fn a_newer_format_is_refused_with_the_advice_to_upgrade() {
    let world = World::new();
    let id = world.run("true");
    world
        .sh(&format!(r#"sed -i 's/"version": *2/"version":3/' $XJOB_HOME/jobs/{id}/spec.json"#))
        .ok();
    world.sh("xcheck last").exits(125).says("upgrade");
    world.write(world.home.join("format"), "3\n");
    world.sh("xrun touch ran").exits(125).says("upgrade");
    assert!(!world.has("ran"));
}

#[test]
fn a_log_cut_short_by_a_crash_counts_the_rest_as_a_gap() {
    let world = World::new();
    world.await_supervisor(&world.run("seq 9"));
    world.sh("truncate -s 4 $(xlog --path)").ok();
    world.sh("xcheck --json last").ok().reports(json!({ "total_bytes": 18, "dropped_bytes": 14 }));
}

#[test]
fn doctor_passes_a_sound_machine_and_fails_a_bad_job_directory() {
    let world = World::new();
    let findings = world.sh("xjob doctor --json").ok().json_lines();
    assert!(findings.iter().any(|found| found["check"] == "commands" && found["status"] == "ok"));
    let id = world.bg("sleep 300");
    world.lose(&id);
    world.sh("xjob doctor").ok().shows(format!("xstop {id}"));
    world.sh("XJOB_HOME=$XJOB_CONFIG xjob doctor").exits(1).shows("FAILURE");
    world.sh("ln -s nowhere link; XJOB_HOME=link xjob doctor").exits(1).shows("FAILURE");
}
