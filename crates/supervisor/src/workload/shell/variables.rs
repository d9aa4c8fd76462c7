//! The variables of a named terminal's shell. Its profile and its commands may set secrets that no
//! caller had, so the shell writes them all to a FIFO after each command, and they touch no disk.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use xjob_common::secrets::SecretNames;
use xjob_common::store;
use xjob_sys::Ignore;
use xjob_sys::inspect::parse_environment;
use xjob_sys::pipe;
use xjob_sys::poll::{Pollable, Source};
use xjob_text::Secrets;

/// More than any environment, so that a command that floods the FIFO holds nothing up.
const LARGEST_READ: u64 = 4 << 20;

pub struct Variables {
    fifo: pipe::Reader,
    /// Without a writer, the FIFO would be readable for ever.
    _writer: pipe::Writer,
    unfinished: Vec<u8>,
    latest: BTreeMap<OsString, OsString>,
    pub secret_names: SecretNames,
}

impl Variables {
    pub fn open(path: &Path, secret_names: SecretNames) -> io::Result<Self> {
        let fifo = store::open_fifo(path)?;
        let _writer = xjob_sys::bell::fifo_to_write(path)?;
        Ok(Self { fifo, _writer, unfinished: Vec::new(), latest: BTreeMap::new(), secret_names })
    }

    /// Takes in what the shell has written, and gives the secrets that it has now.
    pub fn secrets(&mut self) -> Secrets {
        let read = (&self.fifo).take(LARGEST_READ).read_to_end(&mut self.unfinished);
        read.ignore("it ends with an error once the FIFO is empty");
        let whole = memchr::memrchr(0, &self.unfinished).map_or(0, |end| end + 1);
        self.latest.extend(parse_environment(&self.unfinished[..whole]));
        self.unfinished.drain(..whole);
        self.unfinished.truncate(LARGEST_READ as usize);
        self.secret_names.values_in(self.latest.clone())
    }
}

impl Pollable for Variables {
    fn source(&self) -> Source<'_> {
        self.fifo.source()
    }
}
