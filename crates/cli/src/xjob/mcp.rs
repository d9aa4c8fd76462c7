//! `xjob mcp`.

use crate::options::Shared;
use crate::tool;
use clap::Args;
use xjob_common::home::variable;
use xjob_common::{Error, Result};
use xjob_harness::{Harness, conversation};
use xjob_ops::Caller;
use xjob_policy::Mode;

#[derive(Args)]
pub struct Mcp {
    /// off, ask, smart, full or explore; the strictest source wins [default: smart]
    #[arg(long)]
    mode: Option<Mode>,
    /// Apply this harness's deny and ask rules [default: by the client's name]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = super::hook::harness())]
    harness: Option<Harness>,
    /// Take the owner from this variable, if it is set
    #[arg(long, value_name = "NAME")]
    owner_from: Option<String>,
    /// Answer one call for the server
    #[arg(long, hide = true)]
    worker: bool,
}

impl Mcp {
    pub fn run(self, shared: &Shared) -> Result<()> {
        if self.worker {
            return xjob_mcp::work(|| self.caller(shared), self.mode, self.harness);
        }
        let worker_arguments = tool::own_arguments().chain(["--worker".into()]).collect();
        xjob_mcp::serve(self.caller(shared)?, worker_arguments)
    }

    fn caller(&self, shared: &Shared) -> Result<Caller> {
        let by_variable = self.owner_from.as_deref().and_then(variable).map(|owner| {
            let parsed = owner.to_string_lossy().parse();
            parsed.map_err(|problem| Error::usage(format!("--owner-from: {problem}")))
        });
        let mut caller = Caller::new(shared.owner.clone().or(by_variable.transpose()?))?;
        if self.worker && self.owner_from.is_some() && shared.owner.is_none() {
            // The variable still names the conversation in which the server was started.
            let present = conversation::present_owner(&caller.home)?;
            caller.named_owner = present.or(caller.named_owner);
        }
        Ok(caller)
    }
}
