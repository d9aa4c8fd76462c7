//! Finds the control characters that clean text does not keep: all except the tab and the LF.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

const WIDTH: usize = 64;
/// The first byte of the controls U+0080 to U+009F, and also of some signs such as `°`.
const C1_LEAD: u8 = 0xc2;

pub fn is_unwanted(c: char) -> bool {
    c.is_control() && c != '\t' && c != '\n'
}

/// Whether some character is unwanted, as ESC and CR are too. This decides whether a block can be
/// used as it is, so it takes 64 bytes at a time.
#[inline]
pub fn any_in(text: &[u8]) -> bool {
    let whole_chunks = text.len() - text.len() % WIDTH;
    whole_chunks > 0 && dispatch!(Level::new(), simd => any_in_chunks(simd, text))
        || (whole_chunks..text.len()).any(|at| starts_at(text, at))
}

#[inline(always)]
fn any_in_chunks<S: Simd>(simd: S, text: &[u8]) -> bool {
    for (index, chunk) in text.as_chunks::<WIDTH>().0.iter().enumerate() {
        let bytes = u8x64::from_slice(simd, chunk);
        let below_space = bytes.simd_lt(b' ') & (bytes - b'\t').simd_gt(b'\n' - b'\t');
        let mut suspects =
            (below_space | bytes.simd_eq(0x7f) | bytes.simd_eq(C1_LEAD)).to_bitmask();
        while suspects != 0 {
            if starts_at(text, index * WIDTH + suspects.trailing_zeros() as usize) {
                return true;
            }
            suspects &= suspects - 1;
        }
    }
    false
}

#[inline(always)]
fn starts_at(text: &[u8], at: usize) -> bool {
    matches!(text[at..], [0..b'\t' | 0x0b..b' ' | 0x7f, ..] | [C1_LEAD, 0x80..0xa0, ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_control_is_found_at_every_position_and_nothing_else_is() {
        for c in '\0'..'\u{200}' {
            for at in [0, 1, 62, 63, 64, 127, 128, 140] {
                for after in [0, 70] {
                    let text = format!("{}{c}{}", "a".repeat(at), "°".repeat(after));
                    assert_eq!(any_in(text.as_bytes()), is_unwanted(c), "{c:?} at {at}");
                }
            }
        }
    }
}
