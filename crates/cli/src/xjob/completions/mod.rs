//! Shell completions: those generated from the options, plus the names of jobs.

mod powershell;

use super::{Document, programs};
use clap::{Arg, Command, ValueEnum};

/// Stands where a generated script lists the values of JOB, until a call replaces it.
const PLACEHOLDER: &str = "XJOB_NAMES";
const LIST_JOBS: &str = "xjob names 2>/dev/null";

#[derive(Clone, Copy, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
    #[value(alias = "pwsh")]
    Powershell,
}

pub fn files(shell: Shell) -> Vec<Document> {
    programs().into_iter().map(|program| file(shell, program)).collect()
}

fn file(shell: Shell, program: Command) -> Document {
    let tool = program.get_name().to_owned();
    let mut program = with_placeholder(program).disable_help_subcommand(true);
    let mut generate = |generator: clap_complete::Shell| {
        let mut script = Vec::new();
        clap_complete::generate(generator, &mut program, &tool, &mut script);
        String::from_utf8_lossy(&script).into_owned()
    };
    match shell {
        Shell::Bash => {
            let script = generate(clap_complete::Shell::Bash);
            Document { text: script.replace(PLACEHOLDER, &format!("$({LIST_JOBS})")), name: tool }
        }
        Shell::Zsh => {
            let action = format!("{{compadd -- $({LIST_JOBS})}}");
            let text = generate(clap_complete::Shell::Zsh);
            let text = text.replace(&format!("({PLACEHOLDER})"), &action);
            Document { text, name: format!("_{tool}") }
        }
        Shell::Fish => {
            let text = generate(clap_complete::Shell::Fish);
            let text = text.replace(&format!("{PLACEHOLDER}\\t''"), &format!("({LIST_JOBS})"))
                + &fish_jobs(&program);
            Document { text, name: format!("{tool}.fish") }
        }
        // A script with the tool's own name would run in its place from a folder on `PATH`.
        Shell::Powershell => {
            Document { text: powershell::script(&mut program), name: format!("_{tool}.ps1") }
        }
    }
}

fn is_job(argument: &Arg) -> bool {
    argument.is_positional() && ["job", "jobs"].contains(&argument.get_id().as_str())
}

fn with_placeholder(command: Command) -> Command {
    let mark = |argument: Arg| match is_job(&argument) || argument.get_id() == "after" {
        true => argument.value_parser([PLACEHOLDER]),
        false => argument,
    };
    command.mut_args(mark).mut_subcommands(with_placeholder)
}

/// The generator for fish leaves operands out.
fn fish_jobs(program: &Command) -> String {
    let takes_jobs = |command: &&Command| command.get_arguments().any(is_job);
    let verbs: Vec<&str> =
        program.get_subcommands().filter(takes_jobs).map(Command::get_name).collect();
    let condition = match verbs.is_empty() {
        false => format!(" -n '__fish_seen_subcommand_from {}'", verbs.join(" ")),
        true if takes_jobs(&program) => String::new(),
        true => return String::new(),
    };
    format!("complete -c {}{condition} -f -a '({LIST_JOBS})'\n", program.get_name())
}
