//! Going through a call's commands, and through the commands that those run.

use super::folders::Folders;
use super::listing::Lister;
use super::{Analysis, Class, Part};
use crate::argument::Argument;
use crate::names::{file_name, plain_name, system_name};
use crate::programs::{self, Effects, Inner, Launch, Runs};
use crate::syntax::{Access, DEEPEST_NESTING, Dialect, LONGEST_TEXT, Simple};
use crate::{Call, Command, Places, Quoting};

/// Text inside text is read again at each level, so all of it together is limited too.
const MOST_READ: usize = 4 * LONGEST_TEXT;

pub struct Walk<'p> {
    pub places: Option<&'p Places>,
    pub analysis: Analysis,
    pub lister: Lister,
    /// The length of all the paths that have been resolved.
    pub resolved: usize,
    /// The dialect of the text that is being read.
    pub dialect: Dialect,
    has_changed_files: bool,
    /// An earlier command has named a file that it writes.
    has_written_files: bool,
    /// The paths whose files the current PowerShell pipeline passes on.
    listed: Vec<Argument>,
    depth: usize,
    read: usize,
}

impl<'p> Walk<'p> {
    pub fn new(places: Option<&'p Places>) -> Self {
        Self {
            places,
            analysis: Analysis::default(),
            lister: Lister::default(),
            resolved: 0,
            dialect: Dialect::Bash,
            has_changed_files: false,
            has_written_files: false,
            listed: Vec::new(),
            depth: 0,
            read: 0,
        }
    }

    pub fn call(&mut self, call: &Call) {
        let exact = |text: &String| Argument::exact(text);
        let elsewhere = call.elsewhere.as_ref();
        let launch = Launch {
            command: match &call.command {
                Command::Shell(text) => Runs::Text(exact(text)),
                Command::Argv(words) => Runs::Words(words.iter().map(exact).collect()),
            },
            shell: call.shell.as_ref().map(exact),
            folder: match elsewhere.is_some_and(|it| it.folder.is_some()) {
                true => Some(Argument::anything()),
                false => call.folder.as_ref().map(exact),
            },
            variables: call
                .variables
                .iter()
                .map(|(name, value)| exact(&format!("{name}={value}")))
                .collect(),
            has_variable_file: false,
            helpers: call.helpers.iter().map(exact).collect(),
            stops_job: call.stops_job,
            widens_sandbox: !call.widenings.is_empty(),
            on: elsewhere.map(|it| exact(&it.on)),
            has_client_arguments: elsewhere.is_some_and(|it| !it.arguments.is_empty()),
        };
        let start = Folders::at(self.places.map(|places| places.folder.clone()));
        launch.into_inner().into_iter().for_each(|inner| self.inner(inner, &start));
    }

    fn doubt(&mut self, what: impl Into<String>) {
        self.analysis.doubt.get_or_insert_with(|| what.into());
    }

    fn inner(&mut self, inner: Inner, folders: &Folders) {
        self.read += inner.runs.length();
        if self.read > MOST_READ {
            self.analysis.excess = Some("it repeats too much text inside other text");
        }
        if self.analysis.excess.is_some() {
            return;
        }
        let folders = inner
            .folder
            .as_ref()
            .map_or_else(|| folders.clone(), |to| folders.enter(to, self.dialect));
        let (first, outer) = (self.analysis.parts.len(), self.dialect);
        let named = inner.shell.as_ref().map(|shell| Dialect::of(&shell.text));
        match inner.runs {
            Runs::Words(words) => {
                self.dialect = named.unwrap_or(outer);
                let texts = || words.iter().map(|word| word.text.as_str());
                let effects = programs::effects(&words, None, self.dialect);
                self.command(crate::quoting::join(texts()), effects, &folders);
                // A call's words may be handed to its shell, which prefers a cmdlet to a program.
                let is_cmdlet =
                    texts().next().is_some_and(|it| programs::is_cmdlet(&file_name(it)));
                if named == Some(Dialect::PowerShell) && is_cmdlet {
                    let text = Quoting::PowerShell.command(texts().map(str::as_bytes));
                    self.text(&String::from_utf8_lossy(&text), None, folders);
                }
            }
            Runs::Text(text) => {
                if !text.is_exact() {
                    self.doubt("shell text that is put together as it runs");
                }
                self.dialect = named.unwrap_or(Dialect::Bash);
                self.text(&text.text, inner.shell.as_ref(), folders);
            }
        }
        self.dialect = outer;
        if let Some(reason) = inner.taint {
            if first == self.analysis.parts.len() {
                self.doubt("a variable that can change what runs");
            }
            self.analysis.parts[first..]
                .iter_mut()
                .for_each(|part| part.escalate(Class::Other, &reason));
        }
    }

    fn text(&mut self, text: &str, shell: Option<&Argument>, start: Folders) {
        let script = self.dialect.parse(text, self.depth);
        if script.is_too_deep {
            self.analysis.excess = Some("it is nested deeper than 64 levels");
            return;
        }
        self.analysis.is_chain |= script.is_chain;
        script.doubt.into_iter().for_each(|doubt| self.doubt(doubt));
        match shell.map(|shell| plain_name(system_name(shell).unwrap_or_default())).as_deref() {
            None | Some("bash" | "pwsh" | "powershell" | "cmd") => {}
            Some("sh" | "dash" | "zsh") if !script.needs_bash => {}
            Some(_) => self.doubt("text for a shell that is not known"),
        }
        // Where the shell may stand after each command has succeeded, and after any at all.
        let (mut after_success, mut anywhere) = (Vec::<Folders>::new(), start);
        for simple in &script.commands {
            if self.analysis.excess.is_some() {
                return;
            }
            let certain = simple.after.and_then(|earlier| after_success.get(earlier));
            let folders = certain.unwrap_or(&anywhere).clone();
            let writer = simple.piped_from.and_then(|earlier| script.commands.get(earlier));
            let moved = match self.dialect {
                Dialect::Bash => self.simple(simple, writer, &folders),
                Dialect::PowerShell => self.simple_in_powershell(simple, &folders),
                Dialect::Cmd => self.simple_in_cmd(simple, &folders),
            };
            if let Some(moved) = &moved {
                anywhere.include(moved);
                if simple.is_in_loop {
                    self.doubt("`cd` in a loop");
                }
            }
            after_success.push(moved.unwrap_or(folders));
        }
    }

    fn simple_in_powershell(&mut self, simple: &Simple, folders: &Folders) -> Option<Folders> {
        let places = self.places;
        let variable = |name: &str| {
            let path = match (&*name.to_ascii_lowercase(), name.split_once(':')) {
                ("pwd", _) => folders.only(),
                ("home", _) => places?.home.as_deref(),
                ("env:userprofile", _) if cfg!(windows) => places?.home.as_deref(),
                ("env:home", _) if cfg!(windows) => None,
                (_, exported) => places?.variable(exported?.1),
            };
            path?.to_str().map(String::from)
        };
        let effects = programs::powershell::effects(simple, &variable, &mut self.listed);
        self.command(simple.source.clone(), effects, folders)
    }

    fn simple_in_cmd(&mut self, simple: &Simple, folders: &Folders) -> Option<Folders> {
        let mut effects = programs::windows::effects_in_cmd(simple);
        let name = effects.words.first().and_then(system_name).map(String::from);
        if let Some(name) = name.filter(|name| !programs::windows::is_builtin(name))
            && self.places.is_some()
            && (self.has_written_files || self.may_be_in_folder(&name, folders))
        {
            let reason = format!("cmd may find `{name}` in its folder, where it looks first");
            effects.escalate(Class::Other, reason);
        }
        self.command(simple.source.clone(), effects, folders)
    }

    /// Returns the folders that it changes to.
    fn simple(
        &mut self,
        simple: &Simple,
        writer: Option<&Simple>,
        folders: &Folders,
    ) -> Option<Folders> {
        let places = self.places;
        let variable = |name: &str| {
            let path = if name == "PWD" { folders.only() } else { places?.variable(name) };
            path?.to_str().map(String::from)
        };
        let argument = |word| Argument::of(word, &variable);
        let mut words: Vec<Argument> = simple.words.iter().map(argument).collect();
        if matches!(&words[..], [only] if only.is("cd")) {
            words.extend(variable("HOME").map(Argument::exact));
        }
        let inputs: Vec<Argument> = simple.inputs.iter().map(argument).collect();
        // An earlier command could make a name that the check of the folders has not seen.
        let gets_only_names = |writer: &&Simple| {
            words.first().is_some_and(|name| name.is("xargs"))
                && !simple.is_in_loop
                && !simple.source.contains('<')
                && !writer.source.replace("2>/dev/null", "").contains('>')
                && !self.has_changed_files
        };
        let found = writer.filter(gets_only_names).and_then(|writer| {
            programs::reading_found(&Vec::from_iter(writer.words.iter().map(argument)), &words)
        });
        let mut effects =
            found.unwrap_or_else(|| programs::effects(&words, inputs.last(), Dialect::Bash));
        effects.notice_secrets(&inputs);
        if simple.is_in_for && words.first().is_some_and(|name| name.is("read")) {
            self.doubt("a loop that may change its own variable");
        }
        for (access, file) in &simple.files {
            let file = Argument::of(file, &variable);
            match access {
                Access::Read => effects.reads.push(file),
                Access::Write => effects.redirect_into(file),
            }
        }
        let assigned = simple.assignments.iter().map(|(name, value)| {
            let value = Argument::of(value, &variable);
            value.with_text(&format!("{name}={}", value.text))
        });
        let mut assigned: Vec<Argument> = assigned.collect();
        effects.notice_secrets(&assigned);
        assigned.retain(|assignment| !programs::stays_in_shell(assignment, &words));
        let taint = programs::taint_of(&assigned);
        let first = self.analysis.parts.len();
        let moved = self.command(simple.source.clone(), effects, folders);
        if let Some(reason) = taint {
            self.analysis.parts[first..]
                .iter_mut()
                .for_each(|part| part.escalate(Class::Other, &reason));
        }
        moved
    }

    fn command(
        &mut self,
        command: String,
        mut effects: Effects,
        folders: &Folders,
    ) -> Option<Folders> {
        effects.doubt.take().into_iter().for_each(|doubt| self.doubt(doubt));
        self.analysis.is_chain |= effects.is_chain;
        let mut part = Part {
            command,
            class: effects.class,
            reason: effects.reason.take(),
            words: effects.words.clone(),
            dialect: self.dialect,
            outside: None,
            reads: Vec::new(),
            writes: Vec::new(),
            only_reads: effects.only_reads,
            is_coverable: effects.is_coverable,
            is_wrapper: effects.is_wrapper,
        };
        self.place_files(&mut part, &effects, folders);
        self.has_changed_files |= !part.only_reads;
        self.has_written_files |= !effects.writes.is_empty();
        self.analysis.parts.push(part);
        if self.depth >= DEEPEST_NESTING && !effects.inner.is_empty() {
            self.analysis.excess = Some("it is nested deeper than 64 levels");
        }
        self.depth += 1;
        effects.inner.into_iter().for_each(|inner| self.inner(inner, folders));
        self.depth -= 1;
        effects.moves_to.map(|to| folders.enter(&to, self.dialect))
    }
}

impl Part {
    /// It does something that its first words do not show.
    pub(super) fn escalate(&mut self, class: Class, reason: &str) {
        if class > self.class || self.is_coverable && class == self.class {
            self.reason = Some(reason.to_owned());
        }
        self.class = self.class.max(class);
        (self.only_reads, self.is_coverable) = (false, false);
    }
}
