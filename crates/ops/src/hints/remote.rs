//! Hints that follow from what a remote job's engine has done.

use xjob_common::Job;
use xjob_common::remote::{EngineKind, Fate, Outcome};
use xjob_report::{Hint, HintKind};

/// Why the engine has ended the job, if it has.
pub fn fate(job: &Job) -> Option<Hint> {
    let on = &job.spec.remote.as_ref().filter(|_| !job.is_running())?.on;
    let Outcome { fate, detail, .. } = job.state.remote.as_ref()?.outcome.as_ref()?;
    let again = "run it again, or start it with --retry";
    let (kind, what, advice) = match (*fate)? {
        Fate::NotStarted | Fate::TimedOut | Fate::Stopped => return None,
        // The far xjob has kept `--max-memory`, which has a hint of its own.
        Fate::OutOfMemory if job.spec.max_memory.is_some() => return None,
        Fate::OutOfMemory => (HintKind::Killed, "ran out of memory", "ask for more with --memory"),
        Fate::Preempted => (HintKind::Preempted, "was preempted", again),
        Fate::Evicted => (HintKind::Evicted, "was evicted", again),
        Fate::NodeFailed => (HintKind::Remote, "lost its node", again),
        Fate::TimeLimit if on.engine == EngineKind::Slurm => (
            HintKind::Timeout,
            "reached the engine's time limit",
            "ask for longer with --timeout, or with --on-arg=--time=MINUTES",
        ),
        Fate::TimeLimit => (
            HintKind::Timeout,
            "reached the engine's time limit",
            "ask the cluster's owner, or split the work",
        ),
        Fate::Cancelled => (HintKind::Remote, "was cancelled", "find out who did that, and why"),
        Fate::Unknown => {
            (HintKind::Remote, "has gone with no status", "see how far its output and its work got")
        }
    };
    let detail = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
    Some(Hint { kind, message: format!("it {what} on {on}{detail}; {advice}") })
}

pub fn lost_output(job: &Job) -> Option<Hint> {
    job.state.remote.as_ref().filter(|placement| placement.gaps > 0)?;
    let message = format!(
        "some of its output did not reach this machine; `xlog {} --grep 'xjob: gap'` shows where",
        job.id()
    );
    Some(Hint { kind: HintKind::OutputLost, message })
}
