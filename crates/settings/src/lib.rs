//! Settings: the environment over the project's file, over the user's file, over the profile.
//!
//! `keys` declares each key with its type, and `value` has the parsers. A value is parsed once, when
//! its source is read. [`Settings`] holds the typed result behind a method for each key, and keeps
//! what was written, as a [`Setting`] with its [`Source`], for `xjob config` to show.

mod file;
mod keys;
mod policy;
mod profiles;
mod queues;
mod sandbox;
pub mod stack;
#[cfg(test)]
mod tests;
mod value;

pub use policy::Reviewer;
pub use profiles::{AGENT, Profile, STREAM};
pub use queues::QueueTable;
pub use value::{Excerpt, OsSandbox, Value, parse_assignment, parse_excerpt};

use keys::{Fields, KEYS, Key, Scope, Store};
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use xjob_common::home::{user_folders, variable};
use xjob_common::{Error, ErrorKind, Project, Result};
use xjob_digest::Pattern;

/// Where a value came from.
#[derive(Clone, Debug)]
pub enum Source {
    Variable(String),
    File {
        path: PathBuf,
        line: usize,
    },
    Profile(String),
    /// The call itself decided, for this reason.
    Call(String),
    Default,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => f.write_str(name),
            Self::File { path, line } => write!(f, "{}:{line}", path.display()),
            Self::Profile(name) => write!(f, "profile {name}"),
            Self::Call(reason) => f.write_str(reason),
            Self::Default => f.write_str("default"),
        }
    }
}

/// A key's value as it was written.
#[derive(Clone, Debug)]
pub struct Setting {
    pub key: &'static str,
    pub value: Value,
    pub source: Source,
}

/// A setting that has been parsed, and may yet be overruled.
struct Entry {
    setting: Setting,
    /// The profile whose table it stands in.
    profile: Option<String>,
    store: Store,
}

impl Entry {
    fn parse(key: &Key, mut value: Value, source: Source, profile: Option<String>) -> Result<Self> {
        match (key.parse)(&mut value) {
            Ok(store) => {
                Ok(Self { setting: Setting { key: key.name, value, source }, profile, store })
            }
            Err(problem) => Err(bad_settings(&source, format_args!("{}: {problem}", key.name))),
        }
    }
}

fn bad_settings(source: &Source, problem: impl fmt::Display) -> Error {
    Error::new(ErrorKind::BadSettings, format!("{source}: {problem}"))
}

/// What the environment and the files say, strongest first.
#[derive(Default)]
struct Sources {
    entries: Vec<Entry>,
    /// The profiles that have a table.
    profiles: Vec<String>,
    patterns: Vec<(Pattern, Source)>,
    queues: Vec<QueueTable>,
    user_file: Option<PathBuf>,
    warnings: Vec<String>,
    errors: Vec<Error>,
}

impl Sources {
    /// Reads on past an error, so that a slip in one key hides no other.
    fn read(
        variable: impl Fn(&str) -> Option<OsString>,
        project_root: Option<&Path>,
        user_file: Option<PathBuf>,
    ) -> Self {
        let mut all = Self::default();
        all.read_environment(variable);
        let project = project_root.map(|root| root.join(Project::SETTINGS_FILE));
        for (path, trust) in [(&project, file::Trust::Project), (&user_file, file::Trust::User)] {
            let read = path.iter().try_for_each(|path| file::read(path, trust, &mut all));
            all.errors.extend(read.err());
        }
        Self { user_file, ..all }
    }

    fn read_environment(&mut self, variable: impl Fn(&str) -> Option<OsString>) {
        let mut name = String::new();
        for key in KEYS {
            "XJOB_".clone_into(&mut name);
            name.extend(
                key.name.chars().map(|c| if c == '.' { '_' } else { c.to_ascii_uppercase() }),
            );
            if let Some(text) = variable(&name) {
                let value = key.value_of_variable(&text.to_string_lossy());
                self.add(Entry::parse(key, value, Source::Variable(name.clone()), None));
            }
        }
    }

    fn add(&mut self, entry: Result<Entry>) {
        match entry {
            Ok(entry) => self.entries.push(entry),
            Err(error) => self.errors.push(error),
        }
    }

    fn into_settings(
        mut self,
        choose: impl FnOnce(Option<Profile>) -> Profile,
    ) -> Result<Settings> {
        self.refuse_errors()?;
        let profile = choose(self.configured_profile()).checked(&self.profiles)?;
        self.apply(profile);
        self.refuse_errors()?;
        Ok(Settings::new(self))
    }

    fn refuse_errors(&mut self) -> Result<()> {
        self.errors.drain(..).next().map_or(Ok(()), Err)
    }

    /// The slip may be in the profile's name, so this uses one that always exists.
    fn despite_errors(mut self) -> Settings {
        self.apply(Profile::or_agent(None));
        Settings::new(self)
    }
}

pub struct Settings {
    fields: Fields,
    /// Strongest first, and only those that apply under the profile. Defaults are left out.
    written: Vec<Setting>,
    user_file: Option<PathBuf>,
    /// Those of the project's file first. Every file's count.
    pub patterns: Vec<(Pattern, Source)>,
    pub queues: Vec<QueueTable>,
    pub warnings: Vec<String>,
}

/// The variable of each key.
pub fn variable_names() -> impl Iterator<Item = String> {
    KEYS.iter().map(|key| format!("XJOB_{}", key.name.replace('.', "_").to_ascii_uppercase()))
}

pub fn user_file() -> Option<PathBuf> {
    let default = || Some(user_folders()?.config_dir().join("config.toml"));
    variable("XJOB_CONFIG").map(PathBuf::from).or_else(default)
}

impl Settings {
    /// `choose` picks the profile, given the one that a source names.
    pub fn load(
        project_root: Option<&Path>,
        choose: impl FnOnce(Option<Profile>) -> Profile,
    ) -> Result<Self> {
        Sources::read(variable, project_root, user_file()).into_settings(choose)
    }

    /// The same, with what the file of a second project tightens.
    pub fn load_within(
        outer_root: Option<&Path>,
        project_root: Option<&Path>,
        choose: impl FnOnce(Option<Profile>) -> Profile,
    ) -> Result<Self> {
        let mut sources = Sources::read(variable, project_root, user_file());
        if let Some(outer) = outer_root.filter(|_| outer_root != project_root) {
            file::read(
                &outer.join(Project::SETTINGS_FILE),
                file::Trust::OuterProject,
                &mut sources,
            )?;
        }
        sources.into_settings(choose)
    }

    /// What can be read of each source, under the `agent` profile, for a call that a slip in one
    /// must not hold up.
    pub fn despite_errors(project_root: Option<&Path>) -> Self {
        Sources::read(variable, project_root, user_file()).despite_errors()
    }

    fn new(Sources { entries, user_file, patterns, queues, warnings, .. }: Sources) -> Self {
        let (written, stores): (Vec<_>, Vec<_>) =
            entries.into_iter().map(|entry| (entry.setting, entry.store)).unzip();
        let mut fields = Fields::default();
        stores.into_iter().rev().for_each(|store| store(&mut fields));
        Self { fields, written, user_file, patterns, queues, warnings }
    }

    /// The value in force for each key. For a key that only tightens, that is every source's.
    pub fn in_force(&self) -> impl Iterator<Item = &Setting> {
        static DEFAULTS: LazyLock<Vec<Setting>> = LazyLock::new(|| {
            let default = |key: &Key| Setting {
                key: key.name,
                value: key.default_value(),
                source: Source::Default,
            };
            KEYS.iter().map(default).collect()
        });
        KEYS.iter().zip(&*DEFAULTS).flat_map(|(key, default)| {
            let mut written = self.written_for(key.name);
            let strongest = written.next().unwrap_or(default);
            std::iter::once(strongest).chain(written.filter(|_| key.scope == Scope::Tightening))
        })
    }

    /// Whether this key's value is the built-in one of a profile that nobody chose.
    pub fn is_by_default(&self, key: &'static str) -> bool {
        let source = |key| self.written_for(key).next().map(|setting| &setting.source);
        matches!(
            (source("profile"), source(key)),
            (Some(Source::Default), Some(Source::Profile(_)))
        )
    }

    fn written_for(&self, key: &'static str) -> impl Iterator<Item = &Setting> {
        self.written.iter().filter(move |setting| setting.key == key)
    }
}
