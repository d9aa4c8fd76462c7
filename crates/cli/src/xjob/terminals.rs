//! `xjob attach` and `xjob context`.

use crate::console::Console;
use crate::options::{PreviewFlags, load_settings};
use clap::{Args, ValueEnum};
use xjob_common::{JobName, JobRef, Result};
use xjob_ops::{Alarm, Caller, attach, show, start};
use xjob_report::Purpose;
use xjob_sys::Signal;
use xjob_sys::StatusCode;
use xjob_sys::poll::Pollable;
use xjob_sys::signals::Inbox;
use xjob_sys::stdio::Streams;

#[derive(Args)]
pub struct Attach {
    /// An id, a name or `last`
    #[arg(required_unless_present = "term")]
    job: Option<JobRef>,
    /// Open or join this named terminal
    #[arg(long, value_name = "NAME", conflicts_with = "job")]
    term: Option<JobName>,
    /// Its shell, if it is opened now: bash, zsh or fish [default: $SHELL]
    #[arg(long, value_name = "NAME", requires = "term")]
    shell: Option<String>,
}

impl Attach {
    pub fn run(&self, caller: &Caller, console: &mut Console) -> Result<StatusCode> {
        let job = match &self.term {
            Some(name) => {
                let (settings, window) =
                    (load_settings(caller, console)?, attach::require_window(Streams::STANDARD)?);
                start::open_for_person(caller, &settings, name, self.shell.as_deref(), window)?
            }
            None => caller.find(self.job.as_ref().unwrap_or(&JobRef::Last))?,
        };
        console.notice(format_args!("attaching to job {}; Ctrl-\\ detaches", job.id()));
        let mut signals =
            Inbox::open(&[Signal::INTERRUPT, Signal::TERMINATE, Signal::HANG_UP, Signal::QUIT])?;
        let attached =
            attach::attach(caller, job, Streams::STANDARD, Alarm::Readable(signals.source()));
        // The terminal has been restored by now.
        if let Some(signal) = signals.take().pop() {
            signal.die();
        }
        let job = attached?;
        let report = caller.report(&job);
        super::print_if_json(console, &report);
        if job.is_running() {
            console.notice(format_args!("detached; job {} runs on", report.label()));
            return Ok(0);
        }
        console.advise(&report.sentence());
        Ok(job.status().exit_status())
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum As {
    Fix,
    Explain,
}

#[derive(Args)]
pub struct Context {
    /// An id, a name or `last` [default: last]
    job: Option<JobRef>,
    /// Put this request on top
    #[arg(
        long = "as",
        value_name = "fix|explain",
        ignore_case = true,
        hide_possible_values = true
    )]
    purpose: Option<As>,
    #[command(flatten)]
    preview: PreviewFlags,
}

impl Context {
    pub fn run(&self, caller: &Caller, console: &mut Console) -> Result<()> {
        let preview = self.preview.over(&load_settings(caller, console)?);
        let report = show::whole(
            caller,
            caller.find(self.job.as_ref().unwrap_or(&JobRef::Last))?,
            &preview,
        )?;
        let purpose = self.purpose.map(|purpose| match purpose {
            As::Fix => Purpose::Fix,
            As::Explain => Purpose::Explain,
        });
        let markdown = report.markdown(purpose);
        console.either(
            &serde_json::json!({ "markdown": markdown, "job": report }),
            markdown.trim_end(),
        );
        Ok(())
    }
}
