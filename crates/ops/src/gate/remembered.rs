//! Approvals that were remembered, for one owner or for all.

use super::refuse_in_a_job;
use super::requests::{locked, ring};
use crate::Caller;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use xjob_common::{Error, ErrorKind, Home, Owner, Result, store};
use xjob_policy::{Analysis, Class, Command, Prefix, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Owner,
    Always,
}

impl Scope {
    pub(super) fn of(self, owner: &Owner) -> Option<Owner> {
        (self == Self::Owner).then(|| owner.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remembered {
    #[serde(flatten)]
    pub rule: Rule,
    /// Null for always.
    pub owner: Option<Owner>,
}

fn file(home: &Home) -> PathBuf {
    home.gate().join("rules.jsonl")
}

fn lines(home: &Home) -> std::io::Result<Vec<String>> {
    let bytes = store::read_if_present(&file(home))?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).lines().map(String::from).collect())
}

/// Every owner's. A line that cannot be read allows nothing.
pub fn all(home: &Home) -> Result<Vec<Remembered>> {
    let lines = lines(home).map_err(|error| home.unusable(&error))?;
    Ok(lines.iter().flat_map(|line| serde_json::from_str(line)).collect())
}

pub fn in_force(caller: &Caller) -> Result<Vec<Remembered>> {
    let (mut rules, own) = (all(&caller.home)?, caller.owner()?);
    rules.retain(|kept| kept.owner.as_ref().is_none_or(|owner| *owner == own));
    Ok(rules)
}

fn rewrite(home: &Home, change: impl FnOnce(&mut Vec<String>)) -> Result<()> {
    locked(home, || {
        let mut lines = lines(home)?;
        change(&mut lines);
        let text: String = lines.into_iter().map(|line| line + "\n").collect();
        store::replace(&file(home), text.as_bytes())
    })
}

pub(super) fn add(home: &Home, rule: Rule, owner: Option<Owner>) -> Result<Remembered> {
    let kept = Remembered { rule, owner };
    let line = serde_json::to_string(&kept).map_err(std::io::Error::from)?;
    rewrite(home, |lines| lines.extend(Some(line).filter(|line| !lines.contains(line))))?;
    ring(home);
    Ok(kept)
}

pub fn allow(caller: &Caller, prefix: Prefix, scope: Scope) -> Result<Remembered> {
    refuse_in_a_job(caller)?;
    if Analysis::of(&Command::Shell(prefix.to_string()).into(), None).class() == Class::Dangerous {
        return Err(Error::usage(format!(
            "`{prefix}` is dangerous, so no rule covers it; approve each run instead"
        )));
    }
    add(&caller.home, Rule::Prefix(prefix), scope.of(&caller.owner()?))
}

/// Forgets the rule for this owner and for always; if it is neither, for whoever has it.
pub fn forget(caller: &Caller, text: &str) -> Result<Vec<Remembered>> {
    let prefix = text.parse().ok().map(Rule::Prefix);
    let is_named = |kept: &Remembered| {
        let rule = kept.rule.to_string();
        [xjob_text::printable(&rule), rule].iter().any(|it| it == text.trim())
            || Some(&kept.rule) == prefix.as_ref()
    };
    let named = |rules: Vec<Remembered>| rules.into_iter().filter(is_named).collect::<Vec<_>>();
    let own = named(in_force(caller)?);
    let gone = if own.is_empty() { named(all(&caller.home)?) } else { own };
    if gone.is_empty() {
        let message = format!(
            "no remembered rule is `{text}`; `xgate rules` lists them, and where the others are set"
        );
        return Err(Error::new(ErrorKind::UnknownRule, message));
    }
    let is_gone = |line: &String| serde_json::from_str(line).is_ok_and(|kept| gone.contains(&kept));
    rewrite(&caller.home, |lines| lines.retain(|line| !is_gone(line)))?;
    Ok(gone)
}
