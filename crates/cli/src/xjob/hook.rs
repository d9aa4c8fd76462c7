//! `xjob hook`.

use crate::console::Console;
use crate::options::Shared;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use xjob_common::{Error, Result};
use xjob_harness::Harness;
use xjob_harness::hook::{self, Options, Response};
use xjob_policy::Mode;
use xjob_sys::StatusCode;

/// The one status for which every harness acts on stderr. With any other, the command runs.
pub const BLOCK: StatusCode = 2;
const WARN: StatusCode = 1;

pub fn harness() -> impl TypedValueParser<Value = Harness> {
    PossibleValuesParser::new(Harness::NAMES).try_map(|name| name.parse())
}

#[derive(Args)]
pub struct Hook {
    /// Whose event it is
    #[arg(ignore_case = true, value_parser = harness())]
    harness: Harness,
    /// off, ask, smart, full or explore; the strictest source wins [default: smart]
    #[arg(long)]
    mode: Option<Mode>,
    /// Route the command through xrun
    #[arg(long)]
    wrap: bool,
    /// Only wait for a job's event, and wake Claude Code with it
    #[arg(long, conflicts_with_all = ["wrap", "mode"])]
    wake: bool,
    /// It tells the hook for xjob's own MCP tools from the others in a harness's settings.
    #[arg(long, hide = true)]
    mcp: bool,
}

impl Hook {
    pub fn run(self, shared: &Shared, console: &mut Console) -> Result<StatusCode> {
        // A harness reads the reason for a block from stderr.
        console.is_json = false;
        if self.wake && self.harness != Harness::Claude {
            return Err(Error::usage("only Claude Code can be woken; drop --wake"));
        }
        let options = Options {
            harness: self.harness,
            owner: shared.owner.clone(),
            mode: self.mode,
            wraps: self.wrap,
            wakes: self.wake,
        };
        Ok(match hook::respond(&options, std::io::stdin().lock())? {
            Response::Nothing => 0,
            Response::Object(object) => {
                console.json(&object);
                // An objection that has not arrived must not let the command through.
                if console.flush() { 0 } else { BLOCK }
            }
            Response::Woken => BLOCK,
            Response::Warning(error) => {
                console.error(&error);
                WARN
            }
        })
    }
}
