//! Every setting: its name, what it takes, its default, and who may set it.

use std::fmt;
use xjob_common::spelling;
use xjob_common::units::{Delay, Size};
use xjob_policy::{Mode, Prefix};
use xjob_text::Excerpt;

#[derive(Clone, Debug, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    Text(String),
    List(Vec<String>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(f, "{text:?}"),
            Self::List(items) => write!(f, "{items:?}"),
        }
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Duration,
    Size,
    PreviewSize,
    Whole,
    Positive,
    OneOf(&'static [&'static str]),
    Texts,
    Assignments,
    Rules,
    /// Shell text, or a list of a program and its arguments.
    Command,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Anywhere,
    /// Not in a project's file, which comes with a cloned repository.
    User,
    /// Every source counts, so none can loosen another.
    Tightening,
    /// Like `User`, for a key that loosens the policy.
    UserPolicy,
}

impl Scope {
    pub fn suits_a_project(self) -> bool {
        matches!(self, Self::Anywhere | Self::Tightening)
    }

    /// Any caller can choose another profile, so a profile must not decide what is allowed.
    pub fn suits_a_profile(self) -> bool {
        matches!(self, Self::Anywhere | Self::User)
    }
}

pub struct Key {
    pub name: &'static str,
    kind: Kind,
    default: &'static str,
    pub scope: Scope,
}

const SWITCH: Kind = Kind::OneOf(&["true", "false"]);
const EXCERPTS: &[&str] = &["smart", "head", "tail"];

const fn key(name: &'static str, kind: Kind, default: &'static str, scope: Scope) -> Key {
    Key { name, kind, default, scope }
}

pub const KEYS: &[Key] = &[
    key("profile", Kind::Text, "", Scope::Anywhere),
    key("stream", SWITCH, "false", Scope::Anywhere),
    key("bg_after", Kind::Duration, "never", Scope::Anywhere),
    key("bg_on_input", SWITCH, "false", Scope::Anywhere),
    key("mention_events", SWITCH, "false", Scope::Anywhere),
    key("timeout", Kind::Duration, "never", Scope::Anywhere),
    key("timeout_exempt", Kind::Texts, "", Scope::Anywhere),
    key("grace", Kind::Duration, "5s", Scope::Anywhere),
    key("preview", Kind::PreviewSize, "medium", Scope::Anywhere),
    key("excerpt", Kind::OneOf(EXCERPTS), "smart", Scope::Anywhere),
    key("pipefail", SWITCH, "false", Scope::Anywhere),
    key("quiet_after", Kind::Duration, "60s", Scope::Anywhere),
    key("stuck_after", Kind::Duration, "5m", Scope::Anywhere),
    key("shell_start_timeout", Kind::Duration, "5s", Scope::Anywhere),
    key("notify", Kind::Text, "", Scope::User),
    key("shell", Kind::Text, "", Scope::User),
    key("env", Kind::Assignments, "", Scope::User),
    key("max_log", Kind::Size, "4GiB", Scope::User),
    key("keep_for", Kind::Duration, "14d", Scope::User),
    key("keep_size", Kind::Size, "20GiB", Scope::User),
    key("mode", Kind::OneOf(&Mode::NAMES), "off", Scope::Tightening),
    key("deny", Kind::Rules, "", Scope::Tightening),
    key("secrets", Kind::Texts, "", Scope::Tightening),
    key("sandbox", Kind::OneOf(&["none", "os", "container"]), "none", Scope::Tightening),
    key("net", Kind::OneOf(&["on", "off"]), "on", Scope::Tightening),
    key("os_sandbox", Kind::OneOf(&["auto", "bubblewrap", "landlock"]), "auto", Scope::UserPolicy),
    key("landlock_abi", Kind::Whole, "", Scope::UserPolicy),
    key("container_engine", Kind::Text, "", Scope::UserPolicy),
    key("container_idle", Kind::Duration, "30m", Scope::UserPolicy),
    key("image", Kind::Text, "", Scope::UserPolicy),
    key("memory", Kind::Size, "", Scope::UserPolicy),
    key("cpus", Kind::Positive, "", Scope::UserPolicy),
    key("pids", Kind::Whole, "", Scope::UserPolicy),
    key("allow", Kind::Rules, "", Scope::UserPolicy),
    key("allow_paths", Kind::Texts, "", Scope::UserPolicy),
    key("reviewer.command", Kind::Command, "", Scope::UserPolicy),
    key("reviewer.url", Kind::Text, "", Scope::UserPolicy),
    key("reviewer.model", Kind::Text, "", Scope::UserPolicy),
    key("reviewer.key_env", Kind::Text, "XJOB_REVIEWER_KEY", Scope::UserPolicy),
    key("reviewer.timeout", Kind::Duration, "20s", Scope::UserPolicy),
];

impl Key {
    /// Letter case, and a hyphen as in the flag's name, make no difference.
    pub fn named(written: &str) -> Result<&'static Self, String> {
        let name = written.to_ascii_lowercase().replace('-', "_");
        KEYS.iter().find(|key| key.name == name).ok_or_else(|| {
            let closest =
                spelling::closest(&name, KEYS.iter().map(|key| key.name)).unwrap_or_default();
            format!("unknown setting `{written}`; the nearest is `{closest}`")
        })
    }

    fn is_list(&self) -> bool {
        matches!(self.kind, Kind::Texts | Kind::Assignments | Kind::Rules)
    }

    pub fn default_value(&self) -> Value {
        self.value_of_variable(self.default)
    }

    /// In a variable, a list is a JSON array or items separated by commas.
    pub fn value_of_variable(&self, text: &str) -> Value {
        if !self.is_list() {
            return Value::Text(text.to_owned());
        }
        let items =
            || text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from);
        Value::List(serde_json::from_str(text).unwrap_or_else(|_| items().collect()))
    }

    /// The value in its usual spelling, or what is wrong with it.
    pub fn check(&self, value: Value) -> Result<Value, String> {
        let text = match value {
            Value::Text(text) if self.is_list() => return self.check(Value::List(vec![text])),
            Value::Text(text) => text,
            Value::List(_) if !self.is_list() && !matches!(self.kind, Kind::Command) => {
                return Err("expected one value, not a list".into());
            }
            Value::List(items) => {
                if matches!(self.kind, Kind::Assignments) {
                    items.iter().try_for_each(|item| parse_assignment(item).map(drop))?;
                } else if matches!(self.kind, Kind::Rules) {
                    let check = |item: &String| {
                        item.parse::<Prefix>()
                            .map_err(|expected| format!("`{item}` will not do: {expected}"))
                    };
                    items.iter().try_for_each(|item| check(item).map(drop))?;
                }
                return Ok(Value::List(items));
            }
        };
        let checked = match self.kind {
            Kind::OneOf(words) => return one_of(words, &text).map(|word| Value::Text(word.into())),
            Kind::Duration => text.parse::<Delay>().map(drop),
            Kind::Size => text.parse::<Size>().map(drop),
            Kind::Whole => text
                .parse::<std::num::NonZeroU32>()
                .map(drop)
                .or(Err("expected a whole number above 0")),
            Kind::Positive => parse_positive(&text).map(drop),
            Kind::PreviewSize => Size::of_preview(&text).map(drop),
            Kind::Text | Kind::Texts | Kind::Assignments | Kind::Rules | Kind::Command => Ok(()),
        };
        checked.map_err(|expected| format!("`{text}` will not do: {expected}"))?;
        Ok(Value::Text(text))
    }
}

fn one_of(words: &[&'static str], written: &str) -> Result<&'static str, String> {
    let word = match written.trim().to_ascii_lowercase().as_str() {
        "1" | "yes" | "on" if words.contains(&"true") => "true".to_owned(),
        "0" | "no" | "off" if words.contains(&"true") => "false".to_owned(),
        word => word.to_owned(),
    };
    words.iter().copied().find(|known| *known == word).ok_or_else(|| {
        let closest = spelling::closest(&word, words.iter().copied()).unwrap_or_default();
        format!("`{written}` is not one of {}; the nearest is `{closest}`", words.join(", "))
    })
}

pub fn parse_excerpt(text: &str) -> Result<Excerpt, String> {
    Ok(match one_of(EXCERPTS, text)? {
        "head" => Excerpt::Head,
        "tail" => Excerpt::Tail,
        _ => Excerpt::Smart,
    })
}

/// The error leaves the text out, since it may be a secret.
pub fn parse_assignment(text: &str) -> Result<(&str, &str), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty() && !text.contains('\0'));
    parts.ok_or("expected NAME=VALUE")
}

pub fn parse_positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("expected a number above 0")
}
