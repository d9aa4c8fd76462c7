//! The process that runs `--notify`.
//!
//! It stands beside the supervisor, not below it. So its commands are no part of the job, a stop
//! does not cut them short, and it can tell of the supervisor's own death.

use crate::caller::Caller;
use crate::events;
use crate::preview::PreviewOptions;
use crate::shell::Shell;
use crate::show::Output;
use crate::survey::Survey;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Write;
use std::process::Stdio;
use std::time::Duration;
use xjob_common::inbox::{Inbox, News, Notice};
use xjob_common::recipe::Recipe;
use xjob_common::state::Status;
use xjob_common::store::{self, Lock};
use xjob_common::{Job, JobId, Result};
use xjob_settings::Settings;
use xjob_supervisor::Program;
use xjob_sys::command::CommandOptions;
use xjob_sys::process::ChildWatch;
use xjob_sys::{Ignore, Pid, Signal};

/// A command that hangs must not hold up later events for ever.
const LONGEST_COMMAND: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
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
        recipe: &Recipe,
        surroundings: &Program,
    ) -> Result<Option<Self>> {
        let Some(text) = recipe.notify.as_deref().or(settings.notify()) else { return Ok(None) };
        let mut words =
            Shell::find(settings.shell())?.words_for(text, "--notify")?.into_iter().map(Into::into);
        let command = Program {
            name: words.next().unwrap_or_default(),
            arguments: words.collect(),
            ..surroundings.clone()
        };
        // The user's own setting needs no confining, and may want the desktop.
        let wrapper = if recipe.notify.is_some() { command.wrapper } else { Vec::new() };
        let command = Program { wrapper, ..command };
        let mut caller = caller.clone();
        caller.is_brief = false;
        let preview = PreviewOptions::of(settings);
        Ok(Some(Self { caller, command, preview }))
    }

    pub fn add_variables(&mut self, variables: &super::environment::Variables) {
        self.command.environment.extend_from_slice(variables);
    }

    pub fn serve(&self, id: JobId, notices: impl Iterator<Item = String>) -> Result<()> {
        let mut has_ended = false;
        for notice in notices {
            if let Ok(notice) = notice.parse::<Notice>() {
                has_ended |= notice.news == News::Exit;
                self.notify(notice).ignore("the event is in the inbox all the same");
            }
        }
        if has_ended { Ok(()) } else { self.notify_if_lost(id) }
    }

    fn notify_if_lost(&self, id: JobId) -> Result<()> {
        let home = &self.caller.home;
        // A dying process may close its pipe a moment before its lock.
        store::lock(&File::open(home.job(id).lock())?, Lock::Shared)?;
        let job = Job::load(home, id)?;
        // One that still runs is detached, and its next supervisor has a notifier of its own.
        if !matches!(job.status(), Status::Lost) {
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
        let log = store::open_to_append(&job.dir.notify_log());
        let event =
            events::event(&Survey::new(&self.caller), notice, job, Output::Peek(&self.preview))?;
        let Some((event, _)) = event else { return Ok(()) };
        // On a full disk, the command still runs.
        let output = || {
            log.as_ref()
                .ok()
                .and_then(|log| log.try_clone().ok())
                .map_or_else(Stdio::null, Stdio::from)
        };
        self.run(store::json_line(&event)?, output).inspect_err(|error| {
            let said = format!("xjob: cannot run --notify: {error}\n");
            log.iter().for_each(|log| {
                store::append(log, said.as_bytes()).ignore("there is nobody else to tell")
            });
        })
    }

    fn run(&self, line: Vec<u8>, output: impl Fn() -> Stdio) -> Result<()> {
        let mut command = self.command.command(&self.command.name);
        // The job may have deleted its own folder.
        self.command
            .cwd
            .ancestors()
            .find(|folder| folder.is_dir())
            .map(|folder| command.current_dir(folder));
        command.arguments(&self.command.arguments).stdin(Stdio::piped());
        let mut child = command.stdout(output()).stderr(output()).spawn_group()?;
        if let Some(mut stdin) = child.stdin.take() {
            // The command need not read it.
            std::thread::Builder::new().spawn(move || stdin.write_all(&line))?;
        }
        if !ChildWatch::new(&child).ends_within(LONGEST_COMMAND)? {
            Pid::of(&child).signal_group(Signal::KILL)?;
        }
        Ok(child.wait().map(drop)?)
    }
}
