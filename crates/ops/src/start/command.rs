//! The command as the caller wrote it: shell text, or an argument vector.

use xjob_common::recipe::CommandText;
use xjob_common::{Error, Result};
use xjob_policy::{join, quote};

pub(super) const LONGEST_TEXT: usize = 1 << 20;

pub(super) fn check(command: &CommandText) -> Result<()> {
    // The name of a script's file is no part of the text that the policy reads.
    let name = match command {
        CommandText::Shell { parameters, .. } => parameters.first().map_or(0, |name| name.len()),
        CommandText::Argv(_) => 0,
    };
    Err(Error::usage(if command.words().next().is_none() {
        "no command was given"
    } else if command.words().map(|word| word.len()).sum::<usize>() > LONGEST_TEXT + name {
        "the command is longer than 1 MiB; put it in a file and run that file"
    } else if command.words().any(|word| word.as_encoded_bytes().contains(&0)) {
        "the command holds a NUL byte, which no program can be given"
    } else {
        return Ok(());
    }))
}

/// The command as shell text, as reports show it and the policy reads it.
pub(crate) fn as_text(command: &CommandText) -> String {
    let words: Vec<_> = command.words().map(|word| word.to_string_lossy()).collect();
    match (command, &words[..]) {
        (CommandText::Shell { .. }, [text, _name, arguments @ ..]) if !arguments.is_empty() => {
            let arguments: Vec<String> = arguments.iter().map(|word| quote(word)).collect();
            format!("set -- {}; {text}", arguments.join(" "))
        }
        (CommandText::Shell { .. }, [text, ..]) => text.to_string(),
        _ => join(words.iter().map(|word| &**word)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use xjob_common::word::Word;

    #[test]
    fn parameters_are_shown_where_the_shell_would_have_them() {
        let with = |parameters: &[&str]| {
            let parameters = parameters.iter().map(Word::from).collect();
            as_text(&CommandText::Shell { text: "echo $1".into(), parameters })
        };
        assert_eq!(with(&["name"]), "echo $1");
        assert_eq!(with(&["name", "a b", "c=d"]), "set -- 'a b' c=d; echo $1");
        assert_eq!(as_text(&CommandText::Argv(vec!["echo".into(), "$1".into()])), "echo '$1'");
    }
}
