//! Hints that follow from how a job ended, or from its command.

use super::Case;
use xjob_common::Job;
use xjob_common::spec::Stdin;
use xjob_common::state::{State, Status};
use xjob_ledger::failures;
use xjob_policy::syntax;
use xjob_sys::Signal;
use xjob_text::clip;

pub fn masked_failure(case: &Case) -> Option<String> {
    let Some(stage) = failures::masked_stage(case.job) else {
        let runner = failures::masked_runner(case.job)?;
        return Some(format!("{runner} reported failures, and the command's status of 0 hid that"));
    };
    let name = stage.text.map_or_else(
        || format!("stage {} of the pipeline", stage.position),
        |text| format!("`{}`", clip(text, 60)),
    );
    Some(format!(
        "{name} exited {}, and the pipe hid that; run it without the pipe, or with --pipefail",
        stage.status
    ))
}

pub fn timeout(case: &Case) -> Option<String> {
    let Status::TimedOut(_) = case.job.status() else { return None };
    let (limit, ran_for) =
        (case.job.spec.timeout, case.job.ended_at()?.since(case.job.started_at()));
    Some(match case.job.spec.parents.is_empty() || limit.duration().is_some_and(|it| it <= ran_for) {
        true => format!("it was killed at its limit of {limit}; if it needs longer, raise --timeout, or start it with xbg and no limit"),
        false => "it was killed at the limit of the job that it was started in; raise that --timeout, or start it from outside".into(),
    })
}

pub fn killed(case: &Case) -> Option<String> {
    let end = match (case.job.status(), case.job.spec.max_memory) {
        (Status::Stopped(end), Some(limit)) if end.is_out_of_memory() => {
            return Some(format!(
                "its processes together used more than its limit of {limit}; run fewer at once, or raise --max-memory"
            ));
        }
        (Status::Exited(end), _) => end,
        _ => return None,
    };
    let by_shell = end.exit_code.filter(|&code| code == Signal::KILL.shell_status());
    match end.signal.or(by_shell.map(|_| Signal::KILL))? {
        Signal::KILL => Some(
            "it got SIGKILL, and not from a timeout or a stop; most often memory ran out, so check `dmesg` and try fewer parallel tasks"
                .into(),
        ),
        Signal::PIPE => None,
        signal @ (Signal::TERMINATE | Signal::INTERRUPT | Signal::HANG_UP) => {
            Some(format!("it got {signal}, and not from a timeout or a stop; look for a `kill` or `pkill` that matches it"))
        }
        signal => Some(format!("it died of {signal}; run it under a debugger to see where")),
    }
}

pub fn needs_terminal(case: &Case) -> Option<String> {
    const PHRASES: [&str; 9] = [
        "/dev/tty",
        "not a tty",
        "not a terminal",
        "no tty present",
        "terminal is required",
        "requires a terminal",
        "terminal prompts disabled",
        "inappropriate ioctl for device",
        "raw mode is not supported",
    ];
    (case.job.spec.stdin != Stdin::Pty && case.says(&PHRASES))
        .then(|| "it wants a terminal; run it with --tty, and answer its prompts with xsend".into())
}

/// For a job that has not failed.
pub fn flaky(job: &Job) -> Option<String> {
    let (id, State { attempt, failed_attempts, .. }) = (job.id(), &job.state);
    let has_passed = matches!(job.status(), Status::Exited(_)) && !job.spec.expect_quiet;
    (has_passed && *failed_attempts > 0).then(|| {
        let failed = attempt.0.saturating_sub(1);
        format!("it passed only at attempt {attempt}; `xlog {id} --attempt {failed}` shows how it failed")
    })
}

/// For a job that has printed nothing.
pub fn buffered(job: &Job) -> Option<String> {
    let pipelines = syntax::pipelines(&job.spec.command);
    let filters = pipelines.iter().flat_map(|stages| stages.iter().skip(1));
    filters.rev().find_map(|stage| {
        let mut words = stage.split_whitespace();
        let filter = words.next()?;
        let mut has = |flag: &str| words.any(|word| word == flag);
        let advice = match filter {
            "tail" | "sort" | "wc" | "tac" | "column" => {
                "prints nothing until its input ends; drop it, since xjob bounds the output itself"
            }
            "grep" | "egrep" | "rg" if !has("--line-buffered") => {
                "holds back its output in a pipe; add --line-buffered, or drop it and use `xlog --grep`"
            }
            "sed" if !has("-u") => "holds back its output in a pipe; add -u",
            "jq" if !has("--unbuffered") => "holds back its output in a pipe; add --unbuffered",
            "awk" | "cut" | "tr" | "uniq" | "head" => {
                "holds back its output in a pipe; drop it, or put `stdbuf -oL` before it"
            }
            _ => return None,
        };
        Some(format!("`{filter}` {advice}"))
    })
}
