//! Manual pages: each tool's page in `docs/commands`, around its examples and options.

use super::{ALIASES, Document, programs, roff};
use clap::Command;
use clap_mangen::Man;
use std::io;
use xjob_common::{Error, Result};

/// The date of the release, which `man` shows in the footer.
const DATE: &str = "2026-12-25";

macro_rules! prose {
    ($($tool:literal),*) => {
        [$(($tool, include_str!(concat!("../../../../docs/commands/", $tool, ".md")))),*]
    };
}

const PROSE: &[(&str, &str)] =
    &prose!["xrun", "xbg", "xcheck", "xlog", "xstop", "xsend", "xgate", "xjob"];

/// One tool's page, or all of them.
pub fn pages(tool: Option<&str>) -> Result<Vec<Document>> {
    let is_wanted = |name: &str| tool.is_none_or(|tool| tool == name || tool == &name[1..]);
    let wanted = programs().into_iter().filter(|program| is_wanted(program.get_name()));
    let pages = wanted.map(page).collect::<io::Result<Vec<_>>>()?;
    match tool.filter(|_| pages.is_empty()) {
        Some(tool) => {
            let known: Vec<&str> = PROSE.iter().map(|(name, _)| *name).collect();
            Err(Error::usage(format!("`{tool}` has no page; these do: {}", known.join(", "))))
        }
        None => Ok(pages),
    }
}

fn page(program: Command) -> io::Result<Document> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let tool = program.get_name().to_owned();
    let prose = PROSE.iter().find(|(name, _)| *name == tool).map_or("", |(_, prose)| prose);
    let (description, sections) = prose.split_at(prose.find("\n## ").unwrap_or(prose.len()));
    let examples = program.get_before_help().map(ToString::to_string).unwrap_or_default();
    let about = program.get_about().map(ToString::to_string).unwrap_or_default();

    let (title, version) = (tool.to_uppercase(), env!("CARGO_PKG_VERSION"));
    let mut text = format!(".TH {title} 1 {DATE} \"xjob {version}\" \"xjob manual\"\n");
    text += &format!(".SH NAME\n{tool} \\- {}\n", roff::escape(&about));
    text += &format!(".SH SYNOPSIS\n{}\n", usage(&program));
    text += &format!(".SH DESCRIPTION\n{}", roff::from_markdown(description));
    text += &format!(".SH EXAMPLES\n{}", roff::literal(&examples));
    text += &verbs(&program)?;
    text += &format!(".SH OPTIONS\n{}", options(&program)?);
    text += &roff::from_markdown(sections);
    let others = PROSE.iter().filter(|(name, _)| *name != tool);
    let others: Vec<String> = others.map(|(name, _)| format!(".BR {name} (1)")).collect();
    text += &format!(".SH SEE ALSO\n{}\n", others.join(",\n"));
    Ok(Document { name: format!("{tool}.1"), text })
}

fn usage(command: &Command) -> String {
    roff::escape(command.clone().render_usage().to_string().trim_start_matches("Usage: "))
}

fn verbs(program: &Command) -> io::Result<String> {
    let is_alias = |verb: &Command| ALIASES.iter().any(|alias| alias.word() == verb.get_name());
    let mut text = String::new();
    for verb in program.get_subcommands().filter(|verb| !verb.is_hide_set() && !is_alias(verb)) {
        let about = verb.get_about().map(ToString::to_string).unwrap_or_default();
        let is_shared = |option: &clap::Arg| option.is_global_set() || option.get_id() == "help";
        let own = verb.get_arguments().filter(|option| !is_shared(option)).cloned();
        let own = Command::new("verb").disable_help_flag(true).args(own);
        text += &format!(".SS {}\n{}.\n{}", usage(verb), roff::escape(&about), options(&own)?);
    }
    Ok(if text.is_empty() { text } else { format!(".SH COMMANDS\n{text}") })
}

fn options(command: &Command) -> io::Result<String> {
    let mut rendered = Vec::new();
    Man::new(command.clone()).render_options_section(&mut rendered)?;
    // The generator's own preamble and heading give way to this page's.
    let rendered = String::from_utf8_lossy(&rendered).replace(r"\*(Aq", r"\(aq");
    let lines = rendered.lines().skip_while(|line| *line != ".TP");
    let lines = lines.filter(|line| !line.is_empty() && *line != ".br");
    Ok(lines.map(|line| line.trim_end().replacen(".SH", ".SS", 1) + "\n").collect())
}
