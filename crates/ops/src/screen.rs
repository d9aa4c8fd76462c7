//! What a job's terminal shows, worked out from the end of its log.

use crate::Caller;
use xjob_common::log::Log;
use xjob_common::spec::Stdin;
use xjob_common::{Error, Job, Result};
use xjob_sys::pty::WindowSize;
use xjob_text::terminal::Screen;
use xjob_text::{Offset, Raw};

/// A full-screen program that has written more than this since it last drew everything may be
/// shown with holes.
pub(crate) const REPLAYED: u64 = 4 << 20;

/// At most `size` bytes, from the start of a line if they are not the whole, and where they end.
pub(crate) fn raw_ending(log: &Log, size: u64) -> Result<(Vec<u8>, Offset)> {
    let (span, mut raw) = (log.span()?, Vec::new());
    let start = Offset(span.end.0.saturating_sub(size));
    xjob_text::read_raw(log, start..span.end, &mut |piece| {
        match piece {
            Raw::Bytes { bytes, .. } => raw.extend_from_slice(bytes),
            Raw::Gap(gap) => raw.extend(format!("\r\n{}\r\n", gap.notice()).bytes()),
        }
        Ok(())
    })?;
    let cut_line =
        raw.iter().take(4096).position(|&byte| byte == b'\n').filter(|_| start > span.start);
    raw.drain(..cut_line.map_or(0, |end| end + 1));
    Ok((raw, span.end))
}

pub(crate) fn require_pty(job: &Job) -> Result<()> {
    let message = format!(
        "job {0} has no terminal; `xlog {0} -f` follows it, and --tty gives a job one",
        job.id()
    );
    if job.spec.stdin == Stdin::Pty { Ok(()) } else { Err(Error::usage(message)) }
}

pub(crate) fn size_of(caller: &Caller, job: &Job) -> WindowSize {
    let host = job.spec.host().and_then(|host| Job::load(&caller.home, host).ok());
    host.as_ref().unwrap_or(job).state.window.unwrap_or(WindowSize::UNATTENDED)
}

pub fn of(caller: &Caller, job: &Job) -> Result<Screen> {
    require_pty(job)?;
    let size = size_of(caller, job);
    let mut screen = Screen::new(size.rows, size.columns);
    screen.feed(&raw_ending(&Log::open(job)?, REPLAYED)?.0);
    Ok(screen)
}
