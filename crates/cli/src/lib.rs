//! A module for each tool: its arguments, and how its results are printed.

mod console;
mod options;
mod printer;
mod prompt;
mod tool;

pub mod xbg;
pub mod xcheck;
pub mod xgate;
pub mod xjob;
pub mod xlog;
pub mod xrun;
pub mod xsend;
pub mod xstop;
