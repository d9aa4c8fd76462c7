//! Generators of awkward output.

pub use crate::memory::Memory;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

pub fn config() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn output() -> impl Strategy<Value = Vec<u8>> {
    const TOKENS: &[&[u8]] = &[
        b"a",
        b"b",
        b"ab",
        b"A",
        b" ",
        b"a b",
        b"\n",
        b"\n",
        b"\n",
        b"\r",
        b"\r\n",
        b"\x1b[31m",
        b"\x1b[",
        b"\x1b",
        b"\x1b]0;t",
        b"\x07",
        b"\x1b\\",
        b"\x1b(B",
        b"\x1b[2A",
        b"\xc3\xa9",
        b"\xf0\x9f\x98\x80",
        b"\xe2\x82",
        b"\xff",
        b"\xa9",
        b"\0",
        b"\x08",
    ];
    prop::collection::vec(prop::sample::select(TOKENS), 0..80).prop_map(|tokens| tokens.concat())
}

pub fn numbers(last: u32) -> String {
    (1..=last).map(|n| format!("{n}\n")).collect()
}

pub fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}
