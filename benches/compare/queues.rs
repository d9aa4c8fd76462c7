//! The job queues that serve as peers. Each is private to the benchmark, and ends with its row.

use crate::Result;
use crate::bench::{self, Bench};
use std::process::Command;

/// More than any row runs at once.
const MANY_SLOTS: u32 = 100;

pub struct Queue<'a> {
    bench: &'a Bench,
    pub name: &'static str,
}

impl<'a> Queue<'a> {
    /// Those that are installed, nq first.
    pub fn all(bench: &'a Bench) -> Result<Vec<Self>> {
        Self::with_slots(bench, MANY_SLOTS)
    }

    /// nq always has one slot for each folder.
    pub fn with_slots(bench: &'a Bench, slots: u32) -> Result<Vec<Self>> {
        let installed =
            ["nq", "tsp", "pueue"].into_iter().filter(|name| bench.peer(name, &[]).is_some());
        installed.map(|name| Self { bench, name }.opened(&slots.to_string())).collect()
    }

    fn opened(self, slots: &str) -> Result<Self> {
        if self.name == "tsp" {
            bench::run_and_leave(&mut self.command(&["-S", slots]))?;
        } else if self.name == "pueue" {
            let daemon = "pueued -d >/dev/null 2>&1; for _ in $(seq 99); do pueue parallel $0 && exit; sleep 0.1; done";
            bench::run_and_leave(self.bench.shell(daemon).arg(slots))?;
        }
        Ok(self)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.bench.command(self.name.as_ref(), arguments);
        command.env("TS_SOCKET", "./tsp.sock").env("TMPDIR", self.bench.file(""));
        command.env("NQDIR", "nq");
        command
    }

    /// Clears away the jobs that have ended, each of which would slow later calls.
    pub fn forget_jobs(&self) -> Result {
        match self.name {
            "nq" => {
                let aside = tempfile::tempdir_in(self.bench.file(""))?.keep();
                Ok(std::fs::rename(self.bench.file("nq"), aside)?)
            }
            "tsp" => bench::run_and_leave(&mut self.command(&["-C"])).map(drop),
            _ => bench::run_and_leave(&mut self.command(&["clean"])).map(drop),
        }
    }

    /// Starts a program in the background, and prints its id.
    pub fn add(&self, words: &[&str]) -> Command {
        let pueue: &[&str] = &["add", "--print-task-id", "--escape", "--"];
        self.command(&[if self.name == "pueue" { pueue } else { &[] }, words].concat())
    }
}

impl Drop for Queue<'_> {
    fn drop(&mut self) {
        match self.name {
            "tsp" => drop(self.command(&["-K"]).output()),
            "pueue" => drop(self.command(&["shutdown"]).output()),
            _ => drop(std::fs::remove_dir_all(self.bench.file("nq"))),
        }
    }
}
