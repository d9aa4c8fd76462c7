//! Whether a call's stdin was meant for its job.
//!
//! In `producer | xbg job` it was. In `while read line; do xbg job; done <list` it is the loop's,
//! and a job that read it would take the loop's lines away. A harness often leaves a pipe open
//! that never carries anything.

use crate::audience;
use std::time::Duration;
use xjob_sys::descriptors::bytes_waiting;
use xjob_sys::inspect::{self, Descriptor};
use xjob_sys::poll::Source;
use xjob_sys::stdio::FileKind;
use xjob_sys::tree::Process;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    /// Nothing suggests that there is any input.
    Nothing,
    /// It was piped or redirected into this very call.
    ForThisCall,
    /// Input is waiting, but whoever made the call can read it too.
    Shared,
}

/// `stdin` must be this process's own.
pub fn offer(stdin: Source) -> Offer {
    let kind = stdin.kind();
    if matches!(kind, FileKind::Terminal | FileKind::Other) {
        return Offer::Nothing;
    }
    let (has_data, parent) = (bytes_waiting(stdin) > 0, Process::ancestors().next());
    let is_from_shell =
        || kind == FileKind::Pipe && parent.as_ref().is_some_and(|it| audience::is_shell(it.pid));
    if !has_data && !is_from_shell() {
        Offer::Nothing
    } else if parent.is_some_and(|parent| can_read(&parent, stdin) == Some(false)) {
        Offer::ForThisCall
    } else if has_data {
        Offer::Shared
    } else {
        Offer::Nothing
    }
}

/// `None` if the system does not tell.
fn can_read(parent: &Process, stdin: Source) -> Option<bool> {
    if cfg!(windows) {
        // Whoever makes a pipe for its child keeps only the other end.
        return stdin.maker().map(|maker| maker != parent.pid);
    }
    let stdin = inspect::file_at(inspect::own_pid(), Descriptor::STDIN)?;
    let is_stdin = |descriptor| inspect::file_at(parent.pid, descriptor).as_ref() == Some(&stdin);
    if is_stdin(Descriptor::STDIN) {
        return Some(true);
    }
    // A shell has a pipeline's pipe open for a moment after it has started the reader.
    for pause in [1, 3, 10, 30] {
        let mut open = inspect::descriptors(parent.pid)?.into_iter();
        if !open.any(|it| is_stdin(it) && !inspect::is_writable(parent.pid, it)) {
            return Some(false);
        } else if stdin.has_path() {
            // A program keeps the file that it gives as stdin, and does not mean to read it.
            return Some(audience::is_shell(parent.pid));
        }
        std::thread::sleep(Duration::from_millis(pause));
    }
    Some(true)
}
