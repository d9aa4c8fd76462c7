//! A job that runs on without a word, after a wait for it has run out.

use crate::survey::Survey;
use std::time::Duration;
use xjob_common::Job;
use xjob_common::spec::Stdin;
use xjob_common::time::Timestamp;
use xjob_report::{Hint, HintKind};
use xjob_sys::activity::{Doing, doings, program_name};

const LONG_SILENCE: Duration = Duration::from_secs(10);
/// These print nothing, or write each line at once. Python does, since a job has `PYTHONUNBUFFERED`.
const UNBUFFERED: &str = "sh bash dash ash zsh fish sleep cat tee timeout env make python node npm deno bun java cargo go bwrap";
/// These hold stdout back even when some of their output has come, by way of stderr.
const BUFFERED: &str = "perl ruby awk gawk mawk sed grep lua";

pub(crate) fn about(survey: &Survey, job: &Job, wants_wake: bool, is_server: bool) -> Option<Hint> {
    let (log, now) = (job.dir.log().metadata().ok()?, Timestamp::now());
    let silence = now.since(Timestamp::from(log.modified().ok()?).max(job.started_at()));
    if silence < LONG_SILENCE.min(now.since(job.started_at()) / 2) {
        return None;
    }
    let mut processes = survey.processes(job);
    processes.retain(|process| !process.is_supervisor);
    if processes.iter().any(|process| doings(process.pid, None).contains(&Doing::Running)) {
        let message = format!(
            "it is busy and silent; if it may be in an endless loop, `xstop --signal INT {}` ends it, in many languages with a traceback",
            job.id()
        );
        return (!is_server && !job.spec.expect_quiet)
            .then_some(Hint { kind: HintKind::Busy, message });
    }
    let may_buffer = |name: &String| {
        let is_in = |list: &str| {
            list.split(' ').any(|it| it == name.trim_end_matches(|c: char| !c.is_alphabetic()))
        };
        is_in(BUFFERED) || log.len() == 0 && !name.is_empty() && !is_in(UNBUFFERED)
    };
    let name = processes.iter().map(|process| program_name(process.pid)).rfind(may_buffer)?;
    (wants_wake && job.spec.stdin != Stdin::Pty && !job.spec.is_in_container()).then(|| Hint {
        kind: HintKind::Buffered,
        message: format!("`{name}` may be holding its output back, as many programs do in a pipe; run it with --tty"),
    })
}
