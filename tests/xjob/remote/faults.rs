//! Whatever breaks on the way, a job runs once, its status is true, and its log is whole.

use super::{Engine, Far, on_each_engine, until};
use crate::support::{json, seq};
use rustix::process::Signal;

on_each_engine!([
    a_connection_that_is_cut_in_the_middle_of_the_output_loses_nothing,
    a_frozen_connection_is_replaced,
    a_job_that_ends_while_connections_are_refused_keeps_its_status,
    a_stop_that_the_engine_cannot_confirm_fails_and_is_carried_out_later,
    a_killed_supervisor_is_replaced_by_the_next_call,
    a_new_supervisor_masks_secrets_and_keeps_the_markers,
    a_new_supervisor_goes_on_decoding_and_retrying,
    a_supervisor_that_is_ended_by_a_shutdown_leaves_the_job_running_and_stoppable,
    a_submission_whose_answer_is_lost_runs_once,
    an_engine_that_is_out_of_reach_gives_an_error_and_no_job,
]);

/// It prints numbers without a pause of its own, in bursts, until it has been let go.
const COUNTING: &str = r#"i=0; ($PAUSE) & while kill -0 \$! 2>/dev/null; do
    seq \$((i + 1)) \$((i + 50)); i=\$((i + 50)); sleep 0.05; done; echo \$i in all; exit 7"#;

fn start_counting(far: &Far) -> String {
    far.sh(&format!(r#"xbg --json $ON --wake '^200$' "{COUNTING}""#)).ok().json()["id"]
        .as_str()
        .unwrap()
        .into()
}

fn await_more_output(far: &Far, job: &str) {
    let before = far.report(job)["total_bytes"].as_u64();
    far.await_report(job, |it| it["total_bytes"].as_u64() > before && it["reason"].is_null());
}

#[track_caller]
fn assert_has_counted(far: &Far, job: &str) {
    far.end_of(job).exits(7).reports(json!({ "state": "exited", "dropped_bytes": 0 }));
    let log = far.sh(&format!("xlog {job}")).ok();
    let count = log.lines().last().unwrap().trim_end_matches(" in all").parse().unwrap();
    log.prints(format!("{}{count} in all\n", seq(1..=count)));
    assert_eq!(far.submissions(), 1);
    far.assert_is_clean();
}

fn a_connection_that_is_cut_in_the_middle_of_the_output_loses_nothing(far: Far) {
    let job = start_counting(&far);
    for _ in 0..3 {
        far.relay("cut");
        await_more_output(&far, &job);
    }
    far.go();
    assert_has_counted(&far, &job);
}

fn a_frozen_connection_is_replaced(far: Far) {
    let job = start_counting(&far);
    far.relay("freeze");
    assert_eq!(far.await_reason(&job, "reconnecting")["state"], "running");
    far.relay("mend");
    await_more_output(&far, &job);
    far.go();
    assert_has_counted(&far, &job);
}

fn a_job_that_ends_while_connections_are_refused_keeps_its_status(far: Far) {
    let job = start_counting(&far);
    far.relay("refuse");
    far.await_reason(&job, "reconnecting");
    far.go();
    far.sh(&format!("xcheck --peek --wait --max-wait 1 {job}")).exits(75).says("reconnecting");
    far.relay("mend");
    assert_has_counted(&far, &job);
}

fn start_sleeper(far: &Far) -> String {
    let job = far.bg(&format!("$ON sleep {}", far.long_sleep()));
    until("it sleeps", || far.has_sleeper() && far.report(&job)["state"] == "running");
    job
}

fn a_stop_that_the_engine_cannot_confirm_fails_and_is_carried_out_later(far: Far) {
    let job = start_sleeper(&far);
    far.relay("refuse");
    far.sh(&format!("xstop {job}")).exits(1).says("not confirmed");
    assert!(far.has_sleeper() && far.report(&job)["state"] == "running");
    far.relay("mend");
    far.end_of(&job).exits(143);
    far.assert_is_clean();
}

fn a_killed_supervisor_is_replaced_by_the_next_call(far: Far) {
    let job = start_counting(&far);
    for _ in 0..2 {
        far.lose(&job);
        far.sh("xcheck").ok().shows("running");
        await_more_output(&far, &job);
    }
    far.lose(&job);
    far.go();
    assert_has_counted(&far, &job);
    far.sh("xcheck --green").exits(1);
}

fn a_new_supervisor_masks_secrets_and_keeps_the_markers(far: Far) {
    let options = "$ON -e API_TOKEN=made-up-9713 --fail-on broken";
    let job =
        far.bg(&format!(r#"{options} "echo up; $PAUSE; echo \$API_TOKEN is broken; $PAUSE""#));
    far.sh(&format!("xcheck {job} --wake up")).ok();
    far.lose(&job);
    far.go();
    far.sh(&format!("xcheck {job} --wake is --peek")).shows("**** is broken").hides("made-up");
    far.sh("xcheck --events --wait").ok().shows("is broken").hides("made-up");
}

fn a_new_supervisor_goes_on_decoding_and_retrying(far: Far) {
    let options = "$ON --encoding windows-1252 --retry 1 --retry-delay 0";
    let job =
        far.bg(&format!(r#"{options} "printf 'caf\351\n'; $PAUSE; printf '\200\n'; exit 2""#));
    far.sh(&format!("xcheck {job} --wake café")).ok();
    far.lose(&job);
    far.go();
    far.await_report(&job, |it| it["attempt"] == 2 && it["state"] == "running");
    far.go();
    far.end_of(&job).exits(2);
    for attempt in 1..=2 {
        far.sh(&format!("xlog {job} --attempt {attempt}")).prints("café\n€\n");
    }
}

fn a_supervisor_that_is_ended_by_a_shutdown_leaves_the_job_running_and_stoppable(far: Far) {
    let job = start_sleeper(&far);
    far.signal_supervisor(&job, Signal::TERM);
    far.await_supervisor(&job);
    far.sh("xjob gc --keep-for 0").ok();
    assert!(far.has_sleeper());
    far.sh("xstop --all").ok();
    far.assert_engine_is_empty();
    far.end_of(&job).exits(143);
}

fn a_submission_whose_answer_is_lost_runs_once(far: Far) {
    far.write(far.in_engine("lose"), "");
    far.sh("xrun $ON 'echo once; exit 3'").exits(3).prints("once\n");
    assert!(!far.in_engine("lose").exists());
    assert_eq!(far.submissions(), 1);
    far.assert_is_clean();
}

fn an_engine_that_is_out_of_reach_gives_an_error_and_no_job(far: Far) {
    far.relay("refuse");
    let cause = if far.engine == Engine::Slurm { "Unable to contact" } else { "refused" };
    for tool in ["xrun", "xbg"] {
        far.sh(&format!("{tool} $ON echo ran")).exits(125).says(cause);
    }
    far.sh("xcheck --running -q").prints("");
    far.assert_is_clean();
}
