//! Slurm's list of the user's jobs. Slurm announces nothing, so it must be asked again and again.
//!
//! The drivers of one job directory share each answer through a file. Whichever finds it too old, and
//! gets its lock, asks for all of them.

use crate::link::{Link, Result, Trouble};
use crate::wrapper::marks::Verdict;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use xjob_common::Home;
use xjob_common::ids::Key;
use xjob_common::remote::{Destination, Fate, RemoteName};
use xjob_common::store::{self, Lock};
use xjob_common::time::Timestamp;
use xjob_sys::{Exit, Ignore};

/// Slurm's own clients give up after ten seconds, unless the cluster has raised that.
pub const LONGEST_CALL: Duration = Duration::from_secs(25);
/// A size of none leaves a field uncut. The reason comes last, since it may hold anything.
const FORMAT: &str = "--Format=Name:|,JobID:|,State:|,exit_code:|,BatchHost:|,Reason:";

pub struct List {
    path: PathBuf,
    /// It stands in for the file where that cannot be written.
    own: Option<Answer>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub asked_at: Timestamp,
    /// The lines of xjob's jobs, or why there are none.
    pub lines: Result<String, String>,
}

#[derive(Debug, PartialEq)]
pub struct Entry<'a> {
    pub id: &'a str,
    pub state: &'a str,
    pub exit: Option<Exit>,
    pub host: Option<&'a str>,
    pub reason: &'a str,
}

impl List {
    pub fn of(home: &Home, destination: &Destination) -> Self {
        let variables = destination.client_variables.iter().filter(|(name, _)| name != "PATH");
        let values =
            variables.map(|(_, value)| value.as_ref().map_or(&[][..], |it| it.as_encoded_bytes()));
        // Another squeue may be another cluster's.
        let squeue = crate::client::find(destination, "squeue").unwrap_or_default();
        let cluster = Key::of_bytes(values.chain([squeue.as_os_str().as_encoded_bytes()]));
        Self { path: home.slurm_lists().join(cluster.to_string()), own: None }
    }

    fn latest(&self) -> Option<Answer> {
        let stored = std::fs::read(&self.path).ok().and_then(|it| serde_json::from_slice(&it).ok());
        let age = |answer: &Answer| Timestamp::now().distance_to(answer.asked_at);
        stored.into_iter().chain(self.own.clone()).min_by_key(age)
    }

    /// The latest answer, after asking for a new one if that is older than `period` and nobody else is.
    pub fn answer(
        &mut self,
        link: &mut Link,
        mut squeue: Command,
        period: Duration,
    ) -> Result<Option<Answer>> {
        let is_fresh = |answer: &Answer| Timestamp::now().distance_to(answer.asked_at) < period;
        if let Some(answer) = self.latest().filter(is_fresh) {
            return Ok(Some(answer));
        }
        let lock = store::open_to_append(&self.path.with_extension("lock"));
        let is_own_turn =
            lock.as_ref().map_or(Ok(true), |it| store::try_lock(it, Lock::Exclusive))?;
        let latest = self.latest();
        // A driver that has been suspended may hold the lock for good.
        let is_given_up =
            |it: &Answer| Timestamp::now().distance_to(it.asked_at) > LONGEST_CALL * 3;
        if latest.as_ref().is_some_and(is_fresh)
            || !is_own_turn && !latest.as_ref().is_some_and(is_given_up)
        {
            return Ok(latest);
        }
        let asked_at = Timestamp::now();
        squeue.args(["--noheader", "--all", "--states=all", "--me", FORMAT]);
        let lines = match link.call(squeue, &[], LONGEST_CALL).and_then(|it| it.or_lost()) {
            Ok(answer) => {
                let is_ours = |line: &&str| line.starts_with(RemoteName::PREFIX);
                Ok(answer.text().lines().filter(is_ours).collect::<Vec<_>>().join("\n"))
            }
            Err(Trouble::Lost(why)) => Err(why),
            Err(trouble) => return Err(trouble),
        };
        let answer = self.own.insert(Answer { asked_at, lines });
        store::replace(&self.path, &store::json_line(answer)?)
            .ignore("each driver then asks for itself");
        Ok(self.own.clone())
    }
}

pub fn entry<'a>(lines: &'a str, name: &RemoteName) -> Option<Entry<'a>> {
    let fields = |line: &'a str| {
        <[&str; 6]>::try_from(line.splitn(6, '|').map(str::trim).collect::<Vec<_>>()).ok()
    };
    let [_, id, state, status, host, reason] =
        lines.lines().filter_map(fields).find(|fields| fields[0] == name.as_str())?;
    // It is the status as `wait` gives it, and newer releases may write it as `CODE:SIGNAL`.
    let as_wait_gives =
        || status.parse::<u32>().ok().map(|it| format!("{}:{}", it >> 8, it & 0x7f));
    let exit = exit(&as_wait_gives().unwrap_or(status.into()));
    let host = Some(host).filter(|host| !["", "n/a", "(null)"].contains(host));
    Some(Entry { id, state, exit, host, reason })
}

/// Reads `CODE:SIGNAL`.
pub fn exit(text: &str) -> Option<Exit> {
    match text.trim().split_once(':')? {
        (code, "0") => code.parse().ok().map(Exit::Code),
        (_, signal) => signal.parse().ok().map(Exit::Signal),
    }
}

/// `None` for a job that is not over, as any is whose state is not known here.
pub fn verdict(state: &str, exit: Option<Exit>) -> Option<Verdict> {
    // sacct adds who has cancelled it.
    let fate = match state.split_whitespace().next()? {
        "COMPLETED" | "FAILED" => return Some(Verdict { exit, ..Verdict::default() }),
        "CANCELLED" => Fate::Cancelled,
        "PREEMPTED" => Fate::Preempted,
        "TIMEOUT" | "DEADLINE" => Fate::TimeLimit,
        "OUT_OF_MEMORY" => Fate::OutOfMemory,
        "NODE_FAIL" | "BOOT_FAIL" => Fate::NodeFailed,
        _ => return None,
    };
    Some(Verdict::of(fate, state))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_found_by_its_whole_name_and_its_status_is_read_in_either_form() {
        let lines =
            "xjob-a1|7|RUNNING|0|n/a|x\nxjob-a|8|FAILED|768|node1|a | b\nxjob-b|9|FAILED|0:9|n|";
        let found = |name: &str| entry(lines, &name.parse().unwrap());
        let exit = Some(Exit::Code(3));
        assert_eq!(
            found("xjob-a"),
            Some(Entry { id: "8", state: "FAILED", exit, host: Some("node1"), reason: "a | b" })
        );
        assert_eq!(found("xjob-b").unwrap().exit, Some(Exit::Signal(xjob_sys::Signal::KILL)));
        assert_eq!((found("xjob-a1").unwrap().host, found("xjob-c")), (None, None));
    }
}
