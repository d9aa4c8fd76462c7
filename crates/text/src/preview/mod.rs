//! Shows what matters of some output in a fixed number of bytes.
//!
//! There are three steps: `gather` lists numbered candidate lines, `select` gives some of them
//! room, and `render` writes those out with a notice for each omission. When a failed job's output
//! does not fit, `failure` adds candidates from its middle and scores them for `select`.

mod candidate;
mod failure;
mod gather;
mod line;
mod render;
mod screen;
mod select;

use crate::newlines::to_usize;
use crate::{Archive, LineNumber, Missed, Span};
use std::io;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
    /// The first lines that the archive holds and the text does not show in full. Among ranked
    /// passages the first omission is a matter of chance, so there it reaches to the end of the last.
    pub first_omitted: Option<RangeInclusive<LineNumber>>,
    /// Output that was not kept, if the text is too small to hold the notice that says so.
    pub unreported_gap: Option<Missed>,
}

pub fn preview(archive: &dyn Archive, span: Span, request: &PreviewRequest) -> io::Result<Preview> {
    let budget = Budget::new(request);
    let candidates = gather::gather(archive, span.clone(), budget)?;
    if request.failed && request.excerpt == Excerpt::Smart && !select::fits(&candidates, budget) {
        let (candidates, scores) = failure::investigate(archive, span, budget, candidates)?;
        return Ok(render::render(
            &candidates,
            &select::select_ranked(&candidates, &scores, budget),
        ));
    }
    let selection = select::select(&candidates, request.excerpt, budget);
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
