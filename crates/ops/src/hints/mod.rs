//! The next step, when something has gone wrong. A hint is given only where it can be specific.

mod ending;
mod files;
pub(crate) mod misuse;
mod not_found;
mod port;
mod remote;
mod sandbox;
pub(crate) mod silence;
pub(crate) mod text;

use crate::survey::Survey;
use std::path::{Path, PathBuf};
use xjob_common::Job;
use xjob_common::log::Log;
use xjob_report::{Hint, HintKind};
use xjob_text::{Excerpt, PreviewRequest};

/// How much of the output's end is looked at.
const EVIDENCE: u64 = 16 << 10;

/// What is known of a job that went wrong.
struct Case<'a> {
    survey: &'a Survey<'a>,
    job: &'a Job,
    /// The end of its clean output, and why it could not start.
    output: String,
}

type Rule = fn(&Case) -> Option<String>;

const RULES: &[(HintKind, Rule)] = &[
    (HintKind::MaskedFailure, ending::masked_failure),
    (HintKind::Timeout, ending::timeout),
    (HintKind::Killed, ending::killed),
];

/// These look at this machine, or advise options that work only here.
const LOCAL_RULES: &[(HintKind, Rule)] = &[
    (HintKind::NotFound, not_found::command),
    (HintKind::MisplacedOption, misuse::misplaced_option),
    (HintKind::SandboxDenied, sandbox::denied),
    (HintKind::SandboxDenied, sandbox::withheld),
    (HintKind::Permission, files::permission),
    (HintKind::WrongDirectory, files::wrong_directory),
    (HintKind::DiskFull, files::disk_full),
    (HintKind::PortInUse, port::in_use),
    (HintKind::NeedsTerminal, ending::needs_terminal),
];

/// `is_overdue`: a wait for it has run out, or it has fallen silent.
pub(crate) fn about(
    survey: &Survey,
    job: &Job,
    log: &Log,
    has_failed: bool,
    is_overdue: bool,
) -> Vec<Hint> {
    let mut hints = Vec::new();
    if let Some(hint) = remote::fate(job) {
        hints.push(hint);
    } else if has_failed {
        let launch_error = job.status().end().and_then(|end| end.launch_error.as_deref());
        let output = launch_error.map_or_else(|| ending_of(job, log, EVIDENCE), String::from);
        let case = Case { survey, job, output };
        let apply =
            |(kind, rule): &(HintKind, Rule)| Some(Hint { kind: *kind, message: rule(&case)? });
        let local = LOCAL_RULES.iter().filter(|_| job.spec.remote.is_none());
        hints.extend(RULES.iter().chain(local).filter_map(apply));
    } else {
        hints.extend(ending::flaky(job).map(|message| Hint { kind: HintKind::Flaky, message }));
    }
    hints.extend(remote::lost_output(job));
    if is_overdue && log.span().is_ok_and(|span| span.is_empty()) {
        let message = ending::buffered(job);
        hints.extend(message.map(|message| Hint { kind: HintKind::Buffered, message }));
    }
    hints
}

pub(crate) fn ending_of(job: &Job, log: &Log, size: u64) -> String {
    let request = PreviewRequest { size, excerpt: Excerpt::Tail, failed: false };
    let span = xjob_ledger::test_runs::latest_attempt(job, log);
    let preview = span.and_then(|span| xjob_text::preview(log, span, &request));
    preview.map(|preview| preview.text).unwrap_or_default()
}

impl Case<'_> {
    /// The lines that have one of these phrases in any letter case, latest first.
    fn lines_with<'c>(&'c self, phrases: &'c [&str]) -> impl Iterator<Item = &'c str> {
        self.output.lines().rev().filter(|line| {
            let line = line.to_ascii_lowercase();
            phrases.iter().any(|phrase| line.contains(phrase))
        })
    }

    fn says(&self, phrases: &[&str]) -> bool {
        self.lines_with(phrases).next().is_some()
    }

    fn cwd(&self) -> &Path {
        Path::new(&self.job.spec.cwd)
    }

    fn project(&self) -> &Path {
        Path::new(self.job.spec.project.as_str())
    }

    /// A path as the job's folder sees it, quoted for a shell.
    fn shown(&self, path: &Path) -> String {
        let near = path.strip_prefix(self.cwd()).map(|rest| Path::new(".").join(rest));
        let path: PathBuf = near.unwrap_or_else(|_| path.to_owned());
        // Windows takes `/` too, and that needs no quotes.
        xjob_policy::quote(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }
}
