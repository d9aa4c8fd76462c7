//! The `[jobs.NAME]` tables. Their keys are xbg's flags, so they go through the flags' own parser.

use super::{Member, add};
use crate::file::{holds_jobs, parse, scalar, source_at};
use crate::{Settings, Source, Value, bad_settings, parse_assignment, value};
use clap::{Args, FromArgMatches};
use std::ffi::OsString;
use std::path::Path;
use toml::de::{DeTable, DeValue};
use xjob_common::recipe::{CommandText, Recipe};
use xjob_common::word::Word;
use xjob_common::{JobName, Result, spelling};

const OWN_KEYS: [&str; 3] = ["command", "once", "env"];

pub(super) fn read(
    path: &Path,
    text: &str,
    root: &Path,
    settings: &Settings,
) -> Result<Vec<Member>> {
    let flags = clap::Command::new("job").no_binary_name(true).disable_help_flag(true);
    let mut reader = Reader { path, text, root, settings, flags: Recipe::augment_args(flags) };
    let (document, mut members) = (parse(path, text)?, Vec::new());
    for (key, jobs) in document.iter().filter(|(key, _)| holds_jobs(key.get_ref())) {
        let misplaced = |byte| {
            bad_settings(&source_at(path, text, byte), "write each job as a table [jobs.NAME]")
        };
        let DeValue::Table(jobs) = jobs.get_ref() else { return Err(misplaced(key.span().start)) };
        let mut jobs: Vec<_> = jobs.iter().collect();
        jobs.sort_by_key(|(name, _)| name.span().start);
        for (name, table) in jobs {
            let DeValue::Table(table) = table.get_ref() else {
                return Err(misplaced(name.span().start));
            };
            let source = source_at(path, text, name.span().start);
            let name = name.get_ref().parse().map_err(|why| bad_settings(&source, why))?;
            add(&mut members, reader.member(name, source, table)?)?;
        }
    }
    Ok(members)
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    root: &'a Path,
    settings: &'a Settings,
    flags: clap::Command,
}

/// A job's keys, as far as they have been read.
#[derive(Default)]
struct Keys {
    command: Option<CommandText>,
    is_task: bool,
    variables: Vec<(Word, Option<OsString>)>,
    flags: Vec<String>,
}

impl Reader<'_> {
    fn member(&mut self, name: JobName, source: Source, table: &DeTable) -> Result<Member> {
        let (mut keys, mut after_source) = (Keys::default(), source.clone());
        for (written, value) in table {
            let key = written.get_ref().to_ascii_lowercase().replace('-', "_");
            let source = source_at(self.path, self.text, written.span().start);
            self.take(&key, value.get_ref(), &mut keys)
                .map_err(|why| bad_settings(&source, why))?;
            if key == "after" {
                after_source = source;
            }
        }
        let Keys { command, is_task, variables, flags } = keys;
        let missing = || bad_settings(&source, format_args!("job `{name}` has no `command`"));
        let (variable_names, values) = variables.into_iter().unzip();
        let mut recipe = Recipe {
            command: command.ok_or_else(missing)?,
            name: Some(name.clone()),
            variable_names,
            ..self.parse_flags(&flags).map_err(|why| bad_settings(&source, why))?
        };
        recipe.expect_quiet |= !is_task;
        self.place(&mut recipe);
        self.bound(&mut recipe);
        Ok(Member { name, recipe, values, source, after_source, depth: 0 })
    }

    fn take(&mut self, key: &str, written: &DeValue, keys: &mut Keys) -> Result<(), String> {
        let about = |problem: &str| format!("{key}: {problem}");
        if let ("env", DeValue::Table(table)) = (key, written) {
            for (name, value) in table {
                let value = scalar(value.get_ref()).ok_or_else(|| about("expected text"))?;
                keys.variables.push(variable(&format!("{}={value}", name.get_ref()))?);
            }
            return Ok(());
        }
        let mut value = Value::of(written).ok_or_else(|| about("expected a value or a list"))?;
        let items = match value.clone() {
            Value::Text(text) => vec![text],
            Value::List(items) => items,
        };
        match (key, &value) {
            ("command", _) if items.concat().trim().is_empty() => return Err(about("it is empty")),
            ("command", Value::Text(text)) => keys.command = Some(CommandText::shell(text)),
            ("command", _) => {
                keys.command = Some(CommandText::Argv(items.iter().map(Word::from).collect()))
            }
            ("once", _) => keys.is_task = value::switch(&mut value).map_err(|why| about(&why))?,
            ("env", _) => keys
                .variables
                .extend(items.iter().map(|it| variable(it)).collect::<Result<Vec<_>, _>>()?),
            ("name", _) => return Err(about("a job has the name of its table; remove this")),
            ("term", _) => return Err(about("a job of a stack cannot run in a named terminal")),
            ("spare", _) => {
                return Err(about("a project's file cannot set it; set it in your own"));
            }
            ("on" | "on_arg" | "remote_dir" | "gpus", _) => {
                return Err(about(
                    "a project's file cannot send a job to another machine; give --on to xbg",
                ));
            }
            ("mount" | "image", _) if self.settings.demands_sandbox() => {
                return Err(about(
                    "a project's file cannot open up the sandbox that the settings ask for",
                ));
            }
            _ => {
                let flag = key.replace('_', "-");
                let known = self.flags.get_arguments().find(|it| it.get_long() == Some(&flag));
                let flags: Vec<String> = match known.map(|it| it.get_action().takes_values()) {
                    None => return Err(self.unknown(key)),
                    Some(true) => items.iter().map(|item| format!("--{flag}={item}")).collect(),
                    Some(false) => {
                        let is_on = value::switch(&mut value).map_err(|why| about(&why))?;
                        Vec::from_iter(is_on.then(|| format!("--{flag}")))
                    }
                };
                // Alone, so that an error has the line of its key.
                let alone = self.parse_flags(&flags).map_err(|why| about(&why))?;
                alone.conditions.markers().map_err(|error| about(&error.message))?;
                keys.flags.extend(flags);
            }
        }
        Ok(())
    }

    fn parse_flags(&mut self, flags: &[String]) -> Result<Recipe, String> {
        let matches = self.flags.try_get_matches_from_mut(flags);
        matches.and_then(|matches| Recipe::from_arg_matches(&matches)).map_err(|error| {
            let rendered = error.render().to_string();
            let paragraph = rendered.split("\n\n").next().unwrap_or_default();
            let words: Vec<_> = paragraph.trim_start_matches("error:").split_whitespace().collect();
            xjob_text::clip(&words.join(" "), 300)
        })
    }

    fn unknown(&self, key: &str) -> String {
        let flags = self.flags.get_arguments().filter_map(clap::Arg::get_long);
        let nearest = spelling::closest(&key.replace('_', "-"), flags.chain(OWN_KEYS));
        let (key, nearest) =
            (xjob_text::clip(key, 80), nearest.unwrap_or_default().replace('-', "_"));
        format!(
            "a job has no key `{key}`; the nearest is `{nearest}`, and settings go above the first table"
        )
    }

    /// Paths start at the project's root, wherever the call is made.
    fn place(&self, recipe: &mut Recipe) {
        let cwd = recipe.cwd.as_ref().map_or(self.root.into(), |cwd| self.root.join(cwd.as_path()));
        recipe.cwd = Some(cwd.into());
        recipe.env_file.iter_mut().for_each(|file| *file = self.root.join(file.as_path()).into());
        recipe.confinement.mount.iter_mut().for_each(|it| it.path = self.root.join(&it.path));
    }

    /// A project's file may lower a limit of the settings, and not raise it.
    fn bound(&self, recipe: &mut Recipe) {
        fn lower<T: PartialOrd + Copy>(own: &mut Option<T>, limit: Option<T>) {
            own.take_if(|own| limit.is_some_and(|limit| *own > limit));
        }
        let (container, own) = (self.settings.container(), &mut recipe.confinement);
        lower(&mut recipe.max_log, Some(self.settings.max_log()));
        lower(&mut recipe.max_memory, self.settings.max_memory());
        lower(&mut own.memory, container.memory);
        lower(&mut own.cpus, container.cpus);
        lower(&mut own.pids, container.pids);
    }
}

/// As `--env` reads it. The error leaves the text out, since it may be a secret.
fn variable(text: &str) -> Result<(Word, Option<OsString>), String> {
    match parse_assignment(text) {
        Ok((name, value)) => Ok((name.into(), Some(value.into()))),
        Err(_) if xjob_common::recipe::variable_name(text).is_ok() => Ok((text.into(), None)),
        Err(expected) => Err(format!("env: {expected}")),
    }
}
