//! Writes a digest out in a given number of bytes.

mod details;
mod heading;
mod listing;
mod names;

use crate::diagnostic::Place;
use crate::digest::{Digest, Ending};
use crate::group::Group;
use crate::other_output::Stretch;
use std::io;
use std::ops::RangeInclusive;
use xjob_text::{Archive, Excerpt, LineNumber, Preview, PreviewRequest, preview, skip_lines};

/// With less room, the heading would leave none for a failure.
const SMALLEST: u64 = 256;
/// Enough of a running suite's end to show how far it has got.
const PROGRESS: usize = 600;

pub struct Layout<'l> {
    pub size: u64,
    /// Places under this folder are given from it.
    pub cwd: &'l str,
    /// The call that prints some lines of the log, up to their numbers.
    pub read_lines: &'l str,
    /// How the run compares with the one before, for the heading.
    pub comparison: Option<&'l str>,
}

impl Place {
    /// Its file, from this folder if it lies in it.
    pub fn file_from(&self, folder: &str) -> &str {
        let inside = self.file.strip_prefix(folder).and_then(|it| it.strip_prefix(['/', '\\']));
        inside.filter(|_| !folder.is_empty()).unwrap_or(&self.file)
    }
}

impl Layout<'_> {
    fn place(&self, place: &Place) -> String {
        Place { file: place.file_from(self.cwd).to_owned(), ..*place }.to_string()
    }

    fn gap(&self, what: &str, lines: &RangeInclusive<LineNumber>) -> String {
        format!("[... {what}: {} {}:{} ...]\n", self.read_lines, lines.start(), lines.end())
    }
}

/// The part of the output that is previewed in the room that the digest leaves.
enum Fill {
    /// The digest may have missed something.
    Everything,
    Progress,
    /// The other output is what the command was run for.
    Stretch(usize),
}

impl Digest {
    /// Shorter output is as quick to read as its digest.
    pub const SHORTEST_OUTPUT: u64 = 1 << 10;

    /// Whether the unread output is better told by the digest than by itself.
    pub fn is_worth_showing(&self, size: u64) -> bool {
        self.unread.end - self.unread.start >= Self::SHORTEST_OUTPUT
            && self.last_own >= self.first_unread
            && size >= SMALLEST
    }

    fn fill(&self) -> Option<Fill> {
        let is_under_way = self.test_runs().any(|run| run.is_unfinished || run.failed().is_none());
        let longest = (0..self.other.len()).filter(|&index| !self.other[index].is_short());
        match self.ending {
            Ending::Running if is_under_way => Some(Fill::Progress),
            _ if self.doubt().is_some() => Some(Fill::Everything),
            _ if self.has_errors() || self.test_runs().next().is_some() => None,
            _ => longest.max_by_key(|&index| self.other[index].count).map(Fill::Stretch),
        }
    }

    /// The folder that the places share, where that is not the job's, as in a container.
    fn folder_elsewhere<'d>(&'d self, groups: &[Group<'d>], cwd: &str) -> Option<&'d str> {
        const WORTH_A_LINE: usize = 40;
        let firsts = groups.iter().map(|group| group.members[0]);
        let places = firsts
            .flat_map(|it| it.frames.iter().chain(&it.caller).map(|it| &it.place).chain(&it.place));
        let places: Vec<&Place> = places.collect();
        // A path that is shown short must have one meaning.
        let is_elsewhere =
            |place: &Place| place.file.starts_with('/') && place.file_from(cwd) == place.file;
        let all = || {
            self.diagnostics().filter_map(|it| it.1.place.as_ref()).chain(places.iter().copied())
        };
        all().all(is_elsewhere).then_some(())?;
        let first = &places.first()?.file;
        let mut folders = first.rmatch_indices('/').map(|it| &first[..it.0]);
        let folder = folders.find(|folder| all().all(|it| it.file_from(folder) != it.file))?;
        (folder.len() * (places.len() - 1) > WORTH_A_LINE).then_some(folder)
    }

    /// At most `layout.size` bytes.
    pub fn show(&self, archive: &dyn Archive, layout: &Layout) -> io::Result<Preview> {
        let size = usize::try_from(layout.size).unwrap_or(usize::MAX);
        let (fill, groups) = (self.fill(), self.groups());
        let elsewhere = self.folder_elsewhere(&groups, layout.cwd);
        let layout = &Layout { cwd: elsewhere.unwrap_or(layout.cwd), ..*layout };
        let [before, rest] = self.other_output(layout, fill.as_ref(), size / 8);
        let mut top = before + &heading::of(self, layout.comparison);
        top.extend(elsewhere.map(|folder| format!("[paths are in {folder}]\n")));
        top.extend(self.missed.map(|gap| gap.notice() + "\n"));
        let mut bottom = rest;
        if let Some(first) = self.latest_build.filter(|&first| first > self.first_unread) {
            bottom += &layout.gap("earlier builds", &(self.first_unread..=LineNumber(first.0 - 1)));
        }
        match fill {
            Some(Fill::Everything) => {
                bottom.extend(
                    self.doubt().map(|it| format!("[incomplete: {it}; the output follows]\n")),
                );
            }
            Some(Fill::Progress) => bottom += "[its latest output]\n",
            Some(Fill::Stretch(_)) | None => {}
        }
        let room = size.saturating_sub(top.len() + bottom.len());
        let share = match fill {
            Some(Fill::Everything) => room / 2,
            Some(Fill::Progress) => room - PROGRESS.min(room / 2),
            Some(Fill::Stretch(_)) => room / 4,
            None => room,
        };
        let mut text = top + &listing::of(self, &groups, layout, share) + &bottom;
        if text.len() > size {
            text.truncate(text.floor_char_boundary(size));
            text.truncate(text.rfind('\n').map_or(text.len(), |end| end + 1));
        }
        let room = size - text.len();
        let filling =
            fill.map(|it| self.filling(archive, it, room)).transpose()?.unwrap_or_default();
        let is_gap_told = self.missed.is_none_or(|gap| text.contains(&gap.notice()));
        Ok(Preview {
            text: text + &filling.text,
            truncated: true,
            first_omitted: filling.first_omitted,
            unreported_gap: self.missed.filter(|_| !is_gap_told),
        })
    }

    /// What goes above the digest and what goes under it. One line stands for all that is too long.
    fn other_output(&self, layout: &Layout, fill: Option<&Fill>, room: usize) -> [String; 2] {
        let (mut shown, mut left_out) = (<[String; 2]>::default(), Stretch::default());
        for (index, stretch) in self.other.iter().enumerate() {
            match fill {
                Some(Fill::Everything) => {}
                Some(Fill::Stretch(filled)) if *filled == index => {}
                _ if stretch.is_short() && stretch.text.len() <= room => {
                    shown[index.min(1)] += &stretch.text
                }
                _ => left_out.join(stretch),
            }
        }
        let what = heading::count(left_out.count, "other line");
        shown[1].extend(left_out.lines.map(|lines| layout.gap(&what, &lines)));
        shown
    }

    fn filling(&self, archive: &dyn Archive, fill: Fill, room: usize) -> io::Result<Preview> {
        let start_of = |line: LineNumber| {
            skip_lines(archive, self.unread.clone(), line.0.saturating_sub(self.first_unread.0))
        };
        let latest = self.latest_build.map_or(Ok(self.unread.start), start_of)?..self.unread.end;
        let (span, excerpt, room) = match fill {
            Fill::Everything => (latest, Excerpt::Smart, room),
            Fill::Progress => (latest, Excerpt::Tail, room.min(PROGRESS)),
            Fill::Stretch(index) => match &self.other[index].lines {
                Some(lines) if index + 1 < self.other.len() => {
                    (start_of(*lines.start())?..start_of(*lines.end() + 1)?, Excerpt::Smart, room)
                }
                Some(lines) => (start_of(*lines.start())?..self.unread.end, Excerpt::Smart, room),
                None => return Ok(Preview::default()),
            },
        };
        let failed = matches!(self.ending, Ending::Failed | Ending::Cut) || self.doubt().is_some();
        preview(archive, span, &PreviewRequest { size: room as u64, excerpt, failed })
    }
}
