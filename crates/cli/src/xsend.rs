//! `xsend`: type into a job.

use crate::console::Console;
use crate::options::{GateOptions, PreviewFlags, Shared, load_settings};
use crate::tool::{self, Tool};
use clap::Parser;
use std::ffi::OsString;
use std::io::{self, Read};
use std::process::ExitCode;
use xjob_common::recipe::Conditions;
use xjob_common::units::Delay;
use xjob_common::{Error, JobName, JobRef, Result};
use xjob_ops::send::{LONGEST_TEXT, SendRequest, send};
use xjob_sys::StatusCode;
use xjob_text::keys::Key;

const EXAMPLES: &str = "  xsend last y                       # type y, and Enter
  xsend repl '6 * 7' --wake '>>> $'  # and print what it answers
  xsend menu --key down --key enter
  xsend repl --eof
  pass show db | xsend last -        # from stdin";

const STATUSES: &str = "The job needs --tty, --term or --stdin open.
Exit status: 0 sent; with a wait, as for xcheck; 76, 77 needs approval, denied; 125 xsend failed.";

/// Type into a job
#[derive(Parser)]
#[command(name = "xsend", version, args_override_self = true)]
#[command(help_template = tool::HELP, before_help = EXAMPLES, after_help = STATUSES)]
pub(crate) struct Xsend {
    /// An id, a name or `last`; left out with --term
    #[arg(required_unless_present = "term")]
    job: Option<OsString>,
    /// What to type before Enter, or - for stdin
    #[arg(allow_negative_numbers = true)]
    text: Option<OsString>,
    /// Type into this named terminal
    #[arg(long, value_name = "NAME", conflicts_with = "text")]
    term: Option<JobName>,
    /// Do not press Enter after the text
    #[arg(short, long)]
    no_enter: bool,
    /// Then press this: ctrl-c, up, tab, esc, enter, f5, a character… (repeatable)
    #[arg(short, long)]
    key: Vec<Key>,
    /// Then end its input
    #[arg(long)]
    eof: bool,
    /// Wait until the output after the input matches, and print it (repeatable)
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    wake: Vec<String>,
    /// The same, but return 1 (repeatable)
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    fail_on: Vec<String>,
    /// Wait at most this long, for a match or the job's end [default: 60s with --wake]
    #[arg(long, value_name = "DUR")]
    max_wait: Option<Delay>,
    #[command(flatten)]
    preview: PreviewFlags,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    shared: Shared,
}

pub fn main() -> ExitCode {
    tool::main::<Xsend>(tool::own_arguments())
}

impl Tool for Xsend {
    const NAME: &'static str = "xsend";

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn run(self, console: &mut Console) -> Result<StatusCode> {
        let caller = self.shared.brief_caller()?;
        let settings = load_settings(&caller, console)?;
        let (job, text) = match &self.term {
            Some(name) => (caller.terminal(name)?, self.job),
            None => (
                caller.find(&JobRef::from(&*self.job.unwrap_or_default().to_string_lossy()))?,
                self.text,
            ),
        };
        if text.is_none() && self.key.is_empty() && !self.eof {
            return Err(Error::usage("there is nothing to send; give TEXT, --key or --eof"));
        }
        let enter = text.is_some() && !self.no_enter;
        let request = SendRequest {
            text: match text {
                Some(text) if text == "-" => read_stdin(enter)?,
                text => text.unwrap_or_default().into_encoded_bytes(),
            },
            enter,
            keys: self.key,
            eof: self.eof,
            conditions: Conditions {
                wake: self.wake,
                fail_on: self.fail_on,
                ..Conditions::default()
            },
            max_wait: self.max_wait,
            preview: self.preview.over(&settings),
            asking: self.gate.asking(console),
        };
        let shown = send(&caller, &settings, job, &request, &[])?;
        console.show(&shown);
        if shown.report.output.is_some() {
            console.explain(&shown, shown.exit_status != 0);
        }
        Ok(shown.exit_status)
    }
}

/// With `enter`, that takes the place of a last line end.
fn read_stdin(enter: bool) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    io::stdin().take(LONGEST_TEXT as u64 + 3).read_to_end(&mut text)?;
    if enter && text.pop_if(|last| *last == b'\n').is_some() {
        text.pop_if(|last| *last == b'\r');
    }
    Ok(text)
}
