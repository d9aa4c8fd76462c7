//! Options that several tools have.

pub mod help;
mod start;

pub use start::{StartOptions, assignment};

use crate::console::Console;
use crate::prompt::PersonAtTerminal;
use clap::Args;
use xjob_common::units::{Delay, Size};
use xjob_common::{Owner, Result};
use xjob_ops::gate::Asking;
use xjob_ops::{Caller, PreviewOptions};
use xjob_policy::Mode;
use xjob_settings::{Excerpt, Profile, STREAM, Settings, parse_excerpt};

#[derive(Args, Default)]
pub struct Shared {
    /// Print one JSON object a line, and nothing on stderr
    #[arg(long, global = true, display_order = 900)]
    pub json: bool,
    /// Whose jobs and read positions these are [default: XJOB_OWNER, or the project]
    #[arg(long, global = true, display_order = 900)]
    pub owner: Option<Owner>,
}

impl Shared {
    pub fn caller(&self) -> Result<Caller> {
        Caller::new(self.owner.clone())
    }

    /// For a tool whose words, unlike its JSON, leave out a job's ports and open failure.
    pub fn brief_caller(&self) -> Result<Caller> {
        let mut caller = self.caller()?;
        caller.is_brief = !self.json;
        Ok(caller)
    }
}

pub fn load_settings(caller: &Caller, console: &mut Console) -> Result<Settings> {
    caller.settings().inspect(|settings| warn(settings, console))
}

/// `flag` is the profile that `-p` names. `is_shell` says that xrun stands in for `sh -c`.
pub fn load_run_settings(
    caller: &Caller,
    flag: Option<&str>,
    is_shell: bool,
    console: &mut Console,
) -> Result<Settings> {
    let asked = flag.map(|name| Profile::because(name, "--profile"));
    let asked = asked.or_else(|| is_shell.then(|| Profile::because(STREAM, "-c")));
    caller.run_settings(asked).inspect(|settings| warn(settings, console))
}

fn warn(settings: &Settings, console: &mut Console) {
    settings.warnings.iter().for_each(|warning| console.notice(warning));
}

#[derive(Args, Default)]
pub struct PreviewFlags {
    /// Show at most this much: small, medium, large (5, 10, 20 KiB) or a size
    #[arg(long, value_name = "SIZE", value_parser = Size::of_preview)]
    pub preview: Option<Size>,
    /// Which part of long output to show: digest, smart, head or tail
    #[arg(long, value_name = "PART", value_parser = parse_excerpt)]
    pub excerpt: Option<Excerpt>,
}

impl PreviewFlags {
    pub fn is_given(&self) -> bool {
        self.preview.is_some() || self.excerpt.is_some()
    }

    pub fn over(&self, settings: &Settings) -> PreviewOptions {
        let usual = PreviewOptions::for_stdout(settings);
        PreviewOptions {
            size: self.preview.unwrap_or(usual.size),
            excerpt: self.excerpt.unwrap_or(usual.excerpt),
            read_size: usual.read_size.filter(|_| !self.is_given()),
            ..usual
        }
    }
}

#[derive(Args, Default)]
pub struct GateOptions {
    /// Judge it first: off, ask, smart, full or explore; the strictest source wins
    #[arg(long)]
    mode: Option<Mode>,
    /// If it needs approval, wait this long for `xgate approve`
    #[arg(long, value_name = "DUR")]
    ask_wait: Option<Delay>,
}

impl GateOptions {
    pub fn asking(&self, console: &Console) -> Asking {
        Asking {
            mode: self.mode,
            wait: self.ask_wait,
            person: if console.is_json { None } else { Some(&PersonAtTerminal) },
        }
    }
}
