//! `xjob setup`.

use crate::console::Console;
use clap::{Args, ValueEnum};
use serde_json::json;
use xjob_common::{Context, ErrorKind, Project, Result};
use xjob_harness::Harness;
use xjob_harness::setup::{self, Part};
use xjob_policy::Mode;

#[derive(Clone, Copy, ValueEnum)]
enum Only {
    Hooks,
    Mcp,
}

#[derive(Args)]
pub struct Setup {
    /// Whose settings
    #[arg(ignore_case = true, value_parser = super::hook::harness())]
    harness: Harness,
    /// Merge them into its files
    #[arg(long)]
    write: bool,
    /// Take xjob's settings out again
    #[arg(long, conflicts_with = "write")]
    remove: bool,
    /// This project's settings, and not yours
    #[arg(long)]
    project: bool,
    /// Only the hooks, or only the MCP server
    #[arg(long, value_name = "PART", ignore_case = true)]
    only: Option<Only>,
    /// The mode for the hook and the server [default: smart]
    #[arg(long)]
    mode: Option<Mode>,
    /// Have the hook route shell commands through xrun
    #[arg(long)]
    wrap: bool,
}

impl Setup {
    pub fn run(self, console: &mut Console) -> Result<()> {
        let folder = self.project.then(std::env::current_dir).transpose();
        let folder = folder.context(ErrorKind::BadFolder, || "cannot find the project".into())?;
        let setup = setup::Setup {
            harness: self.harness,
            project: folder.as_deref().map(Project::root_of).transpose()?,
            only: self.only.map(|only| match only {
                Only::Hooks => Part::Hooks,
                Only::Mcp => Part::Server,
            }),
            mode: self.mode,
            wraps: self.wrap,
        };
        if self.wrap && !self.remove && cfg!(windows) {
            console.notice("no command is wrapped on Windows; --wrap only gives a plain call of xjob's tools the conversation as its owner");
        } else if self.wrap && !self.remove && self.harness == Harness::Codex {
            console.notice("add the job directory to the writable_roots of Codex's sandbox, so that a wrapped command sees your approvals; `xjob doctor` names it");
        }
        if !self.write && !self.remove {
            for (path, text) in setup.additions()? {
                console.notice(format_args!("--write would add this to {}:", path.display()));
                console
                    .either(&json!({ "path": path.to_string_lossy(), "text": text }), text.trim());
            }
            return Ok(());
        }
        let mut has_changed = false;
        for change in if self.remove { setup.removal()? } else { setup.installation()? } {
            let (changed, path) = (change.save()?, change.path.to_string_lossy());
            let word = if changed { "changed" } else { "unchanged" };
            console.either(
                &json!({ "path": path, "changed": changed }),
                format_args!("{word} {}", xjob_text::printable(&path)),
            );
            has_changed |= changed;
        }
        if has_changed && self.write && self.harness == Harness::Codex {
            console.notice(
                "restart Codex; it runs a new hook only once you have trusted it in /hooks",
            );
        } else if has_changed {
            console.notice("restart the harness, so that it reads them");
        }
        Ok(())
    }
}
