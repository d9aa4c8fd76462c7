//! `xjob`: everything that is not a tool of its own, and another name for each tool.

mod completions;
mod export;
mod hook;
mod manual;
mod mcp;
mod queues;
mod restart;
mod review;
mod roff;
mod setup;
mod stack;
mod terminals;
mod top;
mod upkeep;

use crate::console::Console;
use crate::options::Shared;
use crate::tool::{self, Tool};
use crate::{
    xbg::Xbg, xcheck::Xcheck, xgate::Xgate, xlog::Xlog, xrun::Xrun, xsend::Xsend, xstop::Xstop,
};
use clap::{ArgGroup, CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use xjob_common::spec::Changes;
use xjob_common::units::{Delay, Size};
use xjob_common::{Context, ErrorKind, JobName, JobRef, Result};
use xjob_ops::manage;
use xjob_report::Report;
use xjob_sys::StatusCode;
use xjob_sys::process::exit_code;

const EXAMPLES: &str = "  xjob doctor               # is this machine set up right?
  xjob up                   # start the jobs of .xjob.toml or Procfile
  xjob config               # each setting, and where it comes from
  xjob setup claude --write # plug xjob into Claude Code
  xjob release last         # make a waiting xrun hand off now
  xjob set last --name web --pin
  xjob run cargo test       # xrun, if PATH has another program of that name";

/// How many of the newest jobs a shell offers.
const OFFERED_JOBS: usize = 20;

/// A tool of its own, which `xjob` runs under its name without the `x`.
struct Alias {
    tool: &'static str,
    command: fn() -> clap::Command,
    main: fn(Vec<OsString>) -> ExitCode,
}

impl Alias {
    const fn of<T: Tool>() -> Self {
        Self { tool: T::NAME, command: T::documented, main: tool::main::<T> }
    }

    fn word(&self) -> &'static str {
        &self.tool[1..]
    }
}

const ALIASES: [Alias; 7] = [
    Alias::of::<Xrun>(),
    Alias::of::<Xbg>(),
    Alias::of::<Xcheck>(),
    Alias::of::<Xlog>(),
    Alias::of::<Xstop>(),
    Alias::of::<Xsend>(),
    Alias::of::<Xgate>(),
];

/// Every program that is installed.
fn programs() -> Vec<clap::Command> {
    ALIASES.iter().map(|alias| (alias.command)()).chain([Xjob::command()]).collect()
}

/// Look after jobs, settings and the job directory
#[derive(Parser)]
#[command(name = "xjob", version, help_template = tool::HELP, before_help = EXAMPLES)]
#[command(subcommands = ALIASES.iter().map(|alias| (alias.command)().name(alias.word())))]
pub(crate) struct Xjob {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Subcommand)]
enum Verb {
    /// Start the project's stack, and wait until it is ready
    Up(stack::Up),
    /// Stop the project's stack
    Down(stack::Down),
    /// Run a job again with the same options
    Restart(restart::Restart),
    /// Show each queue's running and pending jobs
    Queues,
    /// Join a job's terminal; Ctrl-\ detaches
    Attach(terminals::Attach),
    /// Watch jobs and their output, and answer approvals
    Top(top::Top),
    /// Print a job as Markdown for a model
    Context(terminals::Context),
    /// Print jobs' failures as JUnit XML or GitHub annotations
    Export(export::Export),
    /// Show or write the settings that plug xjob into an agent
    Setup(setup::Setup),
    /// Judge the shell command in an agent's event on stdin
    Hook(hook::Hook),
    /// Serve the tools to an agent by MCP, on stdin and stdout
    Mcp(mcp::Mcp),
    /// Make the xrun that waits for a job hand it off now
    Release {
        /// An id, a name or `last`
        job: JobRef,
    },
    /// Rename or pin a job, or mark it as a server
    #[command(group = ArgGroup::new("change").required(true).multiple(true))]
    Set {
        /// An id, a name or `last`
        job: JobRef,
        /// Give it this name
        #[arg(short, long, group = "change")]
        name: Option<JobName>,
        /// Never remove it for age or size
        #[arg(long, group = "change", conflicts_with = "unpin")]
        pin: bool,
        /// Undo --pin
        #[arg(long, group = "change")]
        unpin: bool,
        /// It is a server or a watcher: never report its silence
        #[arg(long, group = "change")]
        expect_quiet: bool,
    },
    /// Remove old finished jobs now
    Gc {
        /// Remove those that ended longer ago [default: the keep_for setting]
        #[arg(long, value_name = "DUR")]
        keep_for: Option<Delay>,
        /// Remove the oldest until the rest fit [default: the keep_size setting]
        #[arg(long, value_name = "SIZE")]
        keep_size: Option<Size>,
    },
    /// Remove finished jobs and their logs
    Rm {
        /// Ids, names or `last`
        #[arg(value_name = "JOB", required = true)]
        jobs: Vec<JobRef>,
    },
    /// Show each setting and its source
    Config {
        /// As they would be under this profile
        #[arg(short, long, value_name = "NAME")]
        profile: Option<String>,
    },
    /// Check that this machine lets xjob keep its promises
    Doctor(upkeep::Doctor),
    /// Ask the model at reviewer.url about the request on stdin
    Review,
    /// Print the JSON Schema of the job report
    Schema,
    /// Print a manual page, as in `xjob man xrun | man -l -`
    Man {
        /// Whose page [default: xjob's; with --dir, all]
        tool: Option<String>,
        /// Write files into this folder
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,
    },
    /// Print completions for every tool
    Completions {
        /// bash, zsh, fish or powershell
        #[arg(ignore_case = true, hide_possible_values = true)]
        shell: completions::Shell,
        /// Write a file for each tool into this folder
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,
    },
    /// The words that a shell offers for JOB
    #[command(hide = true)]
    Names,
}

pub fn main() -> ExitCode {
    let mut arguments = tool::arguments_unless_detached();
    xjob_remote::run_if_called(&arguments);
    // Shared options may stand before the verb, and mean the same after it.
    let mut verb = 0;
    while let Some(option) = arguments.get(verb).and_then(|argument| argument.to_str()) {
        verb += match option {
            "--owner" => 2,
            _ if option == "--json" || option.starts_with("--owner=") => 1,
            _ => break,
        };
    }
    match ALIASES.iter().find(|alias| arguments.get(verb).is_some_and(|word| word == alias.word()))
    {
        Some(alias) => {
            arguments.remove(verb);
            (alias.main)(arguments)
        }
        // A hook that fails, even by a slip in its options, must not let the command through.
        None if arguments.get(verb).is_some_and(|word| word == "hook") => {
            let status = tool::main::<Xjob>(arguments);
            if status == exit_code(Xjob::TROUBLE) { exit_code(hook::BLOCK) } else { status }
        }
        None => tool::main::<Xjob>(arguments),
    }
}

impl Tool for Xjob {
    const NAME: &'static str = "xjob";

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn run(self, console: &mut Console) -> Result<StatusCode> {
        let caller = || self.shared.caller();
        match self.verb {
            Verb::Up(up) => return up.run(&caller()?, console),
            Verb::Down(down) => return down.run(&self.shared.brief_caller()?, console),
            Verb::Restart(restart) => return restart.run(&self.shared.brief_caller()?, console),
            Verb::Queues => queues::print(&self.shared.brief_caller()?, console)?,
            Verb::Attach(attach) => return attach.run(&caller()?, console),
            Verb::Top(top) => top.run(caller()?, console)?,
            Verb::Context(context) => context.run(&caller()?, console)?,
            Verb::Export(export) => export.run(&caller()?, console)?,
            Verb::Setup(setup) => setup.run(console)?,
            Verb::Hook(hook) => return hook.run(&self.shared, console),
            Verb::Mcp(mcp) => mcp.run(&self.shared)?,
            Verb::Release { job } => {
                let report = manage::release(&caller()?, &job)?;
                print_if_json(console, &report);
                console.advise(&report.sentence());
            }
            Verb::Set { job, name, pin, unpin, expect_quiet } => {
                let changes = Changes {
                    name,
                    pinned: (pin || unpin).then_some(pin),
                    expect_quiet: expect_quiet.then_some(true),
                };
                print_if_json(console, &manage::set(&caller()?, &job, changes)?);
            }
            Verb::Gc { keep_for, keep_size } => {
                upkeep::collect(&caller()?, keep_for, keep_size, console)?;
            }
            Verb::Rm { jobs } => return upkeep::remove(&caller()?, &jobs, console),
            Verb::Config { profile } => upkeep::config(&caller()?, profile.as_deref(), console)?,
            Verb::Doctor(doctor) => return doctor.run(caller(), console),
            Verb::Review => review::run(console),
            Verb::Schema => {
                let schema = schemars::generate::SchemaSettings::default().for_serialize();
                let schema = schema.into_generator().into_root_schema_for::<Report>().to_value();
                console.either(&schema, format_args!("{schema:#}"));
            }
            Verb::Man { tool, dir } => {
                let tool = tool.or_else(|| dir.is_none().then(|| Self::NAME.into()));
                deliver(manual::pages(tool.as_deref())?, dir, console)?;
            }
            Verb::Completions { shell, dir } => deliver(completions::files(shell), dir, console)?,
            Verb::Names => {
                let words = caller()?.recent_words(OFFERED_JOBS).into_iter();
                words.chain(["last".into()]).for_each(|word| console.line(word));
            }
        }
        Ok(0)
    }
}

fn print_if_json(console: &mut Console, report: &Report) {
    if console.is_json {
        console.json(report);
    }
}

/// A generated file.
#[derive(serde::Serialize)]
struct Document {
    name: String,
    text: String,
}

fn deliver(documents: Vec<Document>, dir: Option<PathBuf>, console: &mut Console) -> Result<()> {
    for document in documents {
        let Some(dir) = &dir else {
            console.either(&document, document.text.trim_end());
            continue;
        };
        let path = dir.join(&document.name);
        std::fs::create_dir_all(dir)
            .and_then(|()| std::fs::write(&path, &document.text))
            .context(ErrorKind::Io, || format!("cannot write {}", path.display()))?;
        console.either(&serde_json::json!({ "path": path.to_string_lossy() }), path.display());
    }
    Ok(())
}
