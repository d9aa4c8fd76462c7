//! Digests of real tools' output, and of that output damaged.

// Clippy allows it in test functions, but does not count their helpers as tests.
#![allow(clippy::unwrap_used)]

mod invariants;
#[allow(dead_code)]
#[path = "../../../text/tests/text/memory.rs"]
mod memory;
mod properties;
mod rules;
mod samples;
