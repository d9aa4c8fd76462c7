//! Starting in a named terminal: opening its shell, and giving that a command.

use super::helper::Helper;
use super::launch::{LaunchSpec, launch, new_plan, new_spec};
use super::{Resolved, environment, login, stages, stale};
use crate::caller::Caller;
use crate::shell::{Dialect, Shell};
use crate::subscription::{Subscription, block};
use crate::{hints, screen, stop, terminals};
use serde::{Deserialize, Serialize};
use std::io;
use std::path::{Path, PathBuf};
use xjob_common::draft::{Draft, Reservation};
use xjob_common::log::Log;
use xjob_common::recipe::CommandText;
use xjob_common::secrets::SecretNames;
use xjob_common::spec::{Spec, Stdin};
use xjob_common::terminal::{TerminalPart, TypedCommand};
use xjob_common::time::Timestamp;
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Home, Job, JobId, JobName, Result};
use xjob_report::{Hint, HintKind};
use xjob_sandbox::{Sandbox, Streams};
use xjob_settings::Settings;
use xjob_supervisor::{Plan, Program, ShellPlan, WorkloadPlan};
use xjob_sys::activity::{Doing, doings};
use xjob_sys::poll::is_due;
use xjob_sys::process::{Reaped, reap};
use xjob_sys::pty::WindowSize;
use xjob_sys::tree::{Nested, Process, descendants};
use xjob_sys::{Ignore, inspect, os_text};

/// How much of a terminal's log the next of that name begins with.
const SCROLLBACK: u64 = 4 << 20;
/// Undoes what a full-screen program may have left.
const REOPENED: &[u8] =
    b"\x1b[?1049l\x1b[m\x1b[?25h\x1b[999B\r\n[this terminal was opened anew]\r\n";

struct Opening<'a> {
    name: &'a JobName,
    /// By name or path; else the user's own.
    shell: Option<&'a str>,
    cwd: &'a Path,
    /// Also read the system's profile.
    login: bool,
    /// The window of the person who opens it, who wants pagers and editors to work.
    window: Option<WindowSize>,
    sandbox: Option<&'a Sandbox>,
    secret_names: &'a SecretNames,
    /// The command that is to run there, if any.
    command: Option<&'a str>,
}

/// An open terminal, whose shell reads commands.
pub(super) struct Entered {
    pub shell: Job,
    /// Set if an earlier shell of that name has ended unasked, or the caller's variables have changed.
    pub hint: Option<Hint>,
}

/// Returns the terminal, new or not, once its shell reads commands.
pub fn open_for_person(
    caller: &Caller,
    settings: &Settings,
    name: &JobName,
    shell: Option<&str>,
    window: WindowSize,
) -> Result<Job> {
    let (cwd, secret_names) = (caller.folder()?, &settings.secret_names(&[]));
    let opening = Opening {
        name,
        shell,
        cwd,
        login: false,
        window: Some(window),
        sandbox: None,
        secret_names,
        command: None,
    };
    Ok(open(caller, settings, &opening)?.shell)
}

/// `None` unless the recipe names a terminal.
pub(super) fn enter(
    resolved: &Resolved,
    sandbox: Option<&Sandbox>,
    secret_names: &SecretNames,
) -> Result<Option<Entered>> {
    let recipe = resolved.recipe();
    let Some(name) = &recipe.term else { return Ok(None) };
    let (shell, cwd, login) = (recipe.shell.as_deref(), &resolved.cwd, recipe.login);
    let opening = Opening {
        name,
        shell,
        cwd,
        login,
        window: None,
        sandbox,
        secret_names,
        command: Some(&resolved.text),
    };
    let terminal = open(resolved.caller, resolved.settings, &opening)?;
    if sandbox.is_some_and(|asked| terminal.shell.spec.sandbox.as_ref() != Some(&asked.confinement))
    {
        let message = format!(
            "terminal `{name}` was opened with another sandbox, or none; use another, or close it with `xstop --term {name}`"
        );
        return Err(Error::new(ErrorKind::NoSandbox, message));
    }
    Ok(Some(terminal))
}

impl Entered {
    /// Fails if the terminal is busy. Otherwise it gives what the command's spec says of it.
    pub fn take_turn(&mut self, resolved: &Resolved) -> Result<TerminalPart> {
        self.shell.refresh()?;
        let part = terminals::part_of(&self.shell)
            .ok_or_else(|| io::Error::other("the job is no terminal"))?;
        terminals::refuse_if_busy(resolved.caller, &self.shell, &part.name)?;
        // The terminal refuses the job unless it still stands where the command was judged.
        let judged_in = resolved.terminal_cwd.clone().filter(|_| resolved.recipe().cwd.is_none());
        Ok(TerminalPart { cwd: judged_in.unwrap_or(part.cwd), ..part })
    }
}

/// What the terminal's shell is to evaluate for a job. It marks the start itself, once its own
/// preparations are over, so that a shell that traces its commands shows none of those.
pub(super) fn script(spec: &Spec, resolved: &Resolved) -> Option<Vec<u8>> {
    let (shell, recipe) = (resolved.shell.as_ref()?, resolved.recipe());
    let mut text = Vec::new();
    if recipe.cwd.is_some() {
        text.extend([b"cd ", &shell.quote(resolved.cwd.as_os_str())[..], b"\n"].concat());
    }
    match &recipe.command {
        CommandText::Shell { text: own, .. } => {
            text.extend(own.as_encoded_bytes());
            text.extend(
                stages::for_terminal(shell, &own.to_string_lossy()).unwrap_or_default().bytes(),
            );
        }
        CommandText::Argv(words) => text.extend(shell.join(words)),
    }

    let parents: Vec<String> = spec.parents.iter().map(JobId::to_string).collect();
    let export = format!("export XJOB_ID={} XJOB_PARENTS='{}'", spec.id, parents.join(" "));
    let start = format!("{{ {export}; __xjob_mark S; }} 2>/dev/null\n");
    // zsh and fish read all of a text before they run any, and must not miss the mark for a mistake.
    let later = || [b"eval ", &shell.quote(&os_text::from_bytes(text.clone()))[..]].concat();
    Some(match shell.dialect {
        Dialect::Fish => [format!("{export}; __xjob_mark S\n").into(), later()].concat(),
        Dialect::Zsh => [start.into(), later()].concat(),
        _ => [start.into(), text].concat(),
    })
}

/// The shell's integration defines both functions.
fn trigger(shell: &Shell) -> &'static str {
    match shell.dialect {
        Dialect::Fish => r#"eval "$(xjob_job)"; xjob_done"#,
        _ => r#"eval "$(xjob_job)"; { xjob_done; } 2>/dev/null"#,
    }
}

fn open(caller: &Caller, settings: &Settings, opening: &Opening) -> Result<Entered> {
    let (home, name) = (&caller.home, opening.name);
    let index = home.terminal_index(&caller.project()?, name);
    let held = home.prepare().and_then(|()| index.hold()).map_err(|error| home.unusable(&error))?;
    let earlier = caller.terminals(name)?.pop();
    if let Some(terminal) = earlier.clone().filter(Job::is_running) {
        drop(held);
        let hint = opening.command.and_then(|command| stale::variables(&terminal, command));
        let shell = await_prompt(caller, settings, Subscription::open(terminal, false)?)?;
        return Ok(Entered { shell, hint });
    }

    let (mut spec, hint) =
        (launch_spec(caller, settings, opening, earlier.as_ref())?, earlier.and_then(loss));
    spec.index = Some(held);
    let mut subscription = launch(home, spec)?.subscription;
    subscription.refresh()?;
    Ok(Entered { shell: await_prompt(caller, settings, subscription)?, hint })
}

fn loss(earlier: Job) -> Option<Hint> {
    let (id, name) = (earlier.id(), &earlier.spec.terminal.as_ref()?.name);
    let message = format!(
        "the shell of terminal {name} had ended, so this is a new one, without its folder and variables; `xlog {id} --tail 20` shows how"
    );
    (!earlier.was_stopped_on_request())
        .then_some(Hint { kind: HintKind::TerminalReopened, message })
}

fn launch_spec(
    caller: &Caller,
    settings: &Settings,
    opening: &Opening,
    earlier: Option<&Job>,
) -> Result<LaunchSpec> {
    let (home, shell) = (&caller.home, Shell::interactive(opening.shell)?);
    let scrollback = earlier.map(|earlier| {
        let ending = Log::open(earlier).and_then(|log| screen::raw_ending(&log, SCROLLBACK));
        [&ending.unwrap_or_default().0, REOPENED].concat()
    });
    let mut program =
        Program { name: shell.path.clone().into(), cwd: opening.cwd.into(), ..Program::default() };
    program.environment =
        environment::for_terminal(caller, settings, opening.window.is_some(), opening.cwd)?;
    if opening.sandbox.is_some() {
        program.withheld = environment::withheld(opening.secret_names, &program.environment, &[]);
    }
    let secrets = opening.secret_names.of_call(&program.environment, "");

    let reservation = Reservation::new(home).map_err(|error| home.unusable(&error))?;
    let (id, dir) = (reservation.id, home.job(reservation.id));
    let (path, cwd) =
        (shell.path.to_string_lossy().into_owned(), opening.cwd.to_string_lossy().into_owned());
    let command = format!("terminal {} ({path})", opening.name);
    let mut spec = Spec {
        stdin: Stdin::Pty,
        expect_quiet: true,
        may_fail: true,
        terminal: Some(TerminalPart {
            name: opening.name.clone(),
            shell: path,
            cwd: cwd.clone(),
            host: None,
            typed: false,
        }),
        sandbox: opening.sandbox.map(|sandbox| sandbox.confinement.clone()),
        ..new_spec(caller, settings, id, command, cwd)?
    };
    spec.spare.0.retain(|_| opening.sandbox.is_none());

    let random = || getrandom::u64().map_err(io::Error::other);
    let secret = format!("{:016x}{:016x}", random()?, random()?);
    program.environment.extend(environment::identity(caller, id));
    program.environment.push(("XJOB_SECRET".into(), secret.clone().into()));
    if let Some(sandbox) = opening.sandbox {
        program.wrapper = sandbox.wrapper(Some(&dir), opening.cwd, Streams::Pty)?;
    }
    let files = integrate(&shell, &dir.shell_files(), opening.login, &mut program);
    let workload = WorkloadPlan::Shell(ShellPlan {
        window: opening.window.unwrap_or(WindowSize::UNATTENDED),
        secret,
        trigger: trigger(&shell).into(),
        scrollback: scrollback.unwrap_or_default(),
    });
    let plan = Plan {
        forbidden: opening.sandbox.and_then(|sandbox| sandbox.layout.forbidden()).map(Into::into),
        secrets,
        secret_names: opening.secret_names.clone(),
        ..new_plan(workload, program, settings)
    };
    let typed = new_plan(WorkloadPlan::TerminalCommand(id), Program::default(), settings);
    let helper = Helper::Recorder(
        Recorder { home: home.clone(), terminal: spec.clone(), plan: typed }.into(),
    );
    let draft = Draft { reservation, spec, files };
    Ok(LaunchSpec {
        ports: None,
        draft,
        recipe: None,
        plan,
        helper: Some(helper),
        index: None,
        hints: Vec::new(),
    })
}

/// Makes the shell read xjob's files as well as the user's, none of which is touched. Returns xjob's.
fn integrate(
    shell: &Shell,
    folder: &Path,
    login: bool,
    program: &mut Program,
) -> Vec<(PathBuf, Vec<u8>)> {
    let mut files = vec![("drain.sh", include_str!("shells/drain.sh"))];
    let interactive = if login { "-il" } else { "-i" };
    program.environment.push(("XJOB_SHELL_FILES".into(), folder.into()));
    program.environment.extend(login.then(|| ("XJOB_LOGIN".into(), "1".into())));
    program.arguments = match shell.dialect {
        Dialect::Zsh => {
            files.extend([
                (".zshenv", include_str!("shells/zshenv.zsh")),
                (".zshrc", include_str!("shells/zshrc.zsh")),
            ]);
            let own = program.variable("ZDOTDIR").unwrap_or_default();
            program
                .environment
                .extend([("XJOB_ZDOTDIR".into(), own), ("ZDOTDIR".into(), folder.into())]);
            vec![interactive.into()]
        }
        Dialect::Fish => {
            files.push(("integration.fish", include_str!("shells/integration.fish")));
            program.environment.push(("XJOB_START".into(), program.cwd.clone().into()));
            [interactive, "-C", "source $XJOB_SHELL_FILES/integration.fish"].map(Into::into).into()
        }
        _ => {
            files.push(("integration.bash", include_str!("shells/integration.bash")));
            vec!["--rcfile".into(), folder.join("integration.bash").into(), "-i".into()]
        }
    };
    files.into_iter().map(|(name, text)| (folder.join(name), text.into())).collect()
}

fn await_prompt(caller: &Caller, settings: &Settings, mut terminal: Subscription) -> Result<Job> {
    let (timeout, id) = (settings.shell_start_timeout(), terminal.job.id());
    let deadline = timeout.deadline();
    while terminal.job.is_running() && terminal.job.state.shell.is_none() {
        if is_due(deadline) {
            let cause = why_no_prompt(&terminal.job);
            stop::without_asking(caller, &[id], stop::Manner::Graceful(Some(Delay::ZERO)));
            let more = format!("; `xlog {id}` shows how far it got");
            return Err(cause.map_or_else(
                || login::slow_profile(timeout, &more),
                |cause| Error::new(ErrorKind::Busy, cause + &more),
            ));
        }
        block(&mut [&mut terminal], deadline, &[])?;
    }
    if terminal.job.is_running() {
        return Ok(terminal.job);
    }
    let message = match terminal.job.status().end().and_then(|end| end.launch_error.as_ref()) {
        Some(error) => format!("the terminal's shell could not start: {error}"),
        None => {
            let said =
                last_line(&terminal.job).map(|line| format!(" (\"{line}\")")).unwrap_or_default();
            format!(
                "the terminal's shell ended before its first prompt{said}; `xlog {id}` shows what it said"
            )
        }
    };
    Err(Error::new(ErrorKind::Io, message))
}

/// `None` if the profile seems only to be slow.
fn why_no_prompt(terminal: &Job) -> Option<String> {
    const WAY_OUT: &str = "have the profile skip that when XJOB_ID is set";
    let shell = terminal.state.process.as_ref().filter(|_| terminal.spec.sandbox.is_none())?.pid;
    let words = inspect::arguments(shell);
    let own = &terminal.spec.terminal.as_ref()?.shell;
    let is_as_started = words.first().is_none_or(|program| **program == **own)
        && words.iter().any(|word| word == "-i" || word == "-il");
    if !is_as_started {
        let other = xjob_text::clip(&words.first()?.to_string_lossy(), 60);
        return Some(format!(
            "the shell's profile replaced it with another shell or program, `{other}`; {WAY_OUT}, or choose that shell with --shell"
        ));
    }
    let all = descendants(terminal.state.process.as_ref()?.supervisor_pid, Nested::Enter);
    let question = last_line(terminal).map(|line| format!(" after \"{line}\"")).unwrap_or_default();
    let reads = |process: &Process| {
        doings(process.pid, None).iter().any(|doing| {
            matches!(doing, Doing::ReadingInput)
                || process.pid == shell
                    && all.len() == 1
                    && matches!(doing, Doing::Reading(_) | Doing::WaitingForEvents)
        })
    };
    all.iter()
        .any(reads)
        .then(|| format!("the shell's profile waits for input{question}; {WAY_OUT}"))
}

fn last_line(terminal: &Job) -> Option<String> {
    let ending = hints::ending_of(terminal, &Log::open(terminal).ok()?, 1024);
    ending
        .lines()
        .map(str::trim)
        .rfind(|line| !line.is_empty())
        .map(|line| xjob_text::clip(line, 200))
}

/// Makes a job of each command that a person types, for as long as the terminal is open.
#[derive(Serialize, Deserialize)]
pub(super) struct Recorder {
    home: Home,
    terminal: Spec,
    /// The plan of each such job, but for its folder.
    plan: Plan,
}

impl Recorder {
    pub fn serve(&self, lines: impl Iterator<Item = String>) {
        for typed in lines.flat_map(|line| serde_json::from_str(&line)) {
            self.record(typed)
                .ignore("the command runs all the same, and the terminal's log has it");
            while let Reaped::Child(..) = reap() {}
        }
    }

    fn record(&self, TypedCommand { text, cwd }: TypedCommand) -> Result<()> {
        let (reservation, host) = (Reservation::new(&self.home)?, self.terminal.id);
        let part = self.terminal.terminal.clone().map(|part| TerminalPart {
            host: Some(host),
            typed: true,
            ..part
        });
        let plan = Plan {
            program: Program { cwd: cwd.clone().into(), ..Program::default() },
            ..self.plan.clone()
        };
        // Like the terminal, it may fail and be silent: whoever typed it sees that for themselves.
        let (id, started_at) = (reservation.id, Timestamp::now());
        let mut spec =
            Spec { id, command: text, cwd, started_at, terminal: part, ..self.terminal.clone() };
        spec.parents.push(host);
        let draft = Draft { reservation, spec, files: Vec::new() };
        launch(
            &self.home,
            LaunchSpec {
                draft,
                recipe: None,
                plan,
                helper: None,
                index: None,
                ports: None,
                hints: Vec::new(),
            },
        )
        .map(drop)
    }
}
