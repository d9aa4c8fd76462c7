//! Where the rows run: a scratch folder, a private job directory, and one way to time a command.

use crate::corpus::{self, Style};
use crate::{Options, Result};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub struct Bench {
    scratch: TempDir,
    bin_dir: PathBuf,
    search_path: OsString,
    size_mib: u64,
    pub rounds: Option<u32>,
}

/// A command that succeeded.
pub struct Run {
    pub took: Duration,
    pub stdout: String,
}

impl Bench {
    pub fn new(options: &Options) -> Result<Self> {
        let built = Path::new(env!("CARGO_BIN_EXE_xrun")).with_file_name("");
        let bin_dir = std::path::absolute(options.bin_dir.as_ref().unwrap_or(&built))?;
        let scratch = TempDir::with_prefix_in("xjob-bench-", &options.scratch)?;
        // A project of its own, so that no settings file above it applies.
        fs::create_dir(scratch.path().join(".git"))?;
        adopt_orphans(true)?;
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        Ok(Self { scratch, bin_dir, search_path, size_mib: options.size, rounds: options.rounds })
    }

    /// One of xjob's own programs.
    pub fn tool(&self, name: &str, arguments: &[&str]) -> Command {
        self.command(&self.bin_dir.join(name), arguments)
    }

    /// A program on `PATH`. If there is none, says so and returns `None`.
    pub fn peer(&self, name: &str, arguments: &[&str]) -> Option<Command> {
        let mut candidates = std::env::split_paths(&self.search_path).map(|dir| dir.join(name));
        let program = candidates.find(|file| file.is_absolute() && file.is_file());
        if program.is_none() {
            println!("  skipped: {name} is not on PATH");
        }
        program.map(|program| self.command(&program, arguments))
    }

    pub fn shell(&self, text: &str) -> Command {
        self.command("bash".as_ref(), &["-c", text])
    }

    /// Whether the programs need no dynamic loader, whose name would stand in their first page.
    pub fn is_static(&self) -> Result<bool> {
        let program = fs::read(self.bin_dir.join("xrun"))?;
        Ok(program.starts_with(b"\x7fELF")
            && !program.windows(4).take(4096).any(|part| part == b"/ld-"))
    }

    pub fn make_fifo(&self, name: &str) -> Result {
        run(&mut self.shell(&format!("test -p {name} || mkfifo {name}"))).map(drop)
    }

    /// The caller's environment is left out: it may hold settings, and cargo's library path slows
    /// the start of every program.
    pub fn command(&self, program: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.scratch.path()).stdin(Stdio::null()).env_clear();
        command.env("PATH", &self.search_path).env("HOME", self.scratch.path());
        command.env("XJOB_HOME", self.job_directory()).env("AI_AGENT", "benchmark");
        command
    }

    /// A file in the folder that commands run in.
    pub fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn job_directory(&self) -> PathBuf {
        self.file("xjob")
    }

    pub fn forget_jobs(&self) -> Result {
        if self.job_directory().exists() {
            run(&mut self.tool("xstop", &["--all"]))?;
            // A supervisor that nobody adopted may still be tidying up.
            fs::remove_dir_all(self.job_directory()).or_else(|_| {
                std::thread::sleep(Duration::from_secs(2));
                fs::remove_dir_all(self.job_directory())
            })?;
        }
        Ok(())
    }

    /// The name of a generated build log, which is written on first use.
    pub fn corpus(&self, style: Style) -> Result<&'static str> {
        let name = match style {
            Style::Plain => "plain.log",
            Style::Coloured => "coloured.log",
            Style::OneLine => "line.log",
        };
        if !self.file(name).exists() {
            corpus::write(&self.file(name), style, self.size_mib << 20)?;
        }
        Ok(name)
    }

    pub fn size(&self) -> String {
        format!("{} MiB", self.size_mib)
    }

    /// The raw log of the newest job.
    pub fn last_log(&self) -> Result<PathBuf> {
        Ok(run(&mut self.tool("xlog", &["last", "--path"]))?.stdout.trim_end().into())
    }
}

/// Times a command as an agent would call it: output to pipes, and a blocking wait.
pub fn run(command: &mut Command) -> Result<Run> {
    let started = Instant::now();
    let output = command.output();
    let took = started.elapsed();
    await_orphans();
    let name = command.get_program().display();
    let output = output.map_err(|error| format!("cannot run {name}: {error}"))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{name} failed ({}): {}", output.status, stderr.trim_end()).into());
    }
    Ok(Run { took, stdout: String::from_utf8_lossy(&output.stdout).into_owned() })
}

/// Like `run`, for a command that leaves a daemon or a job running.
pub fn run_and_leave(command: &mut Command) -> Result<Run> {
    adopt_orphans(false)?;
    let outcome = run(command);
    adopt_orphans(true)?;
    outcome
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn adopt_orphans(adopts: bool) -> Result {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(adopts.then(rustix::process::getpid))?;
    Ok(())
}

/// A supervisor tidies up after its caller has returned, and that must not slow a peer's turn.
pub fn await_orphans() {
    while rustix::process::wait(rustix::process::WaitOptions::empty()).is_ok() {}
}
