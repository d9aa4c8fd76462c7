//! What a job has from its caller: stdin, and in the foreground the descriptors above stderr.
//!
//! The supervisor lets go of the caller's standard streams at once, since a reader may be waiting
//! for them to close. A command that starts later, or again, gets a copy of its stdin from here.

use crate::input::InputQueue;
use crate::spool::Spool;
use crate::{Launcher, Plan, WorkloadPlan};
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use xjob_common::Job;
use xjob_common::spec::Stdin;
use xjob_sys::command::Handle;
use xjob_sys::pipe;
use xjob_sys::stdio::{FileKind, Streams};
use xjob_sys::{Ignore, descriptors};

#[derive(Default)]
pub struct Lent {
    stdin: Option<File>,
    /// Where a file stood, so that each attempt reads the same.
    start: Option<u64>,
    /// A copy of a pipe would keep its writer from learning that the command has stopped reading.
    is_for_one_attempt: bool,
    /// It was piped into the call, and cannot be read twice.
    pub has_piped_input: bool,
    has_descriptors: bool,
}

impl Lent {
    /// Also gives the spool for piped input, which must be at work while the job is pending.
    pub fn take(job: &Job, plan: &Plan) -> io::Result<(Self, Option<Spool>)> {
        let mut lent = Self { has_descriptors: true, ..Self::default() };
        if !plan.launcher.is_foreground() {
            lent.has_descriptors = descriptors::close_inherited().map(|()| false)?;
        }
        let (WorkloadPlan::Process(process), Stdin::Inherited) = (&plan.workload, job.spec.stdin)
        else {
            return Ok((lent, None));
        };
        let (mut own, kind) =
            (Streams::STANDARD.input.duplicate()?, Streams::STANDARD.input.kind());
        lent.is_for_one_attempt =
            matches!(kind, FileKind::Pipe | FileKind::Socket) && plan.retry.is_none();
        lent.has_piped_input =
            process.spools_input || kind == FileKind::Pipe && plan.launcher == Launcher::Streams;
        if !process.spools_input {
            lent.start = (kind == FileKind::Regular).then(|| own.stream_position()).transpose()?;
            return Ok((Self { stdin: Some(own), ..lent }, None));
        }
        let (reader, writer) = pipe::to_child()?;
        let spool = Spool::new(own, InputQueue::new(writer), job.dir.spool());
        Ok((Self { stdin: Some(Handle::of(reader).open()), ..lent }, Some(spool)))
    }

    /// The stdin for an attempt, if there is any.
    pub fn stdin(&mut self, is_first: bool) -> io::Result<Option<File>> {
        if self.is_for_one_attempt {
            return Ok(self.stdin.take());
        }
        if let (Some(file), Some(start), false) = (&mut self.stdin, self.start, is_first) {
            file.seek(SeekFrom::Start(start))?;
        }
        self.stdin.as_ref().map(File::try_clone).transpose()
    }

    pub fn close_descriptors(&mut self) {
        if std::mem::take(&mut self.has_descriptors) {
            descriptors::close_inherited().ignore("the command holds the same descriptors");
        }
    }

    /// Call it when no attempt will follow.
    pub fn give_back(&mut self) {
        self.close_descriptors();
        self.stdin = None;
    }
}
