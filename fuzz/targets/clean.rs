//! The escape cleaner, and the pages, markers and previews that are built on it.
#![no_main]

#[path = "../../crates/text/tests/text/memory.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod memory;

use memory::Memory;
use std::sync::LazyLock;
use xjob_text::*;

/// Stands for a run about as long as the cap on a sequence, which mutation would be slow to grow.
const LONG_RUN: u8 = 0xfe;

static MARKERS: LazyLock<Markers> =
    LazyLock::new(|| Markers::new(&["^$".into(), "b$".into()], &["^a.".into()]).unwrap().unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [piece, size, rest @ ..] = input else { return };
    let raw = rest.splitn(2, |&byte| byte == LONG_RUN).collect::<Vec<_>>().join(&[b'0'; 4085][..]);
    // Small pieces of a long run would cost the time of a thousand other inputs.
    let piece = usize::from(*piece) + 1 + raw.len().saturating_sub(rest.len()) / 8;
    let text = clean(&raw);
    is_clean_line_by_line(&raw, &text);
    is_the_same_in_pieces(&raw, &text, piece);
    assert_eq!(matches(&raw, piece), matches(&raw, raw.len()), "markers depend on the split");
    previews_fit(&raw, *size);
});

fn is_clean_line_by_line(raw: &[u8], text: &str) {
    assert!(!text.contains(['\x1b', '\r']), "an escape or a CR is left");
    assert_eq!(count_lines(text.as_bytes()), count_lines(raw), "a line end was lost or made");
    let lines: String = raw.split_inclusive(|&byte| byte == b'\n').map(clean).collect();
    assert_eq!(lines, text, "a line depends on another");
    if !String::from_utf8_lossy(raw).contains(|c: char| c.is_control() && c != '\n' && c != '\t') {
        assert_eq!(text, String::from_utf8_lossy(raw), "plain text was changed");
    }
}

fn is_the_same_in_pieces(raw: &[u8], text: &str, piece: usize) {
    let log = Memory { largest_read: piece, ..Memory::new(raw) };
    assert_eq!(log.clean(log.span()), text, "clean text depends on the split");
    let log = Memory::new(raw);
    let (mut rest, mut pages) = (log.span(), String::new());
    while !rest.is_empty() {
        let end = page_end(&log, rest.clone(), piece as u64, PageOf::Clean).unwrap();
        assert!(rest.start < end && end <= rest.end, "a page is empty or too long");
        pages += &log.clean(rest.start..end);
        rest.start = end;
    }
    assert_eq!(pages, text, "pages do not join up");
}

/// Where the quote of a long frame is cut is not promised, so only its kind and end are compared.
fn matches(raw: &[u8], piece: usize) -> Vec<(MarkerKind, Offset)> {
    let (mut markers, mut at, mut all) = (MARKERS.clone(), 0, Vec::new());
    while at < raw.len() {
        let end = raw.len().min(at + piece);
        let found = markers.feed(Offset(at as u64), &raw[at..end]);
        at = found.as_ref().map_or(end, |found| found.end.0 as usize);
        all.extend(found.map(|found| (found.kind, found.end)));
    }
    all
}

fn previews_fit(raw: &[u8], choice: u8) {
    let log = Memory::new(raw);
    let (excerpt, failed) = match choice % 4 {
        0 => (Excerpt::Head, false),
        1 => (Excerpt::Tail, false),
        other => (Excerpt::Smart, other == 2),
    };
    let size = u64::from(choice / 4).pow(2) / 4;
    let shown = preview(&log, log.span(), &PreviewRequest { size, excerpt, failed }).unwrap();
    assert!(shown.text.len() as u64 <= size, "a preview is over its size");
    let is_harmful = |c: char| c.is_control() && c != '\n' && c != '\t';
    assert!(!shown.text.contains(is_harmful), "a preview has a control character");
}
