//! The process that runs `--notify`.
//!
//! It stands beside the supervisor, not below it. So its commands are no part of the job, a stop
//! does not cut them short, and it can tell of the supervisor's own death.

use super::{Shell, StartRequest};
use crate::events::{self, Event};
use crate::show::{Output, PreviewOptions};
use crate::{Caller, Survey};
use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};
use xjob_common::inbox::{Inbox, News, Notice};
use xjob_common::store::{self, Lock};
use xjob_common::{Job, JobId, Result};
use xjob_settings::Settings;
use xjob_supervisor::Program;
use xjob_sys::poll::Poll;
use xjob_sys::process::ExitWatch;
use xjob_sys::{Pid, Signal};

/// A command that hangs must not hold up later events for ever.
const LONGEST_COMMAND: Duration = Duration::from_secs(60);

pub(super) struct Notifier {
    caller: Caller,
    command: Program,
    preview: PreviewOptions,
}

impl Notifier {
    /// `surroundings` give the folder and environment to run in.
    pub fn of(
        caller: &Caller,
        settings: &Settings,
        request: &StartRequest,
        surroundings: &Program,
    ) -> Result<Option<Self>> {
        let Some(text) = request.notify.as_deref().or(settings.notify()) else { return Ok(None) };
        let mut words =
            Shell::find(settings.shell())?.words_for(text, "--notify")?.into_iter().map(Into::into);
        let command = Program {
            name: words.next().unwrap_or_default(),
            arguments: words.collect(),
            ..surroundings.clone()
        };
        // The user's own setting needs no confining, and may want the desktop.
        let wrapper = if request.notify.is_some() { command.wrapper } else { Vec::new() };
        let command = Program { wrapper, ..command };
        let mut caller = caller.clone();
        caller.is_brief = false;
        let preview = PreviewOptions { size: settings.preview(), excerpt: settings.excerpt() };
        Ok(Some(Self { caller, command, preview }))
    }

    pub fn serve(&self, id: JobId, notices: PipeReader) -> Result<()> {
        let mut has_ended = false;
        for notice in BufReader::new(notices).lines().map_while(io::Result::ok) {
            if let Ok(notice) = notice.parse::<Notice>() {
                has_ended |= notice.news == News::Exit;
                let _ = self.notify(notice);
            }
        }
        if has_ended { Ok(()) } else { self.notify_if_lost(id) }
    }

    fn notify_if_lost(&self, id: JobId) -> Result<()> {
        let home = &self.caller.home;
        // A dying process may close its pipe a moment before its lock.
        store::lock(&File::open(home.job(id).lock())?, Lock::Shared)?;
        let job = Job::load(home, id)?;
        if job.status().end().is_some() {
            return Ok(());
        }
        let inbox = Inbox::of(home, &job.spec.owner);
        events::post_for_lost(&inbox, [&job].into_iter())?;
        let is_its_exit = |notice: &Notice| notice.id == id && notice.news == News::Exit;
        match inbox.unread()?.into_iter().find(is_its_exit) {
            Some(notice) => self.notify(notice),
            // A reader was quicker, and has taken the event.
            None => self.notify(inbox.unposted(id, News::Exit)?),
        }
    }

    fn notify(&self, notice: Notice) -> Result<()> {
        let job = Job::load(&self.caller.home, notice.id)?;
        let log = store::open_to_append(&job.dir.notify_log())?;
        let event = Event::of(&Survey::new(&self.caller), notice, job, Output::Peek(self.preview))?;
        let Some(event) = event else { return Ok(()) };
        let line = store::json_line(&event.json())?;

        let mut command = self.command.command(&self.command.name);
        command.process_group(0);
        command.args(&self.command.arguments).stdin(Stdio::piped());
        let mut child = command.stdout(log.try_clone()?).stderr(log).spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            // The command need not read it.
            std::thread::Builder::new().spawn(move || stdin.write_all(&line))?;
        }
        if let Ok(exit) = ExitWatch::new(Pid::of(&child)) {
            let mut poll = Poll::new();
            poll.readable((), exit.as_fd());
            if poll.wait(Instant::now().checked_add(LONGEST_COMMAND))?.is_empty() {
                Pid::of(&child).signal_group(Signal::KILL)?;
            }
        }
        Ok(child.wait().map(drop)?)
    }
}
