//! Finds the passages that are likely to explain a failure. `docs/previews.md` has the method.
//!
//! `scan` looks for errors in the raw bytes, `passages` reads the lines around them, `score` says
//! what each line is worth, and `pack` chooses the best that fit.

mod cues;
mod hits;
mod likeness;
mod pack;
mod passages;
mod scan;
mod score;
mod signs;

pub use pack::{Item, pack};
pub use score::Score;

use super::Budget;
use super::candidate::Candidate;
use crate::{Archive, Span};
use signs::Signs;
use std::io;

/// Adds passages from between the `ends`, and scores every candidate.
pub fn investigate(
    archive: &dyn Archive,
    span: Span,
    budget: Budget,
    ends: Vec<Candidate>,
) -> io::Result<(Vec<Candidate>, Vec<Score>)> {
    let signs = Signs::new().map_err(io::Error::other)?;
    let hits = scan::scan(archive, span.clone(), &signs)?;
    let candidates = passages::add_passages(archive, span, budget, ends, hits)?;
    let scores = score::score(&candidates, &signs);
    Ok((candidates, scores))
}
