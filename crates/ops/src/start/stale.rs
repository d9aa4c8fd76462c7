//! A named terminal keeps the variables of the call that opened it, whatever a later call has.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use xjob_common::Job;
use xjob_report::{Hint, HintKind};
use xjob_sys::inspect;

const MOST_NAMED: usize = 5;
/// These differ between two shells, windows or calls of a harness, and say nothing about the work.
const INCIDENTAL: &str = "_ PWD OLDPWD SHLVL SHELL LINES COLUMNS COLORTERM WINDOWID DISPLAY STY NO_COLOR FORCE_COLOR AGENT";
const INCIDENTAL_PREFIXES: &str = "XJOB_ AI_AGENT AGENT_ CLAUDE CODEX_ GEMINI_ CURSOR_ COPILOT_ OPENCODE CLINE_ ROO_ AMP_ \
    GOOSE_ TERM TMUX SSH_ XDG_ DBUS_ VSCODE_ ITERM_ KITTY_ WEZTERM_ BASH_FUNC_ TRACEPARENT";

/// The terminal's supervisor still has the opener's environment, so no value need be stored.
pub(super) fn variables(terminal: &Job, command: &str) -> Option<Hint> {
    let supervisor = terminal.state.process.as_ref()?.supervisor()?;
    let then: BTreeMap<_, _> = inspect::environment(supervisor.pid)?.into_iter().collect();
    let mut names = changed(&then, &std::env::vars_os().collect());
    names.sort_by_key(|name| !command.contains(name));
    let more = if names.len() > MOST_NAMED { " and more" } else { "" };
    names.truncate(MOST_NAMED);
    let name = &terminal.spec.terminal.as_ref()?.name;
    (!names.is_empty()).then(|| Hint {
        kind: HintKind::StaleVariables,
        message: format!(
            "terminal {name} does not have your present {}{more}; `export` a variable there, or close it with `xstop --term {name}`",
            names.join(", ")
        ),
    })
}

fn changed(then: &BTreeMap<OsString, OsString>, now: &BTreeMap<OsString, OsString>) -> Vec<String> {
    let names: BTreeSet<&OsString> = then.keys().chain(now.keys()).collect();
    let is_incidental = |name: &str| {
        INCIDENTAL.split(' ').any(|it| it == name)
            || INCIDENTAL_PREFIXES.split_whitespace().any(|prefix| name.starts_with(prefix))
    };
    let differing = names.into_iter().filter(|name| then.get(*name) != now.get(*name));
    differing
        .filter_map(|name| name.to_str())
        .filter(|name| !is_incidental(name))
        .map(Into::into)
        .collect()
}
