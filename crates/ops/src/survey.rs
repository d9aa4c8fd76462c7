//! The parts of a report that are costly to find, looked up once for any number of jobs.

use crate::Caller;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;
use xjob_common::index::Verdict;
use xjob_common::queue::Place;
use xjob_common::time::Timestamp;
use xjob_common::{Job, JobDir, Owner, Result};
use xjob_ledger::failures::{self, Ledger};
use xjob_sys::Pid;
use xjob_sys::family::Family;
use xjob_sys::ports::{Listener, listeners};
use xjob_sys::tree::{Census, Nested, Process, Table};

const JUST_STARTED: Duration = Duration::from_secs(1);

/// Good for one moment: make a new one after a wait.
pub struct Survey<'c> {
    pub caller: &'c Caller,
    census: OnceCell<Census>,
    tickets: OnceCell<Result<Vec<Place>>>,
    ledgers: RefCell<HashMap<Owner, Result<Rc<Ledger>>>>,
}

impl<'c> Survey<'c> {
    pub fn new(caller: &'c Caller) -> Self {
        Self {
            caller,
            census: OnceCell::new(),
            tickets: OnceCell::new(),
            ledgers: RefCell::default(),
        }
    }

    pub(crate) fn table(&self) -> &Table {
        self.census().table()
    }

    fn census(&self) -> &Census {
        self.census.get_or_init(JobDir::census)
    }

    /// Those of every queue, by queue and then in order of arrival.
    pub(crate) fn tickets(&self) -> Result<&[Place]> {
        let home = &self.caller.home;
        let read = || Place::all_held(home).map_err(|error| home.unusable(&error));
        self.tickets.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    /// The processes that the job's supervisor, by being killed, left behind.
    pub(crate) fn strays(&self, job: &Job) -> Vec<Process> {
        job.strays(|| self.census())
    }

    /// None can be seen from another pid namespace.
    pub(crate) fn processes(&self, job: &Job) -> Vec<Process> {
        if let Some(host) = job.spec.host() {
            let host = Job::load(&self.caller.home, host).ok().filter(|_| job.is_running());
            return host.map_or(Vec::new(), |host| self.processes(&host));
        }
        let lineage = job.state.process.as_ref().filter(|_| job.spec.remote.is_none());
        match lineage.filter(|_| job.is_running() || job.state.has_survivors) {
            Some(lineage) if job.dir.is_supervised().unwrap_or(true) => {
                lineage.supervisor().map_or(Vec::new(), |root| self.below(root.pid, job))
            }
            _ => self.strays(job),
        }
    }

    /// The report of a start must not cost more for every other job that runs.
    fn below(&self, supervisor: Pid, job: &Job) -> Vec<Process> {
        if self.census.get().is_none()
            && Timestamp::now().distance_to(job.spec.started_at) < JUST_STARTED
        {
            Family::new(supervisor).look().to_vec()
        } else {
            self.table().below(supervisor, Nested::Enter)
        }
    }

    pub(crate) fn listeners(&self, job: &Job) -> Vec<Listener> {
        listeners(&self.processes(job))
    }

    pub(crate) fn ledger(&self, owner: &Owner) -> Result<Rc<Ledger>> {
        let read = || Ledger::read(&self.caller.home, owner).map(Rc::new);
        self.ledgers.borrow_mut().entry(owner.clone()).or_insert_with(read).clone()
    }

    /// The job's open failure in its owner's ledger, and in the caller's, with whose it is.
    pub(crate) fn open_failures(&self, job: &Job) -> Result<Vec<(Owner, Verdict)>> {
        let mut owners = vec![job.spec.owner.clone(), self.caller.reader_of(job)];
        owners.dedup();
        let mut open = Vec::new();
        for owner in owners.into_iter().filter(|_| failures::may_be_open(job)) {
            open.extend(self.ledger(&owner)?.open_of(job.id()).map(|&failure| (owner, failure)));
        }
        Ok(open)
    }

    /// A failure that is not known to have closed counts as open.
    pub(crate) fn has_open_failure(&self, job: &Job) -> bool {
        !self.open_failures(job).is_ok_and(|open| open.is_empty())
    }
}
