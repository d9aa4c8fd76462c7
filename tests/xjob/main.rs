//! End-to-end tests: the built programs, called from bash, on real processes.

// Clippy allows it in test functions, but does not count their helpers as tests.
#![allow(clippy::unwrap_used)]

mod support;

mod running;
