//! Profiles: named sets of defaults.

use super::keys::{KEYS, Value};
use super::{Setting, Source, bad_settings};
use crate::{Error, Result, spelling};

pub const AGENT: &str = "agent";
pub const STREAM: &str = "stream";

const BUILT_IN: &[(&str, &[(&str, &str)])] = &[
    (STREAM, &[("stream", "true")]),
    (AGENT, &[("bg_after", "15s")]),
    ("blocking", &[("timeout", "120s"), ("preview", "30000"), ("excerpt", "tail")]),
];

/// Chooses the profile, and orders what applies under it from strongest to weakest.
pub(super) fn apply(
    all: Vec<Setting>,
    added: &[String],
    named: Option<&str>,
    usual: &str,
) -> Result<Vec<Setting>> {
    let (mut settings, in_tables): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|s| s.profile.is_none());
    let by_setting = settings.iter().find(|setting| setting.key == "profile");
    let (written, source) = match (named, by_setting) {
        (None, Some(Setting { value: Value::Text(name), source, .. })) => {
            (name.as_str(), source.clone())
        }
        _ => (named.unwrap_or(usual), Source::Default),
    };
    let name = written.trim().to_lowercase();
    let known = || BUILT_IN.iter().map(|(name, _)| *name).chain(added.iter().map(String::as_str));
    if !known().any(|known| known == name) {
        let closest = spelling::closest(&name, known()).unwrap_or_default();
        let problem = format!("unknown profile `{written}`; the nearest is `{closest}`");
        return Err(if named.is_some() {
            Error::usage(problem)
        } else {
            bad_settings(&source, problem)
        });
    }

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
