//! Whether an awk program does no more than print.

use super::Effects;
use super::options::Parsed;
use super::sed::after_delimiter;
use crate::Class;

const REACHES_OUT: [&str; 8] =
    ["system", "getline", "ENVIRON", "ARGV", "SYMTAB", "extension", "@", "|"];

pub fn examine(parsed: &Parsed, effects: &mut Effects) {
    let Some((program, files)) = parsed.operands.split_first() else { return };
    let (code, is_all_code) = without_literals(&program.text);
    let code = code.replace("||", "").replace(">=", "");
    // Outside a `print` statement, a `>` can only compare.
    let statements = code.split(|c| is_all_code && ";{}".contains(c));
    let mut printed = statements.filter_map(|statement| statement.split_once("print"));
    if !program.is_exact()
        || program.text.contains("\\\n")
        || REACHES_OUT.iter().any(|word| code.contains(word))
        || printed.any(|(_, rest)| rest.contains('>'))
    {
        effects.escalate(Class::Other, "this `awk` program may write or run something".into());
    }
    effects.reads.extend_from_slice(files);
}

/// Drops strings and patterns for as long as their ends are certain, and says if all were.
fn without_literals(mut program: &str) -> (String, bool) {
    let mut code = String::new();
    while let Some(at) = program.find(['"', '/', '#']) {
        code.push_str(&program[..at]);
        let (start, inside) = program[at..].split_at(1);
        let before = code.trim_end_matches(' ');
        let after = match start {
            "\"" => after_delimiter(inside, '"', false),
            "/" if before.is_empty() || before.ends_with(|c| "(,~!{;&|\n".contains(c)) => {
                // Versions disagree on whether an escaped bracket ends a class.
                let is_certain =
                    |after: &&str| !inside[..inside.len() - after.len()].contains("\\]");
                after_delimiter(inside, '/', true).filter(is_certain)
            }
            _ => None,
        };
        let Some(after) = after else { return (code + &program[at..], false) };
        code.push('0');
        program = after;
    }
    (code + program, true)
}
