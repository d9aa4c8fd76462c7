//! What every tool does around its own work: parse, run, and turn a failure into a status.

use crate::console::Console;
use crate::options::Shared;
use clap::error::{ContextKind, ErrorKind as Mistake};
use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
use xjob_common::error::cause;
use xjob_common::state::exit_status;
use xjob_common::{Error, ErrorKind, Result};
use xjob_sys::StatusCode;

pub const HELP: &str =
    "{about}\n\nExamples:\n{before-help}Usage: {usage}\n\n{all-args}{after-help}";

pub trait Tool: clap::Parser {
    const NAME: &'static str;
    /// The exit status for the tool's own failures.
    const TROUBLE: StatusCode = exit_status::OWN_FAILURE;

    /// The commonest call has no options, and need not wait for a parser to be built.
    fn without_parser(_arguments: &[OsString]) -> Option<Self> {
        None
    }

    /// The command as `--help` and the manual page show it.
    fn documented() -> clap::Command {
        Self::command()
    }

    /// What `-h` shows, if that is less.
    fn abridged() -> Option<clap::Command> {
        None
    }

    fn shared(&self) -> &Shared;
    fn run(self, console: &mut Console) -> Result<StatusCode>;
}

/// `arguments` are those after the program's name.
pub fn main<T: Tool>(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments: Vec<OsString> = std::iter::once(T::NAME.into()).chain(arguments).collect();
    xjob_sys::command::run_if_console_helper(&arguments[1..]);
    if let Some(status) = xjob_sandbox::stage::run(&arguments[1..]) {
        return status;
    }
    let plain = T::without_parser(&arguments[1..]);
    let parsed = plain.map_or_else(|| T::try_parse_from(&arguments), Ok);
    let is_json = match &parsed {
        Ok(tool) => tool.shared().json,
        Err(_) => asks_for_json(&T::command(), &arguments[1..]),
    };
    let mut console = Console::new(T::NAME, is_json);
    let outcome = match parsed {
        Ok(tool) => tool.run(&mut console),
        Err(help) if !help.use_stderr() => {
            console.print(&help_text::<T>(&arguments, help));
            Ok(0)
        }
        Err(mistake) => Err(usage_error(T::NAME, &mistake)),
    };
    console.flush();
    let (status, error) = conclude(outcome, console.failure(), T::TROUBLE);
    error.iter().for_each(|error| console.error(error));
    xjob_sys::process::exit_code(status)
}

/// Parses the call again, since the groups of the help are not worth making for any other.
fn help_text<T: Tool>(arguments: &[OsString], plain: clap::Error) -> String {
    let asked = arguments.iter().find(|word| *word == "-h" || *word == "--help");
    let command = asked.filter(|word| *word == "-h").and_then(|_| T::abridged());
    let parsed = command.unwrap_or_else(T::documented).try_get_matches_from(arguments);
    parsed.err().unwrap_or(plain).render().to_string()
}

/// The exit status, and the error to tell of. `unwritten` is why some of stdout has not arrived.
fn conclude(
    outcome: Result<StatusCode>,
    unwritten: Option<&io::Error>,
    trouble: StatusCode,
) -> (StatusCode, Option<Error>) {
    // A reader that has left has had all that it wanted, and the status stays what it is.
    match (outcome, unwritten.filter(|error| error.kind() != io::ErrorKind::BrokenPipe)) {
        (Ok(status), None) => (status, None),
        (Ok(_), Some(error)) => (
            trouble,
            Some(Error::new(ErrorKind::Io, format!("cannot write to stdout: {}", cause(error)))),
        ),
        (Err(error), _) => match error.kind {
            ErrorKind::NeedsApproval => (exit_status::NEEDS_APPROVAL, Some(error)),
            ErrorKind::Denied => (exit_status::DENIED, Some(error)),
            _ => (trouble, Some(error)),
        },
    }
}

/// For a program that starts jobs, and so may have been run again as a supervisor or a helper.
pub fn arguments_unless_detached() -> Vec<OsString> {
    let arguments: Vec<OsString> = own_arguments().collect();
    xjob_ops::start::run_if_detached(&arguments);
    arguments
}

pub fn own_arguments() -> impl Iterator<Item = OsString> {
    std::env::args_os().skip(1)
}

/// For arguments that did not parse. A `--json` that belongs to the command does not count.
fn asks_for_json(command: &clap::Command, arguments: &[OsString]) -> bool {
    let has_command = command.get_arguments().any(clap::Arg::is_trailing_var_arg_set);
    let mut may_be_value = false;
    for argument in arguments.iter().map(|argument| argument.to_string_lossy()) {
        match &*argument {
            "--json" => return true,
            "--" => break,
            option if option.starts_with('-') => may_be_value = !option.contains('='),
            _ if has_command && !may_be_value => break,
            _ => may_be_value = false,
        }
    }
    false
}

/// One line: what is wrong, and the likeliest repair.
fn usage_error(tool: &str, mistake: &clap::Error) -> Error {
    let rendered = mistake.render().to_string();
    let paragraph = rendered.split("\n\n").next().unwrap_or_default();
    let words: Vec<&str> = paragraph.trim_start_matches("error:").split_whitespace().collect();
    let problem = match mistake.kind() {
        Mistake::DisplayHelpOnMissingArgumentOrSubcommand => "nothing to do".into(),
        _ => xjob_text::clip(&words.join(" "), 300),
    };
    let suggestion = [ContextKind::SuggestedArg, ContextKind::SuggestedSubcommand]
        .into_iter()
        .find_map(|kind| mistake.get(kind));
    Error::usage(match suggestion {
        Some(near) => format!("{problem}; did you mean `{near}`?"),
        None => format!("{problem}; see `{tool} --help`"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_success_whose_output_was_wanted_and_arrived_or_was_not_wanted_is_zero() {
        let (left, full) = (io::ErrorKind::BrokenPipe.into(), io::ErrorKind::StorageFull.into());
        let status = |outcome, unwritten| conclude(outcome, unwritten, 125).0;
        for own in [0, 1, 75] {
            assert_eq!([status(Ok(own), None), status(Ok(own), Some(&left))], [own; 2]);
            assert_eq!(status(Ok(own), Some(&full)), 125);
        }
        assert_eq!(status(Err(Error::new(ErrorKind::Denied, "")), Some(&left)), 77);
        assert_eq!(
            status(Err(io::Error::from(io::ErrorKind::BrokenPipe).into()), Some(&left)),
            125
        );
    }
}
