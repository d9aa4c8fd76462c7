//! A guest's side of a named terminal: its command is the terminal's to run, and to end.

use super::{Cause, Command, Supervisor};
use crate::Plan;
use crate::child::LaunchFailure;
use std::io::{self, PipeReader};
use xjob_common::control::{Link, Reply, Request};
use xjob_common::inbox::News;
use xjob_common::spec::Spec;
use xjob_common::state::{Stopper, exit_status};
use xjob_common::store;
use xjob_common::terminal::GuestEnd;
use xjob_common::{Home, JobDir, JobId};
use xjob_sys::{Exit, Pid};
use xjob_text::Secrets;

pub struct Host {
    pub link: Link,
    pub shell: Pid,
    pub supervisor: Pid,
    /// Those of the terminal's processes that are not this job's.
    pub older_groups: Vec<Pid>,
    pub secrets: Secrets,
    pub end: Option<GuestEnd>,
}

/// Returns the terminal, and the pipe on which it will pass the command's output.
pub fn join(
    home: &Home,
    host: JobId,
    spec: &Spec,
    plan: &Plan,
) -> Result<(Host, PipeReader), LaunchFailure> {
    let fail = |message: String| LaunchFailure { status: exit_status::OWN_FAILURE, message };
    let dir = home.job(spec.id);
    let feed = open_feed(&dir).map_err(|error| fail(format!("cannot make a pipe: {error}")))?;
    let request = Request::Guest {
        id: spec.id,
        quiet_after: plan.quiet_after,
        stuck_after: plan.stuck_after,
        secrets: plan.secrets.clone(),
        secret_names: plan.secret_names.clone(),
    };
    let mut link = Link::connect(&home.job(host)).ok().flatten();
    let reply = link.as_mut().and_then(|link| link.ask(&request));
    let _ = store::remove(&dir.feed());
    match (link, reply) {
        (Some(link), Some(Reply::Admitted { shell, supervisor, older_groups, secrets })) => {
            Ok((Host { link, shell, supervisor, older_groups, secrets, end: None }, feed))
        }
        (_, Some(Reply::Refused { reason })) => Err(fail(reason)),
        _ => Err(fail("the terminal does not answer".into())),
    }
}

fn open_feed(dir: &JobDir) -> io::Result<PipeReader> {
    store::open_fifo(&dir.feed()).map(PipeReader::from)
}

impl Supervisor {
    pub(super) fn hear_host(&mut self) {
        let Some(host) = &mut self.host else { return };
        host.link.receive();
        while let Some(reply) = host.link.next_message() {
            match reply {
                Ok(Reply::Ended(end)) => host.end = Some(end),
                Ok(Reply::Activity { activity, reason, is_news }) => {
                    let job = &mut self.record.job;
                    if !job.spec.expect_quiet {
                        (job.state.activity, job.state.reason, self.has_news) =
                            (activity, reason, true);
                        if is_news {
                            self.herald.post(job, News::Silence(activity));
                        }
                    }
                }
                _ => {}
            }
        }
        match &host.end {
            Some(end) => {
                if end.terminal_closed {
                    self.cause.get_or_insert(Cause::Stop(Stopper::Request));
                }
                self.command = Command::Exited {
                    exit: end.exit_code.map(Exit::Code),
                    settle_by: std::time::Instant::now(),
                };
                self.readiness.clear();
                self.reap_children();
            }
            // Nobody knows how the command ended, so the job is lost with its terminal.
            None if host.link.is_closed() => {
                self.capture.drain();
                self.readiness.clear();
                xjob_sys::process::exit_now(1);
            }
            None => {}
        }
    }
}
