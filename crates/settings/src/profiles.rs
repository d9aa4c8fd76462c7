//! Profiles: named sets of defaults.

use super::keys::Key;
use super::{Entry, Setting, Source, Sources, Value, bad_settings};
use xjob_common::{Error, Result, spelling};

pub const AGENT: &str = "agent";
pub const STREAM: &str = "stream";

const BUILT_IN: &[(&str, &[(&str, &str)])] = &[
    (STREAM, &[("stream", "true")]),
    (
        AGENT,
        &[
            ("bg_after", "15s"),
            ("bg_on_input", "true"),
            ("mention_events", "true"),
            ("excerpt", "digest"),
            ("read_preview", "28KiB"),
            ("max_wait", "100s"),
        ],
    ),
    ("blocking", &[("timeout", "120s"), ("preview", "30000"), ("excerpt", "tail")]),
];

/// A profile's name, and who chose it.
pub struct Profile {
    name: String,
    source: Source,
}

impl Profile {
    pub fn because(name: &str, reason: impl Into<String>) -> Self {
        Self { name: name.into(), source: Source::Call(reason.into()) }
    }

    /// For a tool whose output is a preview whoever calls it.
    pub fn or_agent(configured: Option<Self>) -> Self {
        configured.unwrap_or(Self { name: AGENT.into(), source: Source::Default })
    }

    /// `XJOB_PROFILE=agent` chooses nothing by itself, since an agent's scripts inherit it.
    fn configured(setting: &Setting) -> Option<Self> {
        let Setting { key: "profile", value: Value::Text(name), source, .. } = setting else {
            return None;
        };
        let marks_agent = matches!(source, Source::Variable(_)) && name.eq_ignore_ascii_case(AGENT);
        (!marks_agent).then(|| Self { name: name.clone(), source: source.clone() })
    }

    /// Gives the name in its usual spelling, if there is such a profile.
    pub(super) fn checked(self, added: &[String]) -> Result<Self> {
        let (name, source) = (self.name.trim().to_lowercase(), self.source);
        let known =
            || BUILT_IN.iter().map(|(name, _)| *name).chain(added.iter().map(String::as_str));
        if known().any(|known| known == name) {
            return Ok(Self { name, source });
        }
        let closest = spelling::closest(&name, known()).unwrap_or_default();
        let problem = format!("unknown profile `{}`; the nearest is `{closest}`", self.name);
        Err(match source {
            Source::Call(_) => Error::usage(problem),
            _ => bad_settings(&source, problem),
        })
    }
}

impl Sources {
    pub(super) fn configured_profile(&self) -> Option<Profile> {
        let outside_tables = self.entries.iter().filter(|entry| entry.profile.is_none());
        outside_tables.map(|entry| &entry.setting).find_map(Profile::configured)
    }

    /// Keeps the entries that apply under a profile, and adds its own, from strongest to weakest.
    pub(super) fn apply(&mut self, Profile { name, source }: Profile) {
        let entry = |key, text: &str, source| {
            let key = Key::named(key).map_err(|problem| bad_settings(&source, problem))?;
            Entry::parse(key, Value::Text(text.into()), source, None)
        };
        let (outside_tables, in_tables): (Vec<_>, Vec<_>) =
            self.entries.drain(..).partition(|entry| entry.profile.is_none());
        self.add(entry("profile", &name, source));
        self.entries.extend(outside_tables);
        self.entries
            .extend(in_tables.into_iter().filter(|entry| entry.profile.as_ref() == Some(&name)));
        let built_in = BUILT_IN.iter().filter(|(known, _)| *known == name);
        for (key, text) in built_in.flat_map(|(_, values)| *values) {
            self.add(entry(key, text, Source::Profile(name.clone())));
        }
    }
}
