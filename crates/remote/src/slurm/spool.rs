//! An attempt's folder on the shared file system, where its node leaves its output.

use crate::link::{Link, Result};
use crate::wrapper::marks::{Marks, Piece, Progress};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use xjob_common::log::Stream;
use xjob_common::remote::RemoteName;
use xjob_common::store;
use xjob_sys::files::AtOffset;

const CHUNK: u64 = 256 << 10;
const FILES: [(Stream, &str); 2] = [(Stream::Stdout, "stdout"), (Stream::Stderr, "stderr")];
/// What a driver puts in the claim. The wrapper leaves it empty.
const WITHDRAWN: &[u8] = b"withdrawn\n";
/// The node gets none of the caller's variables, and so needs this one.
const VARIABLES: &[u8] = b"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\0";

pub struct Spool {
    pub folder: PathBuf,
    marks: Marks,
    is_split: bool,
    pub bookmark: Bookmark,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Bookmark {
    /// How much of each file has been read.
    offsets: [u64; 2],
    pub progress: Progress,
    has_stderr_ended: bool,
}

impl Spool {
    pub fn new(folder: PathBuf, name: &RemoteName, is_split: bool, bookmark: Bookmark) -> Self {
        Self { folder, marks: Marks::of(name), is_split, bookmark }
    }

    /// The files are made here, since NFS may go on saying that one which a node has made is missing.
    pub fn create(&self) -> io::Result<()> {
        store::create_folder(&self.folder)?;
        FILES.iter().try_for_each(|(_, name)| store::open(&self.folder.join(name)).map(drop))?;
        store::create(&self.variables(), VARIABLES).map(drop)
    }

    pub fn variables(&self) -> PathBuf {
        self.folder.join("variables")
    }

    /// Keeps the command from ever starting. Returns false if it is too late for that.
    pub fn withdraw(&self) -> io::Result<bool> {
        let claim = self.folder.join("claim");
        match File::create_new(&claim) {
            Ok(mut file) => file.write_all(WITHDRAWN).map(|()| true),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Ok(std::fs::read(claim)? == WITHDRAWN)
            }
            // With no folder it cannot start now, though it may have done.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Ok(!self.bookmark.progress.has_started)
            }
            Err(error) => Err(error),
        }
    }

    pub fn remove(&self) -> io::Result<()> {
        match store::remove_folder(&self.folder) {
            Err(error) if store::is_absence(&error) => Ok(()),
            removed => removed,
        }
    }

    /// All the output has been passed on.
    pub fn is_complete(&self) -> bool {
        self.bookmark.progress.has_ended() && (!self.is_split || self.bookmark.has_stderr_ended)
    }

    /// Passes on one piece of each file, and says whether there was any.
    pub fn pass_on(&mut self, link: &mut Link) -> Result<bool> {
        let mut has_output = false;
        for (position, (stream, name)) in
            FILES.into_iter().enumerate().take(1 + usize::from(self.is_split))
        {
            let bytes = self.read(name, self.bookmark.offsets[position])?;
            let mut rest = &bytes[..];
            while let Some((piece, length)) = self.marks.first_piece(rest) {
                (rest, has_output) = (&rest[length..], true);
                self.bookmark.offsets[position] += length as u64;
                let output = match piece {
                    Piece::Output(bytes) => bytes,
                    Piece::Mark(_) if stream == Stream::Stderr => {
                        self.bookmark.has_stderr_ended = true;
                        &[]
                    }
                    Piece::Mark(words) => {
                        self.bookmark.progress.take(words);
                        &[]
                    }
                };
                if self.bookmark.progress.has_started || !output.is_empty() {
                    link.started()?;
                }
                link.output(stream, output, &self.bookmark)?;
            }
        }
        Ok(has_output)
    }

    /// Each call opens the file anew, which is what makes NFS look for changes.
    fn read(&self, name: &str, offset: u64) -> io::Result<Vec<u8>> {
        let file = match File::open(self.folder.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            opened => opened?,
        };
        let mut bytes = vec![0; file.metadata()?.len().saturating_sub(offset).min(CHUNK) as usize];
        let length = file.read_at(&mut bytes, offset)?;
        bytes.truncate(length);
        Ok(bytes)
    }
}
