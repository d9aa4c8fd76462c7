//! Consulting the program that the user has named as reviewer.
//!
//! A chat endpoint is reached through `xjob review`, so that no other tool links an HTTP client.

use super::requests::Question;
use crate::shell::Shell;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::Instant;
use xjob_common::error::cause;
use xjob_policy::{Analysis, Decision};
use xjob_settings::{Settings, Value, user_file};
use xjob_sys::command::CommandOptions;
use xjob_sys::pipe;
use xjob_sys::poll::{Poll, Pollable, is_due};
use xjob_sys::process::ChildWatch;
use xjob_sys::{Ignore, Pid, Signal};
use xjob_text::clip;

const LONGEST_REPLY: usize = 64 << 10;

#[derive(Serialize, Deserialize)]
pub struct Opinion {
    pub decision: Decision,
    #[serde(default)]
    pub reason: String,
}

impl Opinion {
    /// `None` unless the text is one JSON object and nothing more.
    pub fn parse(text: &[u8]) -> Option<Self> {
        serde_json::from_slice(text).ok().filter(|_| text.trim_ascii_start().starts_with(b"{"))
    }
}

/// `None` if no reviewer is named. Whatever goes wrong with one, the opinion is to ask.
pub fn consult(settings: &Settings, question: &Question, analysis: &Analysis) -> Option<Opinion> {
    let words = program(settings).transpose()?;
    let request = json!({
        "command": question.command,
        "cwd": question.cwd,
        "project": question.project,
        "options": question.options,
        "class": question.class,
        "reason": question.reason,
        "parts": analysis.parts,
    });
    let deadline = settings.reviewer().timeout.deadline();
    let reply = words.and_then(|words| run(&words, format!("{request}\n").as_bytes(), deadline));
    let malformed = || io::Error::other("its reply is not {decision, reason}");
    Some(match reply.and_then(|reply| Opinion::parse(&reply).ok_or_else(malformed)) {
        Ok(Opinion { decision, reason }) => Opinion {
            decision,
            reason: format!("{}, and the reviewer says: {}", question.reason, clip(&reason, 300)),
        },
        Err(error) => {
            let reason = format!("{}, and the reviewer failed: {}", question.reason, cause(&error));
            Opinion { decision: Decision::Ask, reason }
        }
    })
}

fn program(settings: &Settings) -> io::Result<Option<Vec<OsString>>> {
    let reviewer = settings.reviewer();
    Ok(match reviewer.command {
        Some(Value::List(words)) => Some(words.iter().map(Into::into).collect()),
        Some(Value::Text(text)) => {
            let words =
                Shell::find(None).and_then(|shell| shell.words_for(text, "reviewer.command"));
            Some(words.map_err(io::Error::other)?.into_iter().map(Into::into).collect())
        }
        None if reviewer.url.is_none() => None,
        None => Some(vec![std::env::current_exe()?.with_file_name("xjob").into(), "review".into()]),
    })
}

fn run(words: &[OsString], request: &[u8], deadline: Option<Instant>) -> io::Result<Vec<u8>> {
    let (name, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(name);
    // Away from the project, whose files could otherwise stand in for the reviewer's own.
    command.arguments(arguments).current_dir("/");
    if let Some(file) = user_file() {
        command.env("XJOB_CONFIG", std::path::absolute(file)?);
    }
    let ((stdin, input), (output, stdout)) = (pipe::to_child()?, pipe::from_child()?);
    let mut child = command.stdin(stdin).stdout(stdout).stderr(Stdio::null()).spawn_group()?;
    // It holds this process's copies of the child's ends.
    drop(command);
    let reply = converse(&child, (input, output), request, deadline);
    Pid::of(&child).signal_group(Signal::KILL).ignore("it fails if nothing of it is left");
    match (reply?, child.wait()?) {
        (reply, status) if status.success() => Ok(reply),
        (_, status) => Err(io::Error::other(format!("it ended with {status}"))),
    }
}

/// Without threads, since the caller goes on to fork.
fn converse(
    child: &Child,
    (input, output): (pipe::Writer, pipe::Reader),
    mut request: &[u8],
    deadline: Option<Instant>,
) -> io::Result<Vec<u8>> {
    let exit = ChildWatch::new(child);
    let (mut input, mut output, mut reply) = (Some(input), Some(output), Vec::new());
    loop {
        let mut poll = Poll::new();
        input.iter().for_each(|input| poll.writable(false, input.source()));
        output.iter().for_each(|output| poll.readable(false, output.source()));
        let has_exited = exit.wait_with(poll, deadline)?;
        match input.as_mut().map(|input| input.write(request)) {
            Some(Ok(written)) => request = &request[written..],
            Some(Err(error)) if error.kind() != io::ErrorKind::WouldBlock => request = &[],
            _ => {}
        }
        input.take_if(|_| request.is_empty());
        output.take_if(|output| {
            output.take(LONGEST_REPLY as u64 + 1).read_to_end(&mut reply).is_ok()
        });
        if reply.len() > LONGEST_REPLY {
            return Err(io::Error::other("its reply is too long"));
        } else if has_exited {
            return Ok(reply);
        } else if is_due(deadline) {
            return Err(io::Error::other("it did not answer in time"));
        }
    }
}
