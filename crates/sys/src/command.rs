//! Starting other programs: their process groups, their names, and the handles that they are given.

use crate::Pid;
use std::ffi::OsStr;
use std::io;
use std::process::Child;

pub use crate::system::command::*;

pub trait CommandOptions {
    /// A signal to the caller's process group, or its console's Ctrl-C, then does not reach it.
    fn in_own_group(&mut self) -> &mut Self;

    /// Starts it so that [`Pid::signal_group`] reaches its descendants too.
    fn spawn_group(&mut self) -> io::Result<Child>;

    /// Sets the name by which the program sees itself called, where the system allows that.
    fn called(&mut self, name: impl AsRef<OsStr>) -> &mut Self;

    /// Adds arguments. Unlike `args`, it knows that Windows's `cmd` reads its text unquoted.
    fn arguments(&mut self, words: &[impl AsRef<OsStr>]) -> &mut Self;

    /// Runs it in the place of this process. It returns only if that fails.
    fn replace_this_process(&mut self) -> io::Error;
}

/// What a detached process has of its caller's, beside the environment and the handles passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inherits {
    /// Its folder and its streams.
    Streams,
    Nothing,
}

pub struct Detached {
    pub pid: Pid,
    /// It could not leave the caller's Windows job object, and so may be ended with the caller.
    pub is_bound: bool,
}
