//! Profiles: named sets of defaults.

use super::keys::{KEYS, Value};
use super::{Setting, Source, bad_settings};
use xjob_common::{Error, Result, spelling};

pub const AGENT: &str = "agent";
pub const STREAM: &str = "stream";

const BUILT_IN: &[(&str, &[(&str, &str)])] = &[
    (STREAM, &[("stream", "true")]),
    (AGENT, &[("bg_after", "15s"), ("bg_on_input", "true"), ("mention_events", "true")]),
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
    fn checked(self, added: &[String]) -> Result<Self> {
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

/// Chooses the profile, and orders what applies under it from strongest to weakest.
pub(super) fn apply(
    all: Vec<Setting>,
    added: &[String],
    choose: impl FnOnce(Option<Profile>) -> Profile,
) -> Result<Vec<Setting>> {
    let (mut settings, in_tables): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|s| s.profile.is_none());
    let configured = settings.iter().find_map(Profile::configured);
    let Profile { name, source } = choose(configured).checked(added)?;
    let text = |key, text: &str, source| Setting {
        key,
        value: Value::Text(text.into()),
        source,
        profile: None,
    };
    settings.insert(0, text("profile", &name, source));
    settings
        .extend(in_tables.into_iter().filter(|setting| setting.profile.as_ref() == Some(&name)));
    let built_in =
        BUILT_IN.iter().filter(|(known, _)| *known == name).flat_map(|(_, values)| *values);
    settings.extend(built_in.map(|(key, value)| text(key, value, Source::Profile(name.clone()))));
    settings.extend(defaults());
    Ok(settings)
}

pub(super) fn defaults() -> impl Iterator<Item = Setting> {
    KEYS.iter().map(|key| Setting {
        key: key.name,
        value: key.default_value(),
        source: Source::Default,
        profile: None,
    })
}
