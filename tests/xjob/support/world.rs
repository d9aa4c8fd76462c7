use super::call::Call;
use super::terminal::Terminal;
use super::{Ran, Value, eventually, happens};
use rustix::process::{Pid, Signal, kill_process};
use std::ffi::OsString;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// A project folder, a job directory, a settings file and a home that no other test sees.
/// Dropping it stops its jobs.
pub struct World {
    /// Holds all the rest, and is `HOME`.
    pub root: PathBuf,
    /// Where snippets start. It has a `.git` folder and a FIFO named `go`.
    pub project: PathBuf,
    /// `XJOB_HOME`, which does not exist yet.
    pub home: PathBuf,
    /// `XJOB_CONFIG`, an empty file.
    pub config: PathBuf,
    /// Added to every program's environment.
    pub variables: Vec<(&'static str, OsString)>,
    /// Folders that come on `PATH` right after the built programs.
    pub path: Vec<PathBuf>,
    /// Its snippets wait for an engine, and so may take much longer than others.
    pub is_patient: bool,
    /// The words that run a program as this world's user.
    runner: &'static [&'static str],
    programs: PathBuf,
    _folder: TempDir,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum User {
    Root,
    Ordinary,
}

impl World {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("xjob-test-").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let [project, home, config] = ["project", "state", "config.toml"].map(|n| root.join(n));
        fs::create_dir_all(project.join(".git")).unwrap();
        fs::write(&config, "").unwrap();
        let mode = rustix::fs::Mode::RUSR | rustix::fs::Mode::WUSR;
        rustix::fs::mkfifoat(rustix::fs::CWD, project.join("go"), mode).unwrap();
        Self {
            root,
            project,
            home,
            config,
            variables: Vec::new(),
            path: Vec::new(),
            is_patient: false,
            runner: &[],
            programs: Self::programs().to_owned(),
            _folder: folder,
        }
    }

    /// Runs all later snippets as that kind of user, and gives it the files made so far.
    /// An ordinary tester becomes root in a namespace.
    pub fn switch_to(&mut self, user: User) {
        match (user, rustix::process::geteuid().is_root()) {
            (User::Root, true) | (User::Ordinary, false) => {}
            (User::Root, false) => self.runner = &["unshare", "--map-root-user"],
            (User::Ordinary, true) => {
                // The build's folder may be closed to others.
                let copy = "mkdir ~/bin && cp $(command -v xrun xbg xcheck xstop) ~/bin";
                self.sh(&format!("{copy} && chown -R 65534:65534 ~")).ok();
                self.programs = self.root.join("bin");
                self.runner = &["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];
            }
        }
    }

    /// The folder of the built programs.
    pub fn programs() -> &'static Path {
        Path::new(env!("CARGO_BIN_EXE_xrun")).parent().unwrap()
    }

    /// A program with this world's environment, and nothing of the tester's but `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let usual = std::env::var_os("PATH").unwrap_or_default();
        let own = [&self.programs].into_iter().chain(&self.path).cloned();
        let path = own.chain(std::env::split_paths(&usual));
        // `env` undoes a `nohup` or `&` around the test run, whose ignored signals are inherited.
        let mut command = Command::new("env");
        command.arg("--default-signal").args(self.runner).arg(program);
        // The test is a harness, so a snippet's own calls are an agent's.
        command.current_dir(&self.project).env_clear().env("AI_AGENT", "tester");
        // No such program exists, so only a test that names an engine can reach one.
        command.env("XJOB_CONTAINER_ENGINE", "no-engine");
        command.envs(self.variables.iter().cloned());
        command.env("PATH", std::env::join_paths(path).unwrap()).env("LANG", "C.UTF-8");
        command.env("HOME", &self.root).env("USER", "tester");
        command.env("XJOB_HOME", &self.home).env("XJOB_CONFIG", &self.config);
        command
    }

    /// Runs a bash snippet until it has ended and its stdout and stderr have closed.
    #[track_caller]
    pub fn sh(&self, snippet: &str) -> Ran {
        self.spawn(snippet).finish()
    }

    /// Starts a bash snippet in a process group of its own.
    pub fn spawn(&self, snippet: &str) -> Call {
        let call =
            Call::piped(self.command("bash").args(["-c", snippet]).process_group(0), snippet);
        if self.is_patient { call.with_patience() } else { call }
    }

    /// Starts a bash snippet as a person would: on a pseudo-terminal, with no agent's variable.
    pub fn terminal(&self, snippet: &str) -> Terminal {
        let mut command = self.command("setsid");
        command.args(["--ctty", "bash", "-c", snippet]).env("TERM", "xterm").env_remove("AI_AGENT");
        Terminal::open(command, snippet)
    }

    /// Calls `xbg` with these arguments, written as for bash, and gives the job's id.
    #[track_caller]
    pub fn bg(&self, arguments: &str) -> String {
        self.sh(&format!("xbg {arguments}")).ok().text()
    }

    /// Calls `xrun --json` likewise, and gives the job's id whatever its status.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        self.sh(&format!("xrun --json {arguments}")).json()["id"].as_str().unwrap().to_owned()
    }

    /// A job's report. It moves no read position.
    #[track_caller]
    pub fn report(&self, job: &str) -> Value {
        self.sh(&format!("xcheck --json --peek {job}")).json()
    }

    /// Returns once `xlog --screen` shows this text for the job, or for `--term NAME`.
    #[track_caller]
    pub fn await_screen(&self, job: &str, text: &str) {
        let screen = || self.sh(&format!("xlog --screen {job}"));
        if !happens(|| screen().stdout.contains(text)) {
            screen().shows(text);
        }
    }

    /// Lets a job that waits in `read <go` carry on.
    #[track_caller]
    pub fn go(&self) {
        self.sh("echo >go").ok();
    }

    /// Writes a file, given its path from the project's folder.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.project.join(path).exists()
    }

    pub fn job_folder(&self, id: &str) -> PathBuf {
        self.home.join("jobs").join(id)
    }

    /// The command lines of the live processes that work in the project's folder. It shares no
    /// method with the way xjob finds a job's processes, so it can judge that.
    pub fn processes(&self) -> Vec<String> {
        let table = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        table.filter_map(|process| self.command_line(&process)).collect()
    }

    fn command_line(&self, process: &Path) -> Option<String> {
        while fs::read_link(process.join("cwd")).ok()? == self.project {
            let line = fs::read(process.join("cmdline")).ok()?;
            // It is empty for a moment while a process changes its program, or exits.
            if !line.is_empty() {
                return Some(String::from_utf8_lossy(&line).replace('\0', " ").trim_end().into());
            }
        }
        None
    }

    /// Whether the process with this folder in `/proc` was started in this world.
    pub fn owns(&self, process: &Path) -> bool {
        let own = format!("XJOB_HOME={}", self.home.display());
        let variables = fs::read(process.join("environ")).unwrap_or_default();
        variables.split(|&byte| byte == 0).any(|variable| variable == own.as_bytes())
    }

    #[track_caller]
    pub fn assert_nothing_is_left(&self) {
        assert_eq!(self.processes(), [""; 0], "processes are left");
    }

    /// Sends a signal to a job's supervisor.
    #[track_caller]
    pub fn signal_supervisor(&self, job: &str, signal: Signal) {
        let pid = self.report(job)["supervisor_pid"].as_i64().unwrap();
        kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
    }

    /// Kills a job's supervisor, and returns once the job is lost.
    #[track_caller]
    pub fn lose(&self, id: &str) {
        self.signal_supervisor(id, Signal::KILL);
        self.await_supervisor(id);
    }

    /// Returns once a job's supervisor has let go of it, a moment after its last process has gone.
    #[track_caller]
    pub fn await_supervisor(&self, id: &str) {
        let lock = fs::File::open(self.job_folder(id).join("lock")).unwrap();
        eventually("the supervisor has gone", || lock.try_lock_shared().is_ok());
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let jobs = fs::read_dir(self.home.join("jobs")).into_iter().flatten().flatten();
        let ids = jobs.filter_map(|job| job.file_name().into_string().ok());
        let ids: Vec<String> = ids.filter(|id| !id.starts_with('.')).collect();
        let mut stop = self.command("xstop");
        // The test's policy could refuse the stop.
        stop.env_remove("XJOB_CONFIG");
        let _ = stop.args(["--force", "--if-exists"]).args(&ids).current_dir(&self.root).output();

        // Supervisors write a little on their way out, which would leave the folder behind.
        let locks = ids.iter().flat_map(|id| fs::File::open(self.job_folder(id).join("lock")));
        for lock in locks {
            happens(|| lock.try_lock_shared().is_ok());
        }
        happens(|| fs::remove_dir_all(&self.root).is_ok() || !self.root.exists());
    }
}
