//! Telling which ports are open for a job, though none of its processes is seen to hold them.
//!
//! A container engine publishes ports for a job, and the system hides the sockets of a program with
//! capabilities. What such a port has in common with the job's own is that it opened after the job began.

use std::net::SocketAddr;
use std::time::{Duration, Instant};
use xjob_sys::poll::is_due;
use xjob_sys::ports::{self, OpenPort};
use xjob_sys::tree::{Process, Table};

/// Most jobs are over sooner, and never pay for the list. No engine publishes a port so soon.
const LISTING_DELAY: Duration = Duration::from_millis(10);

pub enum OthersPorts {
    Unlisted {
        due: Option<Instant>,
    },
    Listed(Vec<OpenPort>),
    /// The job's container was started before the job, and so were its ports.
    Unknowable,
}

impl OthersPorts {
    /// Call it before the command starts. `is_needed` says that the job has a port or URL condition.
    pub fn at_start(is_needed: bool, is_in_container: bool) -> Self {
        let due = ports::IS_QUICK_TO_LIST.then(|| Instant::now() + LISTING_DELAY);
        match (is_in_container, is_needed) {
            (true, _) => Self::Unknowable,
            (false, true) => Self::Listed(ports::open_ports()),
            (false, false) => Self::Unlisted { due },
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        if let Self::Unlisted { due } = self { *due } else { None }
    }

    pub fn keep_time(&mut self) {
        if is_due(self.deadline()) {
            self.list();
        }
    }

    pub fn list(&mut self) {
        if let Self::Unlisted { .. } = self {
            *self = Self::Listed(ports::open_ports());
        }
    }

    /// Whether whatever listens on this port may do so for the job.
    pub fn may_be_published(&mut self, port: u16) -> bool {
        let is_anothers_job = |holder| Process::above(holder).any(|it| it.is_supervisor);
        matches!(self, Self::Unknowable)
            || !self.opened_since(|open| open == port, is_anothers_job).is_empty()
    }

    /// The new sockets that no process is seen to hold.
    pub fn unclaimed(&mut self) -> Vec<SocketAddr> {
        self.opened_since(|_| true, |_| true)
    }

    fn opened_since(
        &mut self,
        is_wanted: impl Fn(u16) -> bool,
        is_another: impl Fn(xjob_sys::Pid) -> bool,
    ) -> Vec<SocketAddr> {
        let Self::Listed(others) = self else { return Vec::new() };
        let mut new = ports::open_ports();
        new.retain(|open| is_wanted(open.address.port()) && !others.contains(open));
        if !new.is_empty() {
            let mut held = ports::listeners(Table::read().all());
            held.retain(|it| new.iter().any(|new| new.address == it.address) && is_another(it.pid));
            // They are remembered, since looking into every process is slow.
            others
                .extend(new.extract_if(.., |new| held.iter().any(|it| it.address == new.address)));
        }
        new.into_iter().map(|open| open.address).collect()
    }
}
