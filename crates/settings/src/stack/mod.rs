//! A project's stack: the `[jobs.NAME]` tables of its settings file, or the lines of its Procfile.
//!
//! Only the calls that act on the stack read it, so a slip in it holds up no other command.

mod procfile;
mod tables;

use crate::file::read_text;
use crate::{Settings, Source, bad_settings};
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use xjob_common::recipe::Recipe;
use xjob_common::{Context, Error, ErrorKind, JobName, Project, Result, spelling};

const MOST_JOBS: usize = 200;

#[derive(Clone)]
pub struct Member {
    pub name: JobName,
    /// Its paths are absolute.
    pub recipe: Recipe,
    /// A value for each of the recipe's `variable_names`. One with none has the caller's.
    pub values: Vec<Option<OsString>>,
    pub source: Source,
    /// Where its `after` is written.
    after_source: Source,
    /// The length of the longest chain of jobs that it waits for.
    pub depth: usize,
}

pub struct Stack {
    /// Each comes after those that it waits for.
    pub members: Vec<Member>,
}

impl Stack {
    /// Without `procfile`, the project's own Procfile is read if its settings have no jobs.
    pub fn read(root: &Path, settings: &Settings, procfile: Option<&Path>) -> Result<Self> {
        let text_of = |path: &Path| {
            read_text(path)
                .context(ErrorKind::BadSettings, || format!("cannot read {}", path.display()))
        };
        let (own, usual) = (root.join(Project::SETTINGS_FILE), root.join("Procfile"));
        let mut members = Vec::new();
        if let (None, Some(text)) =
            (procfile, procfile.map_or_else(|| text_of(&own), |_| Ok(None))?)
        {
            members = tables::read(&own, &text, root, settings)?;
        }
        if members.is_empty() {
            let path = std::path::absolute(procfile.unwrap_or(&usual))?;
            let text = text_of(&path)?.ok_or_else(|| match procfile {
                Some(named) => Error::usage(format!("there is no file {}", named.display())),
                None => Error::usage(format!(
                    "this project has no stack; add a [jobs.NAME] table with a `command` to {}, or write a Procfile",
                    own.display()
                )),
            })?;
            members = procfile::read(&path, &text)?;
        }
        Self::ordered(members)
    }

    fn ordered(mut members: Vec<Member>) -> Result<Self> {
        let mut depths = HashMap::new();
        for position in 0..members.len() {
            members[position].depth = depth(&members, &mut vec![position], &mut depths)?;
        }
        members.sort_by_key(|member| member.depth);
        Ok(Self { members })
    }

    pub fn member(&self, name: &str) -> Result<&Member> {
        let found = self.members.iter().find(|member| member.name.as_str() == name);
        found.ok_or_else(|| Error::new(ErrorKind::UnknownJob, unknown(name, &self.members)))
    }

    /// Those jobs and all that they wait for, or every job if none is named.
    pub fn needed_for(&self, names: &[String]) -> Result<Vec<&Member>> {
        names.iter().try_for_each(|name| self.member(name).map(drop))?;
        let (mut wanted, mut needed) =
            (Vec::from_iter(names.iter().map(String::as_str)), Vec::new());
        for member in self.members.iter().rev() {
            if names.is_empty() || wanted.contains(&member.name.as_str()) {
                wanted.extend(member.recipe.after.iter().map(String::as_str));
                needed.insert(0, member);
            }
        }
        Ok(needed)
    }
}

/// The depth of the last job of `chain`, in which each waits for the next.
fn depth(
    members: &[Member],
    chain: &mut Vec<usize>,
    known: &mut HashMap<usize, usize>,
) -> Result<usize> {
    let Some(&own) = chain.last() else { return Ok(0) };
    if let Some(&depth) = known.get(&own) {
        return Ok(depth);
    }
    let Member { name, recipe, after_source, .. } = &members[own];
    let mut deepest = 0;
    for word in &recipe.after {
        let awaited = members.iter().position(|other| other.name.as_str() == word);
        let awaited = awaited.ok_or_else(|| bad_settings(after_source, unknown(word, members)))?;
        if awaited == own {
            let problem = format!("job `{name}` waits for itself; take it out of its `after`");
            return Err(bad_settings(after_source, problem));
        } else if let Some(start) = chain.iter().position(|&it| it == awaited) {
            let cycle =
                chain[start..].iter().chain([&awaited]).map(|&it| members[it].name.as_str());
            let cycle = cycle.collect::<Vec<_>>().join(" -> ");
            let problem =
                format!("jobs wait for each other in a cycle, {cycle}; remove one `after`");
            return Err(bad_settings(after_source, problem));
        }
        chain.push(awaited);
        deepest = deepest.max(1 + depth(members, chain, known)?);
        chain.pop();
    }
    known.insert(own, deepest);
    Ok(deepest)
}

fn unknown(word: &str, members: &[Member]) -> String {
    let names: Vec<&str> = members.iter().map(|member| member.name.as_str()).collect();
    let advice = match spelling::near(word, names.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("it has {}", xjob_text::clip(&names.join(", "), 200)),
    };
    format!("the stack has no job `{}`; {advice}", xjob_text::clip(word, 80))
}

/// Adds a job that has just been read.
fn add(members: &mut Vec<Member>, member: Member) -> Result<()> {
    if members.len() == MOST_JOBS {
        return Err(bad_settings(&member.source, format!("a stack has at most {MOST_JOBS} jobs")));
    } else if let Some(twin) = members.iter().find(|other| other.name == member.name) {
        let problem = format!("`{}` is the job of {} too; rename one", member.name, twin.source);
        return Err(bad_settings(&member.source, problem));
    }
    members.push(member);
    Ok(())
}
