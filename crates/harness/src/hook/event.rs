//! What a harness sends. The three agree on these fields.

use super::Options;
use crate::Harness;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::io::Read;
use std::path::{Path, PathBuf};
use xjob_common::home::variable;
use xjob_common::{Context, Error, ErrorKind, Owner, Result};
use xjob_ops::Caller;
use xjob_sys::files::canonical;

/// Room for the longest command with every character escaped.
const LARGEST: u64 = 16 << 20;

#[derive(Deserialize)]
pub struct Event {
    pub hook_event_name: String,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    pub tool_name: Option<String>,
    #[serde(default)]
    pub tool_input: Value,
    pub permission_mode: Option<String>,
    /// The turn has been held once already.
    pub stop_hook_active: Option<bool>,
}

pub fn unreadable(problem: impl std::fmt::Display) -> Error {
    let problem = xjob_text::clip(&problem.to_string(), 200);
    Error::usage(format!(
        "stdin is not a hook's event: {problem}; `xjob setup` shows the right settings"
    ))
}

impl Event {
    pub fn read(input: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        if input.take(LARGEST + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > LARGEST {
            return Err(Error::usage(
                "the hook's event is larger than 16 MiB; put long text in a file",
            ));
        }
        xjob_text::replace_lone_surrogates(&mut bytes);
        let decoded = xjob_text::decode_file(&bytes);
        // A command with replaced bytes is not the one that the harness would run.
        if decoded.is_malformed {
            return Err(unreadable("it is not UTF-8 text"));
        }
        let fields: Map<String, Value> = serde_json::from_str(&decoded.text).map_err(unreadable)?;
        serde_json::from_value(fields.into()).map_err(unreadable)
    }

    pub fn owner(&self, options: &Options) -> Result<Owner> {
        let conversation = || {
            let id =
                self.session_id.as_deref().ok_or_else(|| unreadable("it has no session_id"))?;
            id.parse().map_err(|problem| unreadable(format_args!("session_id: {problem}")))
        };
        options.owner.clone().map_or_else(conversation, Ok)
    }

    /// Moves this process to the conversation's folder.
    pub fn enter(&self, options: &Options) -> Result<Caller> {
        // Codex starts a hook there. Its `cwd` is whatever folder the command asks for.
        if options.harness != Harness::Codex {
            let folder = self.cwd()?;
            std::env::set_current_dir(folder)
                .context(ErrorKind::BadFolder, || format!("cannot enter {}", folder.display()))?;
        }
        let mut caller = Caller::new(Some(self.owner(options)?))?;
        if options.harness == Harness::Claude {
            // Its `cwd` follows `cd`, also into another repository.
            caller.outer_folder = variable("CLAUDE_PROJECT_DIR").map(PathBuf::from);
        }
        Ok(caller)
    }

    /// Where the command will run. Gemini CLI's shell tool has an argument for that.
    pub fn command_folder(&self) -> Result<PathBuf> {
        let folder = self.cwd()?.join(self.tool_input["dir_path"].as_str().unwrap_or_default());
        canonical(&folder)
            .context(ErrorKind::BadFolder, || format!("cannot enter {}", folder.display()))
    }

    /// An agent that has deleted its folder must still be able to leave it.
    fn cwd(&self) -> Result<&Path> {
        let cwd = self.cwd.as_deref().ok_or_else(|| unreadable("it has no cwd"))?;
        Ok(cwd.ancestors().find(|folder| folder.try_exists().unwrap_or(true)).unwrap_or(cwd))
    }

    pub fn has_lost_its_folder(&self) -> bool {
        self.cwd().ok() != self.cwd.as_deref()
    }
}
