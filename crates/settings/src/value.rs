//! A value as it was written, and the parsers that give it a type.
//!
//! Each parser also puts the written value into its usual spelling, which `xjob config` shows.

use std::fmt;
use std::num::NonZeroU32;
use xjob_common::sandbox::SandboxKind;
use xjob_common::spelling;
use xjob_common::units::{Delay, Size};
use xjob_policy::{Mode, Prefix};
use xjob_text::Encoding;

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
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

/// Which means the `os` sandbox may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OsSandbox {
    Auto,
    Bubblewrap,
    Landlock,
}

/// Which part of long output is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Excerpt {
    /// `Smart` where no tool is recognised.
    Digest,
    Smart,
    Head,
    Tail,
}

/// The typed value, or what is wrong with the written one.
type Parsed<T> = Result<T, String>;

const EXCERPTS: [(&str, Excerpt); 4] = [
    ("digest", Excerpt::Digest),
    ("smart", Excerpt::Smart),
    ("head", Excerpt::Head),
    ("tail", Excerpt::Tail),
];

pub fn parse_excerpt(text: &str) -> Result<Excerpt, String> {
    choose(&EXCERPTS, text).map(|(_, excerpt)| excerpt)
}

/// The error leaves the text out, since it may be a secret.
pub fn parse_assignment(text: &str) -> Result<(&str, &str), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty() && !text.contains('\0'));
    parts.ok_or("expected NAME=VALUE")
}

fn choose<T: Copy>(choices: &[(&'static str, T)], written: &str) -> Parsed<(&'static str, T)> {
    let word = written.trim().to_ascii_lowercase();
    choices.iter().copied().find(|(name, _)| *name == word).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        let closest = spelling::closest(&word, names.iter().copied()).unwrap_or_default();
        format!("`{written}` is not one of {}; the nearest is `{closest}`", names.join(", "))
    })
}

fn will_not_do(text: &str, expected: &str) -> String {
    format!("`{text}` will not do: {expected}")
}

impl Value {
    fn single(&mut self) -> Parsed<&mut String> {
        match self {
            Self::Text(text) => Ok(text),
            Self::List(_) => Err("expected one value, not a list".into()),
        }
    }

    fn parse<T>(&mut self, parse: impl FnOnce(&str) -> Result<T, &'static str>) -> Parsed<T> {
        let text = self.single()?;
        parse(text).map_err(|expected| will_not_do(text, expected))
    }

    fn one_of<T: Copy>(&mut self, choices: &[(&'static str, T)]) -> Parsed<T> {
        let text = self.single()?;
        let (name, chosen) = choose(choices, text)?;
        name.clone_into(text);
        Ok(chosen)
    }
}

pub fn text(value: &mut Value) -> Parsed<String> {
    value.single().cloned()
}

/// Empty text unsets what a weaker source has set.
pub fn optional_text(value: &mut Value) -> Parsed<Option<String>> {
    Ok(Some(text(value)?).filter(|text| !text.is_empty()))
}

pub fn switch(value: &mut Value) -> Parsed<bool> {
    let text = value.single()?;
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "yes" | "on" => "true".clone_into(text),
        "0" | "no" | "off" => "false".clone_into(text),
        _ => {}
    }
    value.one_of(&[("true", true), ("false", false)])
}

pub fn duration(value: &mut Value) -> Parsed<Delay> {
    value.parse(str::parse)
}

/// A duration for which 0 means no limit.
pub fn time_limit(value: &mut Value) -> Parsed<Delay> {
    duration(value).map(|limit| if limit == Delay::ZERO { Delay::Never } else { limit })
}

pub fn size(value: &mut Value) -> Parsed<Size> {
    value.parse(str::parse)
}

pub fn encoding(value: &mut Value) -> Parsed<Encoding> {
    value.parse(str::parse)
}

pub fn preview_size(value: &mut Value) -> Parsed<Size> {
    value.parse(Size::of_preview)
}

pub fn optional_preview_size(value: &mut Value) -> Parsed<Option<Size>> {
    optional_text(value)?.map(|_| preview_size(value)).transpose()
}

pub fn optional_duration(value: &mut Value) -> Parsed<Option<Delay>> {
    optional_text(value)?.map(|_| duration(value)).transpose()
}

pub fn optional_size(value: &mut Value) -> Parsed<Option<Size>> {
    optional_text(value)?.map(|_| size(value)).transpose()
}

pub fn slots(value: &mut Value) -> Parsed<xjob_common::queue::Slots> {
    value.parse(str::parse)
}

pub fn memory(value: &mut Value) -> Parsed<Option<Size>> {
    size(value).map(Some)
}

pub fn positive(value: &mut Value) -> Parsed<Option<f64>> {
    value.parse(xjob_common::units::parse_positive).map(Some)
}

pub fn whole(value: &mut Value) -> Parsed<Option<u32>> {
    let number = value
        .parse(|text| text.parse::<NonZeroU32>().or(Err("expected a whole number above 0")))?;
    Ok(Some(number.get()))
}

/// A version beyond any that exists sets no limit.
pub fn highest_version(value: &mut Value) -> Parsed<Option<u8>> {
    Ok(whole(value)?.and_then(|version| version.try_into().ok()))
}

pub fn excerpt(value: &mut Value) -> Parsed<Excerpt> {
    value.one_of(&EXCERPTS)
}

/// A list of one, since the modes of all sources are kept.
pub fn mode(value: &mut Value) -> Parsed<Vec<Mode>> {
    value.one_of(&Mode::NAMES.map(|name| (name, ())))?;
    Ok(vec![value.parse(str::parse)?])
}

pub fn sandbox(value: &mut Value) -> Parsed<SandboxKind> {
    use SandboxKind::{Container, None, Os};
    value.one_of(&[("none", None), ("os", Os), ("container", Container)])
}

pub fn network(value: &mut Value) -> Parsed<bool> {
    value.one_of(&[("on", true), ("off", false)])
}

pub fn os_sandbox(value: &mut Value) -> Parsed<OsSandbox> {
    use OsSandbox::{Auto, Bubblewrap, Landlock};
    value.one_of(&[("auto", Auto), ("bubblewrap", Bubblewrap), ("landlock", Landlock)])
}

/// One value counts as a list of one.
pub fn texts(value: &mut Value) -> Parsed<Vec<String>> {
    let items = match value {
        Value::Text(text) => vec![text.clone()],
        Value::List(items) => return Ok(items.clone()),
    };
    *value = Value::List(items.clone());
    Ok(items)
}

pub fn assignments(value: &mut Value) -> Parsed<Vec<String>> {
    let items = texts(value)?;
    items.iter().try_for_each(|item| parse_assignment(item).map(drop))?;
    Ok(items)
}

pub fn rules(value: &mut Value) -> Parsed<Vec<Prefix>> {
    let rule = |item: &String| {
        slip_in_rule(item).map_or_else(|| item.parse(), Err).map_err(|why| will_not_do(item, why))
    };
    texts(value)?.iter().map(rule).collect()
}

/// Such a rule would parse, and then match no command.
fn slip_in_rule(rule: &str) -> Option<&'static str> {
    let is_typographic = |c: char| {
        !c.is_ascii() && c.is_whitespace()
            || matches!(
                c,
                '\u{ad}' | '\u{200b}'..='\u{201f}' | '\u{2060}' | '\u{2212}' | '\u{feff}'
            )
    };
    let has_comma = |(position, word): (usize, &str)| {
        word.ends_with(',')
            || position < 2 && word.contains(',') && !word.starts_with(['-', '\'', '"'])
    };
    if rule.contains(is_typographic) {
        Some("it has a space, a dash or a quote that only looks like the plain one; type it anew")
    } else if rule.split_whitespace().enumerate().any(has_comma) || rule.starts_with("[\"") {
        Some(
            r#"give each rule its own item, as in ["git push", "npm publish"], or quote a word that has a comma"#,
        )
    } else {
        None
    }
}

/// Shell text, or a list of a program and its arguments. An empty one is no command.
pub fn command(value: &mut Value) -> Parsed<Option<Value>> {
    let is_empty = match value {
        Value::Text(text) => text.is_empty(),
        Value::List(words) => words.is_empty(),
    };
    Ok((!is_empty).then(|| value.clone()))
}
