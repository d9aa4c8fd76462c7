//! The tools that act on jobs: each turns its arguments into a request for `ops`.

use super::{Done, Worker, words};
use crate::arguments::{Check, Input, List, Remote, Restart, Run, Start, Stop, given};
use crate::exchange::{Reply, Rider};
use serde_json::json;
use xjob_common::recipe::{CommandText, Conditions, Recipe, variable_name};
use xjob_common::remote::{RemoteRequest, Target};
use xjob_common::sandbox::SandboxRequest;
use xjob_common::state::exit_status;
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Result};
use xjob_ops::check::{self, CheckRequest, WaitRequest};
use xjob_ops::events::{self, EventRequest};
use xjob_ops::list::{self, ListRequest};
use xjob_ops::restart::{self, RestartRequest};
use xjob_ops::run::{self, Background, Delivery, Waiting};
use xjob_ops::send::{self, SendRequest};
use xjob_ops::show::Shown;
use xjob_ops::start::{Attendance, NameClash, Prepared, StartRequest, judge, prepare, resolve};
use xjob_ops::stop::{self, Manner};
use xjob_ops::{Survey, queues};
use xjob_report::Report;
use xjob_sys::Signal;
use xjob_sys::signals::Held;

/// Well within the minute after which many clients give a call up.
pub(super) const USUAL_WAIT: Delay = Delay::seconds(30);
const USUAL_TIME_TO_ANSWER: Delay = Delay::seconds(1);
const MOST_LISTED: usize = 30;

fn markers(wake: Option<String>, fail_on: Option<String>) -> Conditions {
    let patterns = |pattern: Option<String>| pattern.into_iter().filter(|it| !it.is_empty());
    Conditions {
        wake: patterns(wake).collect(),
        fail_on: patterns(fail_on).collect(),
        ..Conditions::default()
    }
}

fn variable_names(names: Option<Vec<String>>) -> Result<Vec<String>> {
    let names = names.into_iter().flatten().map(|name| variable_name(&name));
    names.collect::<Result<_, _>>().map_err(|why| Error::usage(format!("free_port: {why}")))
}

/// A recipe that says only where the job runs.
fn placed(on: Option<Target>, remote: Option<Remote>) -> Result<Recipe> {
    // Without this, an image would choose the sandbox of a local job.
    if on.is_none() && remote.is_some() {
        return Err(Error::usage("remote needs on, such as slurm"));
    }
    let Remote { dir, image, cpus, memory, gpus } = remote.unwrap_or_default();
    let (cpus, memory) = (cpus.map(|cpus| cpus.get().into()), given(memory));
    let (remote_dir, gpus) = (dir.map(Into::into), gpus.map(Into::into));
    Ok(Recipe {
        remote: RemoteRequest { on, remote_dir, gpus, on_arg: Vec::new() },
        confinement: SandboxRequest { image, cpus, memory, ..SandboxRequest::default() },
        ..Recipe::default()
    })
}

impl Worker<'_> {
    pub fn show(&self, shown: Shown) -> Done {
        Done { reply: words::job(&shown.report), shown: Some(shown) }
    }

    /// The job gets no stdin, which is the line from the server.
    fn prepare(
        &self,
        recipe: Recipe,
        name_clash: NameClash,
        attendance: Attendance,
    ) -> Result<Prepared> {
        let request = StartRequest { recipe, name_clash, wrapped: true, ..StartRequest::default() };
        prepare(judge(resolve(self.caller, &self.settings, request)?, self.asking)?, attendance)
    }

    pub fn run(&self, run: Run) -> Result<Done> {
        let recipe = Recipe {
            command: CommandText::shell(run.command),
            cwd: run.cwd.map(Into::into),
            timeout: given(run.timeout),
            conditions: markers(run.wake, None),
            term: given(run.terminal),
            tty: run.tty == Some(true),
            may_fail: run.may_fail == Some(true),
            after: run.after.unwrap_or_default(),
            free_port: variable_names(run.free_port)?,
            retry: given(run.retry),
            queue: given(run.queue),
            max_memory: given(run.max_memory),
            ..placed(given(run.on), run.remote)?
        };
        let waiting = Waiting {
            delivery: Delivery::Preview(&self.preview()),
            bg_after: self.in_time(given(run.bg_after).unwrap_or(self.settings.bg_after())),
            bg_on_input: self.settings.bg_on_input(),
            release: Some(self.abandoned()),
            on_pending: None,
        };
        let attendance = waiting.attendance(recipe.has_pty());
        let prepared = self.prepare(recipe, NameClash::Refuse, attendance)?;
        // The server cancels a call with TERM.
        let signals = Held::new(&[Signal::TERMINATE, Signal::INTERRUPT, Signal::HANG_UP]);
        let ran = run::run(self.caller, prepared, waiting, signals, &mut |_, _| Ok(()))?;
        ran.leaving.into_iter().for_each(run::Leaving::reap);
        Ok(self.show(ran.shown))
    }

    pub fn start(&self, start: Start) -> Result<Done> {
        let replaces = start.replace == Some(true);
        if replaces && start.name.is_none() {
            return Err(Error::usage("replace needs the name of the job to replace"));
        }
        let recipe = Recipe {
            command: CommandText::shell(start.command),
            cwd: start.cwd.map(Into::into),
            name: given(start.name),
            timeout: given(start.timeout),
            expect_quiet: start.expect_quiet == Some(true),
            conditions: Conditions {
                wake_url: start.wake_url == Some(true),
                wake_port: given(start.wake_port),
                ..markers(start.wake, start.fail_on)
            },
            tty: start.tty == Some(true),
            after: start.after.unwrap_or_default(),
            free_port: variable_names(start.free_port)?,
            retry: given(start.retry),
            queue: given(start.queue),
            max_memory: given(start.max_memory),
            ..placed(given(start.on), start.remote)?
        };
        let (waits, name_clash) = (
            recipe.conditions.wants_wake(),
            if replaces { NameClash::Replace } else { NameClash::Refuse },
        );
        let prepared = self.prepare(recipe, name_clash, Background::attendance(waits))?;
        let job = Background::start(self.caller, prepared, waits)?;
        let max_wait = self.in_time(given(start.wait).unwrap_or(USUAL_WAIT));
        Ok(self.show(job.finish(self.caller, max_wait, &self.preview(), &[self.abandoned()])?))
    }

    pub fn check(&self, check: Check) -> Result<Done> {
        let conditions = markers(check.wake, check.fail_on);
        let wait = given(check.wait).map(|wait| self.in_time(wait));
        let Some(job) = check.job else {
            return match conditions.is_empty() {
                true => self.await_news(wait.unwrap_or(Delay::ZERO)).map(Done::from),
                false => Err(Error::usage("wake and fail_on need a job: an id, a name or `last`")),
            };
        };
        let max_wait = wait.or((!conditions.is_empty()).then_some(USUAL_WAIT));
        let watch = conditions.is_empty();
        let request = CheckRequest {
            jobs: vec![job.as_str().into()],
            wait: max_wait.map(|_| WaitRequest {
                conditions,
                max_wait,
                watch,
                ..WaitRequest::default()
            }),
            preview: self.preview(),
            peek: false,
            from_start: false,
            asking: self.asking,
        };
        let alarms = [self.abandoned()];
        let mut checked =
            check::check(self.caller, &self.settings, &request, &alarms, &mut |_, _| Ok(()))?;
        Ok(self.show(checked.jobs.pop().ok_or_else(no_such_job)?))
    }

    /// The events stay unread here, and then ride along as they do with any reply.
    fn await_news(&self, max_wait: Delay) -> Result<Reply> {
        let request = EventRequest {
            waiting: events::Waiting::Watch,
            most: usize::MAX,
            max_wait,
            preview: self.preview().brief(),
            peek: true,
        };
        let found = events::read(self.caller, &request, &[self.abandoned()], &mut |_| true)?;
        let mut reply = Reply { text: String::new(), structured: json!({ "events": [] }) };
        match (found.count, found.exit_status) {
            (0, 0) => reply
                .carry(Rider::Note("no news, and no job is running that could have any".into())),
            (0, exit_status::RUNNING) => reply.carry(Rider::Note("no news yet".into())),
            _ => {}
        }
        Ok(reply)
    }

    pub fn send(&self, input: Input) -> Result<Done> {
        let keys: Vec<_> = input.keys.into_iter().flatten().map(|key| key.0).collect();
        let eof = input.eof == Some(true);
        if input.text.is_none() && keys.is_empty() && !eof {
            return Err(Error::usage("there is nothing to send; give text, keys or eof"));
        }
        let conditions = markers(input.wake, None);
        let usual_wait = if conditions.is_empty() { USUAL_TIME_TO_ANSWER } else { USUAL_WAIT };
        let request = SendRequest {
            enter: input.text.is_some() && input.enter != Some(false),
            text: input.text.unwrap_or_default().into_bytes(),
            keys,
            eof,
            conditions,
            max_wait: Some(self.in_time(given(input.wait).unwrap_or(usual_wait))),
            preview: self.preview(),
            asking: self.asking,
        };
        let job = self.caller.find(&input.job.as_str().into())?;
        Ok(self.show(send::send(self.caller, &self.settings, job, &request, &[self.abandoned()])?))
    }

    pub fn stop(&self, stop: Stop) -> Result<Reply> {
        let id = self.caller.find_id(&stop.job.as_str().into())?;
        let manner = Manner::Graceful((stop.force == Some(true)).then_some(Delay::ZERO));
        let mut all = stop::stop(self.caller, &self.settings, self.asking, &[id], manner)?;
        words::stopped(all.pop().ok_or_else(no_such_job)?)
    }

    pub fn restart(&self, restart: Restart) -> Result<Done> {
        let request = RestartRequest {
            job: restart.job.as_str().into(),
            variables: Vec::new(),
            stdin: None,
            asking: self.asking,
            max_wait: self.in_time(given(restart.wait).unwrap_or(USUAL_WAIT)),
            preview: self.preview(),
        };
        let (how, shown) =
            restart::restart(self.caller, &self.settings, &request, &[self.abandoned()])?;
        let (note, mut done) = (words::note(&how.sentence(&shown)), self.show(shown));
        done.reply.carry(note);
        Ok(done)
    }

    fn list_queues(&self) -> Result<Reply> {
        let all = queues::list(&Survey::new(self.caller), &self.settings)?;
        let headings = all.iter().map(|queue| queue.heading()).collect();
        let jobs = all
            .into_iter()
            .flat_map(|it| it.running.into_iter().chain(it.pending).take(MOST_LISTED));
        Ok(words::listing(&Vec::from_iter(jobs.take(2 * MOST_LISTED)), headings))
    }

    pub fn list(&self, list: &List) -> Result<Reply> {
        if list.queues == Some(true) {
            return self.list_queues();
        }
        let request = ListRequest {
            running: list.running == Some(true),
            repository: list.repo == Some(true),
            every_failure: true,
            ..ListRequest::default()
        };
        let survey = Survey::new(self.caller);
        let listing = list::list(&survey, request)?;
        let mut reports: Vec<Report> = listing.jobs.iter().map(|job| survey.report(job)).collect();
        let mut notes: Vec<String> =
            listing.unreadable.iter().take(3).map(Error::to_string).collect();
        let excess = reports.len().saturating_sub(MOST_LISTED);
        if excess > 0 {
            reports.sort_by_key(|report| (report.ended_at.is_none(), report.open_failure));
            reports.drain(..excess);
            reports.sort_by_key(|report| report.id);
            notes.push(format!("{excess} older jobs are left out; `xcheck --all` lists them"));
        }
        Ok(words::listing(&reports, notes))
    }
}

fn no_such_job() -> Error {
    Error::new(ErrorKind::UnknownJob, "there is no such job; list_jobs gives them")
}
