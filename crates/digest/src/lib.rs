//! What a test runner, compiler or linter said, with the routine lines left out. A digest is a pure
//! function of a job's output, and knows nothing of jobs.
//!
//! `transcript` reads clean lines, `parse` lets each of the `tools` take its own, `group` joins the
//! failures that have one cause, and `layout` writes them out in a given size.

mod counts;
mod diagnostic;
mod digest;
mod draft;
mod group;
mod layout;
mod located;
mod other_output;
mod parse;
mod patterns;
mod routine;
mod run;
mod shape;
mod snippet;
mod test_ids;
mod tools;
mod traces;
mod transcript;
mod watch;

pub use counts::Counts;
pub use diagnostic::{Diagnostic, Frame, Place, Severity};
pub use digest::{Digest, Ending, Request};
pub use group::Group;
pub use layout::Layout;
pub use patterns::Pattern;
pub use run::Run;
pub use test_ids::{TestId, Tests};
pub use tools::Role;
