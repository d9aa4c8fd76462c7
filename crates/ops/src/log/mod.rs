//! Printing, paging, following and searching logs. Nothing here moves a read position.

mod cursor;
mod masking;
pub mod merge;
mod selection;
mod source;

pub use cursor::{Cursor, Item, Reading, Sink, Summary, enough};
pub use selection::{LineRange, Selection};
pub use source::Source;

use crate::caller::Caller;
use crate::preview::{Part, PreviewOptions};
use crate::subscription::{Alarm, Subscription, block};
use xjob_common::log::Stream;
use xjob_common::{Job, JobId, Result};
use xjob_ledger::failures;
use xjob_text::Preview;

#[derive(Clone, Copy)]
pub struct LogRequest<'p> {
    pub selection: Selection,
    pub stream: Option<Stream>,
    pub reading: Reading<'p>,
}

/// Reads what the job has written by now.
pub fn read(job: &Job, request: LogRequest, sink: &mut Sink) -> Result<Summary> {
    Cursor::open(job, request)?.finish(job, sink)
}

/// Reads on until every job has ended, or its part of the selection has been read. An alarm cuts
/// that short. Each job is returned as it stood when its reading ended.
pub fn follow(
    caller: &Caller,
    jobs: Vec<Job>,
    request: LogRequest,
    alarms: &[Alarm],
    sink: &mut Sink,
) -> Result<Vec<(Summary, Job)>> {
    xjob_sys::descriptors::raise_limit();
    let (mut following, mut summaries) = (Vec::new(), Vec::new());
    for job in jobs {
        caller.refuse_own(job.id(), "follow")?;
        let subscription = Subscription::open(job, true)?;
        let mut cursor = Cursor::open(&subscription.job, request)?;
        match subscription.job.is_running() {
            true => following.push((subscription, cursor)),
            false => summaries.push((cursor.finish(&subscription.job, sink)?, subscription.job)),
        }
    }
    loop {
        for (subscription, mut cursor) in std::mem::take(&mut following) {
            let job = &subscription.job;
            match job.is_running() && !cursor.advance(job, sink)? {
                true => following.push((subscription, cursor)),
                false => summaries.push((cursor.finish(job, sink)?, subscription.job)),
            }
        }
        let is_cut = summaries.iter().any(|(summary, _)| summary.is_cut);
        let mut subscriptions: Vec<_> = following.iter_mut().map(|(first, _)| first).collect();
        if subscriptions.is_empty() || is_cut || block(&mut subscriptions, None, alarms)?.is_some()
        {
            let cut = |(it, cursor): (Subscription, Cursor)| {
                (Summary { is_cut: true, ..cursor.summary() }, it.job)
            };
            summaries.extend(following.into_iter().map(cut));
            return Ok(summaries);
        }
    }
}

pub fn preview(
    caller: &Caller,
    job: &Job,
    request: LogRequest,
    options: &PreviewOptions,
) -> Result<(Preview, Summary)> {
    let source = Source::open(job, request.stream, Reading::Clean)?;
    let available = source.log.span()?;
    let start = request.selection.start(&source, available.clone())?.unwrap_or(available.end);
    let (end, _) = request.selection.end(&source, start..available.end, request.reading)?;
    let has_failed = failures::has_failed(job);
    let part =
        Part { job, archive: source.archive(), whole: start..end, unread_from: start, has_failed };
    let preview = part.preview(caller, options)?.preview;
    let total_bytes = available.end - available.start;
    let has_more = end < available.end;
    Ok((
        preview,
        Summary {
            id: job.id(),
            next_offset: end,
            total_bytes,
            has_more,
            matches: 0,
            may_grow: job.is_running() || job.state.has_survivors,
            is_cut: false,
        },
    ))
}

/// The jobs that a search covers when it names none, oldest first. The caller's own are left
/// out, or the search would find what it has just printed.
pub fn searchable(caller: &Caller, everywhere: bool) -> Result<Vec<JobId>> {
    let mut ids = match everywhere {
        true => caller.home.all_jobs().map_err(|error| caller.home.unusable(&error))?,
        false => {
            let index = caller.home.project_index(&caller.project()?);
            caller.read_index(&index)?.started().collect()
        }
    };
    ids.retain(|&id| !caller.runs_in(id));
    ids.sort_unstable();
    Ok(ids)
}
