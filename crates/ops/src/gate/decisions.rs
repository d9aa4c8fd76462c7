//! The log of decisions. Assigned values are masked before they reach it.

use super::requests::{Question, RequestId};
use serde::{Deserialize, Serialize};
use std::io;
use std::path::PathBuf;
use xjob_common::time::Timestamp;
use xjob_common::{Home, Owner, Result, store};
use xjob_policy::{Class, Decision, mask_values};
use xjob_sys::Ignore;

/// Past this the log starts anew, and the one before is kept.
const LARGEST_FILE: u64 = 8 << 20;
const LONGEST_TEXT: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    Policy,
    Reviewer,
    /// A person, at the call's own terminal.
    Prompt,
    /// A person, answering a request.
    Person,
    /// That answer, as a call used it.
    Approval,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Logged {
    pub time: Timestamp,
    pub owner: Owner,
    pub cwd: String,
    pub command: String,
    #[serde(default)]
    pub options: Vec<String>,
    pub decision: Decision,
    pub class: Class,
    pub reason: String,
    pub rule: Option<String>,
    pub by: Decider,
    pub request: Option<RequestId>,
}

fn files(home: &Home) -> [PathBuf; 2] {
    ["decisions.old.jsonl", "decisions.jsonl"].map(|name| home.gate().join(name))
}

impl Logged {
    pub(super) fn now(
        question: &Question,
        decision: Decision,
        by: Decider,
        rule: Option<&str>,
        request: Option<RequestId>,
    ) -> Self {
        let masked = |text: &str| xjob_text::clip(&mask_values(text), LONGEST_TEXT);
        Self {
            time: Timestamp::now(),
            owner: question.owner.clone(),
            cwd: question.cwd.clone(),
            command: masked(&question.command),
            options: question.options.iter().map(|option| masked(option)).collect(),
            decision,
            class: question.class,
            reason: masked(&question.reason),
            rule: rule.map(masked),
            by,
            request,
        }
    }

    pub(super) fn append(&self, home: &Home) {
        let [old, current] = files(home);
        let write = || -> io::Result<()> {
            home.prepare()?;
            let log = store::open_to_append(&current)?;
            store::append(&log, &store::json_line(self)?)?;
            if log.metadata()?.len() > LARGEST_FILE
                && store::try_lock(&log, store::Lock::Exclusive)?
                && current.metadata()?.len() > LARGEST_FILE
            {
                store::rename(&current, &old)?;
            }
            Ok(())
        };
        write().ignore("a full disk must not change a verdict");
    }
}

/// Oldest first.
pub fn read(home: &Home) -> Result<Vec<Logged>> {
    let mut all = Vec::new();
    for file in files(home) {
        let bytes = store::read_if_present(&file)
            .map_err(|error| home.unusable(&error))?
            .unwrap_or_default();
        all.extend(bytes.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Logged>));
    }
    Ok(all)
}
