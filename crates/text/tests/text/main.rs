//! The crate's behaviour, through its public interface.
#![cfg(test)]

mod clean;
mod gaps;
mod markers;
mod memory;
mod positions;
mod preview;
mod preview_failures;
mod search;
mod support;
mod urls;
