//! The tools that act on the project's stack.

use super::jobs::USUAL_WAIT;
use super::{Done, Worker, words};
use crate::arguments::{StartStack, StopStack, given};
use crate::exchange::Reply;
use std::path::Path;
use xjob_common::{Error, ErrorKind, Result};
use xjob_ops::Caller;
use xjob_ops::stack::{self, UpRequest};
use xjob_report::{Report, Stopped};
use xjob_settings::Settings;

impl Worker<'_> {
    fn caller_in(&self, folder: Option<&Path>) -> Result<Caller> {
        folder.map_or_else(|| Ok(self.caller.clone()), |folder| self.caller.in_worktree(folder))
    }

    pub fn start_stack(&self, start: StartStack) -> Result<Done> {
        let caller = self.caller_in(start.cwd.as_deref())?;
        let request = UpRequest {
            names: start.names.unwrap_or_default(),
            procfile: None,
            asking: self.asking,
            wrapped: true,
        };
        let (settings, max_wait) = (caller.settings()?, given(start.wait).unwrap_or(USUAL_WAIT));
        let rising = stack::judge(&caller, &settings, &request)?.start()?;
        let alarms = [self.abandoned()];
        let mut up = rising.wait(self.in_time(max_wait), &self.preview(), &alarms, &mut drop)?;
        if let Some(failed) = up.failed {
            let mut done = self.show(up.jobs.swap_remove(failed));
            sentences(&up.stopped)
                .into_iter()
                .for_each(|note| done.reply.carry(words::note(&note)));
            return Ok(done);
        }
        let reports: Vec<Report> =
            up.jobs.into_iter().map(|shown| Report { output: None, ..shown.report }).collect();
        let note = match up.exit_status {
            0 => "the stack is ready",
            _ => {
                "the stack is not ready yet; start_stack waits again, and check_command reads a job"
            }
        };
        let mut notes = vec![note.to_owned()];
        if caller.project()? != self.caller.project()? {
            notes
                .push("these are another worktree's jobs, so give their ids to other tools".into());
        }
        Ok(words::listing(&reports, notes).into())
    }

    pub fn stop_stack(&self, stop: StopStack) -> Result<Reply> {
        let caller = self.caller_in(stop.cwd.as_deref())?;
        let settings = Settings::despite_errors(caller.project_root().ok());
        let names = stop.names.unwrap_or_default();
        let down = stack::down(&caller, &settings, self.asking, &names, None)?;
        let mut notes = sentences(&down.stopped);
        notes.extend(down.errors.iter().chain(&down.unread).map(Error::to_string));
        let remain = down.stopped.iter().any(|stopped| !stopped.has_worked());
        if let Some(kind) =
            remain.then_some(ErrorKind::Busy).or(down.errors.first().map(|it| it.kind))
        {
            return Err(Error::new(kind, notes.join("; ")));
        }
        let reports = down.stopped.into_iter().map(|stopped| stopped.report);
        Ok(words::listing(&reports.collect::<Result<Vec<_>>>()?, notes))
    }
}

fn sentences(stopped: &[Stopped]) -> Vec<String> {
    stopped.iter().flat_map(Stopped::sentences).collect()
}
