//! Stands in for a subreaper: what this process remembers of its descendants, if it supervises.

use super::table;
use crate::Pid;
use crate::portable::kin::{Kin, adopt_by_session};
use crate::process::Reaped;
use crate::tree::Process;
use std::ffi::{OsStr, OsString};
use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Orphans mostly end just after something has happened to the job, so looks start out frequent.
const SHORTEST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

static GUARDIAN: Mutex<Option<Guardian>> = Mutex::new(None);

struct Guardian {
    pid: Pid,
    kin: Kin,
    mark: Option<(String, OsString)>,
    stirred_at: Instant,
    /// Set while only orphans are left.
    next_reap: Option<Instant>,
}

impl Guardian {
    /// Returns whether any descendant lives.
    fn adopt(&mut self, processes: &mut [Process]) -> bool {
        let is_marked = |pid| {
            self.mark.as_ref().is_some_and(|(name, value)| table::has_variable(pid, name, value))
        };
        self.kin.adopt(processes, is_marked, Instant::now())
    }

    fn hasten(&mut self) {
        self.next_reap = self.next_reap.map(|_| Instant::now());
    }
}

/// A forked child inherits the memory, but not the descendants.
fn as_guardian<T>(act: impl FnOnce(&mut Guardian) -> T) -> Option<T> {
    let mut guardian = GUARDIAN.lock().unwrap_or_else(PoisonError::into_inner);
    guardian.as_mut().filter(|guardian| guardian.pid == Pid::current()).map(act)
}

pub fn begin() -> io::Result<()> {
    let own = table::process(Pid::current()).ok_or_else(io::Error::last_os_error)?;
    *GUARDIAN.lock().unwrap_or_else(PoisonError::into_inner) = Some(Guardian {
        pid: own.pid,
        kin: Kin::of(&own),
        mark: None,
        stirred_at: Instant::now(),
        next_reap: None,
    });
    Ok(())
}

/// Every process, with each orphan that is recognised shown as its supervisor's child.
pub fn processes() -> Vec<Process> {
    let mut processes = table::processes();
    adopt_by_session(&mut processes);
    as_guardian(|guardian| {
        if !guardian.adopt(&mut processes) {
            guardian.hasten();
        }
    });
    processes
}

pub fn recognise_by(variable: &str, value: &OsStr) {
    as_guardian(|guardian| guardian.mark = Some((variable.to_owned(), value.to_owned())));
}

pub fn expect_orphans() {
    as_guardian(|guardian| {
        guardian.adopt(&mut table::processes());
        guardian.stirred_at = Instant::now();
        guardian.hasten();
    });
}

pub fn next_reap() -> Option<Instant> {
    as_guardian(|guardian| guardian.next_reap).flatten()
}

pub fn counting_orphans(reaped: Reaped) -> Reaped {
    let has_orphans = as_guardian(|guardian| {
        let now = Instant::now();
        guardian.next_reap = None;
        match reaped {
            Reaped::Child(pid, _) => {
                guardian.kin.note_reaped(pid, now);
                guardian.stirred_at = now;
            }
            // One reading misses a process that is forked while it lasts, by one that then ends.
            Reaped::NoChildren if (0..2).any(|_| guardian.adopt(&mut table::processes())) => {
                let pause = ((now - guardian.stirred_at) / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
                guardian.next_reap = Some(Instant::now() + pause);
            }
            Reaped::NoChildren | Reaped::AllRunning => {}
        }
        guardian.next_reap.is_some()
    });
    if has_orphans == Some(true) { Reaped::AllRunning } else { reaped }
}
