//! What one command would read, write and run.

use crate::Class;
use crate::argument::Argument;
use crate::places::is_output_device;
use crate::windows_paths::{has_drive, is_remote};
use std::path::{Path, is_separator};

pub enum Runs {
    Words(Vec<Argument>),
    /// Shell text.
    Text(Argument),
}

/// A command that another one runs.
pub struct Inner {
    pub runs: Runs,
    pub shell: Option<Argument>,
    pub folder: Option<Argument>,
    /// Why it could do anything, whatever its words.
    pub taint: Option<String>,
}

pub struct Effects {
    /// What rules are matched against.
    pub words: Vec<Argument>,
    pub class: Class,
    pub reason: Option<String>,
    pub doubt: Option<String>,
    pub only_reads: bool,
    pub is_coverable: bool,
    pub is_wrapper: bool,
    /// It joins commands as an operator would.
    pub is_chain: bool,
    /// It works on the folder that it runs in.
    pub uses_folder: bool,
    pub reads: Vec<Argument>,
    /// Whether it shows what those files hold, where its name does not tell.
    pub reads_content: Option<bool>,
    pub writes: Vec<Argument>,
    pub deletes: Vec<Argument>,
    /// Folders in which it follows the links that it meets.
    pub trees: Vec<Argument>,
    /// It takes the names in those folders apart at spaces and quotes, as `xargs` does.
    pub splits_names: bool,
    pub moves_to: Option<Argument>,
    pub inner: Vec<Inner>,
}

impl Runs {
    pub fn length(&self) -> usize {
        match self {
            Self::Words(words) => words.iter().map(|word| word.text.len() + 1).sum(),
            Self::Text(text) => text.text.len(),
        }
    }
}

impl Inner {
    pub fn text(text: Argument, shell: &str) -> Self {
        Self { shell: Some(Argument::exact(shell)), ..Runs::Text(text).into() }
    }
}

impl From<Runs> for Inner {
    fn from(runs: Runs) -> Self {
        Self { runs, shell: None, folder: None, taint: None }
    }
}

impl Effects {
    pub fn new(words: &[Argument]) -> Self {
        Self {
            words: words.to_vec(),
            class: Class::ReadOnly,
            reason: None,
            doubt: None,
            only_reads: true,
            is_coverable: true,
            is_wrapper: false,
            is_chain: false,
            uses_folder: false,
            reads: Vec::new(),
            reads_content: None,
            writes: Vec::new(),
            deletes: Vec::new(),
            trees: Vec::new(),
            splits_names: false,
            moves_to: None,
            inner: Vec::new(),
        }
    }

    /// It is not read-only, but an allow rule may cover it.
    pub fn raise(&mut self, class: Class, reason: String) {
        if class > self.class || self.only_reads {
            self.reason = Some(reason);
        }
        (self.class, self.only_reads) = (self.class.max(class), false);
    }

    /// It does something that its first words do not show, so no prefix covers it.
    pub fn escalate(&mut self, class: Class, reason: String) {
        if std::mem::take(&mut self.is_coverable) && class >= self.class {
            self.reason = Some(reason.clone());
        }
        self.raise(class, reason);
    }

    pub fn redirect_into(&mut self, file: Argument) {
        if !file.is_exact() || !is_output_device(&file.text) {
            self.write_to(file);
        }
    }

    pub fn write_to(&mut self, file: Argument) {
        let disks = [
            "/dev/sd",
            "/dev/vd",
            "/dev/xvd",
            "/dev/nvme",
            "/dev/mmcblk",
            "/dev/disk",
            "/dev/mapper/",
        ];
        let is_disk = disks.iter().any(|disk| file.text.starts_with(disk));
        self.escalate(
            if is_disk { Class::Dangerous } else { Class::Other },
            format!("it writes to `{}`", file.text),
        );
        self.writes.push(file);
    }

    pub fn notice_secrets(&mut self, words: &[Argument]) {
        if words.iter().any(|word| word.may_be_secret) {
            self.raise(Class::Other, "it uses a variable that may hold a secret".into());
        }
    }

    pub fn unknown_program(&mut self, name: &str, arguments: &[Argument]) {
        self.raise(Class::Other, format!("`{name}` is not known to be read-only"));
        self.uses_folder = true;
        self.guess_paths(arguments);
    }

    /// Takes for paths the words that could only lead out of the project as paths.
    pub fn guess_paths(&mut self, arguments: &[Argument]) {
        for argument in arguments {
            let value = argument.text.split_once('=').or(argument.text.split_once(':'));
            let value = value.filter(|(option, _)| option.starts_with('-'));
            let text = value.map_or(&*argument.text, |(_, value)| value);
            // A share is never looked at, since that would reach the network.
            if is_remote(text) && (cfg!(windows) || text.starts_with('\\')) {
                self.reads.push(argument.with_text(text));
                continue;
            }
            // `/api/users` is no path, since there is no `/api`.
            let top = Path::new(text).ancestors().filter(|above| above.parent().is_some()).last();
            let is_rooted = text.starts_with(is_separator) && top.is_none_or(Path::exists);
            if is_rooted
                || has_drive(text) && text[2..].starts_with(['/', '\\', '.'])
                || text.split(['/', '\\']).any(|name| name == "..")
                || !argument.is_known() && text.starts_with('$') && text.contains(['/', '\\'])
            {
                self.reads.push(argument.with_text(text));
            }
        }
    }
}
