//! The settings that decide what may run.

use super::{Settings, Source, Value, user_file};
use xjob_common::secrets::SecretNames;
use xjob_common::units::Delay;
use xjob_policy::{Mode, Prefix};

pub struct Reviewer<'s> {
    pub command: Option<&'s Value>,
    pub url: Option<&'s str>,
    pub model: &'s str,
    /// The name of the variable that holds the key.
    pub key_variable: &'s str,
    pub timeout: Delay,
}

impl Value {
    fn items(&self) -> &[String] {
        match self {
            Self::Text(text) if text.is_empty() => &[],
            Self::Text(text) => std::slice::from_ref(text),
            Self::List(items) => items,
        }
    }
}

impl Settings {
    pub(super) fn every_value<T: std::str::FromStr>(
        &self,
        key: &'static str,
    ) -> impl Iterator<Item = T> {
        self.all(key).flat_map(|setting| setting.value.items()).flat_map(|item| item.parse())
    }

    pub fn modes(&self) -> impl Iterator<Item = Mode> {
        self.every_value("mode")
    }

    /// What an agent's way in adds to the settings: its own `--mode`, or `smart` unless the user
    /// has named one. A project's file does not count, since it may only tighten.
    pub fn mode_for_agent(&self, flag: Option<Mode>) -> Option<Mode> {
        let is_named = self.all("mode").any(|mode| match &mode.source {
            Source::Variable(_) => true,
            Source::File { path, .. } => user_file().as_ref() == Some(path),
            Source::Profile(_) | Source::Call(_) | Source::Default => false,
        });
        flag.or((!is_named).then_some(Mode::Smart))
    }

    pub fn deny(&self) -> impl Iterator<Item = Prefix> {
        self.every_value("deny")
    }

    /// The names of variables whose values are secret, whatever they look like. `flags` are the
    /// names given with `--secret`.
    pub fn secret_names(&self, flags: &[String]) -> SecretNames {
        let own = self.every_value("secrets").chain([self.text("reviewer.key_env").to_owned()]);
        SecretNames::new(own.chain(flags.iter().cloned()))
    }

    pub fn allow(&self) -> impl Iterator<Item = Prefix> {
        self.list("allow").iter().flat_map(|rule| rule.parse())
    }

    pub fn allow_paths(&self) -> &[String] {
        self.list("allow_paths")
    }

    pub fn reviewer(&self) -> Reviewer<'_> {
        let command = self.find("reviewer.command").map(|setting| &setting.value);
        Reviewer {
            command: command.filter(|command| !command.items().is_empty()),
            url: Some(self.text("reviewer.url")).filter(|url| !url.is_empty()),
            model: self.text("reviewer.model"),
            key_variable: self.text("reviewer.key_env"),
            timeout: match self.delay("reviewer.timeout") {
                Delay::ZERO => Delay::Never,
                timeout => timeout,
            },
        }
    }
}
