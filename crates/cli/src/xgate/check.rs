//! `xgate check`: judge, and run nothing.

use crate::console::Console;
use crate::options::load_settings;
use clap::Args;
use serde_json::json;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use xjob_common::state::exit_status;
use xjob_common::{Context, Error, ErrorKind, Result};
use xjob_ops::Caller;
use xjob_ops::gate::{Gate, Judged};
use xjob_policy::syntax::LONGEST_TEXT;
use xjob_policy::{Call, Command, Decision, Mode, Rule};
use xjob_sys::StatusCode;
use xjob_text::printable;

/// Room for the longest text with every character escaped.
const LONGEST_LINE: u64 = 8 * LONGEST_TEXT as u64;
/// A line that goes on for this much more is taken for one that never ends.
const ENDLESS: u64 = 8 * LONGEST_LINE;

#[derive(Args)]
pub struct Check {
    /// off, ask, smart, full or explore; the strictest source wins
    #[arg(long)]
    mode: Option<Mode>,
    /// As if it ran in this folder
    #[arg(short = 'C', long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Read one JSON string a line, and answer each in JSON
    #[arg(long, conflicts_with = "command")]
    batch: bool,
    /// One operand is shell text; several are a program and its arguments
    #[arg(trailing_var_arg = true, required_unless_present = "batch")]
    command: Vec<std::ffi::OsString>,
}

impl Check {
    pub fn run(&self, caller: &Caller, console: &mut Console) -> Result<StatusCode> {
        let settings = load_settings(caller, console)?;
        let gate = Gate::new(caller, &settings, self.mode)?;
        let resolve = |cwd: &PathBuf| {
            xjob_sys::files::canonical(cwd)
                .context(ErrorKind::BadFolder, || format!("cannot run in {}", cwd.display()))
        };
        let folder = self
            .cwd
            .as_ref()
            .map(resolve)
            .transpose()?
            .map(|cwd| cwd.to_string_lossy().into_owned());
        let shell = settings.judged_shell().map(String::from);
        let judge = |command: Command| {
            gate.check(&Call { folder: folder.clone(), shell: shell.clone(), ..command.into() })
        };
        if self.batch {
            console.is_json = true;
            return batch(&judge, console);
        }
        let words: Vec<String> =
            self.command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let judged = judge(if let [text] = &words[..] {
            Command::Shell(text.clone())
        } else {
            Command::Argv(words)
        })?;
        print(&judged, console);
        Ok(match judged.verdict.decision {
            Decision::Allow => 0,
            Decision::Ask => exit_status::NEEDS_APPROVAL,
            Decision::Deny => exit_status::DENIED,
        })
    }
}

fn batch(judge: &dyn Fn(Command) -> Result<Judged>, console: &mut Console) -> Result<StatusCode> {
    let (mut input, mut line, mut status) = (BufReader::new(io::stdin()), Vec::new(), 0);
    for number in 1u64.. {
        line.clear();
        if input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
            break;
        } else if !line.ends_with(b"\n")
            && input.by_ref().take(ENDLESS).skip_until(b'\n')? as u64 == ENDLESS
        {
            return Err(Error::usage(format!(
                "line {number} is longer than 1 MiB, and does not end"
            )));
        }
        xjob_text::replace_lone_surrogates(&mut line);
        let decoded = xjob_text::decode_file(&line);
        let text = decoded.text.trim();
        match serde_json::from_str(text).ok().filter(|_| !decoded.is_malformed) {
            Some(text) => print(&judge(Command::Shell(text))?, console),
            None if text.is_empty() => {}
            None => {
                console.error(&Error::usage(format!(
                    "line {number} is not one JSON string of at most 1 MiB"
                )));
                status = exit_status::OWN_FAILURE;
            }
        }
        // The caller may be waiting for this answer before it sends the next line.
        if !input.buffer().contains(&b'\n') && !console.flush() {
            return Ok(exit_status::OUTPUT_CLOSED);
        }
    }
    Ok(status)
}

fn print(Judged { analysis, verdict, .. }: &Judged, console: &mut Console) {
    if console.is_json {
        return console.json(&json!({
            "decision": verdict.decision,
            "class": verdict.class,
            "reason": verdict.reason,
            "rule": verdict.rule,
            "parts": analysis.parts,
            "remember": verdict.remember.as_ref().map(Rule::to_string),
        }));
    }
    let (decision, class) = (super::word(&verdict.decision), super::word(&verdict.class));
    console.line(printable(&format!("{decision} ({class}): {}", verdict.reason)))
}
