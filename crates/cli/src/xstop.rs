//! `xstop`: end jobs and everything they started.

use crate::console::Console;
use crate::options::{GateOptions, Shared};
use crate::tool::{self, Tool};
use clap::Parser;
use std::process::ExitCode;
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, JobName, JobRef, Result};
use xjob_ops::stop::{self, AllJobs, Manner};
use xjob_report::{Left, Stopped};
use xjob_settings::Settings;
use xjob_sys::Signal;
use xjob_sys::StatusCode;

const SOME_REMAIN: StatusCode = 1;

const EXAMPLES: &str =
    "  xstop web               # TERM, five seconds, KILL; returns when nothing is left
  xstop --all             # all of this owner's jobs
  xstop --all --repo      # every owner's, in every worktree of this repository
  xstop --if-exists web   # in a clean-up script
  xstop --signal HUP web  # only send that signal";

const STATUSES: &str = "JOB is an id, a name or `last`.
Exit status: 0 nothing is left; 1 some process could not be ended, or cannot be seen from here;\n76, 77 needs approval, denied; 125 xstop failed.";

/// End a job and everything it started
#[derive(Parser)]
#[command(name = "xstop", version, args_override_self = true)]
#[command(help_template = tool::HELP, before_help = EXAMPLES, after_help = STATUSES)]
pub(crate) struct Xstop {
    /// The jobs to end
    #[arg(value_name = "JOB", required_unless_present_any = ["all", "term"])]
    jobs: Vec<JobRef>,
    /// The owner's jobs and their survivors; inside a job, only those started in it
    #[arg(short, long, conflicts_with = "jobs")]
    all: bool,
    /// With --all, every owner's jobs in every worktree of this repository, deleted worktrees too
    #[arg(long, requires = "all", conflicts_with = "jobs")]
    repo: bool,
    /// Close this named terminal
    #[arg(long, value_name = "NAME")]
    term: Option<JobName>,
    /// Time between TERM and KILL [default: the job's own]
    #[arg(long, value_name = "DUR", group = "manner")]
    grace: Option<Delay>,
    /// KILL at once
    #[arg(short, long, group = "manner")]
    force: bool,
    /// Only send this signal to the job's processes
    #[arg(short, long, value_name = "SIG", group = "manner")]
    signal: Option<Signal>,
    /// An unknown job is no error
    #[arg(long)]
    if_exists: bool,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    shared: Shared,
}

pub fn main() -> ExitCode {
    tool::main::<Xstop>(tool::own_arguments())
}

impl Tool for Xstop {
    const NAME: &'static str = "xstop";

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn run(self, console: &mut Console) -> Result<StatusCode> {
        let caller = self.shared.brief_caller()?;
        let AllJobs { mut ids, spared } = match (self.all, self.repo) {
            (true, true) => stop::all_of_repository(&caller)?,
            (true, false) => stop::all_of_owner(&caller)?,
            (false, _) => AllJobs::default(),
        };
        if !spared.is_empty() {
            let spared: Vec<String> = spared.iter().map(ToString::to_string).collect();
            console.notice(format_args!(
                "inside a job, --all covers the jobs started in it; spared {}",
                spared.join(" ")
            ));
        }
        // One mistyped name must not leave the other jobs running.
        let mut errors = Vec::new();
        let in_terminal = self.term.iter().flat_map(|name| stop::of_terminal(&caller, name));
        for found in self.jobs.iter().map(|job| caller.find_id(job)).chain(in_terminal) {
            match found {
                Ok(id) if ids.contains(&id) => {}
                Ok(id) => ids.push(id),
                Err(error) if self.if_exists && error.kind == ErrorKind::UnknownJob => {}
                Err(error) => errors.push(error),
            }
        }
        let grace = self.force.then_some(Delay::ZERO).or(self.grace);
        let manner = self.signal.map_or(Manner::Graceful(grace), Manner::Signal);
        let settings = Settings::despite_errors(caller.project_root().ok());
        let all = stop::stop(&caller, &settings, self.gate.asking(console), &ids, manner)?;
        Ok(report(&all, &errors, console))
    }
}

/// Returns the exit status.
pub(crate) fn report(all: &[Stopped], errors: &[Error], console: &mut Console) -> StatusCode {
    for stopped in all {
        match &stopped.report {
            Ok(report) if console.is_json => console.json(report),
            Ok(_) => {}
            Err(error) => console.error(error),
        }
        match &stopped.left {
            // The report alone would not say why the status is not 0.
            Left::Unknown(_) if console.is_json => {
                console.error(&Error::new(ErrorKind::Busy, stopped.sentences().join("; ")))
            }
            _ => stopped.sentences().iter().for_each(|line| console.notice(line)),
        }
    }
    errors.iter().for_each(|error| console.error(error));
    match all.iter().any(|stopped| !stopped.has_worked()) {
        true => SOME_REMAIN,
        false if errors.is_empty() => 0,
        false => Xstop::TROUBLE,
    }
}
