//! `output.bookmark`: how far a remote job's log goes, and where on the engine that is.
//!
//! It is written after the output that it covers. A later supervisor cuts the log back to it, and
//! asks the engine for the rest, so no byte comes twice and none is left out.

use crate::capture::CapturePosition;
use crate::context::Context;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io;
use xjob_common::remote::protocol::Bookmark;
use xjob_common::store;

pub struct BookmarkFile {
    file: File,
    record: Record,
    is_saved: bool,
}

#[derive(Serialize, Deserialize)]
struct Record {
    bookmark: Bookmark,
    position: CapturePosition,
    /// Where the attempt's output begins.
    origin: CapturePosition,
}

impl BookmarkFile {
    /// For a new attempt.
    pub fn begin(context: &Context) -> io::Result<Self> {
        let origin = context.attempt.capture.position(&context.log);
        let record = Record { bookmark: Bookmark::Null, position: origin, origin };
        let file = store::open(&context.job().dir.bookmark())?;
        let mut new = Self { file, record, is_saved: false };
        new.save().map(|()| new)
    }

    /// Reads an earlier supervisor's, and makes the log go on from there.
    pub fn resume(context: &mut Context) -> io::Result<Self> {
        let dir = context.job().dir.clone();
        let text = std::fs::read(dir.bookmark())?;
        // The end of a longer record may follow it.
        let mut record = Record::deserialize(&mut serde_json::Deserializer::from_slice(&text))?;
        if !context.log.reaches(record.position.exact)? {
            (record.bookmark, record.position) = (Bookmark::Null, record.origin);
        }
        context.attempt.capture.resume(&mut context.log, &dir, record.position)?;
        Ok(Self { file: store::open(&dir.bookmark())?, record, is_saved: false })
    }

    pub fn bookmark(&self) -> &Bookmark {
        &self.record.bookmark
    }

    /// Call it when the output before `bookmark` has been stored.
    pub fn advance(&mut self, context: &Context, bookmark: Bookmark) {
        self.record.position = context.attempt.capture.position(&context.log);
        (self.record.bookmark, self.is_saved) = (bookmark, false);
    }

    pub fn save(&mut self) -> io::Result<()> {
        if !self.is_saved {
            store::write_at(&self.file, 0, &store::json_line(&self.record)?)?;
            self.is_saved = true;
        }
        Ok(())
    }
}
