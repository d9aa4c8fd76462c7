use super::{HANG, Ran, eventually};
#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process_group};
use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Instant;

/// A snippet that is still running. Dropping it kills its process group.
pub struct Call {
    snippet: String,
    child: Child,
    deadline: Instant,
    stdout: Stream,
    stderr: Stream,
}

/// Read on a thread, so that a full pipe holds nothing up and a wait can be given up.
struct Stream {
    pieces: Receiver<Vec<u8>>,
    bytes: Vec<u8>,
}

impl Stream {
    fn of(mut source: impl Read + Send + 'static) -> Self {
        let (sender, pieces) = channel();
        std::thread::spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            // A terminal ends with an error where a pipe ends with 0.
            while let Ok(length @ 1..) = source.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        });
        Self { pieces, bytes: Vec::new() }
    }

    fn read_more(&mut self, deadline: Instant) -> Result<(), RecvTimeoutError> {
        let piece = self.pieces.recv_timeout(deadline.saturating_duration_since(Instant::now()))?;
        self.bytes.extend(piece);
        Ok(())
    }

    fn reaches_its_end(&mut self, deadline: Instant) -> bool {
        loop {
            if let Err(error) = self.read_more(deadline) {
                return error == RecvTimeoutError::Disconnected;
            }
        }
    }

    fn so_far(&mut self) -> String {
        self.bytes.extend(self.pieces.try_iter().flatten());
        super::ran::abridged(&String::from_utf8_lossy(&self.bytes))
    }
}

impl Call {
    pub fn piped(command: &mut Command, snippet: &str) -> Self {
        Self::reading(Stdio::null(), command, snippet)
    }

    pub fn reading(stdin: impl Into<Stdio>, command: &mut Command, snippet: &str) -> Self {
        let mut child =
            command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, stderr) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
        Self::new(child, snippet, stdout, stderr)
    }

    pub(super) fn new(
        child: Child,
        snippet: &str,
        stdout: impl Read + Send + 'static,
        stderr: impl Read + Send + 'static,
    ) -> Self {
        let (stdout, stderr) = (Stream::of(stdout), Stream::of(stderr));
        Self { snippet: snippet.to_owned(), child, deadline: Instant::now() + HANG, stdout, stderr }
    }

    /// For a snippet that computes for seconds, and so for much longer on a busy machine.
    #[cfg(unix)]
    pub fn with_patience(mut self) -> Self {
        self.deadline += HANG * 9;
        self
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Blocks until stdout has had this text.
    #[track_caller]
    pub fn await_output(&mut self, text: &str) {
        while !String::from_utf8_lossy(&self.stdout.bytes).contains(text) {
            if self.stdout.read_more(self.deadline).is_err() {
                self.give_up(&format!("never printed {text:?}"));
            }
        }
    }

    /// Signals its process group, as a terminal or a harness would.
    #[cfg(unix)]
    pub fn signal(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.child), signal).unwrap();
    }

    #[track_caller]
    pub fn finish(mut self) -> Ran {
        if !(self.stdout.reaches_its_end(self.deadline)
            && self.stderr.reaches_its_end(self.deadline))
        {
            self.give_up("hangs");
        }
        eventually("the snippet exits", || self.child.try_wait().unwrap().is_some());
        let (status, stdout) = (self.child.wait().unwrap(), std::mem::take(&mut self.stdout.bytes));
        Ran::new(&self.snippet, status, stdout, &self.stderr.bytes)
    }

    #[track_caller]
    fn give_up(&mut self, problem: &str) -> ! {
        let (stdout, stderr) = (self.stdout.so_far(), self.stderr.so_far());
        panic!("{problem}\n$ {}\n--- stdout\n{stdout}\n--- stderr\n{stderr}", self.snippet)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        // Until it is reaped, its pid can name no other group.
        if let Ok(None) = self.child.try_wait() {
            #[cfg(unix)]
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
