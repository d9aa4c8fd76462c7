//! Knowing a secret again without having stored it.
//!
//! A job that is attached again has lost its variables' values, and may yet print them. So its spec
//! has a keyed hash of each secret, and the driver tries that on the output. A keyed sum that can be
//! rolled along the bytes spares nearly every place the hash.

use crate::directory_key::DirectoryKey;
use crate::ids::Key;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    length: usize,
    sum: u16,
    hash: String,
}

pub struct Fingerprinter {
    key: DirectoryKey,
    /// What each byte adds to a sum.
    weights: [u16; 256],
}

impl Fingerprinter {
    pub fn new(key: DirectoryKey) -> Self {
        Self { weights: std::array::from_fn(|byte| key.number(&[byte as u8]) as u16), key }
    }

    fn sum(&self, bytes: &[u8]) -> u16 {
        bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(self.weights[usize::from(byte)]))
    }

    pub fn of(&self, value: &[u8]) -> Fingerprint {
        let hash = self.key.hash(Key::of_bytes([value]));
        Fingerprint { length: value.len(), sum: self.sum(value), hash }
    }

    /// Returns the secrets that `text` holds, and takes their fingerprints out of `wanted`.
    pub fn recover<'t>(&self, wanted: &mut Vec<Fingerprint>, text: &'t [u8]) -> Vec<&'t [u8]> {
        let lengths: BTreeSet<usize> = wanted.iter().map(|it| it.length).collect();
        let (mut found, weight) = (Vec::new(), |byte: u8| self.weights[usize::from(byte)]);
        for length in lengths.into_iter().filter(|length| (1..=text.len()).contains(length)) {
            let sums = wanted.iter().filter(|it| it.length == length).map(|it| it.sum);
            let (sums, mut sum): (Vec<u16>, _) = (sums.collect(), self.sum(&text[..length - 1]));
            for window in text.windows(length) {
                sum = sum.wrapping_add(weight(window[length - 1]));
                if sums.contains(&sum) {
                    let own = self.of(window);
                    found.extend(wanted.extract_if(.., |it| *it == own).map(|_| window));
                }
                sum = sum.wrapping_sub(weight(window[0]));
            }
        }
        found
    }
}

impl Fingerprint {
    pub fn length(&self) -> usize {
        self.length
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Home;

    #[test]
    fn a_secret_is_found_anywhere_but_only_with_its_directorys_key() {
        let folder = tempfile::tempdir().unwrap();
        let [own, other] = ["a", "b"].map(|name| {
            let home = Home::at(folder.path().join(name)).unwrap();
            Fingerprinter::new(DirectoryKey::of(&home).unwrap())
        });
        let mut wanted =
            Vec::from([&b"s3cr3t-1"[..], b"second-value", b"absent"].map(|it| own.of(it)));
        let text = b"second-value 1-t3rc3s s3cr3t-2 s3cr3t-1";
        assert_eq!(other.recover(&mut wanted, text), [b""; 0]);
        assert_eq!(own.recover(&mut wanted, text), [&b"s3cr3t-1"[..], b"second-value"]);
        assert_eq!(wanted, [own.of(b"absent")]);
    }
}
