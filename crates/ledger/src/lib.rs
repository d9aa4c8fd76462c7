//! What is remembered of finished work: which failures are open, and which jobs are kept.

pub mod failures;
mod invocation;
pub mod retention;
pub mod test_runs;
mod tombstones;
