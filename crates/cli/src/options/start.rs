//! The options that xrun and xbg share, and the command after them. Most are the [`Recipe`]'s own.

use super::GateOptions;
use crate::console::Console;
use crate::tool::Tool;
use clap::{Args, ValueHint};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use xjob_common::recipe::{CommandText, Recipe};
use xjob_common::word::Word;
use xjob_common::{Error, Result};
use xjob_ops::gate::Asking;
use xjob_ops::start::{self, NameClash, StartRequest};
use xjob_sys::stdio::Streams;
use xjob_sys::{Pid, os_text};

#[derive(Args, Default)]
pub struct StartOptions {
    /// One operand is shell text; several are a program and its arguments
    #[arg(value_name = "COMMAND", trailing_var_arg = true)]
    #[arg(value_hint = ValueHint::CommandWithArguments)]
    operands: Vec<OsString>,
    /// Run this shell text, as sh -c does
    #[arg(short = 'c', value_name = "TEXT", allow_hyphen_values = true, group = "form")]
    pub text: Option<OsString>,
    /// Run a file as its #! line says, or the shell text on stdin for -
    #[arg(long, value_name = "FILE", group = "form")]
    script: Option<PathBuf>,
    /// Use no shell, even for one operand
    #[arg(long, group = "form")]
    argv: bool,
    /// Set a variable, or with no value pass on yours, into a sandbox too (repeatable)
    #[arg(short, long, value_name = "K[=V]")]
    env: Vec<OsString>,
    #[command(flatten)]
    recipe: Recipe,
    /// Take the running job of that name, if it is the same command
    #[arg(long, requires = "name", conflicts_with = "replace")]
    reuse: bool,
    /// Stop the running job of that name first
    #[arg(long, requires = "name")]
    replace: bool,
    /// Stop the job when this process ends
    #[arg(long, value_name = "PID")]
    tie: Option<Pid>,
    /// A hook has put this call around a command that an agent typed
    #[arg(long, hide = true)]
    wrapped: bool,
    #[command(flatten)]
    gate: GateOptions,
}

impl StartOptions {
    /// `None` unless the call has no options.
    pub fn of_operands(arguments: &[OsString]) -> Option<Self> {
        let has_options = arguments.first()?.as_encoded_bytes().starts_with(b"-");
        (!has_options).then(|| Self { operands: arguments.to_vec(), ..Self::default() })
    }

    /// Reads a call that is written as for `sh`, as make's `-ec TEXT` or `-eu -o pipefail -c TEXT`.
    pub fn as_shell(arguments: &[OsString]) -> Option<Self> {
        let (mut words, mut shell_options, mut has_text) = (arguments.iter(), Vec::new(), false);
        while !has_text {
            let letters = words.next()?.to_str()?.strip_prefix('-').filter(|it| !it.is_empty())?;
            for letter in letters.chars() {
                match letter {
                    'c' => has_text = true,
                    'o' => shell_options.extend(["-o".into(), words.next()?.to_str()?.into()]),
                    'a' | 'e' | 'f' | 'u' | 'v' | 'x' => shell_options.push(format!("-{letter}")),
                    _ => return None,
                }
            }
        }
        let (text, operands) = words.as_slice().split_first()?;
        let (text, operands) = (Some(text.clone()), operands.to_vec());
        let recipe =
            (!shell_options.is_empty()).then(|| Recipe { shell_options, ..Recipe::default() })?;
        Some(Self { text, operands, recipe, ..Self::default() })
    }

    pub fn cwd(&self) -> Option<&Path> {
        self.recipe.cwd.as_ref().map(Word::as_path)
    }

    /// In `xrun 'pytest -q' --timeout 5`, the quoted text would be taken for a program's name.
    fn refuse_late_option<T: Tool>(&self) -> Result<()> {
        let [text, next, ..] = &self.operands[..] else { return Ok(()) };
        let (text, next) = (text.to_string_lossy(), next.to_string_lossy());
        let option = next.split('=').next().unwrap_or_default();
        let is_it = |own: &clap::Arg| {
            own.get_long().is_some_and(|long| option == format!("--{long}"))
                || own.get_short().is_some_and(|short| option == format!("-{short}"))
        };
        let is_operand_form = self.text.is_none() && self.script.is_none() && !self.argv;
        let is_text = || !self.cwd().unwrap_or(Path::new("")).join(&*text).exists();
        if is_operand_form
            && text.contains(' ')
            && is_text()
            && T::command().get_arguments().any(is_it)
        {
            return Err(Error::usage(format!(
                "`{option}` comes after the command; put {}'s options before it, and the command's own inside its quotes",
                T::NAME
            )));
        }
        Ok(())
    }

    pub(crate) fn into_request<T: Tool>(
        mut self,
        console: &Console,
    ) -> Result<(StartRequest, Asking)> {
        self.refuse_late_option::<T>()?;
        let is_shell_call = self.text.is_some();
        let (stdin, operands) =
            (Streams::STANDARD.input, self.operands.into_iter().map(Word).collect());
        let command = match (self.text, self.script) {
            (Some(text), _) => CommandText::Shell { text: text.into(), parameters: operands },
            (_, Some(path)) => {
                start::read_script(&mut self.recipe, &path, operands, stdin)?;
                std::mem::take(&mut self.recipe.command)
            }
            (None, None) => match &operands[..] {
                [] => return Err(Error::usage("no command was given; put one after the options")),
                [text] if !self.argv => CommandText::shell(text.clone()),
                _ => CommandText::Argv(operands),
            },
        };
        let (variable_names, values) =
            self.env.iter().map(|text| assignment(text)).collect::<Result<_>>()?;
        let request = StartRequest {
            recipe: Recipe { command, variable_names, ..self.recipe },
            values,
            name_clash: match (self.reuse, self.replace) {
                (true, _) => NameClash::Reuse,
                (_, true) => NameClash::Replace,
                _ => NameClash::Refuse,
            },
            tie: self.tie,
            wrapped: self.wrapped,
            is_shell_call,
            stdin: Some(stdin),
            ..StartRequest::default()
        };
        Ok((request, self.gate.asking(console)))
    }
}

/// The error leaves the text out, since it may be a secret.
pub fn assignment(text: &OsStr) -> Result<(Word, Option<OsString>)> {
    let mut parts =
        text.as_encoded_bytes().splitn(2, |&byte| byte == b'=').map(os_text::from_bytes);
    match parts.next() {
        Some(name) if !name.is_empty() => Ok((name.into(), parts.next())),
        _ => Err(Error::usage("--env takes NAME=VALUE, or the NAME of a variable that is set")),
    }
}
