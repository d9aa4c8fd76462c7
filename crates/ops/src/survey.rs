//! The parts of a report that are costly to find, looked up once for any number of jobs.

use crate::Caller;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use xjob_common::failures::{self, Ledger};
use xjob_common::{Job, Owner};
use xjob_sys::ports::{Listener, listeners};
use xjob_sys::tree::{Nested, Process, Table};

/// Good for one moment: make a new one after a wait.
pub struct Survey<'c> {
    pub caller: &'c Caller,
    table: OnceCell<Table>,
    ledgers: RefCell<HashMap<Owner, Ledger>>,
}

impl<'c> Survey<'c> {
    pub fn new(caller: &'c Caller) -> Self {
        Self { caller, table: OnceCell::new(), ledgers: RefCell::default() }
    }

    pub(crate) fn table(&self) -> &Table {
        self.table.get_or_init(Table::read)
    }

    /// None can be seen from another pid namespace.
    pub(crate) fn processes(&self, job: &Job) -> Vec<Process> {
        if let Some(host) = job.spec.terminal.as_ref().and_then(|part| part.host) {
            let host = Job::load(&self.caller.home, host).ok().filter(|_| job.is_running());
            return host.map_or(Vec::new(), |host| self.processes(&host));
        }
        let lineage = job.state.process.as_ref();
        match lineage.filter(|_| job.is_running() || job.state.has_survivors) {
            Some(lineage) if job.dir.is_supervised() => {
                let root = Process::find(lineage.supervisor_pid).filter(|root| root.is_supervisor);
                root.map_or(Vec::new(), |root| self.table().below(root.pid, Nested::Enter))
            }
            _ => job.strays(),
        }
    }

    pub(crate) fn listeners(&self, job: &Job) -> Vec<Listener> {
        listeners(&self.processes(job))
    }

    pub(crate) fn has_open_failure(&self, job: &Job) -> bool {
        let owner = &job.spec.owner;
        let read = || Ledger::read(&self.caller.home, owner).unwrap_or_default();
        failures::failure(job).is_some_and(|failure| {
            self.ledgers.borrow_mut().entry(owner.clone()).or_insert_with(read).is_open(&failure)
        })
    }
}
