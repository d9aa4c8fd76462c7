//! Finding a job's secrets in its output, for a supervisor that never had their values.

use xjob_common::Home;
use xjob_common::directory_key::DirectoryKey;
use xjob_common::remote::fingerprints::{Fingerprint, Fingerprinter};

pub struct Recovery {
    fingerprinter: Fingerprinter,
    wanted: Vec<Fingerprint>,
}

impl Recovery {
    pub fn new(home: &Home, wanted: Vec<Fingerprint>) -> std::io::Result<Self> {
        Ok(Self { fingerprinter: Fingerprinter::new(DirectoryKey::of(home)?), wanted })
    }

    pub fn is_done(&self) -> bool {
        self.wanted.is_empty()
    }

    /// The secrets that end in `output`, each only once. One may begin in `before`.
    pub fn secrets_in(&mut self, before: &[u8], output: &[u8]) -> Vec<Vec<u8>> {
        let reach = self.wanted.iter().map(Fingerprint::length).max().unwrap_or(0);
        let text = [&before[before.len().saturating_sub(reach)..], output].concat();
        // A colour may stand inside a value.
        let clean = text.contains(&0x1b).then(|| xjob_text::clean(&text).into_bytes());
        let mut found = Vec::new();
        for text in [Some(text), clean].iter().flatten() {
            found.extend(
                self.fingerprinter.recover(&mut self.wanted, text).into_iter().map(Vec::from),
            );
        }
        found
    }
}
