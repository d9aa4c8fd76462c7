//! A request with its folder, shell and variables worked out, before anything has run.

use super::{CommandText, NameClash, Shell, StartRequest, environment, login, shell, stages};
use crate::{Caller, terminal};
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use xjob_common::sandbox::Method;
use xjob_common::secrets::SecretNames;
use xjob_common::{Context, Error, ErrorKind, Result};
use xjob_policy::{Call, Command};
use xjob_sandbox::{Sandbox, Streams, container};
use xjob_settings::Settings;
use xjob_supervisor::{Program, StageReport};
use xjob_text::Secrets;

const ONLY_FOR_THE_HOST: [&str; 7] =
    ["PATH", "HOME", "USER", "LANG", "PWD", "XJOB_HOME", "XJOB_OWNER"];

pub(super) struct Prepared<'r> {
    request: &'r StartRequest,
    /// The command as shell text.
    pub text: String,
    pub program: Program,
    pub secret_names: SecretNames,
    /// The caller's own, which end the program's.
    variables: Vec<(OsString, OsString)>,
    /// Absent when the command needs none.
    pub shell: Option<Shell>,
    /// The shell for a probe, by name or path.
    pub helper_shell: Option<&'r str>,
    /// Where its terminal stands, if that is open.
    pub terminal_cwd: Option<String>,
    is_in_container: bool,
    /// Set once the program is known.
    pub stage_report: Option<StageReport>,
}

impl<'r> Prepared<'r> {
    pub fn new(caller: &Caller, settings: &'r Settings, request: &'r StartRequest) -> Result<Self> {
        let terminal =
            request.terminal.as_ref().map(|name| caller.open_terminal(name)).transpose()?;
        let terminal = terminal.flatten().as_ref().and_then(terminal::part_of);
        let cwd = match (&request.cwd, &terminal) {
            (Some(asked), _) => enterable(asked)?,
            (None, Some(terminal)) => terminal.cwd.clone().into(),
            (None, None) => caller.folder()?.to_owned(),
        };
        let (named, helper_shell) =
            (request.shell.as_deref(), request.shell.as_deref().or(settings.shell()));
        let shell = match (&terminal, &request.command) {
            (Some(terminal), _) => Some(same_shell(&terminal.shell, named)?),
            _ if request.terminal.is_some() => Some(Shell::interactive(named)?),
            _ if request.login => Some(Shell::of_user(named)?),
            (_, CommandText::Shell { .. }) => Some(Shell::find(helper_shell)?),
            (_, CommandText::Argv(_)) => None,
        };
        let variables = request.environment.variables()?;
        let environment =
            [environment::for_job(caller, settings, request, &cwd)?, variables.clone()].concat();
        Ok(Self {
            request,
            text: request.command.checked_text()?,
            program: Program {
                cwd,
                clear_environment: request.environment.clean,
                environment,
                ..Program::default()
            },
            variables,
            secret_names: settings.secret_names(&request.environment.secrets),
            shell,
            helper_shell,
            is_in_container: false,
            stage_report: None,
            terminal_cwd: terminal.map(|terminal| terminal.cwd),
        })
    }

    /// What the policy judges. What comes from the user's own settings is left out, but for the shell.
    pub fn call(&self) -> Call {
        let (request, lossy) =
            (self.request, |text: &OsString| text.to_string_lossy().into_owned());
        // The user's own shell is what its name says, wherever it is installed.
        let is_users = request.shell.is_none() && (request.login || request.terminal.is_some());
        let users = self
            .shell
            .as_ref()
            .and_then(|shell| shell.path.file_name()?.to_str())
            .filter(|_| is_users);
        let mounts = request.sandbox.mounts.iter().map(|mount| {
            format!("--mount {}{}", mount.path.display(), if mount.read_only { ":ro" } else { "" })
        });
        let image = request.sandbox.container.image.iter().map(|image| format!("--image {image}"));
        Call {
            command: match &request.command {
                CommandText::Argv(words) => Command::Argv(words.iter().map(lossy).collect()),
                CommandText::Shell { .. } => Command::Shell(self.text.clone()),
            },
            shell: users.or(self.helper_shell).filter(|&shell| shell != "bash").map(String::from),
            folder: Some(self.program.cwd.to_string_lossy().into_owned()),
            variables: self
                .variables
                .iter()
                .map(|(name, value)| (lossy(name), lossy(value)))
                .collect(),
            helpers: request.notify.iter().chain(&request.conditions.probe).cloned().collect(),
            widenings: mounts.chain(image).collect(),
            stops_job: request.name_clash == NameClash::Replace,
            secret_names: request.environment.secrets.clone(),
        }
    }

    pub fn secrets(&self) -> Secrets {
        self.secret_names.of_call(&self.program.environment, &self.text)
    }

    fn withhold_secrets(&mut self) {
        let own = &self.program.environment;
        self.program.withheld = environment::withheld(&self.secret_names, own, &self.variables);
    }

    /// From now on, whatever is started with the program's surroundings is in the sandbox.
    pub fn confine(&mut self, sandbox: &Sandbox) -> Result<()> {
        self.program.wrapper = sandbox.wrapper(None, &self.program.cwd, Streams::Split)?;
        self.is_in_container = sandbox.confinement.method == Method::Container;
        self.withhold_secrets();
        if !self.is_in_container {
            return Ok(());
        } else if self.request.login || self.text.len() > shell::LONGEST_ARGUMENT {
            return Err(Error::usage(
                "in a container there is no --login, and a command has at most 100 KiB",
            ));
        }
        // The caller's variables stay outside in any case, and the engine needs them.
        self.program.clear_environment = false;
        let withheld = std::mem::take(&mut self.program.withheld);
        let own = self.program.environment.len() - self.variables.len();
        self.program.environment.truncate(own);
        self.program.environment.retain(|(name, _)| {
            !ONLY_FOR_THE_HOST.iter().any(|host| name == host) && !withheld.contains(name)
        });
        let places = [("PROJECT_PATH", container::WORKSPACE), ("SHARED_PATH", container::SHARED)];
        self.program.environment.extend(places.map(|(name, path)| (name.into(), path.into())));
        self.program.environment.extend_from_slice(&self.variables);
        self.shell
            .iter_mut()
            .for_each(|shell| shell.path = shell.path.file_name().unwrap_or_default().into());
        Ok(())
    }

    /// Sets the program's name and arguments. Returns text that must be stored as the job's script.
    pub fn invoke(&mut self, settings: &Settings) -> Result<Option<Vec<u8>>> {
        let (request, program) = (self.request, &mut self.program);
        let (mut text, parameters) = match (&request.command, &self.shell) {
            _ if request.terminal.is_some() => return Ok(None),
            (CommandText::Shell { text, parameters }, _) => {
                (text.as_bytes().to_vec(), &parameters[..])
            }
            (CommandText::Argv(words), Some(shell)) => (shell.join(words), &[][..]),
            (CommandText::Argv(words), None) => {
                let (name, arguments) =
                    words.split_first().ok_or_else(|| Error::usage("no command was given"))?;
                (program.name, program.arguments) = (name.clone(), arguments.to_vec());
                return Ok(None);
            }
        };
        let Some(shell) = &self.shell else { return Ok(None) };
        let mut definitions = Vec::new();
        if request.login {
            let profile = login::read_profile(shell, program, settings.shell_start_timeout())?;
            program.environment.extend(profile.variables);
            program
                .environment
                .extend(environment::unattended().chain(self.variables.iter().cloned()));
            definitions = profile.definitions;
        }
        let mut options = request.shell_options.clone();
        if request.pipefail || settings.pipefail() {
            options.extend(["-o".into(), "pipefail".into()]);
        } else if !self.is_in_container
            && let Some((report, line)) = stages::for_job(shell, &self.text, request.login)
        {
            self.stage_report = Some(report);
            text.extend(line.bytes());
        }
        let script = shell.invoke(program, definitions, text, &options)?;
        program.arguments.extend_from_slice(parameters);
        if request.login && !program.wrapper.is_empty() {
            self.withhold_secrets();
        }
        Ok(script)
    }
}

fn enterable(asked: &Path) -> Result<PathBuf> {
    let checked = asked.canonicalize().and_then(|folder| {
        xjob_sys::files::check_enterable(&folder)?;
        Ok(folder)
    });
    checked.context(ErrorKind::BadFolder, || format!("cannot run in {}", asked.display()))
}

fn same_shell(running: &str, named: Option<&str>) -> Result<Shell> {
    let shell = Shell::at(running.into());
    match named.map(|name| Shell::find(Some(name))).transpose()? {
        Some(other) if other.dialect != shell.dialect => Err(Error::usage(format!(
            "that terminal runs {running}; use another, or close it with `xstop --term`"
        ))),
        _ => Ok(shell),
    }
}
