//! The tools that act on jobs: each turns its arguments into a request for `ops`.

use super::{Done, EVENT_PREVIEW, Worker, words};
use crate::arguments::{Check, Input, List, Run, Start, Stop, given};
use crate::exchange::{Reply, Rider};
use serde_json::json;
use xjob_common::spec::Stdin;
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Result};
use xjob_ops::check::{self, CheckRequest, WaitRequest};
use xjob_ops::events::{self, EventRequest, Patience};
use xjob_ops::list::{self, ListRequest};
use xjob_ops::run::{self, Background, Delivery};
use xjob_ops::send::{self, SendRequest};
use xjob_ops::show::Shown;
use xjob_ops::start::{CommandText, NameClash, StartRequest};
use xjob_ops::stop::{self, Manner};
use xjob_ops::wait::Conditions;
use xjob_ops::{Report, Survey};

/// Well within the minute after which many clients give a call up.
const USUAL_WAIT: Delay = Delay::seconds(30);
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

impl Worker<'_> {
    fn show(&self, shown: Shown) -> Done {
        Done { reply: words::job(&shown, self.wording), shown: Some(shown) }
    }

    pub fn run(&self, run: Run) -> Result<Done> {
        let mut request = StartRequest {
            cwd: run.cwd,
            timeout: given(run.timeout),
            conditions: markers(run.wake, None),
            terminal: given(run.terminal),
            tty: run.tty == Some(true),
            may_fail: run.may_fail == Some(true),
            asking: self.asking,
            wrapped: true,
            ..StartRequest::of(CommandText::shell(run.command))
        };
        // The job would inherit the line from the server.
        request.stdin = (!request.has_pty()).then_some(Stdin::Null);
        let bg_after = given(run.bg_after).unwrap_or(self.settings.bg_after());
        let waiting = (Delivery::Preview(self.preview()), bg_after);
        let (release, sink) = (Some(self.abandoned()), &mut |_: &_, _: xjob_ops::log::Item| Ok(()));
        let ran = run::run(self.caller, &self.settings, &request, waiting, release, sink)?;
        Ok(self.show(ran.shown))
    }

    pub fn start(&self, start: Start) -> Result<Done> {
        let replaces = start.replace == Some(true);
        if replaces && start.name.is_none() {
            return Err(Error::usage("replace needs the name of the job to replace"));
        }
        let request = StartRequest {
            cwd: start.cwd,
            name: given(start.name),
            name_clash: if replaces { NameClash::Replace } else { NameClash::Refuse },
            timeout: given(start.timeout),
            expect_quiet: start.expect_quiet == Some(true),
            conditions: Conditions {
                url: start.wake_url == Some(true),
                port: given(start.wake_port),
                ..markers(start.wake, start.fail_on)
            },
            tty: start.tty == Some(true),
            asking: self.asking,
            wrapped: true,
            ..StartRequest::of(CommandText::shell(start.command))
        };
        let job = Background::start(self.caller, &self.settings, &request, true)?;
        let max_wait = given(start.wait).unwrap_or(USUAL_WAIT);
        Ok(self.show(job.finish(self.caller, max_wait, self.preview(), &[self.abandoned()])?))
    }

    pub fn check(&self, check: Check) -> Result<Done> {
        let (conditions, wait) = (markers(check.wake, check.fail_on), given(check.wait));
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
            patience: Patience::Watch,
            max_wait,
            preview: EVENT_PREVIEW,
            peek: true,
        };
        let found = events::read(self.caller, &request, &[self.abandoned()], &mut |_| Ok(()))?;
        let mut reply = Reply { text: String::new(), structured: json!({ "events": [] }) };
        match (found.count, found.exit_status) {
            (0, 0) => reply
                .carry(Rider::Note("no news, and no job is running that could have any".into())),
            (0, _) => reply.carry(Rider::Note("no news yet".into())),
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
            max_wait: given(input.wait).or(Some(usual_wait)),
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
        words::stopped(all.pop().ok_or_else(no_such_job)?, self.wording)
    }

    pub fn list(&self, list: &List) -> Result<Reply> {
        let request = ListRequest {
            running: list.running == Some(true),
            every_failure: true,
            ..ListRequest::default()
        };
        let survey = Survey::new(self.caller);
        let listing = list::list(&survey, request)?;
        let mut reports: Vec<Report> =
            listing.jobs.iter().map(|job| Report::surveyed(&survey, job)).collect();
        let mut notes: Vec<String> =
            listing.unreadable.iter().take(3).map(Error::to_string).collect();
        let excess = reports.len().saturating_sub(MOST_LISTED);
        if excess > 0 {
            reports.sort_by_key(|report| (report.ended_at.is_none(), report.open_failure));
            reports.drain(..excess);
            reports.sort_by_key(|report| report.id);
            notes.push(format!("{excess} older jobs are left out; `xcheck --all` lists them"));
        }
        Ok(words::listing(&reports, notes, self.wording))
    }
}

fn no_such_job() -> Error {
    Error::new(ErrorKind::UnknownJob, "there is no such job; list_jobs gives them")
}
