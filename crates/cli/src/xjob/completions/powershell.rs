//! Completions for PowerShell: a table of a tool's words, inside a script that reads it.
//!
//! The library's generator offers no values, and its scripts cannot be joined into one.

use clap::builder::StyledStr;
use clap::{Arg, Command};
use xjob_policy::Quoting;

const COMPLETER: &str = include_str!("completer.ps1");

pub fn script(program: &mut Command) -> String {
    program.build();
    let rows = rows(program, "").join("\n");
    COMPLETER.replace("XJOB_TOOL", program.get_name()).replace("XJOB_ROWS", &rows)
}

/// `verbs` are the words that lead to this command.
fn rows(command: &Command, verbs: &str) -> Vec<String> {
    let row = |kind: &str, word: &str, values: &[String], help: Option<&StyledStr>| {
        let help = help.map(ToString::to_string).unwrap_or_default();
        let [verbs, kind, word, help] = [verbs, kind, word, &help].map(literal);
        let values = values.join(", ");
        format!(
            "        @{{ In = {verbs}; Kind = {kind}; Word = {word}; Values = @({values}); Help = {help} }}"
        )
    };
    let mut all = Vec::new();
    for argument in command.get_arguments().filter(|it| !it.is_hide_set()) {
        let values = argument.get_possible_values().into_iter().filter(|it| !it.is_hide_set());
        let values: Vec<String> = values.map(|it| literal(it.get_name())).collect();
        let long = argument.get_long().map(|name| format!("--{name}"));
        let short = argument.get_short().map(|letter| format!("-{letter}"));
        let words = [long, short, argument.is_positional().then(String::new)].into_iter().flatten();
        all.extend(words.map(|word| row(kind(argument), &word, &values, argument.get_help())));
    }
    for verb in command.get_subcommands().filter(|it| !it.is_hide_set()) {
        all.push(row("verb", verb.get_name(), &[], verb.get_about()));
        all.extend(rows(verb, format!("{verbs} {}", verb.get_name()).trim_start()));
    }
    all
}

fn kind(argument: &Arg) -> &'static str {
    let takes_next_word = argument.get_num_args().is_some_and(|count| count.min_values() > 0);
    match argument.is_positional() {
        true if argument.is_trailing_var_arg_set() => "command",
        true => "operand",
        false if takes_next_word => "option",
        false => "switch",
    }
}

/// Windows PowerShell reads a script in the local code page, where other bytes may be quotes.
fn literal(text: &str) -> String {
    let ascii = text.replace(|c: char| !c.is_ascii() || c.is_control(), " ");
    String::from_utf8_lossy(&Quoting::PowerShell.word(ascii.as_bytes())).into_owned()
}
