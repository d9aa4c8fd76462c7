//! Gemini CLI's rules: lists of tools in its settings, and policies. A policy's priority is not
//! weighed, so an allowance makes no exception to a denial here.

use super::{Restrictions, Written, is_settings, starting_with, texts_at, tool_and_text};
use regex::{Regex, escape};
use std::path::PathBuf;
use toml_edit::{DocumentMut, Item, Table};
use xjob_policy::{Decision, Subject};

const SHELL_TOOLS: [&str; 2] = ["run_shell_command", "ShellTool"];
const LISTS: [(&str, Decision); 3] = [
    ("/tools/exclude", Decision::Deny),
    ("/excludeTools", Decision::Deny),
    ("/tools/confirmationRequired", Decision::Ask),
];

pub(super) fn read(folders: &[PathBuf], all: &mut Restrictions) {
    for folder in folders {
        for (place, text) in all.files(folder, is_settings) {
            let settings = all.json(&place, &text);
            for (list, decision) in LISTS {
                texts_at(&settings, list).for_each(|rule| add_listed(all, decision, rule, &place));
            }
        }
        for (place, text) in all.files(&folder.join("policies"), |name| name.ends_with(".toml")) {
            let document: DocumentMut =
                text.parse().inspect_err(|_| all.add_unreadable(&place)).unwrap_or_default();
            let rules =
                document.get("rule").and_then(Item::as_array_of_tables).into_iter().flatten();
            rules.for_each(|rule| add_policy(all, rule, &place));
        }
    }
}

fn add_listed(all: &mut Restrictions, decision: Decision, rule: &str, place: &str) {
    let (tool, text) = tool_and_text(rule);
    if SHELL_TOOLS.contains(&tool) {
        let subject = text.map_or(Some(Subject::Any), |start| starting_with(&escape(start.trim())));
        all.add(decision, subject, Written { rule, words: text.unwrap_or_default(), place });
    }
}

fn add_policy(all: &mut Restrictions, rule: &Table, place: &str) {
    let texts = |key| -> Vec<&str> {
        let list = rule.get(key).and_then(Item::as_array).into_iter().flatten();
        list.chain(rule.get(key).and_then(Item::as_value)).filter_map(|it| it.as_str()).collect()
    };
    let tools = texts("toolName");
    let names_shell = tools.iter().any(|tool| SHELL_TOOLS.contains(tool));
    let decision = match texts("decision")[..] {
        _ if rule.contains_key("mcpName") => return,
        _ if !names_shell && !tools.is_empty() && !tools.contains(&"*") => return,
        ["allow"] => return,
        ["deny"] => Decision::Deny,
        _ => Decision::Ask,
    };
    let mut add = |subject, rule, words| all.add(decision, subject, Written { rule, words, place });
    for start in texts("commandPrefix") {
        add(starting_with(&escape(start.trim())), start, start);
    }
    // Both are matched against the call's arguments as JSON.
    for (key, before) in [("commandRegex", r#""command":""#), ("argsPattern", "")] {
        for pattern in texts(key) {
            add(
                Regex::new(&format!("{before}{pattern}")).ok().map(Subject::Arguments),
                pattern,
                "",
            );
        }
    }
    // A rule for every tool applies to xjob's tools already.
    let has_pattern =
        ["commandPrefix", "commandRegex", "argsPattern"].iter().any(|key| rule.contains_key(key));
    if names_shell && !has_pattern {
        add(Some(Subject::Any), SHELL_TOOLS[0], "");
    }
}
