//! Shared daemons that a stop leaves alone, such as a tmux server or a compiler cache.

use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::Path;
use xjob_sys::activity::program_name;
use xjob_sys::tree::Process;
use xjob_sys::{Pid, inspect};

/// The programs' names, as `--spare` and the `spare` setting give them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Spare(pub Vec<String>);

impl Spare {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Removes the daemons and their descendants from a job's processes, and returns them. The job's
    /// own command is never one.
    pub fn take_from(&self, processes: &mut Vec<Process>, command: Option<Pid>) -> Vec<Process> {
        if self.is_empty() {
            return Vec::new();
        }
        let is_daemon = |process: &&Process| {
            let words = inspect::arguments(process.pid);
            let words: Vec<_> = words.iter().map(|word| word.to_string_lossy().into()).collect();
            Some(process.pid) != command && self.names(&program_name(process.pid), &words)
        };
        let mut spared: HashSet<Pid> =
            processes.iter().filter(is_daemon).map(|it| it.pid).collect();
        let is_child = |process: &Process, of: &HashSet<Pid>| {
            !of.contains(&process.pid) && process.parent.is_some_and(|parent| of.contains(&parent))
        };
        while let Some(child) = processes.iter().find(|process| is_child(process, &spared)) {
            spared.insert(child.pid);
        }
        processes.extract_if(.., |process| spared.contains(&process.pid)).collect()
    }

    /// `title` is the name that the system shows, to which tmux adds `: server`.
    fn names(&self, title: &str, words: &[String]) -> bool {
        let file = |path: &str| {
            let name = Path::new(path).file_name()?.to_str()?;
            let on_windows = || name.to_lowercase().trim_end_matches(".exe").to_owned();
            Some(if cfg!(windows) { on_windows() } else { name.to_owned() })
        };
        let program = words.first().and_then(|word| file(word));
        // Every Java daemon is called java, so its main class names it.
        let classes = words
            .iter()
            .filter(|word| program.as_deref() == Some("java") && !word.starts_with('-'));
        let classes: Vec<&str> = classes.filter_map(|class| class.rsplit('.').next()).collect();
        self.0.iter().filter_map(|name| file(name)).any(|name| {
            title.split(':').next() == Some(&name)
                || program.as_ref() == Some(&name)
                || classes.iter().any(|class| file(class).as_ref() == Some(&name))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_named_by_its_title_its_file_or_its_main_class() {
        let spare = Spare(
            ["tmux", "/opt/a-long-named-cache-server", "GradleDaemon"].map(Into::into).into(),
        );
        let names = |title, line: &str| {
            spare.names(title, &Vec::from_iter(line.split(' ').map(Into::into)))
        };
        assert!(names("tmux: server", ""));
        assert!(names("a-long-named-ca", "/bin/a-long-named-cache-server --start"));
        assert!(names("java", "/jdk/bin/java -cp a.jar org.gradle.launcher.GradleDaemon 9.0"));
        assert!(!names("java", "java -cp a.jar org.example.Tests"));
        assert!(!names("grep", "grep tmux GradleDaemon"));
        assert!(!names("tmuxinator", "tmuxinator"));
    }
}
