//! Queues, with no process in charge of them.
//!
//! A job in a queue has a ticket: a numbered file of which its supervisor holds the lease. The
//! job may run when fewer earlier tickets are held than it allows slots. Until then it blocks on
//! the nearest of them, and the kernel wakes it when one is let go, even by a supervisor's death.

use crate::ids::serde_as_text;
use crate::store::{self, Lock};
use crate::{Home, JobId, JobName};
use serde::{Deserialize, Serialize};
use std::io;
use std::path::PathBuf;
use std::str::FromStr;
use std::{fmt, fs};
use xjob_sys::Ignore;
use xjob_sys::lease::{Lease, Watch};
use xjob_sys::poll::{Poll, Pollable};

/// Letter case makes no difference, as on some file systems.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueueName(String);

impl FromStr for QueueName {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match JobName::is_well_formed(text) {
            true => Ok(Self(text.to_ascii_lowercase())),
            false => Err("a queue's name is 1 to 64 of A-Z a-z 0-9 . _ -"),
        }
    }
}

impl fmt::Display for QueueName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(QueueName);

/// How many jobs of a queue may run at once. A job that waits needs a descriptor for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Slots(pub u8);

impl Slots {
    pub const ONE: Self = Self(1);
    const MOST: u8 = 200;
}

impl FromStr for Slots {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().parse() {
            Ok(slots @ 1..=Self::MOST) => Ok(Self(slots)),
            _ => Err("a queue has 1 to 200 slots"),
        }
    }
}

/// A queue as `--queue` names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueueRequest {
    pub name: QueueName,
    pub slots: Option<Slots>,
}

impl FromStr for QueueRequest {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, slots) = text.split_once(':').map_or((text, None), |it| (it.0, Some(it.1)));
        Ok(Self { name: name.parse()?, slots: slots.map(str::parse).transpose()? })
    }
}

impl fmt::Display for QueueRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)?;
        self.slots.map_or(Ok(()), |slots| write!(f, ":{}", slots.0))
    }
}

serde_as_text!(QueueRequest);

/// A job's queue, as its spec records it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Membership {
    pub name: QueueName,
    pub slots: Slots,
    /// It was started inside a job of this queue, and so takes no ticket.
    #[serde(default)]
    pub shares_slot: bool,
}

/// What a ticket's file name says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub queue: QueueName,
    number: u64,
    pub job: JobId,
}

impl Place {
    fn path(&self, home: &Home) -> PathBuf {
        home.queues().join(format!("{}.{}.{}", self.number, self.job, self.queue))
    }

    /// The number and the job of each ticket of a queue, held or not, in no order.
    fn in_queue(home: &Home, queue: &QueueName) -> io::Result<Vec<(u64, JobId)>> {
        let mut found = Vec::new();
        Self::for_each(home, |number, job, name| {
            found.extend((name == queue.0).then_some((number, job)));
        })?;
        Ok(found)
    }

    fn for_each(home: &Home, mut take: impl FnMut(u64, JobId, &str)) -> io::Result<()> {
        let entries = match fs::read_dir(home.queues()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            entries => entries?,
        };
        for entry in entries {
            let name = entry?.file_name();
            let mut parts = name.to_str().unwrap_or_default().splitn(3, '.');
            if let (Some(Ok(number)), Some(Ok(job)), Some(queue)) =
                (parts.next().map(str::parse), parts.next().map(str::parse), parts.next())
            {
                take(number, job, queue);
            }
        }
        Ok(())
    }

    /// The tickets that are held, by queue and then in order of arrival.
    pub fn all_held(home: &Home) -> io::Result<Vec<Self>> {
        let (mut all, mut held) = (Vec::new(), Vec::new());
        Self::for_each(home, |number, job, queue| {
            all.extend(queue.parse().map(|queue| Self { queue, number, job }));
        })?;
        all.sort_unstable();
        for place in all {
            held.extend(place.watch(home)?.map(|_| place));
        }
        Ok(held)
    }

    /// `None` unless the ticket is held.
    fn watch(&self, home: &Home) -> io::Result<Option<Watch>> {
        match Lease::watch(&self.path(home)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            watch => watch,
        }
    }
}

/// A place in a queue, and later one of its slots. Dropping it gives that up.
pub struct Ticket {
    home: Home,
    place: Place,
    slots: usize,
    /// The nearest earlier tickets, one for each slot. It is empty once the job's turn has come.
    ahead: Vec<Watch>,
    _held: Lease,
}

impl Ticket {
    pub fn take(home: &Home, job: JobId, queue: &Membership) -> io::Result<Self> {
        let lock = store::open_to_append(&home.queues().join("lock"))?;
        store::lock(&lock, Lock::Exclusive)?;
        let earlier = Place::in_queue(home, &queue.name)?;
        let number = earlier.iter().map(|it| it.0.saturating_add(1)).max().unwrap_or(1);
        let place = Place { queue: queue.name.clone(), number, job };
        let _held = store::take_lease(&place.path(home))?;
        drop(lock);
        let (home, slots) = (home.clone(), queue.slots.0.into());
        let mut ticket = Self { home, place, slots, ahead: Vec::new(), _held };
        ticket.watch_nearest(earlier).map(|()| ticket)
    }

    pub fn has_turn(&self) -> bool {
        self.ahead.is_empty()
    }

    /// The label is reported when [`Self::look`] may find that the turn has come.
    pub fn enlist<'a, Label>(&'a self, poll: &mut Poll<'a, Label>, label: impl Fn() -> Label) {
        self.ahead.iter().for_each(|ticket| poll.readable(label(), ticket.source()));
    }

    pub fn look(&mut self) -> io::Result<()> {
        match self.has_turn() {
            true => Ok(()),
            false => self.watch_nearest(Place::in_queue(&self.home, &self.place.queue)?),
        }
    }

    /// Fewer than `slots` earlier tickets are held only once one of the nearest `slots` is let go.
    fn watch_nearest(&mut self, mut tickets: Vec<(u64, JobId)>) -> io::Result<()> {
        tickets.retain(|&(number, _)| number < self.place.number);
        tickets.sort_unstable();
        self.ahead.clear();
        for (number, job) in tickets.into_iter().rev() {
            let place = Place { queue: self.place.queue.clone(), number, job };
            match place.watch(&self.home)? {
                Some(watch) => self.ahead.push(watch),
                None => store::remove(&place.path(&self.home)).ignore("nobody holds it"),
            }
            if self.ahead.len() == self.slots {
                return Ok(());
            }
        }
        self.ahead.clear();
        Ok(())
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        store::remove(&self.place.path(&self.home)).ignore("the next job in the queue removes it");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turns(tickets: &mut [Ticket]) -> Vec<bool> {
        tickets
            .iter_mut()
            .map(|ticket| ticket.look().map(|()| ticket.has_turn()).unwrap())
            .collect()
    }

    #[test]
    fn turns_come_in_order_of_arrival_and_each_job_goes_by_its_own_slots() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path().into()).unwrap();
        let take = |name: &str, slots| {
            let queue =
                Membership { name: name.parse().unwrap(), slots: Slots(slots), shares_slot: false };
            Ticket::take(&home, JobId::with_serial(1), &queue).unwrap()
        };
        let mut tickets = Vec::from([2, 2, 2, 1, 5].map(|slots| take("a.b", slots)));
        assert!(take("a", 1).has_turn());
        assert_eq!(turns(&mut tickets), [true, true, false, false, true]);
        tickets.remove(1);
        assert_eq!(turns(&mut tickets), [true, true, false, true]);
        tickets.push(take("A.B", 2));
        tickets.drain(..2);
        assert_eq!(turns(&mut tickets), [true, true, false]);
        assert_eq!(Place::all_held(&home).unwrap().len(), 3);
    }

    #[test]
    fn a_request_is_a_name_with_or_without_slots() {
        let parse = |text: &str| text.parse::<QueueRequest>().map(|it| it.to_string()).ok();
        assert_eq!(["Build", "gpu:4"].map(parse), [Some("build".into()), Some("gpu:4".into())]);
        assert!(
            ["", ":2", "a:", "a:0", "a:201", "a/b", "a:1:2"].map(parse).iter().all(Option::is_none)
        );
    }
}
