//! A job, kept current by a connection to its supervisor.

use crate::control::{Connection, Request};
use crate::state::{State, Status};
use crate::{Job, Result};
use std::time::{Duration, Instant};
use xjob_sys::poll::{Poll, Source, earliest, is_due};

const FIRST_RETRY: Duration = Duration::from_millis(1);
const SLOWEST_RETRY: Duration = Duration::from_millis(250);

/// Something else that ends a wait.
#[derive(Clone, Copy)]
pub enum Alarm<'a> {
    Readable(Source<'a>),
    /// Nobody reads this stream any more.
    Closed(Source<'a>),
}

pub struct Subscription {
    pub job: Job,
    connection: Option<Connection>,
    /// Once a supervisor has sent a state it sends each later one, so the file is no newer.
    sent_state: Option<Box<State>>,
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
        let mut subscription = Self { watches_output, ..Self::over(job, None) };
        if subscription.job.is_running() {
            subscription.reconnect()?;
        }
        Ok(subscription)
    }

    /// With a connection, it is current only after [`Self::refresh`].
    pub fn over(job: Job, connection: Option<Connection>) -> Self {
        let (retry_after, retry_at) = (FIRST_RETRY, None);
        Self {
            job,
            connection,
            sent_state: None,
            watches_output: false,
            retry_after,
            retry_at,
            is_fresh: true,
        }
    }

    /// It stays for as long as it may hold a reply, even once the supervisor has closed it.
    pub fn connection(&mut self) -> Option<&mut Connection> {
        self.connection.as_mut()
    }

    /// The label is reported when [`Self::refresh`] has something to do.
    pub fn enlist<'a, Label>(&'a self, poll: &mut Poll<'a, Label>, label: impl Fn() -> Label) {
        self.live_connection().inspect(|connection| connection.enlist(poll, label));
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.retry_at
    }

    /// Does what is due at the [deadline](Self::deadline).
    pub fn keep_time(&mut self) -> Result<()> {
        if is_due(self.retry_at) { self.reconnect() } else { Ok(()) }
    }

    fn live_connection(&self) -> Option<&Connection> {
        self.connection.as_ref().filter(|connection| !connection.is_closed())
    }

    fn reconnect(&mut self) -> Result<()> {
        self.job.attach()?;
        if let Ok(Some(mut connection)) = Connection::open(&self.job.dir) {
            self.watches_output.then(|| connection.send(Request::WatchOutput));
            (self.connection, self.sent_state) = (Some(connection), None);
        }
        self.refresh()
    }

    fn receive(&mut self) {
        if let Some(connection) = &mut self.connection {
            connection.exchange();
            self.sent_state = connection.take_state().or(self.sent_state.take());
        }
    }

    /// The state that the supervisor has sent, if that is its last word or it is still there.
    fn trusted_state(&self) -> Option<State> {
        let is_trusted =
            |state: &&State| !state.status.is_running() || self.live_connection().is_some();
        self.sent_state.as_deref().filter(is_trusted).cloned()
    }

    pub fn refresh(&mut self) -> Result<()> {
        self.receive();
        if let Some(state) = self.trusted_state() {
            self.job.state = state;
        } else {
            let (before, read) = (self.job.state.clone(), self.job.refresh());
            if read.is_err() || matches!(self.job.status(), Status::Lost) {
                // Its folder may have gone, or it may have sent its end just before it left.
                self.receive();
                match self.trusted_state() {
                    Some(state) => self.job.state = state,
                    None if self.live_connection().is_some()
                        && (read.is_ok() || !self.job.dir.exists()) =>
                    {
                        self.job.state = before;
                    }
                    None => read?,
                }
            }
        }
        (self.retry_at, self.is_fresh) = (None, true);
        if self.live_connection().is_none() && self.job.is_running() {
            self.retry_at = Some(Instant::now() + self.retry_after);
            self.retry_after = (self.retry_after * 2).min(SLOWEST_RETRY);
        }
        Ok(())
    }
}

/// Returns when a job may have changed, at the deadline, or with the position of an alarm.
pub fn block(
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
        subscription.enlist(&mut poll, || Ready::Job(position));
    }
    for (position, alarm) in alarms.iter().enumerate() {
        match *alarm {
            Alarm::Readable(source) => poll.readable(Ready::Alarm(position), source),
            Alarm::Closed(source) => poll.closed(Ready::Alarm(position), source),
        }
    }
    let retries = subscriptions.iter().map(|subscription| subscription.retry_at);
    let mut alarm = None;
    for ready in poll.wait(earliest(retries.chain([deadline])))? {
        match ready {
            Ready::Job(position) => subscriptions[position].refresh()?,
            Ready::Alarm(position) => alarm = alarm.or(Some(position)),
        }
    }
    subscriptions.iter_mut().try_for_each(|subscription| subscription.keep_time())?;
    Ok(alarm)
}
