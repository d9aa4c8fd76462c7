//! Settings: the environment over the project's file, over the user's file, over the profile.

mod file;
mod keys;
mod policy;
mod profiles;
mod sandbox;

pub use keys::{Value, parse_assignment, parse_excerpt, parse_positive};
pub use policy::Reviewer;
pub use profiles::{AGENT, Profile, STREAM};

use keys::{KEYS, Key, Scope};
use std::fmt;
use std::path::{Path, PathBuf};
use xjob_common::home::{user_folders, variable};
use xjob_common::units::{Delay, Size};
use xjob_common::{Error, ErrorKind, Project, Result};
use xjob_text::Excerpt;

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

#[derive(Clone, Debug)]
pub struct Setting {
    pub key: &'static str,
    pub value: Value,
    pub source: Source,
    /// The profile whose table it stands in.
    profile: Option<String>,
}

impl Setting {
    fn checked(key: &Key, value: Value, source: Source, profile: Option<String>) -> Result<Self> {
        match key.check(value) {
            Ok(value) => Ok(Self { key: key.name, value, source, profile }),
            Err(problem) => Err(bad_settings(&source, format_args!("{}: {problem}", key.name))),
        }
    }
}

fn bad_settings(source: &Source, problem: impl fmt::Display) -> Error {
    Error::new(ErrorKind::BadSettings, format!("{source}: {problem}"))
}

/// What one source says, or all of them, strongest first.
#[derive(Default)]
struct Layer {
    settings: Vec<Setting>,
    profiles: Vec<String>,
    warnings: Vec<String>,
    errors: Vec<Error>,
}

impl Layer {
    /// Reads on past an error, so that a slip in one key hides no other.
    fn of_every_source(project_root: Option<&Path>) -> Self {
        let mut all = Self::default();
        read_environment(&mut all);
        let project =
            project_root.map(|root| (root.join(Project::SETTINGS_FILE), file::Trust::Project));
        let user = user_file().map(|path| (path, file::Trust::User));
        for (path, trust) in project.into_iter().chain(user) {
            let read = file::read(&path, trust, &mut all);
            all.errors.extend(read.err());
        }
        all
    }
}

pub struct Settings {
    /// Strongest first, and only those that apply under the profile.
    settings: Vec<Setting>,
    pub warnings: Vec<String>,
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
        let all = Layer::of_every_source(project_root);
        all.errors.into_iter().next().map_or(Ok(()), Err)?;
        let settings = profiles::apply(all.settings, &all.profiles, choose)?;
        Ok(Self { settings, warnings: all.warnings })
    }

    /// What can be read of each source, for a call that a slip in one must not hold up.
    pub fn despite_errors(project_root: Option<&Path>) -> Self {
        let Layer { mut settings, warnings, .. } = Layer::of_every_source(project_root);
        settings.extend(profiles::defaults());
        Self { settings, warnings }
    }

    /// The value in force for each key. For a key that only tightens, that is every source's.
    pub fn in_force(&self) -> impl Iterator<Item = &Setting> {
        KEYS.iter().flat_map(|key| {
            let is_added = move |setting: &Setting| {
                key.scope == Scope::Tightening && !matches!(setting.source, Source::Default)
            };
            let all = self.all(key.name).enumerate();
            all.filter(move |(position, setting)| *position == 0 || is_added(setting))
                .map(|(_, setting)| setting)
        })
    }

    fn all(&self, key: &'static str) -> impl Iterator<Item = &Setting> {
        self.settings.iter().filter(move |setting| setting.key == key)
    }

    fn find(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.key == key)
    }

    fn text(&self, key: &str) -> &str {
        match self.find(key).map(|setting| &setting.value) {
            Some(Value::Text(text)) => text,
            _ => "",
        }
    }

    fn list(&self, key: &str) -> &[String] {
        match self.find(key).map(|setting| &setting.value) {
            Some(Value::List(items)) => items,
            _ => &[],
        }
    }

    // Every value was checked when it was read, so the fallbacks below are never used.
    fn delay(&self, key: &str) -> Delay {
        self.text(key).parse().unwrap_or(Delay::Never)
    }

    fn size(&self, key: &str) -> Size {
        Size::of_preview(self.text(key)).unwrap_or(Size(u64::MAX))
    }

    pub fn stream(&self) -> bool {
        self.text("stream") == "true"
    }

    pub fn bg_after(&self) -> Delay {
        self.delay("bg_after")
    }

    pub fn bg_on_input(&self) -> bool {
        self.text("bg_on_input") == "true"
    }

    pub fn mention_events(&self) -> bool {
        self.text("mention_events") == "true"
    }

    pub fn timeout(&self) -> Delay {
        self.delay("timeout")
    }

    pub fn timeout_exempt(&self) -> &[String] {
        self.list("timeout_exempt")
    }

    pub fn grace(&self) -> Delay {
        self.delay("grace")
    }

    pub fn preview(&self) -> Size {
        self.size("preview")
    }

    pub fn excerpt(&self) -> Excerpt {
        parse_excerpt(self.text("excerpt")).unwrap_or(Excerpt::Smart)
    }

    pub fn pipefail(&self) -> bool {
        self.text("pipefail") == "true"
    }

    pub fn quiet_after(&self) -> Delay {
        self.delay("quiet_after")
    }

    pub fn stuck_after(&self) -> Delay {
        self.delay("stuck_after")
    }

    pub fn shell_start_timeout(&self) -> Delay {
        self.delay("shell_start_timeout")
    }

    pub fn notify(&self) -> Option<&str> {
        Some(self.text("notify")).filter(|text| !text.is_empty())
    }

    pub fn shell(&self) -> Option<&str> {
        Some(self.text("shell")).filter(|shell| !shell.is_empty())
    }

    pub fn env(&self) -> &[String] {
        self.list("env")
    }

    pub fn max_log(&self) -> Size {
        self.size("max_log")
    }

    pub fn keep_for(&self) -> Delay {
        self.delay("keep_for")
    }

    pub fn keep_size(&self) -> Size {
        self.size("keep_size")
    }
}

fn read_environment(layer: &mut Layer) {
    for key in KEYS {
        let name = format!("XJOB_{}", key.name.to_ascii_uppercase().replace('.', "_"));
        if let Some(text) = variable(&name) {
            let value = key.value_of_variable(&text.to_string_lossy());
            match Setting::checked(key, value, Source::Variable(name), None) {
                Ok(setting) => layer.settings.push(setting),
                Err(error) => layer.errors.push(error),
            }
        }
    }
}
