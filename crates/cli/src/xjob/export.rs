//! `xjob export`.

use crate::console::Console;
use crate::options::load_settings;
use clap::{Args, ValueEnum};
use xjob_common::{JobRef, Result};
use xjob_ops::export::{self, Format};
use xjob_ops::{Caller, PreviewOptions};

#[derive(Args)]
pub struct Export {
    /// Ids, names or `last` [default: last]
    #[arg(value_name = "JOB")]
    jobs: Vec<JobRef>,
    /// junit for JUnit XML, or github for GitHub Actions annotations
    #[arg(long = "as", value_name = "FORMAT", ignore_case = true, hide_possible_values = true)]
    format: FormatName,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Junit,
    Github,
}

impl Export {
    pub fn run(self, caller: &Caller, console: &mut Console) -> Result<()> {
        let patterns = PreviewOptions::of(&load_settings(caller, console)?).patterns;
        let named = if self.jobs.is_empty() { &[JobRef::Last] } else { &self.jobs[..] };
        let format = match self.format {
            FormatName::Junit => Format::Junit,
            FormatName::Github => Format::Github,
        };
        let text = export::export(caller, &caller.find_all(named)?, format, &patterns)?;
        if console.is_json {
            console.json(&serde_json::json!({ "text": text }))
        } else {
            console.print(&text)
        }
        Ok(())
    }
}
