//! `xjob attach` and `xjob context`.

use crate::console::Console;
use crate::options::{PreviewFlags, load_settings};
use crate::status;
use clap::{Args, ValueEnum};
use xjob_common::{JobName, JobRef, Result};
use xjob_ops::context::{self, Purpose};
use xjob_ops::terminal::{self, Opening};
use xjob_ops::{Caller, Report, attach};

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
    pub fn run(&self, caller: &Caller, console: &mut Console) -> Result<u8> {
        let job = match &self.term {
            Some(name) => {
                let (settings, window) =
                    (load_settings(caller, console)?, attach::require_window()?);
                let opening = Opening {
                    name,
                    shell: self.shell.as_deref(),
                    cwd: caller.folder()?,
                    login: false,
                    window: Some(window),
                    sandbox: None,
                    secret_names: &settings.secret_names(&[]),
                };
                terminal::open(caller, &settings, &opening)?
            }
            None => caller.find(self.job.as_ref().unwrap_or(&JobRef::Last))?,
        };
        console.notice(format_args!("attaching to job {}; Ctrl-\\ detaches", job.id()));
        let (job, signal) = attach::attach(caller, job)?;
        if let Some(signal) = signal {
            signal.die();
        }
        let report = Report::of(caller, &job);
        super::print_if_json(console, &report)?;
        if job.is_running() {
            console.notice(format_args!("detached; job {} runs on", report.label()));
            return Ok(0);
        }
        console.notice(status::sentence(&report));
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
        let report = context::gather(
            caller,
            caller.find(self.job.as_ref().unwrap_or(&JobRef::Last))?,
            preview,
        )?;
        let purpose = self.purpose.map(|purpose| match purpose {
            As::Fix => Purpose::Fix,
            As::Explain => Purpose::Explain,
        });
        let markdown = context::markdown(&report, &status::sentence(&report), purpose);
        Ok(console.either(
            &serde_json::json!({ "markdown": markdown, "job": report }),
            markdown.trim_end(),
        )?)
    }
}
