//! Spoils a chosen operation, for tests. Without the `faults` feature, nothing here does anything.
//!
//! `XJOB_FAULT="KIND N FILE"` numbers the operations of that kind in every process that has it, by
//! the length of FILE. Each of those processes holds a shared lock on FILE, so a test can wait for
//! them all.
//!
//! | Kind | Operation N |
//! | --- | --- |
//! | `fail`, `fail-from` | A write to the job directory fails half done; or so does every later one too |
//! | `kill` | The process that was about to write is killed |
//! | `read` | A read of a file, or of its metadata, fails |
//! | `descriptor` | No descriptor is free for a file, a pipe or a socket |
//! | `spawn` | No process or thread can be started |
//! | `thread` | From N on, a process that is about to fork has started a second thread |

use crate::{Pid, Signal};
use std::cell::Cell;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::OnceLock;

struct Plan {
    kind: String,
    chosen: u64,
    tally: String,
}

fn plan() -> Option<&'static Plan> {
    static PLAN: OnceLock<Option<Plan>> = OnceLock::new();
    let read = || {
        let text = std::env::var("XJOB_FAULT").ok()?;
        let [kind, chosen, tally] = text.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Plan { kind: kind.into(), chosen: chosen.parse().ok()?, tally: tally.into() })
    };
    cfg!(feature = "faults").then(|| PLAN.get_or_init(read).as_ref())?
}

/// Counts an operation, if the plan is for one of `kinds`. Gives the plan's kind, and how this
/// operation's number compares with the chosen one.
fn count(kinds: &[&str]) -> Option<(&'static str, std::cmp::Ordering)> {
    static HELD: OnceLock<File> = OnceLock::new();
    thread_local! {
        #[allow(clippy::missing_const_for_thread_local, reason = "it misfires for MinGW")]
        static IS_COUNTING: Cell<bool> = const { Cell::new(false) };
    }

    let plan = plan().filter(|plan| kinds.contains(&&*plan.kind))?;
    // The tally's own operations must not count.
    if IS_COUNTING.replace(true) {
        return None;
    }
    let number = || {
        let open = || File::options().append(true).create(true).open(&plan.tally);
        if HELD.get().is_none() {
            let held = open()?;
            held.lock_shared()?;
            HELD.get_or_init(|| held);
        }
        let mut tally = open()?;
        tally.write_all(b".")?;
        tally.stream_position()
    };
    let number: io::Result<u64> = number();
    IS_COUNTING.set(false);
    Some((&plan.kind, number.ok()?.cmp(&plan.chosen)))
}

/// Call it before each write. `half` does a part of that, as a filling disk would.
pub fn before_write(half: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    use std::cmp::Ordering::{Equal, Greater};
    match count(&["fail", "fail-from", "kill"]) {
        Some(("kill", Equal)) => Pid::current().signal(Signal::KILL),
        Some((_, Equal)) => half().and(Err(io::ErrorKind::StorageFull.into())),
        Some(("fail-from", Greater)) => Err(io::ErrorKind::StorageFull.into()),
        _ => Ok(()),
    }
}

#[cfg(all(feature = "faults", target_os = "linux", target_env = "gnu"))]
pub(crate) fn is_planned() -> bool {
    plan().is_some()
}

#[cfg(unix)]
pub(crate) fn strikes(kind: &str) -> bool {
    count(&[kind]).is_some_and(|(_, order)| order.is_eq())
}

/// For a call that does not go through the C library, and so is not intercepted.
#[cfg(unix)]
pub(crate) fn before_descriptor() -> io::Result<()> {
    if strikes("descriptor") { Err(io::Error::from_raw_os_error(libc::EMFILE)) } else { Ok(()) }
}

#[cfg(unix)]
pub(crate) fn before_fork() {
    if count(&["thread"]).is_some_and(|(_, order)| order.is_ge()) {
        std::thread::spawn(|| {
            loop {
                std::thread::park()
            }
        });
    }
}

/// Puts this process in a job object that ends its processes when this one ends, as a harness may.
#[cfg(all(windows, feature = "faults"))]
pub fn enclose_in_job_object(lets_children_leave: bool) -> io::Result<()> {
    crate::system::job_object::enclose_this_process(lets_children_leave)
}
