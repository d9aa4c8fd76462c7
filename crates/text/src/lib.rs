//! Clean text, markers, previews and search over raw output. Knows nothing of jobs.

mod archive;
mod clean;
mod colours;
mod display;
mod escape;
pub mod keys;
mod markers;
mod matcher;
mod newlines;
mod page;
mod position;
mod preview;
mod raw;
mod reader;
mod redraw;
mod search;
mod splitter;
pub mod terminal;
mod url_scanner;
mod urls;
mod window;

pub use archive::{Archive, Gap, LineNumber, Offset, Piece, Span};
pub use clean::clean;
pub use display::{clip, printable};
pub use markers::{MarkerKind, MarkerMatch, Markers};
pub use matcher::PatternError;
pub use newlines::count_lines;
pub use page::{PageOf, page_end};
pub use position::{settled_end, skip_lines, tail_start};
pub use preview::{Excerpt, Preview, PreviewRequest, preview};
pub use raw::{Raw, read_raw};
pub use reader::{Clean, CleanReader};
pub use search::{Found, LineText, Pattern, Query, Search};
pub use url_scanner::UrlScanner;
pub use urls::LocalUrl;
