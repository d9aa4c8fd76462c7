//! A job, kept current by a connection to its supervisor.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};
use xjob_common::control::{Link, Request};
use xjob_common::state::{State, Status};
use xjob_common::{Job, Result};
use xjob_sys::poll::{Poll, earliest, is_due};

const FIRST_RETRY: Duration = Duration::from_millis(1);
const SLOWEST_RETRY: Duration = Duration::from_millis(250);

/// Something else that ends a wait.
#[derive(Clone, Copy)]
pub enum Alarm<'fd> {
    Readable(BorrowedFd<'fd>),
    /// Nobody reads this descriptor any more.
    Closed(BorrowedFd<'fd>),
}

pub(crate) struct Subscription {
    pub job: Job,
    link: Option<Link>,
    /// What the supervisor said, if it could not save its state.
    told: Option<Box<State>>,
    watches_output: bool,
    /// A supervisor that is dying, or whose socket has been removed, can only be asked again.
    retry_after: Duration,
    retry_at: Option<Instant>,
    /// The job has been read since this was last cleared.
    pub is_fresh: bool,
}

impl Subscription {
    pub fn open(mut job: Job, watches_output: bool) -> Result<Self> {
        if job.is_running() {
            job.hold();
        }
        let mut subscription = Self::over(job, None, watches_output);
        if subscription.job.is_running() {
            subscription.reconnect()?;
        }
        Ok(subscription)
    }

    /// `job` must have been read after `link` was connected.
    pub fn over(job: Job, link: Option<Link>, watches_output: bool) -> Self {
        Self {
            job,
            link,
            told: None,
            watches_output,
            retry_after: FIRST_RETRY,
            retry_at: None,
            is_fresh: true,
        }
    }

    pub fn link(&mut self) -> Option<&mut Link> {
        self.link.as_mut()
    }

    fn reconnect(&mut self) -> Result<()> {
        self.link = Link::connect(&self.job.dir).ok().flatten();
        if let Some(link) = self.link.as_mut().filter(|_| self.watches_output) {
            link.send(&Request::WatchOutput);
        }
        self.refresh()
    }

    pub fn refresh(&mut self) -> Result<()> {
        self.told = self.link.as_mut().and_then(|link| link.told.take()).or(self.told.take());
        self.link.take_if(|link| link.is_closed());
        self.job.refresh()?;
        if self.link.is_some() && matches!(self.job.status(), Status::Lost) {
            // It may have sent its end just before it left.
            self.link.iter_mut().for_each(|link| while link.receive() && !link.is_closed() {});
            self.told = self.link.take().and_then(|link| link.told).or(self.told.take());
        }
        if let Some(told) = &self.told
            && self.job.status().end().is_none()
            && (self.job.is_running() || !told.status.is_running())
        {
            self.job.state = State::clone(told);
        }
        (self.retry_at, self.is_fresh) = (None, true);
        if self.link.is_none() && self.job.is_running() {
            self.retry_at = Some(Instant::now() + self.retry_after);
            self.retry_after = (self.retry_after * 2).min(SLOWEST_RETRY);
        }
        Ok(())
    }
}

/// Returns when a job may have changed, at the deadline, or with the position of an alarm.
pub(crate) fn block(
    subscriptions: &mut [&mut Subscription],
    deadline: Option<Instant>,
    alarms: &[Alarm],
) -> Result<Option<usize>> {
    enum Ready {
        Job(usize),
        Alarm(usize),
    }
    let mut poll = Poll::new();
    for (position, subscription) in subscriptions.iter().enumerate() {
        if let Some(link) = &subscription.link {
            poll.readable(Ready::Job(position), link.as_fd());
        }
    }
    for (position, alarm) in alarms.iter().enumerate() {
        match *alarm {
            Alarm::Readable(descriptor) => poll.readable(Ready::Alarm(position), descriptor),
            Alarm::Closed(descriptor) => poll.closed(Ready::Alarm(position), descriptor),
        }
    }
    let retries = subscriptions.iter().map(|subscription| subscription.retry_at);
    let mut alarm = None;
    for ready in poll.wait(earliest(retries.chain([deadline])))? {
        match ready {
            Ready::Job(position) => {
                subscriptions[position].link.as_mut().map(Link::receive);
                subscriptions[position].refresh()?;
            }
            Ready::Alarm(position) => alarm = alarm.or(Some(position)),
        }
    }
    for subscription in subscriptions.iter_mut().filter(|s| is_due(s.retry_at)) {
        subscription.reconnect()?;
    }
    Ok(alarm)
}
