//! Giving a call to a worker, and passing a cancellation on to it.

use super::Context;
use super::connection::HangUp;
use crate::exchange::{Order, RECEIPT, Reply};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Mutex;
use xjob_common::{Context as _, Error, ErrorKind, Result, store};
use xjob_sys::command::CommandOptions;
use xjob_sys::{Ignore, Pid, Signal};

/// Starting a process would hold up a reply that is on its way out.
const TIME_TO_REPLY: Duration = Duration::from_millis(1);

pub struct Dispatcher {
    pub program: PathBuf,
    /// Where the server was started. A folder of that path may have been made anew since.
    pub folder: Option<PathBuf>,
    pub arguments: Vec<OsString>,
    pub hang_up: HangUp,
    /// A worker that has been started ahead of the next call.
    pub next: Mutex<Option<Child>>,
}

/// Dropping it leaves the reply's output, and every event, unread.
pub struct Answered {
    pub reply: Reply,
    /// Absent once the client has gone.
    to_worker: Option<ChildStdin>,
    from_worker: Lines<BufReader<ChildStdout>>,
}

impl Dispatcher {
    pub async fn send(&self, order: &Order, context: &Context) -> Result<Answered> {
        if context.ct.is_cancelled() {
            return Err(cancelled());
        }
        let next = self.next.lock().await.take();
        let next = next.and_then(|mut it| matches!(it.try_wait(), Ok(None)).then_some(it));
        let mut worker = next.map_or_else(|| self.spawn(), Ok)?;
        let streams = worker.stdin.take().zip(worker.stdout.take());
        let (mut to_worker, from_worker) = streams.ok_or_else(no_reply)?;
        to_worker.write_all(&store::json_line(order)?).await.map_err(|_| no_reply())?;
        let mut from_worker = BufReader::new(from_worker).lines();
        let (line, to_worker) = tokio::select! {
            biased;
            () = context.ct.cancelled() => {
                if order.tool == "run_command" {
                    interrupt(&worker);
                }
                return Err(cancelled());
            }
            () = self.hang_up.happens() => {
                drop(to_worker);
                (from_worker.next_line().await, None)
            }
            line = from_worker.next_line() => (line, Some(to_worker)),
        };
        let reply = line?.and_then(|line| serde_json::from_str(&line).ok()).ok_or_else(no_reply)?;
        Ok(Answered { reply, to_worker, from_worker })
    }

    /// Call it after a reply. The next call then need not wait for a program to load.
    pub async fn start_next(self: Arc<Self>) {
        tokio::time::sleep(TIME_TO_REPLY).await;
        let mut next = self.next.lock().await;
        // A worker enters its folder anew by the path, which it cannot learn of one that has gone.
        if next.is_none() && self.folder.as_ref().is_some_and(|folder| folder.is_dir()) {
            *next = self.spawn().ok();
        }
    }

    fn spawn(&self) -> Result<Child> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        self.folder
            .as_ref()
            .filter(|folder| folder.is_dir())
            .map(|folder| command.current_dir(folder));
        // A client may end the server by signalling its group, and that must stop no job.
        command.as_std_mut().in_own_group();
        command.spawn().context(ErrorKind::Io, || format!("cannot run {}", self.program.display()))
    }
}

impl Answered {
    /// Has the output marked read, and adds the unread events.
    pub async fn accept(mut self, context: &Context) -> Reply {
        if let Some(mut to_worker) = self.to_worker.filter(|_| !context.ct.is_cancelled())
            && to_worker.write_all(RECEIPT).await.is_ok()
        {
            while let Ok(Some(line)) = self.from_worker.next_line().await {
                serde_json::from_str(&line).into_iter().for_each(|rider| self.reply.carry(rider));
            }
        }
        self.reply
    }
}

/// As for xrun, this stops the job that the worker waits for. A worker that has not been reaped
/// still has its pid.
fn interrupt(worker: &Child) {
    if let Some(pid) = worker.id().and_then(|id| Pid::try_from(id.cast_signed()).ok()) {
        pid.signal(Signal::TERMINATE).ignore("the worker may have finished");
    }
}

fn cancelled() -> Error {
    Error::new(ErrorKind::Io, "the call was cancelled")
}

fn no_reply() -> Error {
    let message = "the call ended without an answer; list_jobs shows whether it started a job";
    Error::new(ErrorKind::Io, message)
}
