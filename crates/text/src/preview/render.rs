//! Writes out the selected candidates, with a notice for each omission.

use super::Preview;
use super::candidate::{Body, Candidate, Lines, Text, omission_notice};
use super::select::Selection;

pub fn render(candidates: &[Candidate], selection: &Selection) -> Preview {
    let mut page = Page { selection, preview: Preview::default() };
    let mut omitted: Option<Lines> = None;
    for (candidate, &room) in candidates.iter().zip(&selection.room) {
        if room == 0 && matches!(candidate.body, Body::Extract(_)) {
            continue;
        }
        if room == 0 {
            if let Body::Dropped(gap) = candidate.body {
                page.preview.unreported_gap = Some(gap);
            }
            let first = *omitted.as_ref().unwrap_or(&candidate.lines).start();
            omitted = Some(first..=*candidate.lines.end());
            continue;
        }
        page.write_omission(omitted.take());
        page.write_candidate(candidate, room);
    }
    page.write_omission(omitted);
    page.preview
}

struct Page<'s> {
    selection: &'s Selection,
    preview: Preview,
}

impl Page<'_> {
    fn write_omission(&mut self, lines: Option<Lines>) {
        let Some(lines) = lines else { return };
        if self.selection.has_notices {
            self.preview.text.push_str(&omission_notice(&lines));
        }
        self.note_omitted(&lines);
    }

    fn write_candidate(&mut self, candidate: &Candidate, room: usize) {
        match &candidate.body {
            Body::Text(text) if text.kept.len() <= room => self.preview.text.push_str(&text.kept),
            Body::Text(text) => {
                self.preview.text.push_str(&two_ends(text, room));
                self.note_omitted(&candidate.lines);
            }
            Body::Dropped(_) | Body::Extract(_) => {
                self.preview.text.push_str(&candidate.notice());
                self.preview.truncated = true;
            }
            Body::Binary { .. } | Body::Unread => {
                self.preview.text.push_str(&candidate.notice());
                self.note_omitted(&candidate.lines);
            }
        }
    }

    fn note_omitted(&mut self, lines: &Lines) {
        self.preview.truncated = true;
        let omitted = self.preview.first_omitted.get_or_insert_with(|| lines.clone());
        if self.selection.is_ranked {
            *omitted = *omitted.start()..=*lines.end();
        }
    }
}

/// At most `room` bytes of a line that is longer.
fn two_ends(Text { kept, missing, .. }: &Text, room: usize) -> String {
    let whole_len = kept.len() as u64 + missing;
    let counted = |bytes: u64| format!("[... {bytes} bytes omitted ...]");
    let ends = |room: usize| {
        let start = &kept[..kept.floor_char_boundary(room / 2)];
        (start, &kept[kept.ceil_char_boundary(kept.len() - (room - start.len()))..])
    };
    let longest_mark = counted(whole_len).len();
    if room >= 2 * longest_mark {
        let (start, end) = ends(room - longest_mark);
        [start, &counted(whole_len - (start.len() + end.len()) as u64), end].concat()
    } else if room > "…".len() {
        let (start, end) = ends(room - "…".len());
        [start, "…", end].concat()
    } else {
        kept[kept.ceil_char_boundary(kept.len() - room)..].to_owned()
    }
}
