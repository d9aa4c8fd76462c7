//! Clean text, markers, previews and search over raw output. Knows nothing of jobs.

mod archive;

pub use archive::{Archive, Gap, LineNumber, Offset, Piece, Span};
