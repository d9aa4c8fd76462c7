//! Changing, releasing and removing jobs.

use crate::caller::Caller;
use crate::find::name_in_use;
use std::time::Instant;
use xjob_common::control::{Connection, NoAnswer, REPLY_TIMEOUT, Reply, Request};
use xjob_common::inbox::Inbox;
use xjob_common::index::Entry;
use xjob_common::remote::{Contact, Placement};
use xjob_common::spec::Changes;
use xjob_common::store::{self, Lock};
use xjob_common::{Error, ErrorKind, Job, JobDir, JobId, JobRef, Result, job};
use xjob_ledger::retention;
use xjob_report::Report;

/// Makes every caller that waits for the job in the foreground hand it off.
pub fn release(caller: &Caller, job: &JobRef) -> Result<Report> {
    let mut job = caller.find(job)?;
    if job.is_running() {
        let reply = Connection::ask_once(&job.dir, Request::Release);
        job.refresh()?;
        if !matches!(reply, Ok(Reply::Done)) && job.is_running() {
            let id = job.id();
            let message =
                format!("the supervisor of job {id} does not answer; `xstop {id}` ends it");
            return Err(Error::new(ErrorKind::Busy, message));
        }
    }
    Ok(caller.report(&job))
}

pub fn set(caller: &Caller, job: &JobRef, changes: Changes) -> Result<Report> {
    let job = caller.find(job)?;
    let unusable = |error: std::io::Error| caller.home.unusable(&error);
    let mut _held_name = None;
    if let Some(name) = &changes.name {
        let (held, holder) = caller.in_project(&job.spec.project).hold_name(name)?;
        if let Some(holder) = holder.filter(|holder| holder.is_running() && holder.id() != job.id())
        {
            return Err(name_in_use(name, &holder, "choose another name"));
        }
        held.append(&[Entry::Start(job.id())]).map_err(unusable)?;
        _held_name = Some(held);
    }
    // The spec never changes, so its lock is free to order changes.
    let guard = std::fs::File::open(job.dir.spec()).map_err(unusable)?;
    store::lock(&guard, Lock::Exclusive).map_err(unusable)?;
    let merged = changes.over(job::read_changes(&job.dir)?);
    store::json_line(&merged)
        .and_then(|text| store::replace(&job.dir.changes(), &text))
        .map_err(unusable)?;
    let reloaded = Connection::ask_once(&job.dir, Request::Reload);
    Inbox::of(&caller.home, &job.spec.owner).ring();
    // A supervisor that is only slow still gets the request.
    if let Ok(Reply::Refused { .. }) | Err(NoAnswer::Failed(_)) = reloaded {
        let message = format!(
            "the change is stored, but job {}'s supervisor has not taken it in; try again",
            job.id()
        );
        return Err(Error::new(ErrorKind::Busy, message));
    }
    Ok(caller.report(&Job::load(&caller.home, job.id())?))
}

/// Removes a job that has no process left, pinned or not, readable or not.
pub fn remove(caller: &Caller, id: JobId) -> Result<()> {
    let (dir, job) = match Job::load(&caller.home, id) {
        Err(error) if error.kind == ErrorKind::Io => return Err(error),
        job => (caller.home.job(id), job.ok()),
    };
    if let Some(placement) = job.as_ref().and_then(|job| job.state.open_placement()) {
        abandon(&dir, placement)?;
    }
    let is_over = job.as_ref().is_some_and(|job| !job.is_running() && !job.state.has_survivors);
    if is_over && let Ok(Some(mut connection)) = Connection::open(&dir) {
        // Its supervisor is a moment from leaving, and closes the connection when it has.
        connection.await_close(Instant::now().checked_add(REPLY_TIMEOUT));
    }
    if !is_over && dir.is_supervised()?
        || job.is_some_and(|job| !job.strays(JobDir::census).is_empty())
    {
        let message = format!("job {id} still has processes; `xstop {id}` ends them");
        return Err(Error::new(ErrorKind::Busy, message));
    }
    retention::remove(&caller.home, id).map_err(|error| match error.kind() {
        std::io::ErrorKind::PermissionDenied if !xjob_sys::files::RENAMES_OPEN_FOLDERS => {
            let message =
                format!("some program has a file of job {id} open; close it, and try again");
            Error::new(ErrorKind::Busy, message)
        }
        _ => caller.home.unusable(&error),
    })
}

/// Gives up on a remote job, but only once a stop has been tried and its engine is out of reach.
fn abandon(dir: &JobDir, placement: &Placement) -> Result<()> {
    let is_cut_off = matches!(placement.contact, Contact::Reconnecting(_) | Contact::Detached);
    if placement.stopping.is_none() || !is_cut_off {
        let message = format!("job {0} is still on its engine; `xstop {0}` ends it", dir.id);
        return Err(Error::new(ErrorKind::Busy, message));
    }
    if let Some(mut connection) = Connection::open(dir)? {
        connection.send(Request::Abandon);
        connection.await_close(Instant::now().checked_add(REPLY_TIMEOUT));
    }
    Ok(())
}

pub fn collect(caller: &Caller, keep: retention::Retention) -> Result<retention::Collected> {
    retention::collect(&caller.home, keep).map_err(|error| caller.home.unusable(&error))
}
