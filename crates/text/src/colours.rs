//! The fast way to clean the commonest output: text with nothing in it but colours and CRLFs.
//!
//! It takes 64 bytes at a time, as masks with a bit for each byte, so that it has no branch that
//! depends on where the colours are.

use crate::escape::ESC;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x16, u8x16, u8x64};

const WIDTH: usize = 64;

/// What becomes of a CR.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    /// Only one before an LF is understood.
    Dropped,
    EndLines,
}

/// `raw` without its `ESC [` sequences. `None` if it has other sequences, a redraw or bad UTF-8.
pub fn strip<'a>(raw: &[u8], returns: Returns, room: &'a mut Vec<u8>) -> Option<&'a str> {
    strip_at(Level::new(), raw, returns, room)
}

fn strip_at<'a>(
    level: Level,
    raw: &[u8],
    returns: Returns,
    room: &'a mut Vec<u8>,
) -> Option<&'a str> {
    room.resize(room.len().max(raw.len() + 2 * WIDTH), 0);
    let len = dispatch!(level, simd => copy_text(simd, raw, returns, room))?;
    simdutf8::basic::from_utf8(room.get(..len)?).ok()
}

/// What the last byte before a chunk was. Each is 0 or 1.
#[derive(Default)]
struct Before {
    escape: u64,
    open_sequence: u64,
    final_byte: u64,
    dropped_return: u64,
}

#[inline(always)]
fn copy_text<S: Simd>(simd: S, raw: &[u8], returns: Returns, room: &mut [u8]) -> Option<usize> {
    let (chunks, rest) = raw.as_chunks::<WIDTH>();
    // The zeroes also show up a sequence that the end cuts short.
    let mut last = [0; WIDTH];
    last[..rest.len()].copy_from_slice(rest);
    let (mut before, mut len) = (Before::default(), 0);
    for chunk in chunks.iter().chain([&last]) {
        let mut bytes = u8x64::from_slice(simd, chunk);
        if returns == Returns::EndLines {
            bytes = bytes.simd_eq(b'\r').select(u8x64::splat(simd, b'\n'), bytes);
        }
        let kept = text_in(bytes, &mut before)?;
        // Most processors pack sixteen bytes in one step, and more only with effort.
        for (position, part) in bytes.as_array().as_chunks::<16>().0.iter().enumerate() {
            let kept = kept >> (16 * position) & 0xffff;
            let text = u8x16::from_slice(simd, part).compress(mask8x16::from_bitmask(simd, kept));
            text.store_slice(room.get_mut(len..len + 16)?);
            len += kept.count_ones() as usize;
        }
    }
    len.checked_sub(WIDTH - rest.len())
}

#[inline(always)]
fn text_in<S: Simd>(bytes: u8x64<S>, before: &mut Before) -> Option<u64> {
    let escapes = bytes.simd_eq(ESC).to_bitmask();
    let returns = bytes.simd_eq(b'\r').to_bitmask();
    let parameters = (bytes & 0xe0).simd_eq(0x20).to_bitmask();
    // A move to the right (C) or to a column (G) changes the text, so it takes the slower way.
    let moves = (bytes | 0x04).simd_eq(b'G').to_bitmask();
    let finals = (bytes - 0x40).simd_lt(0x3f).to_bitmask() & !moves;
    let continuations = (bytes & 0xc0).simd_eq(0x80).to_bitmask();

    let openers = escapes << 1 | before.escape;
    // A bit added at the start of a run of ones clears the run, and sets the bit after it.
    let (sum, overflows) = parameters.overflowing_add(openers << 1 | before.open_sequence);
    let ends = sum & !parameters;
    let dropped = escapes | openers | parameters & !sum | ends | returns;
    let strange = openers & !bytes.simd_eq(b'[').to_bitmask()
        | ends & !finals
        | (returns << 1 | before.dropped_return) & !bytes.simd_eq(b'\n').to_bitmask()
        // Two halves of a character must not be joined.
        | (ends << 1 | before.final_byte) & continuations;
    *before = Before {
        escape: escapes >> 63,
        open_sequence: openers >> 63 | u64::from(overflows),
        final_byte: ends >> 63,
        dropped_return: returns >> 63,
    };
    // A sequence that fills a chunk may pass the length at which one is given up.
    (strange == 0 && parameters & !sum != u64::MAX).then_some(!dropped)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const USUAL: [&str; 8] = [
        "\x1b[0m",
        "\x1b[38;5;208m",
        "\x1b[K",
        "\r\n",
        "\n",
        "0123 ;[m",
        "é✓",
        "some more words, ",
    ];
    const STRANGE: [&[u8]; 9] = [
        b"\x1b",
        b"\x1b[",
        b"\x1b[1",
        b"\r",
        b"\x1b]0;t",
        b"\x7f",
        b"\xe2",
        b"\x9c\x93",
        &[b'1'; 4200],
    ];

    /// The best that the processor has, and each lesser one.
    fn levels() -> Vec<Level> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let lesser = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
        #[cfg(not(target_arch = "x86_64"))]
        let lesser = [None];
        [best, Level::baseline()].into_iter().chain(lesser.into_iter().flatten()).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..Default::default() })]

        #[test]
        fn it_gives_the_cleaners_text_or_leaves_the_block_to_it(
            usual in prop::collection::vec(prop::sample::select(&USUAL[..]), 0..60),
            strange in prop::collection::vec(prop::sample::select(&STRANGE[..]), 0..3),
            place in any::<prop::sample::Index>(),
        ) {
            let mut raw = usual.concat().into_bytes();
            let at = place.index(raw.len() + 1);
            raw.splice(at..at, strange.concat());
            let by_frame = raw.split(|&byte| byte == b'\r').map(crate::clean).collect::<Vec<_>>();
            for (returns, text) in [(Returns::Dropped, crate::clean(&raw)), (Returns::EndLines, by_frame.join("\n"))] {
                for level in levels() {
                    match strip_at(level, &raw, returns, &mut Vec::new()) {
                        Some(stripped) if crate::controls::any_in(stripped.as_bytes()) => prop_assert!(!strange.is_empty()),
                        Some(stripped) => prop_assert_eq!(stripped, &text),
                        None => prop_assert!(!strange.is_empty()),
                    }
                }
            }
        }
    }
}
