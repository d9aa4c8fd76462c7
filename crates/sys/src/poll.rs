//! Blocking on several descriptors and one deadline.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::io;
use std::os::fd::BorrowedFd;
use std::time::Instant;

/// One wait. Each descriptor has a label, by which it is reported.
pub struct Poll<'fd, Label> {
    descriptors: Vec<PollFd<'fd>>,
    labels: Vec<Label>,
}

impl<'fd, Label> Poll<'fd, Label> {
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self { descriptors: Vec::new(), labels: Vec::new() }
    }

    pub fn readable(&mut self, label: Label, descriptor: BorrowedFd<'fd>) {
        self.add(label, descriptor, PollFlags::IN);
    }

    pub fn writable(&mut self, label: Label, descriptor: BorrowedFd<'fd>) {
        self.add(label, descriptor, PollFlags::OUT);
    }

    /// Reports only that the other end has gone.
    pub fn closed(&mut self, label: Label, descriptor: BorrowedFd<'fd>) {
        self.add(label, descriptor, PollFlags::empty());
    }

    fn add(&mut self, label: Label, descriptor: BorrowedFd<'fd>, flags: PollFlags) {
        self.descriptors.push(PollFd::from_borrowed_fd(descriptor, flags));
        self.labels.push(label);
    }

    /// The labels of what is ready; none at the deadline.
    pub fn wait(mut self, deadline: Option<Instant>) -> io::Result<Vec<Label>> {
        rustix::io::retry_on_intr(|| {
            let left = deadline.map(|at| at.saturating_duration_since(Instant::now()));
            let timeout = left.and_then(|left| Timespec::try_from(left).ok());
            poll(&mut self.descriptors, timeout.as_ref())
        })?;
        let pairs = self.descriptors.iter().zip(self.labels);
        Ok(pairs.filter(|(fd, _)| !fd.revents().is_empty()).map(|(_, label)| label).collect())
    }
}

/// The first of some deadlines, where `None` is never.
pub fn earliest(deadlines: impl IntoIterator<Item = Option<Instant>>) -> Option<Instant> {
    deadlines.into_iter().flatten().min()
}

pub fn is_due(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|at| at <= Instant::now())
}
