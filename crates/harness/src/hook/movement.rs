//! How a command for bash moves the shell that runs it. In Claude Code, the next command starts there.

use super::PlainCall;
use crate::platform::Platform;
use crate::shell::Shell;
use xjob_policy::syntax::{self, Simple};

#[derive(Debug, PartialEq, Eq)]
pub enum Movement {
    None,
    /// It begins with a `cd` to this folder, and has no other.
    First(String),
    /// Only running it would tell where it ends.
    Unknown,
}

impl Movement {
    pub fn of(text: &str) -> Self {
        let commands = syntax::parse(text, 0).commands;
        let moves = |simple: &&Simple| {
            let mut words = simple
                .source
                .split_whitespace()
                .skip_while(|it| ["builtin", "command"].contains(it));
            words.next().is_some_and(|name| ["cd", "pushd", "popd"].contains(&name))
        };
        let target = |only: &Simple| {
            let rest = text.trim_start().strip_prefix(&only.source)?.trim_start_matches(' ');
            let call = PlainCall::of(&only.source, Shell::Bash, Platform::HERE)
                .filter(|it| it.word(0) == Some("cd"))?;
            let is_plain =
                only.words.len() == 2 && ["&&", ";", "\n"].iter().any(|it| rest.starts_with(it));
            call.word(1)
                .filter(|to| is_plain && !to.contains(['*', '?', '[', '~']) && !to.starts_with('-'))
                .map(String::from)
        };
        match commands.iter().filter(moves).collect::<Vec<_>>()[..] {
            [] => Self::None,
            [only] => target(only).map_or(Self::Unknown, Self::First),
            _ => Self::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Movement;

    #[test]
    fn only_a_leading_cd_to_a_written_folder_can_be_repeated() {
        assert_eq!(Movement::of("echo cd; make"), Movement::None);
        assert_eq!(Movement::of("cd 'a b' && make"), Movement::First("a b".into()));
        for text in [
            "mkdir a && cd a",
            "cd $A; make",
            "cd a; make; cd ..",
            "pushd a; ls",
            "cd a | ls",
            "cd - && ls",
        ] {
            assert_eq!(Movement::of(text), Movement::Unknown, "{text}");
        }
    }
}
