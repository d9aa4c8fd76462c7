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
/// How many bytes of each it goes by.
const PROBES: usize = 4;
/// No probe is further into a value than this.
const REACH: usize = 15;
const WIDTH: usize = 64;
/// How much output is searched in one way.
const BLOCK: usize = WINDOWS * WIDTH;
const WINDOWS: usize = 32;

/// For each half of a byte, the bits of the values that it fits.
type Table = [u8; 16];
type Block = [u8; BLOCK + REACH];

pub struct Starts {
    /// For output with no escape. The probes lie far apart, since a value may begin with a word.
    spread: [(usize, Table); PROBES],
    /// For other output: the low halves of the first bytes, and the high half of the very first.
    near: [Table; PROBES],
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
        let shortest = values.iter().map(Vec::len).min().unwrap_or(0).clamp(PROBES, REACH + 1);
        let depths = std::array::from_fn(|probe| probe * (shortest - 1) / (PROBES - 1));
        Self {
            spread: depths.map(|depth| (depth, table(depth, 0))),
            near: std::array::from_fn(|depth| table(depth, 0)),
            first_high: table(0, 4),
        }
    }

    /// Calls `visit` with a place and a value's index for every start, and for some that are none.
    pub fn each_in(&self, raw: &[u8], mut visit: impl FnMut(usize, usize)) {
        let level = Level::new();
        let mut found = Found { values: [[0; WIDTH]; WINDOWS], places: [0; WINDOWS] };
        for at in (0..raw.len()).step_by(BLOCK) {
            let rest = &raw[at..];
            let mut padded: Block;
            let block = match rest.first_chunk() {
                Some(block) => block,
                None => {
                    // Anything may follow the last bytes, as it may follow an escape.
                    padded = [ESC; _];
                    padded[..rest.len()].copy_from_slice(rest);
                    &padded
                }
            };
            let windows = dispatch!(level, simd => {
                match memchr::memchr(ESC, block) {
                    None => self.search_plain(simd, block, &mut found),
                    Some(_) => self.search(simd, block, &mut found),
                }
                found.windows()
            });
            for window in ones(windows) {
                for place in ones(found.places[window]) {
                    let start = at + window * WIDTH + place;
                    let values = ones(found.values[window][place].into());
                    values.filter(|_| start < raw.len()).for_each(|value| visit(start, value));
                }
            }
        }
    }

    #[inline(always)]
    fn search_plain<S: Simd>(&self, simd: S, block: &Block, found: &mut Found) {
        let probes = self.spread.map(|(depth, table)| (depth.min(REACH), table));
        for window in 0..WINDOWS {
            let mut fits = u8x64::splat(simd, u8::MAX);
            for (depth, table) in &probes {
                fits &= look_up(simd, table, load(simd, block, window, *depth) & 15);
            }
            found.note(window, fits);
        }
    }

    /// A value fits as far as the first escape, after which it may go on anywhere.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, block: &Block, found: &mut Found) {
        let (all, none) = (u8x64::splat(simd, u8::MAX), u8x64::splat(simd, 0));
        for window in 0..WINDOWS {
            let mut fits = all;
            for depth in (1..PROBES).rev() {
                let bytes = load(simd, block, window, depth);
                fits &= look_up(simd, &self.near[depth], bytes & 15);
                fits |= bytes.simd_eq(ESC).select(all, none);
            }
            let bytes = load(simd, block, window, 0);
            fits &= look_up(simd, &self.near[0], bytes & 15);
            found.note(window, fits & look_up(simd, &self.first_high, bytes >> 4));
        }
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

impl Found {
    #[inline(always)]
    fn note<S: Simd>(&mut self, window: usize, fits: u8x64<S>) {
        self.values[window] = fits.to_array();
        self.places[window] = !fits.simd_eq(0).to_bitmask();
    }

    #[inline(always)]
    fn windows(&self) -> u64 {
        self.places.iter().enumerate().fold(0, |all, (at, &it)| all | u64::from(it != 0) << at)
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &Block, window: usize, depth: usize) -> u8x64<S> {
    u8x64::from_slice(simd, &block[window * WIDTH + depth..][..WIDTH])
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
