//! Shares the room among the groups: first the causes of the first few, then every name.

use super::details::{self, Details};
use super::{Layout, heading::count, names};
use crate::diagnostic::Severity;
use crate::digest::{Digest, Ending};
use crate::group::Group;
use crate::located::is_warning;

const LONGEST_HEADLINE: usize = 300;
/// The bytes of detail for each group in turn. The first is the one that is fixed first, and
/// where there are many, the later ones often follow from it.
const ALLOWANCES: [usize; 10] = [1_000, 700, 550, 450, 400, 250, 250, 200, 200, 200];
const LATER_ALLOWANCE: usize = 100;
/// What warnings may take in all, beside errors or a test run.
const ASIDE: usize = 500;
/// Kept for the line that counts what did not fit.
const COUNT_LINE: usize = 60;

struct Entry<'g> {
    group: &'g Group<'g>,
    headline: String,
    details: Details,
    names: Vec<String>,
    /// How many of the names fit. With none, the group is not shown.
    named: usize,
}

pub fn of(digest: &Digest, groups: &[Group], layout: &Layout, room: usize) -> String {
    // An ended job's errors are told again, so that its last report is whole.
    let is_news = |group: &Group| {
        group.severity() == Severity::Error && digest.ending != Ending::Running
            || group.members.iter().any(|it| *it.log_lines.end() >= digest.first_unread)
    };
    let entries = groups.iter().zip(1..).filter(|it| is_news(it.0)).map(|(group, number)| {
        let headline = two_ends(group.members[0].headline());
        let kind = match group.severity() {
            Severity::Warning if !is_warning(&headline) => "warning: ",
            _ if headline.is_empty() => "no cause was printed",
            _ => "",
        };
        let varies = if group.numbers_vary { " (numbers vary by case)" } else { "" };
        let headline = format!("[{number}] {kind}{headline}{varies}");
        Entry {
            group,
            headline,
            details: Details::default(),
            names: names::pieces(group, layout),
            named: 0,
        }
    });
    let mut entries: Vec<Entry> = entries.collect();
    let is_aside = digest.has_errors() || digest.test_runs().next().is_some();
    let main =
        entries.iter().take_while(|it| !is_aside || it.group.severity() == Severity::Error).count();
    let mut room = room.saturating_sub(COUNT_LINE);
    let (main, aside) = entries.split_at_mut(main);

    let mut half = room / 2;
    room -= half;
    for (entry, allowance) in main.iter_mut().zip(ALLOWANCES) {
        entry.name(1, &mut half);
        entry.explain(layout, allowance, &mut half);
    }
    room += half;
    main.iter_mut().for_each(|entry| entry.name(usize::MAX, &mut room));
    for entry in main.iter_mut().skip(ALLOWANCES.len()) {
        entry.explain(layout, LATER_ALLOWANCE, &mut room);
    }
    room = room.min(ASIDE);
    aside.iter_mut().for_each(|entry| entry.name(usize::MAX, &mut room));
    write(&entries)
}

/// A long message often ends in its innermost cause.
fn two_ends(headline: &str) -> String {
    if headline.len() <= LONGEST_HEADLINE {
        return headline.to_owned();
    }
    let (start, end) = (LONGEST_HEADLINE * 2 / 3, headline.len() - LONGEST_HEADLINE / 3);
    let (start, end) = (headline.floor_char_boundary(start), headline.ceil_char_boundary(end));
    format!("{}…{}", &headline[..start], &headline[end..])
}

impl Entry<'_> {
    /// Shows up to `most` of its names.
    fn name(&mut self, most: usize, room: &mut usize) {
        while let Some(name) = self.names.get(self.named).filter(|_| self.named < most) {
            let headline = if self.named == 0 { self.headline.len() + 1 } else { 0 };
            let Some(left) = room.checked_sub(headline + name.len()) else { return };
            (*room, self.named) = (left, self.named + 1);
        }
    }

    fn explain(&mut self, layout: &Layout, allowance: usize, room: &mut usize) {
        let details =
            details::of(self.group, layout, allowance.min(room.saturating_sub(COUNT_LINE)));
        if let Some(left) = room.checked_sub(details.len()).filter(|_| self.named > 0) {
            (*room, self.details) = (left, details);
        }
    }
}

fn write(entries: &[Entry]) -> String {
    let mut text = String::new();
    for Entry { headline, details, names, named, .. } in entries.iter().filter(|it| it.named > 0) {
        // The context is that of the first place, so it follows that place's line.
        let first_line = 1 + names[1..*named].iter().take_while(|it| !it.starts_with('\n')).count();
        let (first, rest) = (names[..first_line].concat(), names[first_line..*named].concat());
        text.extend([headline, &details.cause, &first, &details.context, &rest, "\n"]);
    }
    let left_out = [(Severity::Error, "more failure"), (Severity::Warning, "more warning")];
    let left_out = left_out.iter().filter_map(|&(severity, noun)| {
        let own = entries.iter().filter(|entry| entry.group.severity() == severity);
        let number: usize = own.map(|entry| entry.names.len() - entry.named).sum();
        (number > 0).then(|| count(number as u64, noun))
    });
    match left_out.collect::<Vec<_>>().join(" and ") {
        counted if counted.is_empty() => text,
        counted => format!("{text}[{counted}]\n"),
    }
}
