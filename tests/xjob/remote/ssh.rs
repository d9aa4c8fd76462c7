//! What is particular to ssh, where the far side is an xjob.

use super::{Engine, until};
use crate::support::{json, seq};

#[test]
fn the_far_xjob_is_found_in_the_usual_folders_and_a_missing_one_is_named() {
    let far = Engine::Ssh.far();
    // What a login script prints is no part of the job's output.
    far.sh("cd $ENGINE/home; echo 'echo welcome' >.bashrc; mkdir -p .cargo/bin .local/bin").ok();
    for (from, to) in [("bin", ".cargo/bin"), (".cargo/bin", ".local/bin")] {
        far.sh(&format!("mv $ENGINE/home/{from}/xjob $ENGINE/home/{to}")).ok();
        far.sh("xrun $ON echo found").ok().prints("found\n");
    }
    far.sh("rm $ENGINE/home/.local/bin/xjob; xrun $ON true").exits(125).says("has no xjob");
    far.sh("xjob doctor $ON").exits(1).shows("has no xjob");
}

#[test]
fn a_refused_login_and_an_unknown_host_key_fail_with_no_prompt() {
    let far = Engine::Ssh.far();
    far.sh(": >$ENGINE/user.pub").ok();
    far.terminal("xrun $ON true").finish().exits(125).shows("Permission denied");
    far.sh(": >$ENGINE/known_hosts").ok();
    far.terminal("xrun $ON true").finish().exits(125).shows("Host key verification failed");
}

#[test]
fn a_shared_connection_serves_and_outlives_the_job() {
    let far = Engine::Ssh.far();
    let sharing = "  ControlMaster auto\n  ControlPath $ENGINE/shared\n  ControlPersist 60";
    far.sh(&format!("echo \"{sharing}\" >>$ENGINE/ssh_config")).ok();
    for word in ["one", "two"] {
        let ran = far.sh(&format!("xrun --json $ON echo {word}")).ok();
        ran.reports(json!({ "output": format!("{word}\n"), "survivors": [] }));
    }
    far.sh("grep -c Accepted $ENGINE/sshd.log").prints("1\n");
    far.sh("ssh -O exit box").ok();
    until("the shared connection has gone", || far.processes().is_empty());
    far.assert_is_clean();
}

#[test]
fn what_a_command_leaves_running_there_is_reported_and_can_be_stopped() {
    let far = Engine::Ssh.far();
    let ran = far.sh(&format!("xrun --json $ON 'sleep {} &'", far.long_sleep())).ok();
    assert!(ran.json()["survivors"][0].to_string().contains("sleep") && far.has_sleeper());
    far.sh("xstop last").ok();
    far.assert_engine_is_empty();
}

#[test]
fn a_signal_is_passed_on_and_the_streams_stay_apart() {
    let far = Engine::Ssh.far();
    let command = r#"trap "echo got it >&2; exit 5" USR1; echo up; sleep 300 & wait"#;
    far.sh(&format!("xbg -n job $ON --split --wake up '{command}'")).ok();
    far.sh("xstop --signal USR1 job").ok();
    far.end_of("job").exits(5);
    far.sh("xlog --stderr job").shows("got it").hides("up");
}

#[test]
fn running_out_of_memory_there_is_said() {
    let far = Engine::Ssh.far();
    let ran = far
        .sh("xrun --json $ON --max-memory 20M 'x=$(head -c 60M /dev/zero | tr -c a a); sleep 300'");
    ran.reports(json!({ "stopped_by": "memory" })).shows("max-memory");
}

#[test]
fn a_slow_reader_holds_the_far_job_up_and_misses_nothing() {
    let far = Engine::Ssh.far();
    let ran = far.sh("set -o pipefail; xrun $ON --max-log 1M head -c 150M /dev/zero | wc -c");
    ran.ok().prints(format!("{}\n", 150 << 20));
}

#[test]
fn what_the_far_log_could_not_keep_meanwhile_is_a_marked_gap() {
    let far = Engine::Ssh.far();
    let command = "echo up; $PAUSE; yes | head -c 100M; seq 3";
    let job = far.bg(&format!(r#"$ON --max-log 32M "{command}""#));
    far.sh(&format!("xcheck {job} --wake up")).ok();
    far.relay("refuse");
    far.await_reason(&job, "reconnecting");
    far.go();
    far.sh("XJOB_HOME=$ENGINE/home/state; xcheck --wait $(ls $XJOB_HOME/jobs) >/dev/null").ok();
    far.relay("mend");
    let report = far.end_of(&job).ok().shows("output_lost").json();
    assert!(report["dropped_bytes"].as_u64() > Some(60 << 20), "{report}");
    far.sh(&format!("xlog {job} --tail 3")).prints(seq(1..=3));
}

#[test]
fn a_job_whose_far_supervisor_is_killed_has_no_status_and_leaves_nothing() {
    let far = Engine::Ssh.far();
    let job = far.bg(&format!("$ON sleep {}", far.long_sleep()));
    until("it sleeps", || far.has_sleeper());
    let find = "XJOB_HOME=$ENGINE/home/state; xcheck --json $(ls $XJOB_HOME/jobs)";
    far.sh(&format!("kill -KILL {}", far.sh(find).json()["supervisor_pid"])).ok();
    far.end_of(&job).exits(125).reports(json!({ "exit_code": null })).shows("no status");
    far.assert_is_clean();
}

#[test]
fn the_far_machines_policy_holds_too() {
    let far = Engine::Ssh.far();
    far.write(far.in_engine("home/.config/xjob/config.toml"), "deny = ['touch']");
    far.sh("xrun $ON touch made").exits(77).says("on the far side");
    assert!(!far.in_engine("home/project/made").exists());
}

#[test]
fn a_job_on_a_machine_that_has_gone_for_good_can_be_removed() {
    let far = Engine::Ssh.far();
    let job = far.bg(r#"$ON "$PAUSE""#);
    far.relay("refuse");
    far.sh(&format!("xstop {job}")).exits(1).says("xjob rm");
    far.sh(&format!("xjob rm {job}")).ok();
    far.sh("xcheck --all -q").prints("");
    far.go();
}
