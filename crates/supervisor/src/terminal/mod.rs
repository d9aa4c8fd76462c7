//! What a named terminal's supervisor knows of its shell, and of the guest that runs there.

pub mod interrupting;
mod keys;
pub mod marks;
pub mod variables;

use crate::clients::ClientId;
use interrupting::Interrupting;
use keys::PendingKeys;
use marks::Marks;
use std::io::PipeWriter;
use std::time::Instant;
use variables::Variables;
use xjob_common::JobId;
use xjob_common::state::Activity;
use xjob_common::terminal::GuestEnd;
use xjob_common::units::Delay;
use xjob_sys::Pid;
use xjob_sys::poll::earliest;
use xjob_sys::tree::{Nested, Process, Table};
use xjob_text::Offset;
use xjob_text::terminal::Trail;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// The shell has shown no prompt yet.
    Starting,
    AtPrompt,
    /// A prompt is due. If none has come by then, the shell is taken to be reading all the same.
    BeforePrompt(Instant),
    /// The prompt is being made, and what is typed before the line editor runs is echoed twice.
    /// A shell that has started none by then has none.
    Prompting(Instant),
    /// The shell has been asked to set a half-typed line aside, and must have done so by then.
    Keeping(Instant),
    /// The line that runs the guest's command has been typed, and must start by then.
    Triggered(Instant),
    /// A person has entered a command. Its output is held until its guest comes, or until then.
    Adopting(Instant),
    Running,
    OutputOver,
}

pub struct Guest {
    /// Absent once its supervisor has gone.
    pub client: Option<ClientId>,
    pub id: JobId,
    pub command: String,
    pub expect_quiet: bool,
    /// Where its output will go, until that starts.
    pub feed: Option<PipeWriter>,
    /// Sent before its command had started.
    pub early_input: Vec<u8>,
    /// It has been sent input, some of which it may leave unread.
    pub has_input: bool,
    /// The grace, once it has been asked to stop.
    pub stop: Option<Delay>,
    pub interrupting: Option<Interrupting>,
    /// It is told once its processes have gone, if it is being stopped, and it has all its output.
    pub end: Option<GuestEnd>,
}

/// A shell that is not the supervisor's own child, but runs below bubblewrap.
#[derive(Clone, Copy)]
pub struct Wrapped {
    pub shell: Pid,
    /// The process group of bubblewrap's own processes.
    pub wrapper: Pid,
}

pub struct Terminal {
    pub wrapped: Option<Wrapped>,
    pub marks: Marks,
    pub phase: Phase,
    pub guest: Option<Guest>,
    pub cwd: Option<String>,
    /// To the process that makes jobs of typed commands. It does not block.
    pub clerk: PipeWriter,
    pub keys: PendingKeys,
    pub variables: Variables,
    /// Where in the log the echo of the command that is being typed begins.
    pub echo_start: Option<Offset>,
    /// The running command's text must not be stored.
    pub is_private: bool,
    /// Of the running command's last pipeline, if one failed.
    pub stages: Vec<u8>,
    /// Of the running command's output.
    pub trail: Trail,
    /// What ran in the background when the last command ended.
    pub older: Vec<Process>,
    /// With its reason, as the guest last heard.
    pub told_activity: (Activity, Option<String>),
}

impl Terminal {
    pub fn new(secret: &str, clerk: PipeWriter, variables: Variables) -> Self {
        let (marks, phase) = (Marks::new(secret), Phase::Starting);
        Self {
            wrapped: None,
            marks,
            phase,
            guest: None,
            cwd: None,
            clerk,
            variables,
            echo_start: None,
            is_private: false,
            stages: Vec::new(),
            keys: PendingKeys::default(),
            trail: Trail::default(),
            older: Vec::new(),
            told_activity: Default::default(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.guest.is_some() || self.is_running_command()
    }

    pub fn is_running_command(&self) -> bool {
        matches!(self.phase, Phase::Adopting(_) | Phase::Running | Phase::OutputOver)
    }

    /// No more of the shell's output may be dealt with for now.
    pub fn is_holding(&self) -> bool {
        matches!(self.phase, Phase::Adopting(_))
    }

    pub fn is_guest(&self, client: ClientId) -> bool {
        self.guest.as_ref().is_some_and(|guest| guest.client == Some(client))
    }

    /// At any other time, the shell itself would read it.
    pub fn takes_guest_input(&self) -> bool {
        self.phase == Phase::Running && self.guest.as_ref().is_some_and(|guest| guest.end.is_none())
    }

    pub fn deadline(&self) -> Option<Instant> {
        let phase = match self.phase {
            Phase::BeforePrompt(at)
            | Phase::Prompting(at)
            | Phase::Keeping(at)
            | Phase::Triggered(at)
            | Phase::Adopting(at) => Some(at),
            _ => None,
        };
        let interrupting = self.guest.as_ref().and_then(|guest| guest.interrupting.as_ref());
        earliest([phase, interrupting.map(Interrupting::deadline)])
    }

    pub fn older_groups(&self) -> Vec<Pid> {
        self.older.iter().filter_map(|process| process.group).collect()
    }

    fn processes(&self, table: &Table) -> Vec<Process> {
        let mut processes = table.below(Pid::current(), Nested::SupervisorsOnly);
        processes.retain(|process| self.wrapped.is_none_or(|it| process.group != Some(it.wrapper)));
        processes
    }

    pub fn note_older(&mut self, shell: Pid) {
        self.older = self.processes(&Table::read());
        self.older.retain(|process| process.group != Some(shell));
    }

    /// Those that have started since the last command ended, and not from one that ran then.
    pub fn command_processes(&self, shell: Pid) -> Vec<Process> {
        let table = Table::read();
        let is_older = |process: &&Process| {
            self.older.iter().any(|older| (older.pid, older.birth) == (process.pid, process.birth))
        };
        let mut processes = self.processes(&table);
        let with_young = |older: &Process| {
            table
                .below(older.pid, Nested::Enter)
                .into_iter()
                .map(|young| young.pid)
                .chain([older.pid])
        };
        let others: Vec<Pid> =
            processes.iter().filter(is_older).flat_map(with_young).chain([shell]).collect();
        // With no command left, the shell's own group is its prompt's helpers.
        let has_ended = self.guest.as_ref().is_some_and(|guest| guest.end.is_some());
        processes.retain(|process| {
            !(others.contains(&process.pid) || has_ended && process.group == Some(shell))
        });
        processes
    }
}
