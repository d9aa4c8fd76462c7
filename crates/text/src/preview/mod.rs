//! Shows what matters of some output in a fixed number of bytes.
//!
//! There are three steps: `gather` lists numbered candidate lines, `select` gives some of them
//! room, and `render` writes those out with a notice for each omission.

mod candidate;
mod gather;
mod line;
mod render;
mod screen;
mod select;

use crate::newlines::to_usize;
use crate::{Archive, LineNumber, Span};
use std::io;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excerpt {
    Smart,
    Head,
    Tail,
}

#[derive(Clone, Copy, Debug)]
pub struct PreviewRequest {
    pub size: u64,
    pub excerpt: Excerpt,
    pub failed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Preview {
    /// At most the size asked for.
    pub text: String,
    pub truncated: bool,
    /// The first lines that the archive holds and the text does not show in full.
    pub first_omitted: Option<RangeInclusive<LineNumber>>,
}

pub fn preview(archive: &dyn Archive, span: Span, request: &PreviewRequest) -> io::Result<Preview> {
    let budget = Budget::new(request);
    let candidates = gather::gather(archive, span, budget)?;
    let selection = select::select(&candidates, request, budget);
    Ok(render::render(&candidates, &selection))
}

#[derive(Clone, Copy)]
struct Budget {
    total: usize,
    /// What one line may take before the others have had their turn.
    per_line: usize,
}

impl Budget {
    fn new(request: &PreviewRequest) -> Self {
        let total = to_usize(request.size);
        let per_line = match request.excerpt {
            Excerpt::Smart => total / 8,
            Excerpt::Head | Excerpt::Tail => total,
        };
        Self { total, per_line: per_line.max(select::ORDINARY_LINE) }
    }
}
