//! `xjob top`.

use crate::console::Console;
use clap::Args;
use std::io::{self, IsTerminal};
use xjob_common::{Error, Result};
use xjob_ops::Caller;
use xjob_ops::list::Scope;

#[derive(Args)]
pub struct Top {
    /// Every owner's jobs in every worktree of this repository, deleted worktrees too [default]
    #[arg(long, group = "scope")]
    repo: bool,
    /// Only this project's jobs and requests
    #[arg(long, group = "scope")]
    project: bool,
    /// Every project's jobs and requests
    #[arg(long, group = "scope")]
    everywhere: bool,
}

impl Top {
    pub fn run(&self, caller: Caller, console: &Console) -> Result<()> {
        if console.is_json {
            return Err(Error::usage("top has no JSON form; `xcheck --json` lists the jobs"));
        } else if !io::stdout().is_terminal() || !io::stdin().is_terminal() {
            return Err(Error::usage("top needs a terminal; `xcheck` lists the jobs"));
        }
        let scope = match (self.project, self.everywhere) {
            (true, _) => Scope::Project,
            (_, true) => Scope::Everywhere,
            _ => Scope::Repository,
        };
        let options = xjob_top::Options { scope, has_colour: console.has_colour() };
        xjob_top::run(caller, options)
    }
}
