//! Real output that has been cut, interleaved and garbled.

use crate::invariants::check;
use crate::memory::Memory;
use crate::samples;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use std::sync::LazyLock;
use xjob_digest::Ending;

static LOGS: LazyLock<Vec<Vec<u8>>> =
    LazyLock::new(|| samples::all().into_iter().map(|it| it.bytes).collect());

fn lines(log: &[u8]) -> Vec<&[u8]> {
    log.split_inclusive(|&byte| byte == b'\n').collect()
}

fn log() -> impl Strategy<Value = Vec<u8>> {
    any::<Index>().prop_map(|index| index.get(&LOGS).clone())
}

fn cut() -> impl Strategy<Value = Vec<u8>> {
    (log(), any::<[Index; 2]>()).prop_map(|(log, ends)| {
        let [one, other] = ends.map(|end| end.index(log.len() + 1));
        log[one.min(other)..one.max(other)].to_vec()
    })
}

fn interleaved() -> impl Strategy<Value = Vec<u8>> {
    (log(), log(), prop::collection::vec(1..12_usize, 400)).prop_map(|(one, other, turns)| {
        let mut sources = [lines(&one).into_iter(), lines(&other).into_iter()];
        let turns = turns.into_iter().enumerate();
        turns
            .flat_map(|(turn, len)| sources[turn % 2].by_ref().take(len).collect::<Vec<_>>())
            .flatten()
            .copied()
            .collect()
    })
}

fn garbled() -> impl Strategy<Value = Vec<u8>> {
    (log(), prop::collection::vec(any::<(Index, Index, u8)>(), 1..20)).prop_map(|(log, edits)| {
        let mut lines: Vec<Vec<u8>> = lines(&log).into_iter().map(<[u8]>::to_vec).collect();
        for (line, place, byte) in edits {
            let (index, other) = (line.index(lines.len()), place.index(lines.len()));
            let at = place.index(lines[index].len() + 1);
            match byte % 5 {
                0 => lines[index].clear(),
                1 => lines.insert(index, lines[other].clone()),
                2 => lines.swap(index, other),
                3 => lines[index].insert(at, byte),
                _ => lines[index].truncate(at),
            }
        }
        lines.concat()
    })
}

proptest! {
    #![proptest_config(Config { cases: 1_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_log_keeps_to_its_size_and_claims_no_more_than_it_shows(
        bytes in prop_oneof![log(), cut(), interleaved(), garbled()],
        ending in prop::sample::select(&[Ending::Running, Ending::Passed, Ending::Failed, Ending::Cut]),
        size in prop_oneof![0..600_u64, 0..12_000_u64],
        read in prop::option::weighted(0.2, any::<Index>()),
        gap in prop::option::weighted(0.2, any::<(Index, u8)>()),
    ) {
        let unread_from = read.map_or(0, |read| read.index(bytes.len() + 1));
        let gap = gap.map_or(0..0, |(start, len)| {
            let start = start.index(bytes.len() + 1);
            start..(start + usize::from(len)).min(bytes.len())
        });
        check(&Memory::new(bytes).with_gap(gap), unread_from as u64, ending, size);
    }
}
