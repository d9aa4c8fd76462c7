//! What is particular to Slurm.

use super::{Engine, Far, until};
use crate::support::{assert_has, json};

fn start(far: &Far, options: &str, command: &str) -> String {
    let job = far.bg(&format!(r#"{options} "echo up; {command}""#));
    far.sh(&format!("xcheck {job} --wake up")).ok();
    job
}

#[test]
fn requests_become_slurms_and_a_refusal_is_passed_on() {
    let far = Engine::Slurm.far();
    let show = "echo $SLURM_JOB_PARTITION $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE; srun echo step";
    far.sh(&format!(
        "xrun --on slurm:urgent --cpus 2 --memory 300M -e SLURM_CONF=$ENGINE/slurm.conf '{show}'"
    ))
    .ok()
    .prints("urgent 2 300\nstep\n");
    far.sh("xrun $ON --gpus 1 true").exits(125).says("sbatch: error");
    far.sh("xbg --on slurm:absent true").exits(125).says("partition");
    far.sh("xrun $ON --on-arg=--array=1-3 true").exits(125).says("--array");
    assert_eq!(far.submissions(), 1);
    far.assert_is_clean();
}

#[test]
fn a_preempted_job_has_failed_even_if_its_trap_exits_0_and_only_a_retry_runs_it_again() {
    let far = Engine::Slurm.far_with(&["PreemptMode=REQUEUE"]);
    let command = "trap 'exit 0' TERM; [ -e ran ] && exit; touch ran; sleep 300 & wait";
    for (options, status) in [("", 143), ("--retry 1 --retry-delay 0", 0)] {
        let job = start(&far, &format!("$ON --cpus 8 {options}"), command);
        until("it has set its trap", || far.has("ran"));
        far.admin("sbatch -p urgent -o /dev/null --wrap true").ok();
        let ended = far.end_of(&job).exits(status);
        match status {
            0 => ended.reports(json!({ "attempt": 2 })),
            _ => ended.reports(json!({ "open_failure": true, "hints": [{ "kind": "preempted" }] })),
        };
        far.sh("rm ran").ok();
    }
    assert_eq!(far.submissions(), 5);
}

#[test]
fn running_out_of_memory_is_said() {
    let far = Engine::Slurm.far();
    let ran = far
        .sh("xrun --json $ON --memory 30M 'x=$(head -c 200M /dev/zero | tr -c a a); touch done'");
    assert_ne!(ran.status, 0);
    ran.reports(json!({ "stopped_by": "memory", "open_failure": true })).shows("--memory");
    far.assert_is_clean();
}

#[test]
fn a_cancel_by_another_is_a_failure_and_is_not_retried() {
    let far = Engine::Slurm.far();
    let job = start(&far, "$ON --retry 3", "sleep 300");
    far.admin("scancel 1").ok();
    let fields = json!({ "stopped_by": "engine", "attempt": 1, "open_failure": true });
    far.end_of(&job).exits(143).reports(fields).shows("was cancelled").hides("output_lost");
}

#[test]
fn a_list_that_omits_the_job_does_not_end_it() {
    let far = Engine::Slurm.far();
    let job = start(&far, "$ON", "$PAUSE; exit 6");
    far.write(far.in_engine("omit"), "");
    assert_has(&far.await_reason(&job, "does not list"), json!({ "state": "running" }));
    far.sh("rm $ENGINE/omit").ok();
    far.go();
    far.end_of(&job).exits(6);
}

#[test]
fn a_job_that_slurm_has_forgotten_keeps_its_status_and_its_output() {
    let far = Engine::Slurm.far_with(&["MinJobAge=2"]);
    let job = start(&far, "$ON --split", "$PAUSE; echo last >&2; exit 6");
    far.lose(&job);
    far.go();
    until("Slurm has forgotten it", || far.admin("scontrol show job 1").status != 0);
    far.end_of(&job).exits(6);
    far.sh(&format!("xlog --stderr {job}")).prints("last\n");
    far.assert_is_clean();
}

#[test]
fn term_reaches_the_command_once_however_slurm_tracks_processes() {
    let command = "trap 'echo term' TERM; echo set; sleep 300 & wait; sleep 1 & wait; sleep 0.2";
    for settings in [&[][..], &["ProctrackType=proctrack/linuxproc", "TaskPlugin=task/none"]] {
        let far = Engine::Slurm.far_with(&[settings, &["KillWait=60"]].concat());
        for stop in ["scancel --me", "xstop --grace 60 last"] {
            let job = start(&far, "$ON", command);
            far.sh(&format!("xcheck {job} --wake set --from-start && {stop}")).ok();
            far.end_of(&job).exits(143);
            far.sh(&format!("xlog {job}")).prints("up\nset\nterm\n");
        }
    }
}

#[test]
fn a_signal_is_passed_on() {
    let far = Engine::Slurm.far();
    let job = start(&far, "$ON", "trap 'exit 5' USR1; echo set; sleep 300 & wait");
    far.sh(&format!("xcheck {job} --wake set --from-start && xstop --signal USR1 {job}")).ok();
    far.end_of(&job).exits(5).reports(json!({ "state": "exited" }));
}

#[test]
fn a_folder_that_the_node_does_not_share_is_said() {
    let far = Engine::Slurm.far();
    let hide = "mkdir ~/shared && nsenter -t $(cat $ENGINE/pid) -m mount -t tmpfs own ~/shared";
    far.sh(&format!("{hide} && xrun $ON touch ran")).exits(125).says("slurm_dir");
    assert!(!far.has("ran"));
}
