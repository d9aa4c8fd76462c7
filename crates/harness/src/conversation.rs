//! Which conversation a harness is in now.
//!
//! Claude Code's `/clear` begins a new one and keeps the MCP server, which only a hook is told of.
//! Both are started by the same process, so the hook leaves word under that one's name.

use crate::platform::Platform;
use xjob_common::{Home, Owner, store};
use xjob_sys::activity::program_name;
use xjob_sys::tree::Process;

/// They may stand between a harness and its hook or its server.
const LAUNCHERS: [&str; 10] =
    ["sh", "bash", "dash", "zsh", "fish", "pwsh", "powershell", "cmd", "env", "xjob"];

fn name_of(process: &Process) -> String {
    format!("{}.{}", process.pid, serde_json::json!(process.birth))
}

fn harness() -> Option<Process> {
    let name = |process: &Process| Platform::HERE.program(&program_name(process.pid));
    Process::ancestors().find(|process| !LAUNCHERS.contains(&&*name(process)))
}

pub(crate) fn record(home: &Home, owner: &Owner) -> std::io::Result<()> {
    let Some(harness) = harness() else { return Ok(()) };
    home.prepare()?;
    store::create_folder(&home.conversations())?;
    for file in store::children(&home.conversations())? {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let process = name.split('.').next().and_then(|pid| Process::find(pid.parse().ok()?));
        if process.is_none_or(|process| !name.starts_with(&name_of(&process))) {
            store::remove(&file)?;
        }
    }
    store::replace(&home.conversations().join(name_of(&harness)), owner.as_str().as_bytes())
}

/// `None` if no hook has left word.
pub fn present_owner(home: &Home) -> std::io::Result<Option<Owner>> {
    let Some(harness) = harness() else { return Ok(None) };
    let text = store::read_if_present(&home.conversations().join(name_of(&harness)))?;
    Ok(text.and_then(|text| String::from_utf8_lossy(&text).parse().ok()))
}
