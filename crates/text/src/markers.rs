//! Watches a stream of raw output for the first clean frame that matches a marker.

use crate::Offset;
use crate::clean::{BACKSPACE, Cleaner, Scratch, clean_frames};
use crate::escape::frame_ends;
use crate::matcher::{Matcher, PatternError, Syntax};
use crate::newlines::{count_lines, line_end, line_start, to_usize};
use crate::raw::LARGEST_READ;
use crate::window::Window;

pub(crate) const LONGEST_QUOTE: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerKind {
    Wake,
    Fail,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MarkerMatch {
    pub kind: MarkerKind,
    /// The clean frame, or about 1000 bytes of it around the match.
    pub line: String,
    /// Just past the frame and the one CR or LF that ended it.
    pub end: Offset,
}

#[derive(Clone)]
pub struct Markers {
    /// Failures first, since they win on one frame.
    patterns: Vec<(MarkerKind, Matcher)>,
    position: Offset,
    frame: OpenFrame,
    scratch: Scratch,
}

/// The frame whose end has not come yet.
#[derive(Clone, Default)]
struct OpenFrame {
    cleaner: Cleaner,
    window: Window,
    /// An empty frame after a CR is the middle of a CRLF or a redraw, not a blank line.
    follows_return: bool,
    untested: bool,
    /// A match in a part of a long frame, kept until the frame is tested as a whole.
    found: Option<(MarkerKind, String)>,
    reported: Option<MarkerKind>,
}

impl Markers {
    /// `None` if there is nothing to watch for.
    pub fn new(wake: &[String], fail: &[String]) -> Result<Option<Self>, PatternError> {
        let mut patterns = Vec::new();
        for (kind, sources) in [(MarkerKind::Fail, fail), (MarkerKind::Wake, wake)] {
            for source in sources {
                patterns.push((kind, Matcher::new(&[source], Syntax::default())?));
            }
        }
        Ok((!patterns.is_empty()).then(|| Self {
            patterns,
            position: Offset::ZERO,
            frame: OpenFrame::default(),
            scratch: Scratch::default(),
        }))
    }

    /// The earliest match among the frames that `raw` ends. What follows a match is not consumed:
    /// feed again from its `end`. If `offset` jumps, the unfinished frame is dropped.
    pub fn feed(&mut self, offset: Offset, raw: &[u8]) -> Option<MarkerMatch> {
        if offset != self.position {
            self.frame = OpenFrame::default();
            self.position = offset;
        }
        raw.chunks(LARGEST_READ).find_map(|chunk| self.feed_chunk(chunk))
    }

    /// Whether an unfinished frame has changed since it was last tested.
    pub fn has_untested(&self) -> bool {
        self.frame.untested
    }

    /// Tests the unfinished frame as if it had ended. Having matched, it can match again only to
    /// turn a wake into a failure.
    pub fn test_unfinished(&mut self) -> Option<MarkerMatch> {
        if !std::mem::take(&mut self.frame.untested) {
            return None;
        }
        self.test_frame()
    }

    pub fn kinds(&self) -> impl Iterator<Item = MarkerKind> {
        self.patterns.iter().map(|(kind, _)| *kind)
    }

    /// Drops the wake patterns and keeps the place in the stream.
    pub fn only_failures(mut self) -> Option<Self> {
        self.patterns.retain(|(kind, _)| *kind == MarkerKind::Fail);
        self.frame.found.take_if(|(kind, _)| *kind == MarkerKind::Wake);
        (!self.patterns.is_empty()).then_some(self)
    }

    fn feed_chunk(&mut self, mut raw: &[u8]) -> Option<MarkerMatch> {
        let first = self.frame.cleaner.end_of_split_return(raw).or_else(|| frame_ends(raw).next());
        if let Some(first) = first {
            self.extend_frame(&raw[..first]);
            if let Some(found) = self.end_frame(raw[first]) {
                return Some(found);
            }
            raw = &raw[first + 1..];
        }
        if let Some(last) = frame_ends(raw).next_back() {
            let found = self.search_frames(&raw[..=last]);
            let consumed =
                found.as_ref().map_or(last + 1, |found| to_usize(found.end - self.position));
            self.position += consumed as u64;
            self.frame.follows_return = raw[consumed - 1] != b'\n';
            if found.is_some() {
                return found;
            }
            raw = &raw[consumed..];
        }
        self.extend_frame(raw);
        None
    }

    fn extend_frame(&mut self, raw: &[u8]) {
        let frame = &mut self.frame;
        let len_before = frame.window.text.len();
        frame.cleaner.push(raw, &mut frame.window.text);
        frame.untested |= frame.window.text.len() > len_before || raw.contains(&BACKSPACE);
        self.position += raw.len() as u64;
        if frame.window.is_full() {
            self.test_window(false);
            self.frame.window.slide();
        }
    }

    fn end_frame(&mut self, terminator: u8) -> Option<MarkerMatch> {
        self.position += 1;
        self.frame.cleaner.finish(&mut self.frame.window.text);
        let is_frame = !(self.frame.follows_return && self.frame.window.text.is_empty());
        let found = if is_frame { self.test_frame() } else { None };
        self.frame = OpenFrame { follows_return: terminator != b'\n', ..OpenFrame::default() };
        found
    }

    fn test_frame(&mut self) -> Option<MarkerMatch> {
        self.test_window(true);
        let reported = self.frame.reported;
        let (kind, line) = self.frame.found.take().filter(|(kind, _)| outranks(*kind, reported))?;
        self.frame.reported = Some(kind);
        Some(MarkerMatch { kind, line, end: self.position })
    }

    fn test_window(&mut self, at_frame_end: bool) {
        let OpenFrame { window, found, .. } = &mut self.frame;
        for (kind, matcher) in &self.patterns {
            if outranks(*kind, found.as_ref().map(|(kind, _)| *kind))
                && let Some(at) = window.first_end(matcher, at_frame_end)
            {
                *found = Some((*kind, quote(&window.text, at)));
            }
        }
    }

    /// Searches whole frames that start at the present position.
    fn search_frames(&mut self, raw: &[u8]) -> Option<MarkerMatch> {
        let (text, is_verbatim) = clean_frames(raw, &mut self.scratch);
        let bytes = text.as_bytes();
        let mut earliest = None;
        let mut searched = text;
        for (kind, matcher) in &self.patterns {
            let mut raw_ends = frame_ends(raw);
            let mut from = 0;
            while let Some(at) = matcher.first_in_lines(searched, from) {
                let frame = line_start(bytes, at)..line_end(bytes, at);
                let raw_end = match is_verbatim {
                    true => frame.end,
                    false => raw_ends.nth(to_usize(count_lines(&bytes[from..frame.start])))?,
                };
                let follows_return = || {
                    let previous = frame_ends(&raw[..raw_end]).next_back();
                    previous.map_or(self.frame.follows_return, |at| raw[at] != b'\n')
                };
                if frame.is_empty() && follows_return() {
                    from = frame.end + 1;
                    continue;
                }
                searched = &text[..frame.start];
                let line = quote(&text[frame.clone()], at - frame.start);
                earliest = Some(MarkerMatch {
                    kind: *kind,
                    line,
                    end: self.position + (raw_end as u64 + 1),
                });
                break;
            }
        }
        earliest
    }
}

fn outranks(kind: MarkerKind, other: Option<MarkerKind>) -> bool {
    other.is_none_or(|other| (kind, other) == (MarkerKind::Fail, MarkerKind::Wake))
}

fn quote(frame: &str, around: usize) -> String {
    let latest_start = frame.len().saturating_sub(LONGEST_QUOTE);
    let start =
        frame.ceil_char_boundary(around.saturating_sub(LONGEST_QUOTE / 2).min(latest_start));
    frame[start..frame.floor_char_boundary(start + LONGEST_QUOTE)].to_owned()
}
