//! A private project and job directory, and calls of the built programs there.

use super::actor;
use crate::support::{Call, Ran, Value, eventually, happens};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// Of the tester's variables, programs get only these.
const KEPT: [&str; 7] = ["PATH", "PATHEXT", "SystemRoot", "ComSpec", "TEMP", "TMP", "windir"];

/// Dropping it stops its jobs.
pub struct Site {
    /// Its name has a space and an accent.
    pub project: PathBuf,
    pub home: PathBuf,
    root: PathBuf,
    _folder: TempDir,
}

pub fn programs() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_xrun")).parent().unwrap()
}

pub fn actor_path() -> String {
    std::env::current_exe().unwrap().to_str().unwrap().into()
}

/// Splits a line at its spaces. `@` stands for the actor, whose steps follow.
pub fn words(line: &str) -> Vec<String> {
    let expand = |word: &str| match word {
        "@" => vec![actor_path(), actor::FLAG.into()],
        _ => vec![word.into()],
    };
    line.split(' ').flat_map(expand).collect()
}

impl Site {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("xjob-test-").tempdir().unwrap();
        let root = xjob_sys::files::canonical(folder.path()).unwrap();
        let (project, home) = (root.join("my café"), root.join("état of jobs"));
        fs::create_dir_all(project.join(".git")).unwrap();
        fs::write(root.join("config.toml"), "").unwrap();
        Self { project, home, root, _folder: folder }
    }

    /// `line` is one of the built programs or the actor, and its arguments, as [`words`] reads them.
    pub fn command(&self, line: &str) -> Command {
        let words = words(line);
        let mut command = Command::new(programs().join(&words[0]));
        command.args(&words[1..]).current_dir(&self.project).env_clear();
        command.envs(KEPT.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        let usual = std::env::var_os("PATH").unwrap_or_default();
        let own = [programs().into(), self.project.join("bin")];
        let path = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&usual)));
        command.env("PATH", path.unwrap()).env("HOME", &self.root);
        command.env("XJOB_HOME", &self.home).env("XJOB_CONFIG", self.root.join("config.toml"));
        command.env("XJOB_CONTAINER_ENGINE", "no-engine").env("POWERSHELL_TELEMETRY_OPTOUT", "1");
        command
    }

    pub fn start(&self, line: &str) -> Call {
        Call::piped(&mut self.command(line), line)
    }

    /// Runs it until it has ended and its stdout and stderr have closed.
    #[track_caller]
    pub fn call(&self, line: &str) -> Ran {
        self.call_with(line, &[])
    }

    /// `more` are further arguments, each as it is.
    #[track_caller]
    pub fn call_with(&self, line: &str, more: &[&str]) -> Ran {
        Call::piped(self.command(line).args(more), &format!("{line} {more:?}")).finish()
    }

    /// Pipes the input into the call.
    #[track_caller]
    pub fn feed(&self, line: &str, input: Vec<u8>) -> Ran {
        let (stdin, mut writer) = std::io::pipe().unwrap();
        std::thread::spawn(move || writer.write_all(&input));
        Call::reading(stdin, &mut self.command(line), line).finish()
    }

    /// Calls `xbg`, and gives the job's id.
    #[track_caller]
    pub fn bg(&self, arguments: &str) -> String {
        self.call(&format!("xbg {arguments}")).ok().text()
    }

    #[track_caller]
    pub fn report(&self, job: &str) -> Value {
        self.call(&format!("xcheck --json --peek {job}")).json()
    }

    /// Writes a file, given its path from the project's folder.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn has(&self, path: &str) -> bool {
        self.project.join(path).exists()
    }

    /// Returns once an actor has taken the step `live` or `touch` with this name.
    #[track_caller]
    pub fn await_file(&self, name: &str) {
        eventually(&format!("{name} is there"), || self.has(name));
    }

    /// Whether the actor that took the step `live` with this name still runs.
    pub fn is_alive(&self, name: &str) -> bool {
        File::open(self.project.join(format!("{name}.alive"))).unwrap().try_lock_shared().is_err()
    }

    /// Kills a job's supervisor, and returns once the job is lost.
    #[track_caller]
    pub fn lose(&self, job: &str) {
        let pid: xjob_sys::Pid = self.report(job)["supervisor_pid"].to_string().parse().unwrap();
        pid.signal(xjob_sys::Signal::KILL).unwrap();
        eventually("the job is lost", || self.report(job)["state"] == "lost");
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let mut stop = self.command("xstop --all --repo --force");
        let _ = stop.env_remove("XJOB_CONFIG").output();
        // Supervisors write a little on their way out, which would leave the folder behind.
        happens(|| fs::remove_dir_all(&self.root).is_ok() || !self.root.exists());
    }
}
