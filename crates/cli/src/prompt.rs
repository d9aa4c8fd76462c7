//! Asking the person at the terminal whether a command may run.

use std::io::{self, IsTerminal, Read, Write};
use xjob_ops::gate::remembered::Scope;
use xjob_ops::gate::requests::Question;
use xjob_ops::gate::{Answer, Person};
use xjob_sys::stdio::open_terminal;

/// All that a terminal holds, so that the end of a long line is never read as the next answer.
const LONGEST_LINE: usize = 4096;

pub struct PersonAtTerminal;

impl Person for PersonAtTerminal {
    fn ask(&self, question: &Question) -> Option<Answer> {
        ask(question)
    }
}

fn ask(question: &Question) -> Option<Answer> {
    let (mut keyboard, mut terminal) = io::stderr().is_terminal().then(open_terminal)??;
    writeln!(terminal, "{}", question.describe().join("\n")).ok()?;
    let choices = match &question.remember {
        Some(_) => "Run it? [y] once, [r] remember for this owner, [a] remember always, [n] no: ",
        None => "Run it? [y] once, [n] no: ",
    };
    loop {
        terminal.write_all(choices.as_bytes()).ok()?;
        let mut line = [0; LONGEST_LINE];
        let length = keyboard.read(&mut line).ok()?;
        if length == 0 {
            writeln!(terminal).ok()?;
        }
        let word = String::from_utf8_lossy(&line[..length]).trim().to_lowercase();
        return Some(match (word.as_str(), question.remember.is_some()) {
            ("y" | "yes" | "o" | "once", _) => Answer::Once,
            ("r" | "remember" | "owner", true) => Answer::Remember(Scope::Owner),
            ("a" | "always", true) => Answer::Remember(Scope::Always),
            ("" | "n" | "no", _) => Answer::No,
            _ => continue,
        });
    }
}
