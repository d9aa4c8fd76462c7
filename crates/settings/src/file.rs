//! Reading one settings file, with the line of everything in it.

use super::keys::{Key, Scope};
use super::{Entry, QueueTable, Source, Sources, Value, bad_settings, value};
use std::io::{self, Read};
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use xjob_common::{Context, Error, ErrorKind, Result};
use xjob_digest::Pattern;
use xjob_text::Decoded;

const LARGEST_FILE: u64 = 1 << 20;
const QUEUE_FORM: &str = "a queue is a table [queue.NAME], with the keys `slots` and `commands`";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    User,
    Project,
    /// Only the keys that tighten count.
    OuterProject,
}

pub(super) fn read(path: &Path, trust: Trust, sources: &mut Sources) -> Result<()> {
    let attempt = || format!("cannot read the settings in {}", path.display());
    let Some(text) = read_text(path).context(ErrorKind::BadSettings, attempt)? else {
        return Ok(());
    };
    Reader { path, text: &text, trust, sources }.table(&parse(path, &text)?, None);
    Ok(())
}

pub(super) fn parse<'t>(path: &Path, text: &'t str) -> Result<DeTable<'t>> {
    DeTable::parse(text).map(Spanned::into_inner).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        let both_forms = text.get(start..).is_some_and(|rest| rest.starts_with("profile"))
            && text.contains("[profile.");
        let advice =
            if both_forms { "; beside `profile = …`, write [profiles.NAME]" } else { "" };
        bad_settings(&source_at(path, text, start), format_args!("{}{advice}", error.message()))
    })
}

pub(super) fn source_at(path: &Path, text: &str, byte: usize) -> Source {
    let before = text.as_bytes().get(..byte).unwrap_or_default();
    Source::File { path: path.to_owned(), line: xjob_text::count_lines(before) as usize + 1 }
}

/// Whether this key at the top of a file holds the project's stack.
pub(super) fn holds_jobs(key: &str) -> bool {
    ["job", "jobs"].iter().any(|it| it.eq_ignore_ascii_case(key))
}

pub(super) fn read_text(path: &Path) -> io::Result<Option<String>> {
    // Only a regular file: a cloned repository could hold a link to a device that never ends.
    match path.metadata() {
        Ok(file) if file.len() > LARGEST_FILE => Err(io::Error::other("it is larger than 1 MiB")),
        Ok(file) if file.is_file() => {
            let mut bytes = Vec::new();
            std::fs::File::open(path)?.take(LARGEST_FILE).read_to_end(&mut bytes)?;
            match xjob_text::decode_file(&bytes) {
                Decoded { is_malformed: true, .. } => Err(io::Error::other("it is not UTF-8 text")),
                Decoded { text, .. } => Ok(Some(text.into_owned())),
            }
        }
        // Every call in a job reads the file anew, and a pipe would be empty by then.
        Ok(_) if !xjob_sys::files::are_same(path, xjob_sys::files::NULL_DEVICE.as_ref()) => {
            Err(io::Error::other("it is a folder, a pipe or a device; save the settings in a file"))
        }
        Err(error) if !xjob_common::store::is_absence(&error) => Err(error),
        _ => Ok(None),
    }
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    trust: Trust,
    sources: &'a mut Sources,
}

impl Reader<'_> {
    fn source(&self, byte: usize) -> Source {
        source_at(self.path, self.text, byte)
    }

    fn error<T>(&self, at: &Spanned<T>, problem: impl std::fmt::Display) -> Error {
        bad_settings(&self.source(at.span().start), problem)
    }

    fn table(&mut self, table: &DeTable, profile: Option<&str>) {
        for (name, value) in table {
            let holds_profiles =
                ["profile", "profiles"].contains(&name.get_ref().to_lowercase().as_str());
            let holds_patterns =
                ["pattern", "patterns"].contains(&name.get_ref().to_lowercase().as_str());
            let holds_queues =
                ["queue", "queues"].contains(&name.get_ref().to_lowercase().as_str());
            match value.get_ref() {
                _ if holds_jobs(name.get_ref()) && profile.is_none() => {
                    let problem = "jobs go in a project's .xjob.toml; move this there";
                    let error = (self.trust == Trust::User).then(|| self.error(name, problem));
                    self.sources.errors.extend(error);
                }
                DeValue::Table(queues) if holds_queues && profile.is_none() => {
                    for (name, table) in queues {
                        let read = self.queue(name, table.get_ref());
                        self.sources.errors.extend(read.err());
                    }
                }
                _ if holds_queues => self.sources.errors.push(self.error(name, QUEUE_FORM)),
                DeValue::Array(patterns) if holds_patterns && profile.is_none() => {
                    for pattern in patterns.iter() {
                        let read = self.pattern(pattern);
                        self.sources.errors.extend(read.err());
                    }
                }
                _ if holds_patterns => {
                    let error =
                        self.error(name, "begin each pattern with [[pattern]], in double brackets");
                    self.sources.errors.push(error);
                }
                DeValue::Table(profiles) if holds_profiles && profile.is_none() => {
                    self.profiles(profiles)
                }
                DeValue::Table(members) => {
                    for (member, value) in members {
                        let dotted = format!("{}.{}", name.get_ref(), member.get_ref());
                        let read =
                            self.setting(&Spanned::new(member.span(), dotted), value, profile);
                        self.sources.errors.extend(read.err());
                    }
                }
                _ => {
                    let read = self.setting(name, value, profile);
                    self.sources.errors.extend(read.err());
                }
            }
        }
    }

    fn profiles(&mut self, profiles: &DeTable) {
        for (name, value) in profiles {
            let DeValue::Table(table) = value.get_ref() else {
                let error = self.error(name, "a profile's settings go under [profile.NAME]");
                self.sources.errors.push(error);
                continue;
            };
            let name = name.get_ref().to_lowercase();
            self.table(table, Some(&name));
            self.sources.profiles.push(name);
        }
    }

    fn queue(&mut self, name: &Spanned<impl AsRef<str>>, written: &DeValue) -> Result<()> {
        let DeValue::Table(table) = written else { return Err(self.error(name, QUEUE_FORM)) };
        let mut queue = QueueTable {
            name: name.get_ref().as_ref().parse().map_err(|why| self.error(name, why))?,
            slots: None,
            commands: Vec::new(),
            is_users: self.trust == Trust::User,
            source: self.source(name.span().start),
        };
        for (key, written) in table {
            let word = key.get_ref().to_lowercase();
            let read = match (word.as_str(), &mut Value::of(written.get_ref())) {
                ("slots", Some(written)) => value::slots(written).map(|it| queue.slots = Some(it)),
                ("commands", Some(written)) => value::rules(written).map(|it| queue.commands = it),
                // A setting that was meant for the top of the file ends up here.
                _ => Err(format!("{QUEUE_FORM}; settings go above the first table")),
            };
            read.map_err(|why| self.error(key, format_args!("{word}: {why}")))?;
        }
        self.sources.queues.extend((self.trust != Trust::OuterProject).then_some(queue));
        Ok(())
    }

    fn pattern(&mut self, written: &Spanned<DeValue>) -> Result<()> {
        const FORM: &str = "a [[pattern]] has a `name` and a `regex`, each in quotes";
        let DeValue::Table(table) = written.get_ref() else {
            return Err(self.error(written, FORM));
        };
        let (mut name, mut regex) = (None, None);
        for (key, value) in table {
            match (key.get_ref().to_lowercase().as_str(), value.get_ref()) {
                ("name", DeValue::String(text)) => {
                    name = Some(text).filter(|it| !it.trim().is_empty())
                }
                ("regex", DeValue::String(text)) => regex = Some((key, text)),
                // A setting that was meant for the top of the file ends up here.
                _ => {
                    let problem = format_args!("{FORM}; settings go above the first table");
                    return Err(self.error(key, problem));
                }
            }
        }
        let (name, (key, regex)) = name.zip(regex).ok_or_else(|| self.error(written, FORM))?;
        let pattern = Pattern::new(name, regex).map_err(|why| {
            self.error(key, format_args!("the regex of `{name}` will not do: {why}"))
        })?;
        if self.trust != Trust::OuterProject {
            self.sources.patterns.push((pattern, self.source(key.span().start)));
        }
        Ok(())
    }

    fn setting(
        &mut self,
        name: &Spanned<impl AsRef<str>>,
        value: &Spanned<DeValue>,
        profile: Option<&str>,
    ) -> Result<()> {
        let key =
            Key::named(name.get_ref().as_ref()).map_err(|problem| self.error(name, problem))?;
        let source = self.source(name.span().start);
        if self.trust == Trust::OuterProject && key.scope != Scope::Tightening {
            return Ok(());
        } else if self.trust == Trust::Project && !key.scope.suits_a_project() {
            let warning = format!(
                "{source}: `{}` is ignored in a project's file; set it in your own",
                key.name
            );
            self.sources.warnings.push(warning);
            return Ok(());
        } else if profile.is_some() && !key.scope.suits_a_profile() {
            let problem = format_args!(
                "`{}` cannot be set for one profile; move it above the first table",
                key.name
            );
            return Err(self.error(name, problem));
        }
        let value = Value::of(value.get_ref()).ok_or_else(|| {
            self.error(name, format_args!("{}: expected a value or a list", key.name))
        })?;
        self.sources.entries.push(Entry::parse(key, value, source, profile.map(String::from))?);
        Ok(())
    }
}

impl Value {
    pub(super) fn of(written: &DeValue) -> Option<Self> {
        match written {
            DeValue::Array(items) => items
                .iter()
                .map(|item| scalar(item.get_ref()))
                .collect::<Option<_>>()
                .map(Self::List),
            other => scalar(other).map(Self::Text),
        }
    }
}

pub(super) fn scalar(value: &DeValue) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Integer(number) => Some(number.to_string()),
        DeValue::Float(number) => Some(number.to_string()),
        DeValue::Boolean(switch) => Some(switch.to_string()),
        DeValue::Datetime(_) | DeValue::Array(_) | DeValue::Table(_) => None,
    }
}
