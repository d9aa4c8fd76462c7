//! The settings that decide what may run.

use super::{Settings, Source, Value};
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

impl Settings {
    /// The mode of every source.
    pub fn modes(&self) -> impl Iterator<Item = Mode> {
        self.all_modes().iter().copied()
    }

    /// The shell whose language the policy reads text in, unless that is bash. It reads both of
    /// Windows's PowerShells alike.
    pub fn judged_shell(&self) -> Option<&str> {
        self.shell().or(cfg!(windows).then_some("pwsh"))
    }

    /// What an agent's way in adds to the settings: its own `--mode`, or `smart` unless the user
    /// has named one. A project's file does not count, since it may only tighten.
    pub fn mode_for_agent(&self, flag: Option<Mode>) -> Option<Mode> {
        let is_named = self.written_for("mode").any(|mode| match &mode.source {
            Source::Variable(_) => true,
            Source::File { path, .. } => self.user_file.as_ref() == Some(path),
            Source::Profile(_) | Source::Call(_) | Source::Default => false,
        });
        flag.or((!is_named).then_some(Mode::Smart))
    }

    pub fn deny(&self) -> impl Iterator<Item = Prefix> {
        self.deny_rules().iter().cloned()
    }

    /// The names of variables whose values are secret, whatever they look like. `flags` are the
    /// names given with `--secret`.
    pub fn secret_names(&self, flags: &[String]) -> SecretNames {
        let named = self.secrets().iter().chain(flags).cloned();
        SecretNames::new(named.chain([self.reviewer_key_variable().to_owned()]))
    }

    pub fn allow(&self) -> impl Iterator<Item = Prefix> {
        self.allow_rules().iter().cloned()
    }

    pub fn reviewer(&self) -> Reviewer<'_> {
        Reviewer {
            command: self.reviewer_command(),
            url: self.reviewer_url(),
            model: self.reviewer_model(),
            key_variable: self.reviewer_key_variable(),
            timeout: self.reviewer_timeout(),
        }
    }
}
