//! The wrapper's marks in a job's output, and what they add up to.
//!
//! A mark is the byte 0x1e, the attempt's name, some words and a line feed. It is written at once, so it
//! is never split, but it may stand in the middle of a line of the command's.

use serde::{Deserialize, Serialize};
use xjob_common::remote::{Fate, NamedSignal, Outcome, RemoteName};
use xjob_common::state::exit_status;
use xjob_sys::{Exit, StatusCode};

const START: u8 = 0x1e;
const LONGEST_WORDS: usize = 40;

pub struct Marks {
    prefix: Vec<u8>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Output(&'a [u8]),
    Mark(&'a str),
}

impl Marks {
    pub fn of(name: &RemoteName) -> Self {
        Self { prefix: [&[START], name.as_str().as_bytes(), b" "].concat() }
    }

    /// The first piece and its length. `None` if the bytes are none, or may be the start of a mark.
    pub fn first_piece<'a>(&self, bytes: &'a [u8]) -> Option<(Piece<'a>, usize)> {
        let may_be_mark = |&at: &usize| self.prefix.iter().zip(&bytes[at..]).all(|(a, b)| a == b);
        let mut starts = memchr::memchr_iter(START, bytes).filter(may_be_mark);
        let length = match starts.next().unwrap_or(bytes.len()) {
            0 => {
                let rest = bytes.get(self.prefix.len()..)?;
                match memchr::memchr(b'\n', &rest[..rest.len().min(LONGEST_WORDS)]) {
                    Some(end) => {
                        let words = str::from_utf8(&rest[..end]).unwrap_or_default();
                        return Some((Piece::Mark(words), self.prefix.len() + end + 1));
                    }
                    None if rest.len() < LONGEST_WORDS => return None,
                    None => starts.next().unwrap_or(bytes.len()),
                }
            }
            length => length,
        };
        Some((Piece::Output(&bytes[..length]), length))
    }
}

/// What the marks have told so far. It is part of a bookmark, since no mark is read twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub has_started: bool,
    /// The number of the last beat.
    pub beat: u64,
    has_timed_out: bool,
    signalled: Option<Signalled>,
    end: Option<End>,
}

/// The wrapper has had a signal too, so the command may not have ended by itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Signalled {
    Term,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum End {
    Code(StatusCode),
    Signal(NamedSignal),
    NoSleep,
    NoFolder,
    NoCommand,
}

/// What an engine says of an attempt that is over.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub fate: Option<Fate>,
    pub detail: String,
    /// That of the wrapper, which is the command's unless something has killed the wrapper itself.
    pub exit: Option<Exit>,
}

impl Verdict {
    pub fn of(fate: Fate, detail: impl Into<String>) -> Self {
        Self { fate: Some(fate), detail: detail.into(), exit: None }
    }
}

/// For the errors of a start. A driver that did not submit the work does not know them.
#[derive(Default)]
pub struct Names {
    pub program: Option<String>,
    pub folder: Option<String>,
}

impl Names {
    pub fn of(work: Option<&xjob_common::remote::protocol::Work>) -> Self {
        let program = work.and_then(|work| work.words.first()).map(|it| it.display().to_string());
        Self { program, folder: work.map(|work| work.folder.display().to_string()) }
    }
}

impl Progress {
    pub fn take(&mut self, mark: &str) {
        match mark.split_whitespace().collect::<Vec<_>>()[..] {
            ["start"] => self.has_started = true,
            ["beat", number] => self.beat = number.parse().unwrap_or(self.beat),
            ["timeout"] => self.has_timed_out = true,
            ["signalled", "TERM"] => self.signalled = Some(Signalled::Term),
            ["signalled", _] => self.signalled = Some(Signalled::Other),
            ["end", code, ref signal @ ..] => {
                let signal = signal.first().and_then(|name| name.parse().ok()).map(End::Signal);
                self.end = signal.or(code.parse().ok().map(End::Code));
            }
            ["no-sleep"] => self.end = Some(End::NoSleep),
            ["no-folder"] => self.end = Some(End::NoFolder),
            ["no-command"] => self.end = Some(End::NoCommand),
            _ => {}
        }
    }

    /// No more output follows.
    pub fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    /// The command has ended, and no signal from outside had a part in that.
    pub fn has_ended_unasked(&self) -> bool {
        self.has_ended() && self.signalled.is_none()
    }

    /// `is_stopping` says that this xjob has been asked to stop the job.
    pub fn outcome(&self, verdict: Verdict, is_stopping: bool, names: &Names) -> Outcome {
        let refusal = |why: String| Outcome::not_started(exit_status::OWN_FAILURE, why);
        let exit = match self.end {
            Some(End::Code(code)) => Some(Exit::Code(code)),
            Some(End::Signal(NamedSignal(signal))) => Some(Exit::Signal(signal)),
            Some(End::NoSleep) => return refusal("there is no `sleep` there; install it".into()),
            Some(End::NoFolder) => {
                let folder = names.folder.as_deref().unwrap_or("its folder");
                return refusal(format!(
                    "cannot enter {folder} there; make it, or give --remote-dir"
                ));
            }
            Some(End::NoCommand) => {
                let program = names.program.as_deref().unwrap_or("its program");
                let why = format!("{program}: command not found");
                return Outcome::not_started(exit_status::NOT_FOUND, why);
            }
            None => verdict.exit,
        };
        let was_cut_short = self.signalled == Some(Signalled::Term);
        let fate = match verdict.fate {
            Some(Fate::NotStarted) if !is_stopping => return refusal(verdict.detail),
            _ if self.has_timed_out => Some(Fate::TimedOut),
            None | Some(Fate::Cancelled | Fate::NotStarted | Fate::Unknown)
                if is_stopping && !self.has_ended_unasked() =>
            {
                Some(Fate::Stopped)
            }
            // A trap may have exited 0 for a preemption that the engine has since forgotten.
            Some(Fate::Unknown) if was_cut_short && exit == Some(Exit::Code(0)) => {
                return Outcome::of(
                    Fate::Unknown,
                    "it got TERM, and the engine no longer says why",
                );
            }
            Some(Fate::Unknown | Fate::NotStarted) | None => {
                exit.is_none().then_some(Fate::Unknown)
            }
            fate => fate,
        };
        Outcome { fate, detail: verdict.detail, ..Outcome::default() }.with_exit(exit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_taken_out_wherever_they_stand_and_however_the_bytes_arrive() {
        let marks = Marks::of(&"xjob-a".parse().unwrap());
        let long = format!("\x1exjob-a {}\n", "x".repeat(LONGEST_WORDS));
        let wire = format!(
            "\x1exjob-a start\nhalf\x1exjob-a beat 1\n \x1e\x1exjob-b x\n{long}\x1exjob-a end 3\n"
        );
        for step in 1..=wire.len() {
            let (mut waiting, mut output, mut found) = (Vec::new(), Vec::new(), Vec::new());
            for bytes in wire.as_bytes().chunks(step) {
                waiting.extend(bytes);
                while let Some((piece, length)) = marks.first_piece(&waiting) {
                    match piece {
                        Piece::Output(bytes) => output.extend(bytes),
                        Piece::Mark(words) => found.push(words.to_owned()),
                    }
                    waiting.drain(..length);
                }
            }
            assert_eq!(
                String::from_utf8(output).unwrap(),
                format!("half \x1e\x1exjob-b x\n{long}")
            );
            assert_eq!(found, ["start", "beat 1", "end 3"]);
        }
    }

    #[test]
    fn a_job_that_was_cut_short_never_passes_and_one_that_had_ended_keeps_its_status() {
        let outcome = |marks: &[&str], fate, is_stopping| {
            let mut progress = Progress::default();
            marks.iter().for_each(|mark| progress.take(mark));
            let verdict = Verdict { fate, ..Verdict::default() };
            let outcome = progress.outcome(verdict, is_stopping, &Names::default());
            (outcome.fate, outcome.exit_code)
        };
        let (trapped, forgotten) = (["start", "signalled TERM", "end 0"], Some(Fate::Unknown));
        assert_eq!(
            outcome(&trapped, Some(Fate::Preempted), false),
            (Some(Fate::Preempted), Some(0))
        );
        assert_eq!(outcome(&trapped, forgotten, false), (forgotten, None));
        assert_eq!(outcome(&trapped, None, true), (Some(Fate::Stopped), Some(0)));
        assert_eq!(outcome(&trapped, None, false), (None, Some(0)));
        assert_eq!(outcome(&["start", "end 3"], forgotten, true), (None, Some(3)));
        assert_eq!(outcome(&["start"], forgotten, false), (forgotten, None));
        assert_eq!(
            outcome(&["start", "timeout", "end 0"], None, false),
            (Some(Fate::TimedOut), Some(0))
        );
        assert_eq!(outcome(&[], Some(Fate::Cancelled), true), (Some(Fate::Stopped), None));
    }
}
