//! `xjob top`.

use crate::console::Console;
use clap::Args;
use std::io::{self, IsTerminal};
use xjob_common::{Error, Result};
use xjob_ops::Caller;

#[derive(Args)]
pub struct Top {
    /// Every project's jobs and requests
    #[arg(long)]
    everywhere: bool,
}

impl Top {
    pub fn run(&self, caller: Caller, console: &Console) -> Result<()> {
        if console.is_json {
            return Err(Error::usage("top has no JSON form; `xcheck --json` lists the jobs"));
        } else if !io::stdout().is_terminal() || !io::stdin().is_terminal() {
            return Err(Error::usage("top needs a terminal; `xcheck` lists the jobs"));
        }
        let options =
            xjob_top::Options { everywhere: self.everywhere, has_colour: console.has_colour() };
        xjob_top::run(caller, options)
    }
}
