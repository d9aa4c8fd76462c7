//! What a fix needs of one group, beyond its first line and its names.

use super::{Layout, heading::count};
use crate::diagnostic::{Diagnostic, Frame};
use crate::group::Group;
use xjob_text::clip;

const LONGEST_LINE: usize = 200;
const LONGEST_SOURCE: usize = 130;
/// What tests printed is shown up to this many bytes.
const SHORT_PRINT: usize = 300;
const INDENT: &str = "\n    ";

/// Lines that each begin with a newline.
#[derive(Clone, Default)]
pub struct Details {
    /// For the place under the group's first line.
    pub cause: String,
    /// For the place under its names.
    pub context: String,
}

impl Details {
    pub fn len(&self) -> usize {
        self.cause.len() + self.context.len()
    }
}

/// Takes rows while they fit.
struct Room(usize);

impl Room {
    fn row(&mut self, text: &str) -> Option<String> {
        self.0 = self.0.checked_sub(INDENT.len() + text.len())?;
        Some(format!("{INDENT}{text}"))
    }
}

pub fn of(group: &Group, layout: &Layout, allowance: usize) -> Details {
    let first = group.members[0];
    let frame = |frame: &Frame| {
        let function = if frame.function.is_empty() { "" } else { " in " };
        let colon = if frame.source.is_empty() { "" } else { ": " };
        let (place, source) = (layout.place(&frame.place), clip(&frame.source, LONGEST_SOURCE));
        format!("{place}{function}{}{colon}{source}", frame.function)
    };
    // The message may have all the room but what the deepest frame and the source take.
    let mut room = Room(allowance / 2);
    let mut frames = first.frames.iter();
    let mut trace = frames.next().and_then(|it| room.row(&frame(it))).unwrap_or_default();
    let source = Some(clip(&first.source, LONGEST_SOURCE)).filter(|it| !it.is_empty());
    let mut context = source.and_then(|it| room.row(&format!("> {it}"))).unwrap_or_default();
    room.0 += allowance - allowance / 2;
    let message = message(first, &mut room);
    context.extend(first.caller.iter().filter_map(|it| room.row(&format!("from {}", frame(it)))));
    // The frames between only say how the code got there.
    trace.extend(
        frames.map_while(|it| room.row(&frame(&Frame { source: String::new(), ..it.clone() }))),
    );
    context += &printed(group, &mut room);
    Details { cause: message + &trace, context }
}

fn printed(group: &Group, room: &mut Room) -> String {
    let mut lines: Vec<&str> = Vec::new();
    for member in &group.members {
        if !member.printed.iter().eq(lines.iter().take(member.printed.len())) {
            lines.extend(member.printed.iter().map(String::as_str));
        }
    }
    let whole = format!("printed: {}", lines.join(&format!("{INDENT}  ")));
    match lines.len() {
        0 => String::new(),
        len => Some(&whole)
            .filter(|it| it.len() <= SHORT_PRINT)
            .and_then(|it| room.row(it))
            .unwrap_or_else(|| format!("{INDENT}[printed {}]", count(len as u64, "line"))),
    }
}

/// The message's lines after the first. A long diff loses its unchanged lines before its changes.
fn message(diagnostic: &Diagnostic, room: &mut Room) -> String {
    let lines: Vec<&str> = diagnostic.message.iter().skip(1).map(String::as_str).collect();
    let is_change = |index: usize| lines.get(index).is_some_and(|it| it.starts_with(['+', '-']));
    let is_long =
        lines.iter().map(|it| INDENT.len() + it.len().min(LONGEST_LINE)).sum::<usize>() > room.0;
    let diff_start = (0..lines.len()).find(|&index| is_change(index)).filter(|_| is_long);
    let is_needed = |index: &usize| {
        diff_start.is_none_or(|start| *index <= start) || is_change(*index) || is_change(index + 1)
    };
    let cause = lines.last().filter(|it| it.starts_with("caused by "));
    let cause = cause.and_then(|it| room.row(&clip(it, LONGEST_LINE)));
    let needed: Vec<usize> =
        (0..lines.len() - usize::from(cause.is_some())).filter(is_needed).collect();
    let (mut text, mut shown) = (String::new(), 0);
    for &index in &needed {
        let neighbours = [index.wrapping_sub(1), index + 1].map(|it| lines.get(it).copied());
        let Some(row) = room.row(&shortened(lines[index], neighbours)) else { break };
        (text, shown) = (text + &row, shown + 1);
    }
    if shown < needed.len() {
        text += &format!("{INDENT}[{} more]", count((needed.len() - shown) as u64, "line"));
    }
    text + &cause.unwrap_or_default()
}

/// A long value is cut around the place where it first differs from the one that it is compared with.
fn shortened(line: &str, neighbours: [Option<&str>; 2]) -> String {
    const LEAD: usize = 40;
    let label_len = |text: &str| {
        let colon = text.find(": ").filter(|&at| at < 24 && !text.starts_with(['+', '-']));
        colon.map_or(usize::from(text.starts_with(['+', '-'])), |at| at + 2)
    };
    let (label, value) = line.split_at(label_len(line));
    let value = value.trim_start();
    let shared = neighbours.into_iter().flatten().map(|other| {
        let other = other[label_len(other)..].trim_start();
        value.bytes().zip(other.bytes()).take_while(|it| it.0 == it.1).count()
    });
    match shared.max().filter(|&it| line.len() > LONGEST_LINE && it > 2 * LEAD) {
        Some(shared) => {
            let from = value.floor_char_boundary(shared - LEAD);
            clip(&format!("{label}…{}", &value[from..]), LONGEST_LINE)
        }
        None => clip(line, LONGEST_LINE),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_long_values_are_cut_around_their_difference() {
        let [left, right] =
            [" left: {}ours", "right: {}theirs"].map(|it| it.replace("{}", &"é".repeat(300)));
        assert!(shortened(&left, [None, Some(&right)]).ends_with("éours"));
        assert!(shortened(&right, [Some(&left), None]).ends_with("étheirs"));
        assert!(shortened(&left, [None, None]).ends_with('…'));
    }
}
