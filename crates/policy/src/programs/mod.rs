//! What a command would do, from its words alone.
//!
//! Most programs are a row in `table`, `text_tools` or `git`. Those with a language or a command of their own
//! have a module. `powershell` and `windows` add what a name means in PowerShell and in cmd.

pub mod aliases;
mod awk;
mod builtins;
mod cmdlet_table;
mod cmdlets;
mod effects;
mod find;
mod gh;
mod git;
mod operands;
mod options;
mod own_tools;
pub mod powershell;
mod sed;
mod shells;
mod table;
mod text_tools;
pub mod windows;
mod wrappers;

pub use effects::{Effects, Inner, Runs};
pub use find::reading_found;
pub use own_tools::Launch;

use crate::Class;
use crate::argument::{Argument, shortened};
use crate::names::{plain_name, system_name};
use crate::syntax::Dialect;
use options::{Program, has};

const DANGEROUS: &str = "sudo sudoedit doas su pkexec run0 chmod chown chgrp chattr setfacl dd mkfs mke2fs mkswap \
    fdisk sfdisk parted wipefs blkdiscard shutdown reboot halt poweroff \
    runas gsudo takeown icacls cacls diskpart bcdedit vssadmin stop-computer restart-computer set-acl \
    set-executionpolicy format-volume clear-disk initialize-disk remove-partition set-mppreference add-mppreference";

/// They change how output looks, and never what runs.
const HARMLESS_VARIABLES: &str = "LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE CI \
    DEBUG NODE_ENV RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE";

/// Why a command after these `NAME=VALUE` words could do anything.
pub fn taint_of(assignments: &[Argument]) -> Option<String> {
    assignments.iter().find_map(|assignment| {
        let (name, value) = assignment.text.split_once('=').unwrap_or((&assignment.text, ""));
        let is_harmless = has(HARMLESS_VARIABLES, name)
            || name.starts_with("LC_")
            || has("PAGER GIT_PAGER", name) && ["cat", ""].contains(&value);
        (!is_harmless || !assignment.is_known())
            .then(|| format!("it sets `{}`, which can change what runs", shortened(name)))
    })
}

/// Whether no program will see this `NAME=VALUE` before these words.
pub fn stays_in_shell(assignment: &Argument, words: &[Argument]) -> bool {
    let name = assignment.text.split('=').next().unwrap_or_default();
    match words.first() {
        Some(program) => program.is("read") && name == "IFS",
        None => builtins::is_scratch_variable(name),
    }
}

/// Whether PowerShell has a cmdlet or an alias of this name, which is in lower case.
pub fn is_cmdlet(name: &str) -> bool {
    aliases::cmdlet_of(name).is_some() || cmdlet_table::Cmdlet::named(name).is_some()
}

fn row(name: &str) -> Option<&'static Program> {
    Program::named(text_tools::PROGRAMS, name).or_else(|| Program::named(table::PROGRAMS, name))
}

/// `input` is the text of its heredoc, and `dialect` is that of the text that it stands in.
pub fn effects(words: &[Argument], input: Option<&Argument>, dialect: Dialect) -> Effects {
    let mut effects = Effects::new(words);
    let Some((program, arguments)) = words.split_first() else { return effects };
    let name = &*plain_name(&program.text);
    if !program.is_exact() {
        effects.doubt = Some("a command whose name is not known".into());
    }
    if has(DANGEROUS, name) || name.starts_with("mkfs.") || windows::is_dangerous(name, arguments) {
        effects.escalate(Class::Dangerous, format!("`{name}` is dangerous"));
    }
    match name {
        _ if dialect.may_be_on_windows() && windows::examine(name, arguments, &mut effects) => {}
        "git" => git::examine(arguments, &mut effects),
        "find" => find::examine(arguments, &mut effects),
        "gh" if gh::examine(arguments, &mut effects) => {}
        _ if table::examine_reading_form(name, arguments, &mut effects) => {}
        _ if table::only_reports(name, arguments) => {}
        _ if dialect == Dialect::Bash
            && builtins::examine(&program.text, arguments, &mut effects) => {}
        _ if own_tools::examine(name, arguments, &mut effects) => {}
        _ if shells::examine(name, arguments, input, &mut effects) => {}
        _ if wrappers::examine(name, arguments, input, &mut effects) => {}
        _ => match row(name) {
            Some(known) => known.examine(name, arguments, &mut effects),
            None => {
                let as_written = program.text.rsplit('/').next().unwrap_or_default();
                effects.unknown_program(as_written, arguments);
            }
        },
    }
    if !system_name(program).is_some_and(|own| own == name || dialect.may_be_on_windows()) {
        effects.is_wrapper = false;
        effects.raise(Class::Other, format!("`{}` could be any program", program.text));
    }
    effects.notice_secrets(arguments);
    effects
}
