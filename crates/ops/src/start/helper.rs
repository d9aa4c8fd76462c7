//! A process beside a job's supervisor, for work that the supervisor must not wait for or answer for.
//!
//! It is this program run again. It reads what it is to do from the first line of a pipe, and the
//! supervisor then writes a line to that pipe for each piece of work.

use super::notifier::Notifier;
use super::terminal::Recorder;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, PipeWriter, Read, Write};
use std::process::Stdio;
use xjob_common::{JobId, Result, store};
use xjob_sys::descriptors::{self, write_fully};
use xjob_sys::stdio::Streams;
use xjob_sys::{command, process};

const FLAG: &str = "--xjob-helper";

#[derive(Serialize, Deserialize)]
pub(super) enum Helper {
    Notifier(JobId, Box<Notifier>),
    Recorder(Box<Recorder>),
}

impl Helper {
    /// Returns the pipe for the supervisor, which does not block, once the helper is at work.
    pub fn start(self) -> io::Result<PipeWriter> {
        let ((orders, mut pipe), (mut answer, answerer)) = (io::pipe()?, io::pipe()?);
        let mut command = command::own_program()?;
        xjob_sys::pty::start_session(&mut command, false);
        command
            .arg(FLAG)
            .stdin(orders)
            .stdout(answerer)
            .stderr(Stdio::null())
            .current_dir("/")
            .spawn()?;
        // It holds this process's copies of the helper's ends.
        drop(command);
        pipe.write_all(&store::json_line(&self)?)?;
        answer.read_exact(&mut [0])?;
        descriptors::set_nonblocking(&pipe).map(|()| pipe)
    }
}

/// If these arguments, which follow the program's name, are those of a supervisor or a helper,
/// this does that work and never returns. Every program that starts jobs must call it first.
pub fn run_if_detached(arguments: &[OsString]) {
    xjob_supervisor::run_if_supervisor(arguments);
    if arguments == [FLAG] {
        process::exit_now(u8::from(serve(Streams::STANDARD).is_err()));
    }
}

fn serve(streams: Streams) -> Result<()> {
    process::stand_in_as_supervisor()?;
    xjob_sys::signals::restore_defaults();
    descriptors::close_inherited()?;
    let mut lines = BufReader::new(streams.input.duplicate()?).lines();
    let helper = serde_json::from_str(&lines.next().transpose()?.unwrap_or_default())
        .map_err(io::Error::from)?;
    write_fully(streams.output, b"\n")?;
    descriptors::release_standard_streams();

    let lines = lines.map_while(io::Result::ok);
    match helper {
        Helper::Notifier(job, notifier) => notifier.serve(job, lines),
        Helper::Recorder(recorder) => {
            recorder.serve(lines);
            Ok(())
        }
    }
}
