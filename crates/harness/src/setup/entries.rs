//! What xjob adds to each harness's settings, in no particular format.

use super::Setup;
use super::launch::Launch;
use crate::hook::tool_call;
use crate::platform::Platform;
use crate::{Harness, as_text, own_program};
use xjob_common::Result;
use xjob_settings::variable_names;

pub const SERVER_NAME: &str = "xjob";

/// Claude Code ends a hook after its timeout, also one that waits in the background.
const LONGEST_WAKE_SECONDS: u32 = 24 * 3600;
const LONGEST_CALL_SECONDS: u32 = 3600;
/// Codex gives a server only the variables that are named: these, and that of each setting.
const PASSED_ON: [&str; 7] = [
    "XJOB_HOME",
    "XJOB_CONFIG",
    "XJOB_OWNER",
    "XJOB_REVIEWER_KEY",
    "XDG_STATE_HOME",
    "XDG_CONFIG_HOME",
    "SSL_CERT_FILE",
];

#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Setting {
    Text(String),
    Texts(Vec<String>),
    Number(u32),
    Switch(bool),
}

pub type Field = (&'static str, Setting);

pub struct Hook {
    pub event: &'static str,
    pub matcher: Option<String>,
    pub launch: Launch,
    pub more: Vec<Field>,
}

#[derive(Default)]
pub struct Entries {
    pub hooks: Vec<Hook>,
    pub server: Vec<Field>,
}

/// What one file is to have of xjob's. A part that is absent stays as it is; an empty one goes.
#[derive(Clone, Copy)]
pub struct Edit<'e> {
    pub hooks: Option<&'e [Hook]>,
    pub server: Option<&'e [Field]>,
}

/// The field of a server that follows xjob's options. The user may have tuned any other.
pub fn is_renewed(field: &str) -> bool {
    ["command", "args"].contains(&field)
}

impl Hook {
    pub fn is(&self, event: &str, launch: &Launch) -> bool {
        self.event == event && self.launch == *launch
    }

    /// An earlier release matched only the first of its tools. Any other matcher is the user's choice.
    pub fn has_outgrown(&self, matcher: &str) -> bool {
        matcher == "Bash" && self.matcher.as_deref() == Some(Harness::Claude.shell_tools())
    }
}

impl Entries {
    pub fn of(setup: &Setup, platform: Platform) -> Result<Self> {
        // A hook that is not found lets every command through, so `PATH` is relied on only in a
        // project's settings, which other machines share.
        let program =
            if setup.project.is_some() { "xjob".into() } else { as_text(own_program()?)? };
        let harness = setup.harness;
        let mode = Vec::from_iter(setup.mode.iter().flat_map(|mode| ["--mode", mode.name()]));
        let hook = |event, options: &[&str]| Hook {
            event,
            matcher: None,
            launch: Launch::of(
                &program,
                &[&["hook", harness.name()], options].concat(),
                harness,
                platform,
            ),
            more: Vec::new(),
        };
        let judging = [&mode[..], if setup.wraps { &["--wrap"] } else { &[] }].concat();
        let matcher = Some(harness.shell_tools().into());
        let mut hooks = vec![Hook { matcher, ..hook(harness.tool_event(), &judging) }];
        let mut arguments = [&["mcp", "--harness", harness.name()], &mode[..]].concat();
        let mut more = Vec::new();
        match harness {
            Harness::Claude => {
                let waking = vec![
                    ("asyncRewake", Setting::Switch(true)),
                    ("timeout", Setting::Number(LONGEST_WAKE_SECONDS)),
                ];
                let tools = Some(tool_call::TOOLS.into());
                hooks.push(Hook { matcher: tools, ..hook(harness.tool_event(), &["--mcp"]) });
                hooks.extend([hook("SessionStart", &[]), hook("Stop", &[])]);
                hooks.push(Hook { more: waking, ..hook("Stop", &["--wake"]) });
                arguments.extend(["--owner-from", "CLAUDE_CODE_SESSION_ID"]);
            }
            Harness::Codex => more.extend([
                (
                    "env_vars",
                    Setting::Texts(
                        PASSED_ON.map(String::from).into_iter().chain(variable_names()).collect(),
                    ),
                ),
                ("tool_timeout_sec", Setting::Number(LONGEST_CALL_SECONDS)),
            ]),
            Harness::Gemini => more.push(("timeout", Setting::Number(LONGEST_CALL_SECONDS * 1000))),
        }
        let mut server = vec![("command", Setting::Text(program)), ("args", texts(&arguments))];
        server.append(&mut more);
        Ok(Self { hooks, server })
    }
}

fn texts(words: &[&str]) -> Setting {
    Setting::Texts(words.iter().map(|&word| word.into()).collect())
}
