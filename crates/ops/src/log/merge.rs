//! Several logs as one, in the order of their checkpoints' times.
//!
//! The output between two checkpoints is a stretch, and has one time. The merge always reads the
//! earliest unread stretch of any log. A line belongs to the stretch in which it ends, since a
//! follower could not print it whole any sooner.

use super::{Cursor, Item, LogRequest, Reading, Selection, Source, Summary};
use crate::caller::Caller;
use crate::subscription::{Alarm, Subscription, block};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;
use std::time::Instant;
use xjob_common::log::{Checkpoints, Stream};
use xjob_common::time::Timestamp;
use xjob_common::{Error, ErrorKind, Job, Result};
use xjob_text::{Offset, Pattern, Span};

/// It gets whole lines, gaps and pauses, each with its time.
pub type Sink<'s> = dyn FnMut(&Source, Timestamp, Item) -> io::Result<()> + 's;

#[derive(Clone, Copy, Default)]
pub struct MergeRequest<'p> {
    /// It applies to each log by itself.
    pub selection: Selection,
    pub stream: Option<Stream>,
    /// Only the lines that this finds. It should ask for no context, which would be out of order.
    pub pattern: Option<&'p Pattern>,
    /// Read on until every job has ended.
    pub follow: bool,
}

/// Why a merge has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Everything that was asked for has been read.
    Complete,
    /// The sink wanted no more.
    ReaderLeft,
    /// The alarm at this position went off.
    Alarm(usize),
}

pub struct Merged {
    pub ending: Ending,
    /// The sink was given a line. The summaries may not count the last matches of a search that was cut short.
    pub has_lines: bool,
    /// Each job as it stood when its reading ended, oldest first.
    pub jobs: Vec<(Summary, Job)>,
    /// One for each job that was left out because its log is missing.
    pub unreadable: Vec<Error>,
}

pub fn merge(
    caller: &Caller,
    mut jobs: Vec<Job>,
    request: MergeRequest,
    alarms: &[Alarm],
    sink: &mut Sink,
) -> Result<Merged> {
    xjob_sys::descriptors::raise_limit();
    // Of two stretches with one time, the older job's comes first.
    jobs.sort_by_key(Job::id);
    let (mut tracks, mut unreadable) = (Vec::new(), Vec::new());
    for job in jobs {
        if request.follow {
            caller.refuse_own(job.id(), "follow")?;
        }
        match Track::open(job, request) {
            Ok(track) => tracks.push(track),
            Err(error) if matches!(error.kind, ErrorKind::BadRecord | ErrorKind::UnknownJob) => {
                unreadable.push(error);
            }
            Err(error) => return Err(error),
        }
    }
    let mut has_lines = false;
    let sink: &mut Sink = &mut |source, time, item| {
        has_lines |= matches!(item, Item::Found(_));
        sink(source, time, item)
    };
    let ending = loop {
        if let Some(ending) = read_written(&mut tracks, alarms, sink)? {
            break ending;
        }
        let open = tracks.iter_mut().filter(|track| !track.is_closed);
        let mut subscriptions: Vec<_> = open.map(|track| &mut track.subscription).collect();
        if subscriptions.is_empty() {
            break Ending::Complete;
        } else if let Some(alarm) = block(&mut subscriptions, None, alarms)? {
            break Ending::Alarm(alarm);
        }
    };
    let sum_up = |track: Track| {
        let summary = track.cursor.summary();
        (Summary { is_cut: summary.is_cut || !track.is_closed, ..summary }, track.subscription.job)
    };
    Ok(Merged { ending, has_lines, jobs: tracks.into_iter().map(sum_up).collect(), unreadable })
}

/// Merges what the logs hold now. It returns an ending only if it was cut short.
fn read_written(tracks: &mut [Track], alarms: &[Alarm], sink: &mut Sink) -> Result<Option<Ending>> {
    let mut queue = BinaryHeap::new();
    // Every log is measured before any is printed, so a slow reader does not upset the order.
    for (position, track) in tracks.iter_mut().enumerate().filter(|(_, it)| !it.is_closed) {
        track.look()?;
        queue.extend(track.has_work().then_some(Reverse((track.time, position))));
    }
    while let Some(Reverse((_, position))) = queue.pop() {
        let track = &mut tracks[position];
        track.read_stretch(sink)?;
        if track.cursor.summary().is_cut {
            return Ok(Some(Ending::ReaderLeft));
        }
        queue.extend(track.has_work().then_some(Reverse((track.time, position))));
        // An alarm must not wait until a long backlog has been printed.
        if !alarms.is_empty()
            && !queue.is_empty()
            && let Some(alarm) = block(&mut [], Some(Instant::now()), alarms)?
        {
            return Ok(Some(Ending::Alarm(alarm)));
        }
    }
    Ok(None)
}

/// One job's log, as far as it has been merged.
struct Track<'p> {
    subscription: Subscription,
    cursor: Cursor<'p>,
    follows: bool,
    unread: Span,
    /// They cover `unread`, and are open only while that is not empty.
    checkpoints: Option<Checkpoints>,
    /// The time and the end of the first stretch of `unread`. The time never goes back.
    time: Timestamp,
    stretch_end: Offset,
    /// Nothing is to be read after `unread`.
    is_ending: bool,
    is_closed: bool,
}

impl<'p> Track<'p> {
    fn open(job: Job, request: MergeRequest<'p>) -> Result<Self> {
        let MergeRequest { selection, stream, pattern, follow } = request;
        let subscription =
            if follow { Subscription::open(job, true)? } else { Subscription::over(job, None) };
        let reading = pattern.map_or(Reading::WholeLines, Reading::Search);
        Ok(Self {
            cursor: Cursor::open(&subscription.job, LogRequest { selection, stream, reading })?,
            time: subscription.job.spec.started_at,
            subscription,
            follows: follow,
            unread: Span::default(),
            checkpoints: None,
            stretch_end: Offset::ZERO,
            is_ending: false,
            is_closed: false,
        })
    }

    fn has_work(&self) -> bool {
        !self.is_closed && (self.is_ending || !self.unread.is_empty())
    }

    fn look(&mut self) -> Result<()> {
        let job = &self.subscription.job;
        let unread = self.cursor.look(job)?;
        self.is_ending =
            !self.follows || !job.is_running() || unread.as_ref().is_some_and(|it| it.is_final);
        self.unread = unread.map(|it| it.span).unwrap_or_default();
        self.find_stretch()
    }

    fn find_stretch(&mut self) -> Result<()> {
        let Span { start, end } = self.unread;
        if start >= end {
            self.checkpoints = None;
            return Ok(());
        }
        // A checkpoint is written before its bytes, so these are opened after the log was measured.
        let checkpoints = match &mut self.checkpoints {
            Some(checkpoints) => checkpoints,
            none => none.insert(self.cursor.source().log.checkpoints()?),
        };
        let (checkpoint, until) = checkpoints.walk_to(start)?;
        self.time = self.time.max(checkpoint.time);
        self.stretch_end = until.filter(|&until| start < until).map_or(end, |until| until.min(end));
        Ok(())
    }

    fn read_stretch(&mut self, sink: &mut Sink) -> Result<()> {
        let time = self.time;
        let sink: &mut super::Sink = &mut |source, item| sink(source, time, item);
        if !self.unread.is_empty() {
            self.cursor.step(self.stretch_end, sink)?;
            self.unread.start = self.stretch_end;
        }
        if self.cursor.has_all_matches() {
            (self.unread, self.is_ending) = (Span::default(), true);
        }
        self.find_stretch()?;
        if !self.unread.is_empty() {
            return Ok(());
        }
        self.is_closed = self.is_ending;
        if self.is_closed { self.cursor.close(sink) } else { self.cursor.pause(sink) }
    }
}
