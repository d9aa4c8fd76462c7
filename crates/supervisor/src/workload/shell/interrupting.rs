//! Ending one command of a terminal: Ctrl-C, then TERM, then KILL, and at last its shell.

use std::time::{Duration, Instant};
use xjob_common::units::Delay;
use xjob_sys::poll::{earliest, is_due};
use xjob_sys::tree::{Process, signal_groups};
use xjob_sys::{Pid, Signal};

const INTERRUPT_PATIENCE: Duration = Duration::from_secs(1);
/// How long the shell gets to show a prompt once its command's processes have been killed.
const SHELL_PATIENCE: Duration = Duration::from_secs(1);
/// A Ctrl-C can cut short the hook that marks the prompt. Another makes zsh run it again.
const INTERRUPT_AGAIN: Duration = Duration::from_millis(300);
const SWEEP_INTERVAL: Duration = Duration::from_millis(20);

pub enum Order {
    Wait,
    /// Type Ctrl-C, and keep the shell from going on to the next command of a list.
    Interrupt,
    RestartShell,
    Over,
}

pub struct Interrupting {
    terminate_at: Option<Instant>,
    kill_at: Option<Instant>,
    killing_since: Option<Instant>,
    interrupted_at: Option<Instant>,
    next_sweep: Instant,
}

impl Interrupting {
    pub fn begin(grace: Delay) -> Self {
        let (now, patience) = (
            Instant::now(),
            grace.duration().map_or(INTERRUPT_PATIENCE, |grace| INTERRUPT_PATIENCE.min(grace / 2)),
        );
        Self {
            terminate_at: Some(now + patience),
            kill_at: grace.deadline(),
            killing_since: None,
            interrupted_at: None,
            next_sweep: now,
        }
    }

    pub fn hurry(&mut self, grace: Delay) {
        self.kill_at = earliest([self.kill_at, grace.deadline()]);
    }

    pub fn deadline(&self) -> Instant {
        self.next_sweep
    }

    /// `processes` are the command's, and `is_at_prompt` says that the shell has finished with it.
    pub fn advance(&mut self, shell: Pid, processes: &[Process], is_at_prompt: bool) -> Order {
        self.next_sweep = Instant::now() + SWEEP_INTERVAL;
        let signal = |signal| {
            let (with_shell, others): (Vec<_>, Vec<_>) =
                processes.iter().partition(|process| process.group == Some(shell));
            with_shell.into_iter().for_each(|process| process.signal(signal));
            signal_groups(others, signal);
        };
        let has_lasted =
            |patience| self.killing_since.is_some_and(|since| since.elapsed() > patience);
        let step = if is_at_prompt
            && (processes.is_empty() || has_lasted(crate::LONGEST_KILL - SHELL_PATIENCE))
        {
            return Order::Over;
        } else if !is_at_prompt && has_lasted(SHELL_PATIENCE) {
            signal(Signal::KILL);
            return Order::RestartShell;
        } else if self.interrupted_at.is_none() {
            Order::Interrupt
        } else if is_due(self.kill_at) && self.killing_since.is_none() {
            // A sweep before the kill, or it could reach the shell while that marks its prompt.
            self.killing_since = Some(Instant::now());
            Order::Interrupt
        } else if is_due(self.kill_at) {
            signal(Signal::KILL);
            let is_recent = self.interrupted_at.is_some_and(|at| at.elapsed() < INTERRUPT_AGAIN);
            if is_recent { Order::Wait } else { Order::Interrupt }
        } else if self.terminate_at.take_if(|at| is_at_prompt || is_due(Some(*at))).is_some() {
            [Signal::TERMINATE, Signal::CONTINUE].into_iter().for_each(signal);
            Order::Wait
        } else {
            Order::Wait
        };
        if matches!(step, Order::Interrupt) {
            self.interrupted_at = Some(Instant::now());
        }
        if is_at_prompt { Order::Wait } else { step }
    }
}
