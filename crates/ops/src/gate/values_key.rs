//! The job directory's own key. Without it, a stored hash says nothing of the values behind it.

use siphasher::sip::SipHasher;
use std::io;
use xjob_common::ids::Key;
use xjob_common::{Home, store};

pub(super) struct ValuesKey([u8; 16]);

impl ValuesKey {
    /// The gate's lock must be held, so that only one call makes the key.
    pub fn of(home: &Home) -> io::Result<Self> {
        let file = home.path().join("key");
        if let Some(Ok(key)) = store::read_if_present(&file)?.map(TryInto::try_into) {
            return Ok(Self(key));
        }
        let mut key = [0; 16];
        getrandom::fill(&mut key).map_err(io::Error::other)?;
        store::replace(&file, &key).map(|()| Self(key))
    }

    pub fn hash(&self, values: Key) -> String {
        format!(
            "keyed-{:016x}",
            SipHasher::new_with_key(&self.0).hash(values.to_string().as_bytes())
        )
    }
}
