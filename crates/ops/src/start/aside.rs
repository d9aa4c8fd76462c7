//! A process beside a job's supervisor, for work that the supervisor must not wait for or answer for.

use std::io::{self, PipeReader, PipeWriter};
use xjob_common::draft::NewJob;
use xjob_common::{Context, ErrorKind, Result};
use xjob_sys::descriptors;
use xjob_sys::process::{Forked, become_supervisor, exit_now, fork};

/// Runs `serve` in a detached process, and returns the pipe to it, which does not block. It takes
/// the job only so that the new process can let go of its lock.
pub(crate) fn fork_aside(
    job: NewJob,
    serve: impl FnOnce(PipeReader) -> Result<()>,
) -> Result<(NewJob, PipeWriter)> {
    let begin = || {
        let (reader, writer) = io::pipe()?;
        descriptors::set_nonblocking(&writer)?;
        Ok((reader, writer, fork()?))
    };
    let (reader, writer, forked) =
        begin().context(ErrorKind::Io, || "cannot start a supervisor".into())?;
    if let Forked::Parent = forked {
        return Ok((job, writer));
    }
    drop((job, writer));
    exit_now(u8::from(detach().is_err() || serve(reader).is_err()))
}

fn detach() -> io::Result<()> {
    become_supervisor()?;
    xjob_sys::signals::restore_defaults();
    xjob_sys::signals::hold(&[]);
    descriptors::close_inherited()?;
    descriptors::release_standard_streams()?;
    std::env::set_current_dir("/")
}
