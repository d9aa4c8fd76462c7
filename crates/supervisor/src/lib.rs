//! One job's life: launch, capture, watch, stop.
//!
//! [`launch`] forks a supervisor, which leaves the caller's session, starts the command, and runs
//! one poll loop until the last of the job's processes has gone. It alone writes the job's files.

mod activity;
mod capture;
mod child;
mod clients;
mod herald;
mod keyboard;
mod markers;
mod plan;
mod readiness;
mod record;
mod relay;
mod stages;
mod stopping;
mod supervisor;
mod terminal;
mod tty;

pub use child::find_program;
pub use markers::{MarkerWatch, Wakes};
pub use plan::{Plan, Program, TerminalPlan, Timeout};
pub use stages::StageReport;
pub use stopping::{GROUP_HEAD_START, LONGEST_KILL};

use std::io::{self, PipeReader};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};
use xjob_common::control::Link;
use xjob_common::draft::NewJob;
use xjob_common::{Home, Job};
use xjob_sys::process::{Forked, exit_now, fork};

/// Starting takes a millisecond, unless a file system hangs.
const LAUNCH_PATIENCE: Duration = Duration::from_secs(30);

pub struct Launched {
    /// Held, and with its state not yet read.
    pub job: Job,
    /// The job is in the foreground for as long as this stays open and has not detached.
    pub link: Link,
    /// With [`Plan::relay`]: the job's stdout and, if it is split, its stderr.
    pub relays: Vec<PipeReader>,
}

/// Returns once the command has started or failed to; the job's state says which.
/// The calling process must have one thread.
pub fn launch(home: &Home, job: NewJob, plan: Plan) -> io::Result<Launched> {
    let (near, far) = UnixStream::pair()?;
    let streams = if plan.relay { 1 + usize::from(job.spec.split) } else { 0 };
    let pipes = (0..streams).map(|_| io::pipe()).collect::<io::Result<Vec<_>>>()?;
    let (relays, relay_inputs): (Vec<_>, Vec<_>) = pipes.into_iter().unzip();
    match fork()? {
        Forked::Parent => {
            // Until the job's lock is let go here, it cannot be collected.
            let mut held = Job::new(job.dir.clone(), job.spec.clone(), Default::default());
            held.hold();
            drop((job, far, relay_inputs));
            let mut link = Link::new(near)?;
            link.await_reply(Instant::now().checked_add(LAUNCH_PATIENCE));
            Ok(Launched { job: held, link, relays })
        }
        Forked::Child => {
            drop((near, relays));
            let outcome = supervisor::supervise(home, job, plan, far, relay_inputs);
            exit_now(u8::from(outcome.is_err()))
        }
    }
}
