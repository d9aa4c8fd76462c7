//! One attempt on an engine: run it, tell of its end, and clean up, through any loss of contact.

use crate::channel::Channel;
use crate::kube::Kube;
use crate::link::{Link, Result, Trouble};
use crate::recovery::Recovery;
use crate::slurm::Slurm;
use crate::ssh::Ssh;
use serde::de::DeserializeOwned;
use std::time::{Duration, Instant};
use xjob_common::remote::protocol::{Bookmark, Order, Step, Update, Work};
use xjob_common::remote::{Destination, EngineKind, NamedSignal, Outcome, RemoteName};
use xjob_common::word::Word;
use xjob_common::{Error, ErrorKind, Home};
use xjob_ops::doctor::Finding;
use xjob_sys::poll::is_due;
use xjob_sys::process;

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
/// A server may lock out a client that keeps failing to log in.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// After [`Trouble::Lost`] a method is called again, and goes on from where it was.
pub trait Engine {
    /// Submits the work, unless that may have been done. Then it passes on all that happens until the
    /// command has ended, and acts on a stop.
    fn run(&mut self, link: &mut Link) -> Result<Outcome>;

    /// Returns once the engine has confirmed that nothing of the attempt is left.
    fn clean_up(&mut self, link: &mut Link) -> Result<()>;

    /// Adds what it finds of all that a job in this folder would need.
    fn examine(&mut self, link: &mut Link, folder: &Word, found: &mut Vec<Finding>) -> Result<()>;
}

/// What an engine is given.
pub struct Assignment {
    pub home: Home,
    pub destination: Destination,
    pub name: RemoteName,
    pub is_split: bool,
    pub stop_signal: Option<NamedSignal>,
    /// Absent once the engine has it, and if an earlier driver had it.
    pub work: Option<Box<Work>>,
    /// Something may have been sent to the engine, so it takes the engine's word to end the job.
    pub is_begun: bool,
    bookmark: Bookmark,
}

impl Assignment {
    pub fn new(home: Home, destination: Destination, name: RemoteName) -> Self {
        let (work, bookmark) = (None, Bookmark::Null);
        Self {
            home,
            destination,
            name,
            is_split: false,
            stop_signal: None,
            work,
            is_begun: false,
            bookmark,
        }
    }

    /// Where an earlier driver has got to, or else the start.
    pub fn bookmark<T: DeserializeOwned + Default>(&self) -> T {
        T::deserialize(&self.bookmark).unwrap_or_default()
    }

    /// The host, the partition or the namespace.
    pub fn place(&self) -> Option<&str> {
        self.destination.on.place.as_deref()
    }
}

pub fn engine(assignment: Assignment) -> Box<dyn Engine> {
    match assignment.destination.on.engine {
        EngineKind::Ssh => Box::new(Ssh::new(assignment)),
        EngineKind::Slurm => Box::new(Slurm::new(assignment)),
        EngineKind::Kube => Box::new(Kube::new(assignment)),
    }
}

/// Serves the supervisor at the other end of stdin and stdout.
pub fn run() -> xjob_common::Result<()> {
    drive(&mut Link::over(Channel::standard()?))
        .map_err(|trouble| Error::new(ErrorKind::Io, trouble.to_string()))
}

fn drive(link: &mut Link) -> Result<()> {
    let Order { home, destination, name, address, bookmark, is_split, stop_signal, step } =
        link.await_order()?;
    process::set_title(&format!("xjob-driver {name}"));
    (link.address, link.may_clean_up) = (address, matches!(step, Step::CleanUp));
    let work = if let Step::Submit(work) = step { Some(work) } else { None };
    let is_begun = work.is_none();
    if is_begun && !destination.fingerprints.is_empty() {
        link.recover_secrets(Recovery::new(&home, destination.fingerprints.clone())?);
    }
    let mut engine = engine(Assignment {
        home,
        destination,
        name,
        is_split,
        stop_signal,
        work,
        is_begun,
        bookmark,
    });

    if !link.may_clean_up {
        let outcome = match persist(link, |link| engine.run(link)) {
            Err(Trouble::NotStarted(outcome)) => *outcome,
            ended => ended?,
        };
        link.tell(&Update::Ended(outcome))?;
    }
    while !link.may_clean_up {
        link.wait(&mut [], None)?;
    }
    persist(link, |link| engine.clean_up(link))?;
    link.tell(&Update::Gone)?;
    link.flush()
}

/// Tries again after each loss of contact, the more rarely the longer that lasts, and at once on a stop.
fn persist<T>(link: &mut Link, mut attempt: impl FnMut(&mut Link) -> Result<T>) -> Result<T> {
    let mut lost_since = Instant::now();
    loop {
        let why = match attempt(link) {
            Err(Trouble::Lost(why)) => why,
            done => return done,
        };
        if !link.is_lost() {
            lost_since = Instant::now();
        }
        link.lost(why)?;
        let since = link.stop.map_or(lost_since, |stop| stop.asked_at.max(lost_since));
        let pause = (since.elapsed() / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let (stop, until) = (link.stop, Instant::now().checked_add(pause));
        while link.stop == stop && !is_due(until) {
            link.wait(&mut [], until)?;
        }
    }
}
