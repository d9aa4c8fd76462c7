//! Gemini CLI's rules: lists of tools in its settings, and policies. A policy's priority is not
//! weighed, so an allowance makes no exception to a denial here.

use super::{Restrictions, Written, is_settings, texts_at, tool_and_text};
use crate::setup::tables_of;
use regex::Regex;
use std::path::{Path, PathBuf};
use toml_edit::{Item, TableLike};
use xjob_policy::{Decision, Subject};

const SHELL_TOOLS: [&str; 2] = ["run_shell_command", "ShellTool"];
const LISTS: [(&str, Decision); 3] = [
    ("/tools/exclude", Decision::Deny),
    ("/excludeTools", Decision::Deny),
    ("/tools/confirmationRequired", Decision::Ask),
];

pub(super) fn read(folders: &[PathBuf], cwd: &Path, all: &mut Restrictions) {
    let mut policies: Vec<PathBuf> = folders.iter().map(|folder| folder.join("policies")).collect();
    for folder in folders {
        for (place, text) in all.files(folder, is_settings) {
            let settings = all.json(&place, &text);
            for (list, decision) in LISTS {
                texts_at(&settings, list).for_each(|rule| add_listed(all, decision, rule, &place));
            }
            let named = ["/policyPaths", "/adminPolicyPaths"].map(|list| texts_at(&settings, list));
            for path in named.into_iter().flatten().map(Path::new) {
                // Gemini CLI may have been started in this folder, or at the project's root.
                let starts = [Some(cwd), folder.parent()].into_iter().flatten();
                match path.strip_prefix("~") {
                    Ok(rest) => policies.extend(xjob_sys::user::home().map(|home| home.join(rest))),
                    Err(_) => policies.extend(starts.map(|start| start.join(path))),
                }
            }
        }
    }
    policies.sort_unstable();
    policies.dedup();
    for path in policies {
        let files = match path.is_file() {
            true => Vec::from_iter(all.file(&path)),
            false => all.files(&path, |name| name.ends_with(".toml")),
        };
        for (place, text) in files {
            let document = all.toml(&place, &text);
            tables_of(document.get("rule"))
                .into_iter()
                .for_each(|rule| add_policy(all, rule, &place));
        }
    }
}

fn add_listed(all: &mut Restrictions, decision: Decision, rule: &str, place: &str) {
    let (tool, text) = tool_and_text(rule);
    if SHELL_TOOLS.contains(&tool) {
        let subject = text.map_or(Some(Subject::Any), |start| all.starting_with_text(start));
        all.add(decision, subject, Written { rule, words: text.unwrap_or_default(), place });
    }
}

fn add_policy(all: &mut Restrictions, rule: &dyn TableLike, place: &str) {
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
    for rule in texts("commandPrefix") {
        all.add(decision, all.starting_with_text(rule), Written { rule, words: rule, place });
    }
    let mut add = |subject, rule| all.add(decision, subject, Written { rule, words: "", place });
    // Both are matched against the call's arguments as JSON.
    for (key, before) in [("commandRegex", r#""command":""#), ("argsPattern", "")] {
        for pattern in texts(key) {
            add(Regex::new(&format!("{before}{pattern}")).ok().map(Subject::Arguments), pattern);
        }
    }
    // A rule for every tool applies to xjob's tools already.
    let has_pattern =
        ["commandPrefix", "commandRegex", "argsPattern"].iter().any(|key| rule.contains_key(key));
    if names_shell && !has_pattern {
        add(Some(Subject::Any), SHELL_TOOLS[0]);
    }
}
