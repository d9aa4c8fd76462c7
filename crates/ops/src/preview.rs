//! How much of a job's output goes with its report.

use serde::{Deserialize, Serialize};
use xjob_common::units::Size;
use xjob_text::{Excerpt, PreviewRequest};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PreviewOptions {
    pub size: Size,
    pub excerpt: Excerpt,
}

impl PreviewOptions {
    pub(crate) fn request(self, failed: bool) -> PreviewRequest {
        PreviewRequest { size: self.size.0, excerpt: self.excerpt, failed }
    }
}
