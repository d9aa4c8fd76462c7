//! Finding named terminals: lasting interactive shells, in which each command is a job of its own.

use crate::caller::Caller;
use xjob_common::terminal::TerminalPart;
use xjob_common::{Error, ErrorKind, Job, JobName, Result};
use xjob_report::{Face, NextStep};

impl Caller {
    /// Each time that the project's terminal of this name was opened, oldest first.
    pub fn terminals(&self, name: &JobName) -> Result<Vec<Job>> {
        let entries = self.read_index(&self.home.terminal_index(&self.project()?, name))?;
        let mut terminals = Vec::new();
        for id in entries.started() {
            match Job::load_if_kept(&self.home, id) {
                // One that cannot be read must not keep its name once its supervisor has gone.
                Err(error)
                    if error.kind == ErrorKind::BadRecord
                        && !self.home.job(id).is_supervised()? => {}
                terminal => terminals.extend(terminal?),
            }
        }
        Ok(terminals)
    }

    /// The newest, open or not. Its log begins with the scrollback of those before it.
    pub fn terminal(&self, name: &JobName) -> Result<Job> {
        self.terminals(name)?.pop().ok_or_else(|| {
            let message = format!(
                "this project has no terminal `{name}`; `xjob attach --term {name}` opens one"
            );
            Error::new(ErrorKind::UnknownJob, message)
        })
    }

    pub(crate) fn open_terminal(&self, name: &JobName) -> Result<Option<Job>> {
        Ok(self.terminals(name)?.pop().filter(Job::is_running))
    }
}

/// A terminal's name and shell, and where that stands now.
pub(crate) fn part_of(terminal: &Job) -> Option<TerminalPart> {
    let mut part = terminal.spec.terminal.clone()?;
    part.cwd = terminal.state.shell.as_ref().map_or(part.cwd, |shell| shell.cwd.clone());
    Some(TerminalPart { host: Some(terminal.id()), ..part })
}

pub(crate) fn refuse_if_busy(caller: &Caller, terminal: &Job, name: &JobName) -> Result<()> {
    let Some(shell) = terminal.state.shell.as_ref().filter(|shell| shell.busy) else {
        return Ok(());
    };
    let with = |job: Job| {
        let (id, command) = (job.id(), xjob_text::clip(&job.spec.command, 60));
        let is_typed = job.spec.terminal.as_ref().is_some_and(|part| part.typed);
        match caller.owns(&job) && !is_typed {
            true => {
                format!(" with job {id} ({command}); wait for it, end it with `xstop {id}`, or")
            }
            false if is_typed => {
                format!(" with job {id} ({command}), which was typed there; wait for it, or")
            }
            false => format!(
                " with job {id} ({command}); {}, so wait for it, or",
                NextStep::LeaveTo(job.spec.owner.clone()).words(Face::Commands)
            ),
        }
    };
    let with =
        shell.command.and_then(|id| Job::load(&caller.home, id).ok()).map_or(";".into(), with);
    Err(Error::new(
        ErrorKind::Busy,
        format!("terminal `{name}` is busy{with} use another terminal"),
    ))
}
