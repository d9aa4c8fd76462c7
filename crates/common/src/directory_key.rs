//! The job directory's own key. Without it, a stored hash says nothing of the values behind it.

use crate::Home;
use crate::ids::Key;
use crate::store::{self, Lock};
use siphasher::sip::SipHasher;
use std::io;

pub struct DirectoryKey([u8; 16]);

impl DirectoryKey {
    /// Makes the key if the directory has none yet.
    pub fn of(home: &Home) -> io::Result<Self> {
        let file = home.path().join("key");
        let read =
            || Ok::<_, io::Error>(store::read_if_present(&file)?.and_then(|it| it.try_into().ok()));
        if let Some(key) = read()? {
            return Ok(Self(key));
        }
        home.prepare()?;
        // Only one call may make it, or their hashes would differ.
        let turn = store::open(&home.path().join("key.lock"))?;
        store::lock(&turn, Lock::Exclusive)?;
        if let Some(key) = read()? {
            return Ok(Self(key));
        }
        let mut key = [0; 16];
        getrandom::fill(&mut key).map_err(io::Error::other)?;
        store::replace(&file, &key).map(|()| Self(key))
    }

    pub fn hash(&self, values: Key) -> String {
        format!("keyed-{:016x}", self.number(values.to_string().as_bytes()))
    }

    pub(crate) fn number(&self, bytes: &[u8]) -> u64 {
        SipHasher::new_with_key(&self.0).hash(bytes)
    }
}
