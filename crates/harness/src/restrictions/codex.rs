//! Codex's rules. Their files are programs, of which only calls of `prefix_rule` whose pattern is
//! written out are understood. An administrator's are in `requirements.toml`.

use super::{Restrictions, Written, starting_with};
use crate::setup::tables_of;
use regex::escape;
use serde_json::Value;
use std::path::PathBuf;
use toml_edit::{Item, TableLike};
use xjob_policy::Decision;

pub(super) fn read(folders: &[PathBuf], all: &mut Restrictions) {
    for folder in folders {
        for (place, program) in all.files(&folder.join("rules"), |name| name.ends_with(".rules")) {
            let code: Vec<&str> = program
                .split(['\r', '\n'])
                .filter(|it| !it.trim_start().starts_with('#'))
                .collect();
            code.join("\n").split("prefix_rule").skip(1).for_each(|call| add(all, call, &place));
        }
        for (place, text) in all.files(folder, |name| name == "requirements.toml") {
            let document = all.toml(&place, &text);
            let rules = document.get("rules").and_then(|rules| rules.get("prefix_rules"));
            tables_of(rules).into_iter().for_each(|rule| add_requirement(all, rule, &place));
        }
    }
}

fn add_requirement(all: &mut Restrictions, rule: &dyn TableLike, place: &str) {
    let words = |position: &dyn TableLike| match position.get("token") {
        Some(token) => Some(vec![token.as_str()?.to_owned()]),
        None => position
            .get("any_of")?
            .as_array()?
            .iter()
            .map(|it| it.as_str().map(String::from))
            .collect(),
    };
    let choices: Option<Vec<_>> = tables_of(rule.get("pattern")).into_iter().map(words).collect();
    let is_forbidden = rule.get("decision").and_then(Item::as_str) == Some("forbidden");
    let decision = if is_forbidden { Decision::Deny } else { Decision::Ask };
    add_prefix(all, decision, choices.filter(|all| !all.is_empty()), place);
}

fn add(all: &mut Restrictions, call: &str, place: &str) {
    let decision = match argument(call, "decision").map(|rest| rest.trim_start_matches(['"', '\'']))
    {
        Some(rest) if rest.starts_with("allow") => return,
        Some(rest) if rest.starts_with("forbidden") => Decision::Deny,
        Some(_) => Decision::Ask,
        None => return,
    };
    add_prefix(all, decision, argument(call, "pattern").and_then(pattern), place);
}

/// `choices` has the words that may stand at each position, if the pattern is understood.
fn add_prefix(
    all: &mut Restrictions,
    decision: Decision,
    choices: Option<Vec<Vec<String>>>,
    place: &str,
) {
    let either = |(position, words): (usize, &Vec<String>)| {
        let pattern =
            |word: &String| if position == 0 { all.program(&escape(word)) } else { escape(word) };
        format!("(?:{})", words.iter().map(pattern).collect::<Vec<_>>().join("|"))
    };
    let subject = choices.as_ref().and_then(|positions| {
        starting_with(&positions.iter().enumerate().map(either).collect::<Vec<_>>().join(" "))
    });
    let rule = choices.iter().flatten().map(|words| words.join("|")).collect::<Vec<_>>().join(" ");
    let first = choices.as_ref().and_then(|all| all.first()).filter(|words| words.len() == 1);
    let rule = if rule.is_empty() { "prefix_rule" } else { &rule };
    all.add(decision, subject, Written { rule, words: first.map_or("", |words| &words[0]), place });
}

/// The text that follows `name =`.
fn argument<'c>(call: &'c str, name: &str) -> Option<&'c str> {
    let mut rests = call.match_indices(name).map(|(at, _)| &call[at + name.len()..]);
    rests.find_map(|rest| Some(rest.trim_start().strip_prefix('=')?.trim_start()))
}

/// For each position, the words that may stand there. The list is JSON but for its quotes.
fn pattern(rest: &str) -> Option<Vec<Vec<String>>> {
    let mut ends = rest.match_indices(']').map(|(at, _)| &rest[..=at]).take(100);
    let parse = |list| jsonc_parser::parse_to_serde_value::<Value>(list, &Default::default()).ok();
    let words = |item: &Value| match item {
        Value::Array(words) => words.iter().map(|word| word.as_str().map(String::from)).collect(),
        word => Some(vec![word.as_str()?.to_owned()]),
    };
    ends.find_map(parse)?.as_array()?.iter().map(words).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_is_understood_only_if_it_is_written_out() {
        let written = super::pattern(r#"['git', ["push", "a]b"],], decision = "prompt")"#);
        assert_eq!(written.unwrap_or_default(), [vec!["git"], vec!["push", "a]b"]]);
        assert_eq!(super::pattern("[tool, 'push'])"), None);
    }
}
