//! `output.gap`: the one range of a log that was not kept.
//!
//! It is overwritten in place at a constant length, so that it can grow on a full disk.

use crate::store;
use std::fs::File;
use std::io;
use std::path::Path;
use xjob_text::Gap;

pub(super) fn publish(file: &File, gap: Option<&Gap>) -> io::Result<()> {
    store::write_in_place(file, &gap)
}

/// A read that overlaps a write may mix the two, so it counts only once repeated.
pub(super) fn read(path: &Path) -> Option<Gap> {
    let mut text = std::fs::read(path).ok()?;
    for _ in 0..100 {
        let again = std::fs::read(path).ok()?;
        if again == text {
            break;
        }
        text = again;
    }
    serde_json::from_slice(&text).ok()
}
