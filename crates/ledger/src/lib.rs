//! What is remembered of finished work: which failures are open, and which jobs are kept.

pub mod failures;
pub mod retention;
mod tombstones;
