//! Passing on input that was piped into the call that started the job.
//!
//! A shell waits for every stage of `producer | xrun command`. So once the job is in the background,
//! what it has not read yet goes to a file that has no name, and the producer can finish. Input is
//! never cut: past the limit, or on a full disk, the producer simply waits for the job.

use crate::input::InputQueue;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use xjob_common::store;
use xjob_common::units::Size;
use xjob_sys::Ignore;
use xjob_sys::files::AtOffset;
use xjob_sys::poll::{Poll, Pollable};

const PIECE: usize = 64 << 10;
const LARGEST_FILE: u64 = 256 << 20;

pub struct Spool {
    /// Absent once it has ended. Nobody else reads it, so a read after a poll does not block.
    producer: Option<File>,
    job: InputQueue,
    path: PathBuf,
    file: Option<Backlog>,
    /// A piece that the file had no room for. It follows all that is in there.
    unstored: Vec<u8>,
}

struct Backlog {
    file: File,
    start: u64,
    end: u64,
    limit: u64,
}

impl Spool {
    pub fn new(producer: File, job: InputQueue, path: PathBuf) -> Self {
        Self { producer: Some(producer), job, path, file: None, unstored: Vec::new() }
    }

    /// `readable` is for [`Self::read`], and `writable` for [`Self::pass_on`].
    pub fn enlist<'a, Label>(
        &'a self,
        poll: &mut Poll<'a, Label>,
        may_store: bool,
        [readable, writable]: [Label; 2],
    ) {
        let has_room = !self.job.has_waiting() || may_store && self.unstored.is_empty();
        if let Some(producer) = self.producer.as_ref().filter(|_| has_room) {
            poll.readable(readable, producer.source());
        }
        self.job.enlist(poll, writable);
    }

    /// After an error, the job must not take the input for whole.
    pub fn read(&mut self) -> io::Result<()> {
        let Some(producer) = &mut self.producer else { return Ok(()) };
        let mut piece = vec![0; PIECE];
        match producer.read(&mut piece) {
            Ok(0) => self.producer = None,
            Ok(length) => {
                piece.truncate(length);
                if !self.job.has_waiting() || self.store(&piece).is_err() {
                    self.unstored = piece;
                }
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            Err(error) => return Err(error),
        }
        self.pass_on()
    }

    fn store(&mut self, piece: &[u8]) -> io::Result<()> {
        let backlog = match &mut self.file {
            Some(backlog) => backlog,
            none => {
                let file = store::open(&self.path)?;
                let limit =
                    LARGEST_FILE.min(Size::free_at(&self.path).map_or(0, |free| free.0 / 4));
                // Input may hold a secret, which must not outlast the supervisor.
                store::remove(&self.path)?;
                none.insert(Backlog { file, start: 0, end: 0, limit })
            }
        };
        if backlog.end + piece.len() as u64 > backlog.limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        store::write_at(&backlog.file, backlog.end, piece)?;
        backlog.end += piece.len() as u64;
        Ok(())
    }

    /// Gives the job as much as it takes. Afterwards, nothing is stored unless something is waiting.
    pub fn pass_on(&mut self) -> io::Result<()> {
        self.job.flush();
        while self.job.is_open() && !self.job.has_waiting() {
            let piece = match self.file.as_mut().filter(|it| it.start < it.end) {
                Some(backlog) => {
                    let mut piece =
                        vec![0; (backlog.end - backlog.start).min(PIECE as u64) as usize];
                    backlog.file.read_exact_at(&mut piece, backlog.start)?;
                    backlog.start += piece.len() as u64;
                    piece
                }
                None => std::mem::take(&mut self.unstored),
            };
            self.file.take_if(|backlog| backlog.start == backlog.end);
            if piece.is_empty() {
                self.producer.is_none().then(|| self.job.close());
                break;
            }
            self.job.send(&piece).ignore("the job has closed its stdin, and wants no more");
        }
        if !self.job.is_open() {
            // The producer then gets SIGPIPE, as it would from the command itself.
            (self.producer, self.file) = (None, None);
        }
        Ok(())
    }

    /// Keeps the job's stdin open, so that it sees no false end before it is stopped.
    pub fn abandon(&mut self) {
        self.job.send_instead(b"");
        (self.producer, self.file, self.unstored) = (None, None, Vec::new());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Instant;
    use xjob_sys::pipe;

    /// Works until nothing more can be done without the job reading.
    fn run(spool: &mut Spool, may_store: bool) {
        loop {
            let mut poll = Poll::new();
            spool.enlist(&mut poll, may_store, [true, false]);
            match poll.wait(Some(Instant::now())).unwrap().first() {
                Some(true) => spool.read().unwrap(),
                Some(false) => spool.pass_on().unwrap(),
                None => return,
            }
        }
    }

    #[test]
    fn the_job_gets_every_byte_in_order_whether_or_not_it_can_be_stored() {
        let folder = tempfile::tempdir().unwrap();
        let input: Vec<u8> = (0..300_000u32).flat_map(u32::to_le_bytes).collect();
        std::fs::write(folder.path().join("input"), &input).unwrap();
        for (may_store, path, finishes_early) in
            [(true, "spool", true), (true, "no/spool", false), (false, "spool", false)]
        {
            let (mut job, writer) = pipe::to_child().unwrap();
            let producer = File::open(folder.path().join("input")).unwrap();
            let mut spool = Spool::new(producer, InputQueue::new(writer), folder.path().join(path));

            run(&mut spool, may_store);
            assert_eq!(spool.producer.is_none(), finishes_early);
            assert!(!folder.path().join(path).exists());
            let (mut got, mut piece) = (Vec::new(), vec![0; 50_000]);
            while let length @ 1.. = job.read(&mut piece).unwrap() {
                got.extend_from_slice(&piece[..length]);
                run(&mut spool, may_store);
            }
            assert!(got == input);
        }
    }
}
