//! What top does to jobs and requests, by the same routes as the other tools.

use crate::app::App;
use crate::tasks::Done;
use std::process::{Command, Stdio};
use xjob_common::home::variable;
use xjob_common::units::Delay;
use xjob_common::{Context, ErrorKind, JobId, JobRef, Result};
use xjob_ops::browse::Browser;
use xjob_ops::gate::requests::{self, Question, RequestId};
use xjob_ops::gate::{Answer, Asking, Person};
use xjob_ops::restart::{self, RestartRequest};
use xjob_ops::stop::{self, Manner};
use xjob_ops::{PreviewOptions, manage};
use xjob_settings::Settings;
use xjob_sys::poll::{Poll, Pollable};
use xjob_sys::process::ChildWatch;
use xjob_sys::signals::Inbox;
use xjob_sys::{Pid, Signal};
use xjob_text::{Pattern, Query};

const USUAL_OPENER: &str = cfg_select! {
    target_os = "macos" => "open",
    windows => "explorer",
    _ => "xdg-open",
};

pub enum Direction {
    Older,
    Newer,
}

/// The person has just said yes in top's own dialog.
struct HasConfirmed;

impl Person for HasConfirmed {
    fn ask(&self, _: &Question) -> Option<Answer> {
        Some(Answer::Once)
    }
}

pub fn stop(app: &mut App, id: JobId, label: String) {
    app.say(format!("stopping job {label}…"));
    let caller = app.caller.clone();
    app.tasks.act(move || {
        let settings = Settings::despite_errors(caller.project_root().ok());
        let asking = Asking { person: Some(&HasConfirmed), ..Asking::default() };
        let stopped = stop::stop(&caller, &settings, asking, &[id], Manner::Graceful(None))?;
        Ok(stopped.iter().flat_map(|it| it.sentences()).collect::<Vec<_>>().join("; "))
    });
}

/// It waits for no wake condition, since the list shows how the job gets on.
pub fn restart(app: &mut App, id: JobId, label: String) {
    app.say(format!("restarting job {label}…"));
    let caller = app.caller.clone();
    app.tasks.act(move || {
        let settings = caller.settings()?;
        let request = RestartRequest {
            job: JobRef::Word(id.to_string()),
            variables: Vec::new(),
            stdin: None,
            asking: Asking { person: Some(&HasConfirmed), ..Asking::default() },
            max_wait: Delay::ZERO,
            preview: PreviewOptions::of(&settings),
        };
        restart::restart(&caller, &settings, &request, &[]).map(|(how, shown)| how.sentence(&shown))
    });
}

pub fn release(app: &mut App) {
    let Some(id) = app.selected_id() else { return };
    let caller = app.caller.clone();
    app.tasks.act(move || {
        let report = manage::release(&caller, &JobRef::Word(id.to_string()))?;
        Ok(match report.ended_at {
            None => format!("released job {}; it runs on", report.label()),
            Some(_) => format!("job {} had already ended", report.label()),
        })
    });
}

pub fn answer(app: &mut App, id: RequestId, answer: Answer) {
    let caller = app.caller.clone();
    app.snapshot.requests.retain(|request| request.id != id);
    app.tasks.act(move || {
        requests::answer(&caller, id, answer)?;
        Ok(match answer {
            Answer::Once => format!("approved {id} for one run"),
            Answer::Remember(_) => format!("approved {id}, and remembered it"),
            Answer::No => format!("rejected {id}"),
        })
    });
}

pub fn begin_search(app: &mut App, text: String) {
    (app.pattern, app.output.current_match) = (None, None);
    if text.is_empty() {
        return;
    }
    let ignore_case = !text.chars().any(char::is_uppercase);
    match Pattern::new(Query { patterns: vec![text], ignore_case, ..Query::default() }) {
        Ok(pattern) => {
            app.pattern = Some(pattern);
            search(app, Direction::Older);
        }
        Err(error) => app.say(error.to_string()),
    }
}

pub fn search(app: &mut App, direction: Direction) {
    let Some(job) = app.selected().map(|entry| entry.job.clone()) else { return };
    let Some(pattern) = app.pattern.clone() else { return app.say("/ starts a search") };
    if std::mem::replace(&mut app.is_searching, true) {
        return app.say("a search is still under way");
    }
    app.say("searching…");
    let from = app.output.current_match;
    app.tasks.start(move || {
        let found = Browser::open(&job).and_then(|log| match (direction, from) {
            (Direction::Newer, Some(line)) => log.match_after(&pattern, line),
            _ => log.match_before(&pattern, from.unwrap_or(log.span.end)),
        });
        Done::Searched(job.id(), found)
    });
}

pub fn open_url(app: &mut App) {
    let Some(url) = app.selected().and_then(|entry| entry.report.urls.first().cloned()) else {
        return app.say("this job has printed no local URL");
    };
    app.say(format!("opening {url}"));
    app.tasks.start(move || Done::Acted(run_browser(&url)));
}

fn run_browser(url: &str) -> Result<String> {
    let chosen = variable("BROWSER").unwrap_or_default().to_string_lossy().into_owned();
    let mut words = chosen.split_whitespace();
    let program = words.next().unwrap_or(USUAL_OPENER);
    let mut command = Command::new(program);
    command.args(words.map(|word| word.replace("%s", url)));
    command.args((!chosen.contains("%s")).then_some(url));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // The browser must neither draw on this terminal nor end with it.
    xjob_sys::pty::start_session(&mut command, false);
    let attempt = || format!("cannot run {program} (BROWSER names another)");
    let status = command.status().context(ErrorKind::Io, attempt)?;
    // Explorer exits with 1 however it went.
    Ok(match status.success() || program == "explorer" {
        true => format!("opened {url}"),
        false => format!("{program} could not open {url}"),
    })
}

/// Returns when the person detaches, or with a signal that is to end top.
pub fn attach(app: &mut App, id: JobId, signals: &mut Inbox) -> Result<Option<Signal>> {
    let start = |program| Command::new(program).args(["attach", &id.to_string()]).spawn();
    let mut child = match std::env::current_exe().and_then(start) {
        Ok(child) => child,
        Err(error) => {
            app.say(format!("cannot run xjob attach: {error}"));
            return Ok(None);
        }
    };
    let exit = ChildWatch::new(&child);
    loop {
        if let Some(status) = child.try_wait()? {
            app.notice = (!status.success()).then(|| format!("xjob attach {id}: {status}"));
            return Ok(None);
        }
        let mut poll = Poll::new();
        poll.readable(false, signals.source());
        exit.wait_with(poll, None)?;
        if let Some(signal) = crate::ending_signal(signals) {
            // The child has the terminal now, and restores it on its way out.
            Pid::of(&child).signal(Signal::TERMINATE)?;
            child.wait()?;
            return Ok(Some(signal));
        }
    }
}
