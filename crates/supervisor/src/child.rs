//! Starting the command, in a process group of its own, with its output on pipes or a pty.

use crate::Program;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use xjob_common::error::cause;
use xjob_common::spec::Spec;
use xjob_common::state::exit_status;
use xjob_sys::StatusCode;
use xjob_sys::command::{CommandOptions, is_out_of_resources};
use xjob_sys::pipe;
use xjob_sys::process::adopt;
use xjob_sys::pty::Pty;
use xjob_sys::{Pid, files};

/// What `execvp` searches when there is no `PATH`.
const USUAL_PATH: &str = if cfg!(windows) { "" } else { "/usr/local/bin:/usr/bin:/bin" };

pub struct Child {
    pub pid: Pid,
    /// Its stdout and, if the job is split, its stderr.
    pub outputs: Vec<pipe::Reader>,
    /// The pipe to its stdin, if it has one. It does not block.
    pub input: Option<pipe::Writer>,
}

pub struct LaunchFailure {
    pub status: StatusCode,
    pub message: String,
}

impl LaunchFailure {
    /// For a failure of xjob's own, which says nothing about the command.
    pub fn own(attempt: &str, error: &io::Error) -> Self {
        Self { status: exit_status::OWN_FAILURE, message: format!("{attempt}: {}", cause(error)) }
    }
}

/// What the command's stdin is connected to.
#[derive(Clone, Copy)]
pub enum Stdin<'a> {
    /// The caller's own, or the pipe that passes that on.
    Lent(&'a File),
    Null,
    Pipe,
    /// It takes the command's output too.
    Pty(&'a Pty),
}

/// Finds a program as a shell would: the first executable on the path, or else the first file.
pub fn find_program(name: &OsStr, path: Option<&OsStr>, cwd: &Path) -> Option<PathBuf> {
    if name.as_encoded_bytes().iter().any(|&byte| std::path::is_separator(byte.into())) {
        let file = cwd.join(name);
        return files::program_files(file.clone()).find(|it| it.is_file()).or(Some(file));
    }
    let candidates = || {
        let folders = std::env::split_paths(path.unwrap_or(USUAL_PATH.as_ref()));
        // On Windows an empty entry is a stray semicolon, and does not mean the current folder.
        let folders = folders.filter(|folder| !cfg!(windows) || folder != "");
        folders.flat_map(|folder| files::program_files(cwd.join(folder).join(name)))
    };
    candidates()
        .find(|file| files::is_executable(file))
        .or_else(|| candidates().find(|file| file.is_file()))
}

/// `extra` variables are for the command alone, and not for its probes.
pub fn start(
    spec: &Spec,
    program: &Program,
    extra: &[(&str, OsString)],
    stdin: Stdin,
) -> Result<Child, LaunchFailure> {
    let name = program.name.to_string_lossy();
    if spec.is_in_container() {
        let extra = [(xjob_sandbox::MAIN_VARIABLE, "1".into())];
        return spawn(program.command(&program.name), spec, program, &extra, stdin)
            .map_err(|error| LaunchFailure::own("cannot enter the container", &error));
    }
    let Some(file) = find_program(&program.name, program.variable("PATH").as_deref(), &program.cwd)
    else {
        return Err(LaunchFailure {
            status: exit_status::NOT_FOUND,
            message: format!("{name}: command not found"),
        });
    };
    // This turns its slashes round, which cmd would read as options.
    let file = if cfg!(windows) { std::path::absolute(&file).unwrap_or(file) } else { file };
    let mut direct =
        program.command(if program.wrapper.is_empty() { file.as_os_str() } else { &program.name });
    if program.wrapper.is_empty() {
        direct.called(&program.name);
    }
    let started = match spawn(direct, spec, program, extra, stdin) {
        // A script without a `#!` line is for sh, by the custom of every shell.
        Err(error) if files::is_unknown_format(&error) => {
            let mut by_shell = program.command("/bin/sh");
            by_shell.arg(&file);
            spawn(by_shell, spec, program, extra, stdin)
        }
        started => started,
    };
    started.map_err(|error| {
        // It may have been deleted while the job was pending.
        if !program.cwd.exists() {
            return LaunchFailure::own(&format!("cannot run in {}", program.cwd.display()), &error);
        }
        let (status, cause) = match error.kind() {
            _ if is_out_of_resources(&error) => (exit_status::OWN_FAILURE, cause(&error)),
            io::ErrorKind::NotFound if file.exists() => {
                (exit_status::CANNOT_EXECUTE, "its interpreter is missing".into())
            }
            io::ErrorKind::NotFound => (exit_status::NOT_FOUND, cause(&error)),
            _ => (exit_status::CANNOT_EXECUTE, cause(&error)),
        };
        LaunchFailure { status, message: format!("{name}: {cause}") }
    })
}

/// Starts a readiness probe as the job was started, but with no input or output.
pub fn start_probe(words: &[String], job: &Program) -> io::Result<Pid> {
    let (name, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = job.command(name);
    // A script job's shell is given this, and it would hide a probe script's own name from it.
    command.env_remove("BASH_SOURCE").arguments(arguments);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn_group().map(adopt)
}

fn spawn(
    mut command: Command,
    spec: &Spec,
    program: &Program,
    extra: &[(&str, OsString)],
    stdin: Stdin,
) -> io::Result<Child> {
    command.envs(extra.iter().cloned());
    if let Stdin::Pty(pty) = stdin {
        let pid = pty.start(command.args(&program.arguments))?;
        return Ok(Child { pid, outputs: Vec::new(), input: None });
    } else if spec.is_in_container() {
        xjob_sys::pty::start_session(&mut command, false);
    } else if !cfg!(windows) {
        // A Windows process in a group of its own would not get a stop's Ctrl-C.
        command.in_own_group();
    }

    let (stdout, stdout_input) = pipe::from_child()?;
    let mut outputs = vec![stdout];
    if spec.split {
        let (stderr, stderr_input) = pipe::from_child()?;
        outputs.push(stderr);
        command.stderr(stderr_input);
    } else {
        command.stderr(stdout_input.try_clone()?);
    }
    command.arguments(&program.arguments).stdout(stdout_input);

    let mut input = None;
    command.stdin(match stdin {
        Stdin::Lent(file) => file.try_clone()?.into(),
        Stdin::Null | Stdin::Pty(_) => Stdio::null(),
        Stdin::Pipe => {
            let (stdin, writer) = pipe::to_child()?;
            input = Some(writer);
            stdin.into()
        }
    });
    Ok(Child { pid: adopt(command.spawn()?), outputs, input })
}
