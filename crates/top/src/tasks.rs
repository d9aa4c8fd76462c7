//! Work that may be slow, done on threads so that the display never waits for it.

use crate::snapshot::Snapshot;
use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use xjob_common::{JobId, Result};
use xjob_sys::Ignore;
use xjob_sys::poll::{Pollable, Source};
use xjob_sys::socket::Stream;
use xjob_text::Offset;

pub enum Done {
    Listed(Result<Snapshot>),
    Searched(JobId, Result<Option<Offset>>),
    Acted(Result<String>),
}

/// Readable when some task is done.
pub struct Tasks {
    sender: Sender<Done>,
    results: Receiver<Done>,
    ringer: Arc<Stream>,
    bell: Stream,
    actions: Vec<JoinHandle<()>>,
}

impl Tasks {
    pub fn new() -> io::Result<Self> {
        let ((sender, results), (ringer, bell)) = (channel(), Stream::pair()?);
        Ok(Self { sender, results, ringer: ringer.into(), bell, actions: Vec::new() })
    }

    pub fn start(&self, task: impl FnOnce() -> Done + Send + 'static) -> JoinHandle<()> {
        let (sender, ringer) = (self.sender.clone(), self.ringer.clone());
        std::thread::spawn(move || {
            sender.send(task()).ignore("top has quit");
            (&*ringer).write(&[0]).ignore("the bell is ringing already, or top has quit");
        })
    }

    /// For a change that quitting must not cut short.
    pub fn act(&mut self, action: impl FnOnce() -> Result<String> + Send + 'static) {
        self.actions.retain(|action| !action.is_finished());
        self.actions.push(self.start(|| Done::Acted(action())));
    }

    pub fn take_done(&mut self) -> Vec<Done> {
        (&self.bell).read(&mut [0; 64]).ignore("no task may be done");
        self.results.try_iter().collect()
    }

    pub fn finish_actions(&mut self) {
        self.actions.drain(..).for_each(|action| action.join().ignore("an action has no result"));
    }
}

impl Pollable for Tasks {
    fn source(&self) -> Source<'_> {
        self.bell.source()
    }
}
