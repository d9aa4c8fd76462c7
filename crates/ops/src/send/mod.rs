//! Typing into a job, and waiting for what it answers.

mod echo;

use crate::caller::Caller;
use crate::check::USUAL_CONDITION_WAIT;
use crate::gate::{self, Asking};
use crate::preview::PreviewOptions;
use crate::show::{Output, Shown};
use crate::subscription::Alarm;
use crate::wait::{self, Outcome, Quorum, Watch};
use crate::{screen, terminals};
use echo::Typed;
use std::time::{Duration, Instant};
use xjob_common::control::{Checks, Connection, Reply, Request};
use xjob_common::recipe::Conditions;
use xjob_common::spec::Stdin;
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Job, Result};
use xjob_policy::{Call, Command};
use xjob_report::Woke;
use xjob_settings::Settings;
use xjob_sys::pty::{InputMode, LONGEST_LINE};
use xjob_text::Offset;
use xjob_text::keys::Key;

pub const LONGEST_TEXT: usize = 1 << 20;

/// A program that reads single keys takes those that come closer together for a paste, or for a chord.
const KEY_PAUSE: Duration = Duration::from_millis(150);
const LONGEST_TIME_TO_READ: Duration = Duration::from_secs(1);

pub struct SendRequest {
    pub text: Vec<u8>,
    /// Press Enter after the text, and before the keys.
    pub enter: bool,
    pub keys: Vec<Key>,
    pub eof: bool,
    /// Only the output after the input counts for them.
    pub conditions: Conditions,
    pub max_wait: Option<Delay>,
    pub preview: PreviewOptions,
    pub asking: Asking,
}

/// The report has a preview only if there was something to wait for.
pub fn send(
    caller: &Caller,
    settings: &Settings,
    job: Job,
    request: &SendRequest,
    alarms: &[Alarm],
) -> Result<Shown> {
    // While a terminal runs a command, that is what gets the input, and only for as long as it runs.
    let command =
        job.state.shell.as_ref().and_then(|shell| shell.command).filter(|_| job.is_running());
    let mut job = command.map_or(Ok(job), |command| Job::load(&caller.home, command))?;
    request.conditions.markers()?;
    let mut bursts = bursts_for(caller, &job, request)?;
    let mode = input_mode(caller, &job);
    refuse_cut_line(&job, mode, &bursts.concat())?;
    gate::admit_into(caller, settings, request.asking, &job, || call(&job, request))?;
    if mode.is_none_or(|mode| mode.reads_lines) {
        bursts = vec![bursts.concat()];
    }
    let (start, second) = type_in(caller, &job, &bursts, request.eof)?;
    job.refresh()?;
    if request.conditions.is_empty() && request.max_wait.is_none() {
        let mut shown = Shown::new(caller, Outcome::without_waiting(job), Output::None)?;
        shown.exit_status = 0;
        return Ok(shown);
    }
    let deadline = request.max_wait.unwrap_or(USUAL_CONDITION_WAIT).deadline();
    let typed = mode.filter(|_| !request.conditions.is_empty()).map(|mode| Typed {
        text: &request.text,
        is_echoed: mode.echoes,
        start,
        before_key: (second - start) as usize,
    });
    let answer = typed.map_or(Ok(start), |typed| typed.answer_start(&job))?;
    let mut watch = Watch::of_reader(job, &request.conditions, Checks::default(), answer, None)?;
    wait::wait(
        std::slice::from_mut(&mut watch),
        Quorum::All,
        deadline,
        alarms,
        &mut |_, _| Ok(()),
    )?;
    let outcome = watch.finish(caller, Some(Woke::Deadline), &mut |_, _| Ok(()))?;
    Shown::new(caller, outcome, Output::Since(start, &request.preview))
}

/// What is to be typed, parted after the text and after each Esc.
fn bursts_for(caller: &Caller, job: &Job, request: &SendRequest) -> Result<Vec<Vec<u8>>> {
    let (id, is_pty) = (job.id(), job.spec.stdin == Stdin::Pty);
    let refuse = |problem: &str| Err(Error::usage(format!("job {id} {problem}")));
    if !job.is_running() {
        return refuse(&format!("has ended; `xcheck {id}` says how"));
    } else if !job.spec.takes_input() {
        return refuse("takes no input; start it with --tty, or with --stdin open");
    } else if !is_pty && !request.keys.iter().all(|key| key.is_text()) {
        return refuse(
            "reads a pipe, to which keys mean nothing; use --eof or `xstop --signal INT`, or start it with --tty",
        );
    } else if request.text.len() > LONGEST_TEXT {
        return refuse("can be sent at most 1 MiB at a time");
    }
    let has_arrows = request.keys.iter().any(|key| key.is_arrow());
    let is_application = has_arrows && screen::of(caller, job)?.has_application_arrows();
    let keys = request.enter.then_some(Key::ENTER).into_iter().chain(request.keys.iter().copied());
    let typed = keys.map(|key| {
        if key == Key::ENTER && !is_pty { b"\n".into() } else { key.bytes(is_application) }
    });
    let typed: Vec<Vec<u8>> = typed.collect();
    let text = (!request.text.is_empty()).then(|| request.text.clone());
    Ok(text
        .into_iter()
        .chain(typed.split_inclusive(|key| key == b"\x1b").map(<[_]>::concat))
        .collect())
}

/// `None` for a job on a pipe, or whose supervisor does not tell.
fn input_mode(caller: &Caller, job: &Job) -> Option<InputMode> {
    let terminal = (job.spec.stdin == Stdin::Pty).then(|| job.spec.host().unwrap_or(job.id()))?;
    match Connection::ask_once(&caller.home.job(terminal), Request::InputMode) {
        Ok(Reply::InputMode(mode)) => Some(mode),
        _ => None,
    }
}

fn refuse_cut_line(job: &Job, mode: Option<InputMode>, bytes: &[u8]) -> Result<()> {
    let longest =
        bytes.split(|byte| b"\r\n\x04".contains(byte)).map(<[u8]>::len).max().unwrap_or(0);
    if longest <= LONGEST_LINE || job.spec.stdin != Stdin::Pty {
        return Ok(());
    }
    match mode {
        Some(InputMode { reads_lines: false, .. }) => Ok(()),
        _ => Err(Error::usage(format!(
            "nothing was sent, since job {}'s terminal drops all of a line past {LONGEST_LINE} bytes; send shorter lines, or put the text in a file",
            job.id()
        ))),
    }
}

/// What is typed into a program may be a password, so it is no part of what is judged or logged.
/// What is typed at a terminal's prompt is a command.
fn call(job: &Job, request: &SendRequest) -> Call {
    let sending = ["xsend".to_owned(), job.id().to_string()];
    let Some(part) = terminals::part_of(job).filter(|_| job.spec.is_terminal()) else {
        return Command::Argv(sending.into()).into();
    };
    let text = String::from_utf8_lossy(&request.text).replace('\r', "\n");
    let is_whole_line = request.enter
        && request.keys.is_empty()
        && !text.contains(|c: char| c == '!' || c.is_control() && c != '\n');
    // The line editor could make anything of the rest, so it must not count as understood.
    let edited = (!is_whole_line).then(|| "$WHATEVER_THE_KEYS_MAKE_OF_IT".into());
    let helpers = [sending.join(" ")].into_iter().chain(edited).collect();
    Call { shell: Some(part.shell), folder: Some(part.cwd), helpers, ..Command::Shell(text).into() }
}

/// Returns where the log ended before the first burst, and before the second.
fn type_in(caller: &Caller, job: &Job, bursts: &[Vec<u8>], eof: bool) -> Result<(Offset, Offset)> {
    let first = bursts.first().map_or(&[][..], Vec::as_slice);
    let (start, mut second) = (deliver(job, first, eof && bursts.len() <= 1)?, None);
    for (position, burst) in bursts.iter().enumerate().skip(1) {
        // Nothing announces that a program has read its input.
        let began = Instant::now();
        while input_mode(caller, job).is_some_and(|mode| mode.has_unread)
            && began.elapsed() < LONGEST_TIME_TO_READ
        {
            std::thread::sleep(KEY_PAUSE / 10);
        }
        std::thread::sleep(KEY_PAUSE);
        match deliver(job, burst, eof && position + 1 == bursts.len()) {
            Ok(log_end) => second = second.or(Some(log_end)),
            // One key, such as `q`, may have been all that it wanted.
            Err(_) if !Job::load(&caller.home, job.id())?.is_running() => break,
            Err(error) => return Err(error),
        }
    }
    Ok((start, second.unwrap_or(start)))
}

/// Returns where the output that follows the input begins.
fn deliver(job: &Job, bytes: &[u8], eof: bool) -> Result<Offset> {
    let fail = |why: &str| {
        Error::new(ErrorKind::Busy, format!("job {} did not get all of it: {why}", job.id()))
    };
    let mut connection = Connection::open(&job.dir)?.ok_or_else(|| {
        fail(match job.dir.is_supervised() {
            Ok(true) => "its supervisor has no socket, as in a sandbox that forbids them",
            _ => "it has ended",
        })
    })?;
    match connection.ask(Request::Input { bytes: bytes.into(), eof }) {
        Ok(Reply::Sent { log_end }) => Ok(log_end),
        Ok(Reply::Refused { reason }) => Err(fail(&reason)),
        _ => Err(fail("it has ended, or its supervisor does not answer")),
    }
}
