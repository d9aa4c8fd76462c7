//! Opening a named terminal: its shell, its integration, its scrollback and its clerk.

use crate::start::{self, Dialect, Shell, environment};
use crate::wait::{Subscription, block};
use crate::{Caller, screen, stop};
use std::io::{self, BufRead, BufReader, PipeReader};
use std::path::Path;
use xjob_common::draft::NewJob;
use xjob_common::index::Entry;
use xjob_common::log::Log;
use xjob_common::secrets::SecretNames;
use xjob_common::spec::{Spec, Stdin};
use xjob_common::terminal::{TerminalPart, TypedCommand};
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Job, JobName, Result, store};
use xjob_sandbox::{Sandbox, Streams};
use xjob_settings::Settings;
use xjob_supervisor::{Plan, Program, TerminalPlan};
use xjob_sys::poll::is_due;
use xjob_sys::process::{Reaped, reap};
use xjob_sys::pty::WindowSize;

/// How much of a terminal's log the next of that name begins with.
const SCROLLBACK: u64 = 4 << 20;
/// Undoes what a full-screen program may have left.
const REOPENED: &[u8] =
    b"\x1b[?1049l\x1b[m\x1b[?25h\x1b[999B\r\n[this terminal was opened anew]\r\n";

pub struct Opening<'a> {
    pub name: &'a JobName,
    /// By name or path; else the user's own.
    pub shell: Option<&'a str>,
    pub cwd: &'a Path,
    /// Also read the system's profile.
    pub login: bool,
    /// The window of the person who opens it, who wants pagers and editors to work.
    pub window: Option<WindowSize>,
    pub sandbox: Option<&'a Sandbox>,
    pub secret_names: &'a SecretNames,
}

/// Returns the terminal, new or not, once its shell reads commands.
pub fn open(caller: &Caller, settings: &Settings, opening: &Opening) -> Result<Job> {
    let index = caller.home.terminal_index(&caller.project()?, opening.name);
    let unusable = |error: io::Error| caller.home.unusable(&error);
    let held = caller.home.prepare().and_then(|()| index.hold()).map_err(unusable)?;
    let earlier = caller.terminals(opening.name)?.pop();
    if let Some(terminal) = earlier.clone().filter(Job::is_running) {
        drop(held);
        return await_prompt(caller, settings, Subscription::open(terminal, false)?);
    }
    let shell = Shell::interactive(opening.shell)?;
    let (path, cwd) =
        (shell.path.to_string_lossy().into_owned(), opening.cwd.to_string_lossy().into_owned());
    let part = TerminalPart {
        name: opening.name.clone(),
        shell: path.clone(),
        cwd: cwd.clone(),
        host: None,
        typed: false,
    };
    let random = || getrandom::u64().map_err(io::Error::other);
    let secret = format!("{:016x}{:016x}", random()?, random()?);
    let mut program =
        Program { name: shell.path.clone().into(), cwd: opening.cwd.into(), ..Program::default() };
    program.environment =
        environment::for_terminal(caller, settings, opening.window.is_some(), opening.cwd)?;
    if opening.sandbox.is_some() {
        program.withheld = environment::withheld(opening.secret_names, &program.environment, &[]);
    }
    let spec = Spec {
        stdin: Stdin::Pty,
        expect_quiet: true,
        may_fail: true,
        terminal: Some(part),
        sandbox: opening.sandbox.map(|sandbox| sandbox.confinement.clone()),
        ..start::new_spec(caller, settings, format!("terminal {} ({path})", opening.name), cwd)?
    };
    held.append(&[Entry::Start(spec.id)]).map_err(unusable)?;
    let job = NewJob::create(&caller.home, spec.clone(), None).map_err(unusable)?;
    drop(held);

    let secrets = opening.secret_names.of_call(&program.environment, "");
    program.environment.extend(environment::identity(caller, spec.id));
    program.environment.push(("XJOB_SECRET".into(), secret.clone().into()));
    if let Some(sandbox) = opening.sandbox {
        program.wrapper = sandbox.wrapper(Some(&job.dir), opening.cwd, Streams::Pty)?;
    }
    integrate(&shell, &job.dir.shell_files(), opening.login, &mut program).map_err(unusable)?;

    let (job, clerk) = start::fork_aside(job, |typed| adopt_typed(caller, settings, &spec, typed))?;
    let scrollback = earlier.map(|earlier| {
        let ending =
            Log::open(&caller.home, &earlier).and_then(|log| screen::raw_ending(&log, SCROLLBACK));
        [&ending.unwrap_or_default().0, REOPENED].concat()
    });
    let plan = Plan {
        window: Some(opening.window.unwrap_or(WindowSize::UNATTENDED)),
        terminal: Some(TerminalPlan {
            secret,
            scrollback: scrollback.unwrap_or_default(),
            clerk,
            variables: job.dir.shell_variables(),
        }),
        forbidden: opening.sandbox.and_then(|sandbox| sandbox.layout.forbidden()),
        secrets,
        secret_names: opening.secret_names.clone(),
        ..Plan::new(program, settings)
    };
    await_prompt(caller, settings, start::supervise(caller, job, plan)?.0)
}

/// Makes the shell read xjob's files as well as the user's, none of which is touched.
fn integrate(shell: &Shell, folder: &Path, login: bool, program: &mut Program) -> io::Result<()> {
    store::create_folder(folder)?;
    let write = |name: &str, text: &str| {
        store::create(&folder.join(name), text.as_bytes()).map(|_| folder.join(name))
    };
    write("drain.sh", include_str!("shells/drain.sh"))?;
    program.environment.push(("XJOB_SHELL_FILES".into(), folder.into()));
    program.environment.extend(login.then(|| ("XJOB_LOGIN".into(), "1".into())));
    program.arguments = match shell.dialect {
        Dialect::Zsh => {
            write(".zshenv", include_str!("shells/zshenv.zsh"))?;
            write(".zshrc", include_str!("shells/zshrc.zsh"))?;
            let own = program.variable("ZDOTDIR").unwrap_or_default();
            program
                .environment
                .extend([("XJOB_ZDOTDIR".into(), own), ("ZDOTDIR".into(), folder.into())]);
            vec![if login { "-il" } else { "-i" }.into()]
        }
        Dialect::Fish => {
            write("integration.fish", include_str!("shells/integration.fish"))?;
            program.environment.push(("XJOB_START".into(), program.cwd.clone().into()));
            [if login { "-il" } else { "-i" }, "-C", "source $XJOB_SHELL_FILES/integration.fish"]
                .map(Into::into)
                .into()
        }
        _ => vec![
            "--rcfile".into(),
            write("integration.bash", include_str!("shells/integration.bash"))?.into(),
            "-i".into(),
        ],
    };
    Ok(())
}

fn await_prompt(caller: &Caller, settings: &Settings, mut terminal: Subscription) -> Result<Job> {
    let (patience, id) = (settings.shell_start_timeout(), terminal.job.id());
    let deadline = patience.deadline();
    while terminal.job.is_running() && terminal.job.state.shell.is_none() {
        if is_due(deadline) {
            stop::without_asking(caller, &[id], stop::Manner::Graceful(Some(Delay::ZERO)));
            return Err(start::slow_profile(
                patience,
                &format!("; `xlog {id}` shows how far it got"),
            ));
        }
        block(&mut [&mut terminal], deadline, &[])?;
    }
    let message = format!(
        "the terminal's shell ended before its first prompt; `xlog {id}` shows what it said"
    );
    Some(terminal.job).filter(Job::is_running).ok_or_else(|| Error::new(ErrorKind::Io, message))
}

/// Makes a job of each command that a person types, for as long as the terminal is open.
fn adopt_typed(
    caller: &Caller,
    settings: &Settings,
    terminal: &Spec,
    typed: PipeReader,
) -> Result<()> {
    let adopt = |TypedCommand { text, cwd }| -> Result<()> {
        let part = terminal.terminal.clone().map(|part| TerminalPart {
            host: Some(terminal.id),
            typed: true,
            ..part
        });
        // Whoever typed it sees its silence and its failure for themselves.
        let mut spec = Spec {
            stdin: Stdin::Pty,
            expect_quiet: true,
            may_fail: true,
            terminal: part,
            sandbox: terminal.sandbox.clone(),
            ..start::new_spec(caller, settings, text, cwd.clone())?
        };
        spec.parents.push(terminal.id);
        let job = NewJob::create(&caller.home, spec, None)?;
        start::supervise(
            caller,
            job,
            Plan::new(Program { cwd: cwd.into(), ..Program::default() }, settings),
        )
        .map(drop)
    };
    for line in BufReader::new(typed).lines().map_while(io::Result::ok) {
        let _ = serde_json::from_str(&line).map(adopt);
        while let Reaped::Child(..) = reap() {}
    }
    Ok(())
}
