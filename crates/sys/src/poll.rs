//! Blocking on several sources and one deadline.

use crate::platform::readiness;
use crate::system::poll::Awaitable;
use std::io;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interest {
    Readable,
    Writable,
    Closed,
}

/// Something to wait on, borrowed from its owner.
#[derive(Clone, Copy)]
pub struct Source<'a>(pub(crate) Awaitable<'a>);

pub trait Pollable {
    fn source(&self) -> Source<'_>;
}

/// One wait. Each source has a label, by which it is reported.
pub struct Poll<'fd, Label> {
    descriptors: Vec<(Awaitable<'fd>, Interest)>,
    labels: Vec<Label>,
}

impl<'fd, Label> Poll<'fd, Label> {
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self { descriptors: Vec::new(), labels: Vec::new() }
    }

    pub fn readable(&mut self, label: Label, source: Source<'fd>) {
        self.add(label, source, Interest::Readable);
    }

    pub fn writable(&mut self, label: Label, source: Source<'fd>) {
        self.add(label, source, Interest::Writable);
    }

    /// Reports only that the other end has gone.
    pub fn closed(&mut self, label: Label, source: Source<'fd>) {
        self.add(label, source, Interest::Closed);
    }

    fn add(&mut self, label: Label, source: Source<'fd>, interest: Interest) {
        self.descriptors.push((source.0, interest));
        self.labels.push(label);
    }

    /// The labels of what is ready; none at the deadline.
    pub fn wait(self, deadline: Option<Instant>) -> io::Result<Vec<Label>> {
        let pairs = self.labels.into_iter().zip(readiness::wait(&self.descriptors, deadline)?);
        Ok(pairs.filter_map(|(label, is_ready)| is_ready.then_some(label)).collect())
    }
}

/// The first of some deadlines, where `None` is never.
pub fn earliest(deadlines: impl IntoIterator<Item = Option<Instant>>) -> Option<Instant> {
    deadlines.into_iter().flatten().min()
}

pub fn is_due(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|at| at <= Instant::now())
}
