//! A process beside a job's supervisor, for work that the supervisor must not wait for or answer for.
//!
//! It is this program run again. It reads what it is to do from the first line of a pipe, and the
//! supervisor then writes a line to that pipe for each piece of work.

use super::notifier::Notifier;
use super::terminal::Recorder;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use xjob_common::{JobId, Result, store};
use xjob_sys::StatusCode;
use xjob_sys::command::{Handle, Inherits, receive_handles, start_detached};
use xjob_sys::pipe;
use xjob_sys::{descriptors, process};

const FLAG: &str = "--xjob-helper";

#[derive(Serialize, Deserialize)]
pub(super) enum Helper {
    Notifier(JobId, Box<Notifier>),
    Recorder(Box<Recorder>),
}

impl Helper {
    /// Returns the pipe for the supervisor, which does not block, once the helper is at work.
    pub fn start(self) -> io::Result<pipe::Writer> {
        let ((orders, mut pipe), (mut answer, answerer)) = (pipe::pair()?, pipe::pair()?);
        start_detached(FLAG, vec![Handle::of(orders), Handle::of(answerer)], Inherits::Nothing)?;
        pipe.write_all(&store::json_line(&self)?)?;
        answer.read_exact(&mut [0])?;
        descriptors::set_nonblocking(&pipe).map(|()| pipe)
    }
}

/// If these arguments, which follow the program's name, are those of a supervisor or a helper,
/// this does that work and never returns. Every program that starts jobs must call it first.
pub fn run_if_detached(arguments: &[OsString]) {
    xjob_supervisor::run_if_supervisor(arguments);
    if let [flag, handles] = arguments
        && flag == FLAG
    {
        process::exit_now(StatusCode::from(serve(&handles.to_string_lossy()).is_err()));
    }
}

fn serve(handles: &str) -> Result<()> {
    process::stand_in_as_supervisor()?;
    xjob_sys::signals::restore_defaults();
    let handles = <[Handle; 2]>::try_from(receive_handles(handles)?);
    let [orders, answerer] = handles.map_err(|_| io::Error::from(io::ErrorKind::InvalidInput))?;
    descriptors::close_inherited()?;
    let mut lines = BufReader::new(orders.open::<pipe::Reader>()).lines();
    let helper = serde_json::from_str(&lines.next().transpose()?.unwrap_or_default())
        .map_err(io::Error::from)?;
    answerer.open::<pipe::Writer>().write_all(b"\n")?;

    let lines = lines.map_while(io::Result::ok);
    match helper {
        Helper::Notifier(job, notifier) => notifier.serve(job, lines),
        Helper::Recorder(recorder) => {
            recorder.serve(lines);
            Ok(())
        }
    }
}
