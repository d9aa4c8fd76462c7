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
pub(super) fn read(path: &Path) -> io::Result<Option<Gap>> {
    let mut text = store::read_if_present(path)?;
    for _ in 0..text.as_ref().map_or(0, |_| 100) {
        let again = store::read_if_present(path)?;
        if again == text {
            break;
        }
        text = again;
    }
    // No bytes are freed until the record is whole, so one that is half made stands for no gap.
    Ok(text.and_then(|text| serde_json::from_slice(&text).ok()))
}
