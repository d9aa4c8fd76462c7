//! Bringing a project's stack up and down. The jobs wait for each other by `--after`, so the stack
//! goes on coming up when the call has left.

mod down;
mod hidden;
mod up;

pub use down::{Down, down, stop_in_order};
pub use hidden::hidden_commands;
pub use up::{Judged, Rising, Up, UpRequest, judge};
