//! What top knows, and how that is kept current.

use crate::Options;
use crate::output::Output;
use crate::snapshot::{Entry, Filter, Snapshot};
use crate::tasks::{Done, Tasks};
use std::time::{Duration, Instant};
use xjob_common::{JobId, Result};
use xjob_ops::Caller;
use xjob_ops::browse::Browser;
use xjob_ops::gate::requests::Request;
use xjob_sys::Signal;
use xjob_sys::poll::{earliest, is_due};
use xjob_text::{Offset, Pattern};

const LIST_INTERVAL: Duration = Duration::from_secs(1);
/// Between looks at output that has grown in the last [`LIST_INTERVAL`].
const LIVE_INTERVAL: Duration = Duration::from_millis(100);

pub enum Leave {
    Quit,
    Attach(JobId),
    Signalled(Signal),
}

/// A dialog holds its subject, so a list that changes behind it cannot redirect the answer.
#[derive(Default)]
pub enum Mode {
    #[default]
    Browsing,
    Help,
    Typing(String),
    Stopping(JobId, String),
    Restarting(JobId, String),
    Approving(Box<Approval>),
}

pub struct Approval {
    pub request: Request,
    pub first_row: usize,
    /// Its last row has been on the screen.
    pub is_read: bool,
}

pub struct App {
    pub caller: Caller,
    pub options: Options,
    /// The one that was asked for last. The snapshot may still have the one before.
    pub filter: Filter,
    pub snapshot: Snapshot,
    pub position: usize,
    pub output: Output,
    pub mode: Mode,
    pub notice: Option<String>,
    pub pattern: Option<Pattern>,
    pub is_searching: bool,
    pub tasks: Tasks,
    /// `None` while a listing is under way.
    list_at: Option<Instant>,
    grew_at: Option<Instant>,
}

impl App {
    pub fn new(caller: Caller, options: Options) -> Result<Self> {
        let filter = Filter { scope: options.scope, folds_reads: true };
        Ok(Self {
            snapshot: Snapshot::take(&caller, filter)?,
            filter,
            caller,
            options,
            position: 0,
            output: Output::default(),
            mode: Mode::Browsing,
            notice: None,
            pattern: None,
            is_searching: false,
            tasks: Tasks::new()?,
            list_at: Some(Instant::now() + LIST_INTERVAL),
            grew_at: None,
        })
    }

    pub fn selected(&self) -> Option<&Entry> {
        self.snapshot.entries.get(self.position).map(AsRef::as_ref)
    }

    pub fn selected_id(&self) -> Option<JobId> {
        self.selected().map(|entry| entry.report.id)
    }

    pub fn select(&mut self, position: usize) {
        let position = position.min(self.snapshot.entries.len().saturating_sub(1));
        if std::mem::replace(&mut self.position, position) != position {
            self.output = Output::of_height(self.output.height);
        }
    }

    pub fn set_filter(&mut self, filter: Filter) {
        self.filter = filter;
        self.list_at = self.list_at.map(|_| Instant::now());
    }

    pub fn next_look(&self) -> Option<Instant> {
        let is_live = self.grew_at.is_some_and(|at| at.elapsed() < LIST_INTERVAL);
        earliest([self.list_at, is_live.then(|| Instant::now() + LIVE_INTERVAL)])
    }

    pub fn advance(&mut self) {
        for done in self.tasks.take_done() {
            let outcome = match done {
                Done::Listed(snapshot) => {
                    self.list_at = Some(Instant::now() + LIST_INTERVAL);
                    snapshot.map(|snapshot| self.adopt(snapshot))
                }
                Done::Searched(id, found) => {
                    self.is_searching = false;
                    found.map(|line| self.show_match(id, line))
                }
                Done::Acted(words) => {
                    self.list_at = self.list_at.map(|_| Instant::now());
                    words.map(|words| self.notice = Some(words))
                }
            };
            self.tell_failure(outcome);
        }
        if is_due(self.list_at) {
            self.list_at = None;
            let (caller, filter) = (self.caller.clone(), self.filter);
            let (known, selected) = (self.snapshot.clone(), self.position);
            self.tasks.start(move || Done::Listed(known.renew(&caller, filter, selected)));
        }
    }

    fn adopt(&mut self, snapshot: Snapshot) {
        let id = self.selected_id();
        self.snapshot = snapshot;
        if self.snapshot.filter != self.filter {
            self.list_at = Some(Instant::now());
        }
        match self.snapshot.entries.iter().position(|entry| Some(entry.report.id) == id) {
            Some(position) => self.position = position,
            None => (self.position, self.output) = (0, Output::default()),
        }
    }

    fn show_match(&mut self, id: JobId, line: Option<Offset>) {
        self.notice = None;
        match line {
            _ if self.selected_id() != Some(id) => {}
            Some(line) => self.move_output(|output, browser| output.show_match(browser, line)),
            None if self.output.current_match.is_some() => self.say("no more matches that way"),
            None => self.say("no match"),
        }
    }

    pub fn read_output(&mut self, height: u16) {
        let Some(entry) = self.snapshot.entries.get(self.position) else { return };
        let end = self.output.end;
        self.output.height = height.into();
        if let Err(error) = self.output.read(&self.caller, &entry.job) {
            self.output.lines = vec![(None, error.message)];
        } else if self.output.end != end {
            self.grew_at = Some(Instant::now());
        }
    }

    pub fn move_output(&mut self, change: impl FnOnce(&mut Output, &Browser) -> Result<()>) {
        let Some(entry) = self.selected() else { return };
        let browser = Browser::open(&entry.job);
        let outcome = browser.and_then(|browser| change(&mut self.output, &browser));
        self.tell_failure(outcome);
    }

    pub fn say(&mut self, words: impl Into<String>) {
        self.notice = Some(words.into());
    }

    pub fn tell_failure(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.say(error.message);
        }
    }
}
