//! `xjob restart`.

use crate::console::Console;
use crate::options::{GateOptions, PreviewFlags, assignment, load_settings};
use crate::xbg;
use clap::Args;
use std::ffi::OsString;
use xjob_common::units::Delay;
use xjob_common::{JobRef, Result};
use xjob_ops::Caller;
use xjob_ops::check::USUAL_CONDITION_WAIT;
use xjob_ops::restart::{RestartRequest, restart};
use xjob_sys::StatusCode;
use xjob_sys::stdio::Streams;

#[derive(Args)]
#[command(after_help = "It prints the job's id, and exits as xbg does.")]
pub struct Restart {
    /// An id, a name or `last`
    job: JobRef,
    /// For a job that has ended, a variable that it was started with (repeatable)
    #[arg(short, long, value_name = "K[=V]")]
    env: Vec<OsString>,
    /// Wait this long for its wake condition, then return 75 [default: 60s]
    #[arg(long, value_name = "DUR")]
    max_wait: Option<Delay>,
    #[command(flatten)]
    preview: PreviewFlags,
    #[command(flatten)]
    gate: GateOptions,
}

impl Restart {
    pub fn run(self, caller: &Caller, console: &mut Console) -> Result<StatusCode> {
        let settings = load_settings(caller, console)?;
        let request = RestartRequest {
            job: self.job,
            variables: self.env.iter().map(|text| assignment(text)).collect::<Result<_>>()?,
            stdin: Some(Streams::STANDARD.input),
            asking: self.gate.asking(console),
            max_wait: self.max_wait.unwrap_or(USUAL_CONDITION_WAIT),
            preview: self.preview.over(&settings),
        };
        let (done, shown) = restart(caller, &settings, &request, &[])?;
        if !console.is_json {
            console.line(shown.report.id);
        }
        console.notice(done.sentence(&shown));
        Ok(xbg::report(&shown, console))
    }
}
