//! The fast search for the places where a secret may start.
//!
//! Each of up to eight values has one bit in some tables, which are looked up by half a byte, 64
//! bytes at a time. A general search for several strings takes twice as long, since it must go by
//! a value's first bytes, and needs a pattern for each place at which a colour could split those.

use crate::escape::ESC;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

/// How many values one search covers.
pub const GROUP: usize = u8::BITS as usize;
/// Which bytes of a value rule a block out. They lie apart, since a value may begin with a word.
const SPREAD: [usize; 4] = [0, 3, 7, 11];
const WIDTH: usize = 64;
const WINDOWS: usize = 8;
const BLOCK: usize = WINDOWS * WIDTH;
/// How far past a block's end the search reads.
const REACH: usize = 16;

/// For each half of a byte, the bits of the values that it fits.
type Table = [u8; 16];
type Block = [u8; BLOCK + REACH];

pub struct Starts {
    /// For the low halves of the bytes that `SPREAD` names.
    spread: [Table; 4],
    /// For the low halves of the first bytes.
    near: [Table; 4],
    first_high: Table,
}

impl Starts {
    /// `values` are at most a `GROUP`.
    pub fn of(values: &[Vec<u8>]) -> Self {
        let table = |depth: usize, shift: u8| -> Table {
            std::array::from_fn(|half| {
                let fits = |value: &Vec<u8>| {
                    value.get(depth).is_none_or(|byte| usize::from(byte >> shift & 15) == half)
                };
                values.iter().rev().fold(0, |bits, value| bits << 1 | u8::from(fits(value)))
            })
        };
        Self {
            spread: SPREAD.map(|depth| table(depth, 0)),
            near: std::array::from_fn(|depth| table(depth, 0)),
            first_high: table(0, 4),
        }
    }

    /// Calls `visit` with a place and a value's index for every start, and for some that are none.
    pub fn each_in(&self, raw: &[u8], mut visit: impl FnMut(usize, usize)) {
        let level = Level::new();
        let mut found = Found { values: [[0; WIDTH]; WINDOWS], places: [0; WINDOWS] };
        let mut at = 0;
        while at < raw.len() {
            let mut padded: Block;
            let block = match raw[at..].first_chunk() {
                Some(block) => block,
                None => {
                    // Anything may follow the last bytes, as it may follow an escape.
                    padded = [ESC; _];
                    padded[..raw.len() - at].copy_from_slice(&raw[at..]);
                    &padded
                }
            };
            let windows = dispatch!(level, simd => self.search(simd, block, &mut found));
            for window in ones(windows) {
                for place in ones(found.places[window]) {
                    let start = at + window * WIDTH + place;
                    let values = ones(found.values[window][place].into());
                    values.filter(|_| start < raw.len()).for_each(|value| visit(start, value));
                }
            }
            at += BLOCK;
            // After one escape, the next block is likely to have some too.
            if memchr::memchr(ESC, block).is_none() {
                at += dispatch!(level, simd => self.skip(simd, raw.get(at..).unwrap_or_default()));
            }
        }
    }

    /// The length of the first blocks that have neither an escape nor the start of a value.
    #[inline(always)]
    fn skip<S: Simd>(&self, simd: S, raw: &[u8]) -> usize {
        let mut at = 0;
        while let Some(block) = raw[at..].first_chunk() {
            let mut any = escapes(simd, load(simd, block, WINDOWS - 1, REACH));
            for window in 0..WINDOWS {
                let bytes = load(simd, block, window, 0);
                // Shifting two loads is quicker than a load for each byte that counts.
                let (low, next) = (bytes & 15, load(simd, block, window, REACH) & 15);
                let halves = [
                    low,
                    low.slide_within_blocks::<{ SPREAD[1] }>(next),
                    low.slide_within_blocks::<{ SPREAD[2] }>(next),
                    low.slide_within_blocks::<{ SPREAD[3] }>(next),
                ];
                let mut fits = u8x64::splat(simd, u8::MAX);
                for (table, halves) in self.spread.iter().zip(halves) {
                    fits &= look_up(simd, table, halves);
                }
                any |= fits | escapes(simd, bytes);
            }
            if !any.simd_eq(0).all_true() {
                break;
            }
            at += BLOCK;
        }
        at
    }

    /// A value fits as far as the first escape, after which it may go on anywhere. Returns a bit for
    /// each window that has a start.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, block: &Block, found: &mut Found) -> u64 {
        let mut windows = 0;
        for window in 0..WINDOWS {
            let mut fits = u8x64::splat(simd, u8::MAX);
            for depth in (1..self.near.len()).rev() {
                let bytes = load(simd, block, window, depth);
                fits = fits & look_up(simd, &self.near[depth], bytes & 15) | escapes(simd, bytes);
            }
            let bytes = load(simd, block, window, 0);
            fits &= look_up(simd, &self.near[0], bytes & 15);
            fits &= look_up(simd, &self.first_high, bytes >> 4);
            found.values[window] = fits.to_array();
            found.places[window] = !fits.simd_eq(0).to_bitmask();
            windows |= u64::from(found.places[window] != 0) << window;
        }
        windows
    }
}

/// The starts in one block. Noting them has no branch, which would often be mispredicted.
#[repr(align(64))]
struct Found {
    /// For each place of each window, a bit for each value.
    values: [[u8; WIDTH]; WINDOWS],
    /// For each window, a bit for each place that has any.
    places: [u64; WINDOWS],
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &Block, window: usize, depth: usize) -> u8x64<S> {
    u8x64::from_slice(simd, &block[window * WIDTH + depth..][..WIDTH])
}

#[inline(always)]
fn escapes<S: Simd>(simd: S, bytes: u8x64<S>) -> u8x64<S> {
    bytes.simd_eq(ESC).select(u8x64::splat(simd, u8::MAX), u8x64::splat(simd, 0))
}

#[inline(always)]
fn look_up<S: Simd>(simd: S, table: &Table, halves: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::from_slice(simd, table)).swizzle_dyn_within_blocks(halves)
}

fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
