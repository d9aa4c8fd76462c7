//! The script blocks that are understood, such as `{ $_.Length -gt 1kb }`.
//!
//! They read properties of the piped object and compare them. They can call and assign nothing.

use super::words::is_quote;
use crate::syntax::reader::is_name_character;

const OPERATORS: &str =
    "eq ne gt ge lt le like notlike match notmatch cmatch ceq contains notcontains and or";

/// The length of the block at the start of the text, if it is one of these.
pub fn length(text: &str) -> Option<usize> {
    let mut rest = text.strip_prefix('{')?;
    loop {
        rest = rest.trim_start_matches(' ');
        rest = after_operand(rest.strip_prefix("-not ").unwrap_or(rest))?;
        if let Some(after) = rest.trim_start_matches(' ').strip_prefix('}') {
            return Some(text.len() - after.len());
        }
        let (operator, after) = rest.strip_prefix(" -")?.split_once(' ')?;
        OPERATORS.split(' ').find(|known| known.eq_ignore_ascii_case(operator))?;
        rest = after;
    }
}

fn after_operand(text: &str) -> Option<&str> {
    if let Some(inside) = text.strip_prefix('\'') {
        return inside.trim_start_matches(|c| !is_quote(c)).strip_prefix('\'');
    } else if let Some(inside) = text.strip_prefix('"') {
        return inside
            .trim_start_matches(|c| !is_quote(c) && c != '$' && c != '`')
            .strip_prefix('"');
    }
    let rest = text.trim_start_matches(|c| is_name_character(c) || c == '$' || c == '.');
    let operand = text[..text.len() - rest.len()].to_ascii_lowercase();
    let is_property =
        |name: &str| name.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.contains('$');
    let digits = ["kb", "mb", "gb"].iter().find_map(|unit| operand.strip_suffix(unit));
    let is_known = ["$_", "$true", "$false", "$null"].contains(&&*operand)
        || operand.strip_prefix("$_.").is_some_and(|names| names.split('.').all(is_property))
        || digits.unwrap_or(&operand).parse::<u32>().is_ok();
    is_known.then_some(rest)
}
