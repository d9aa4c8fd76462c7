//! `xlog --grep` beside GNU grep, on generated plain text, patterns and flags.

use crate::support::World;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

const ATOMS: &[&str] =
    &["a", "b", "A", "é", " ", "-", ".", r"\.", "[ab]", "[^a]", "[0-9]", "(ab)", "(a|b1)"];

fn text() -> impl Strategy<Value = String> {
    "(([aabbAB1_éÉ .-]|ab){0,8}\n){0,20}[ab]{0,2}"
}

/// In the syntax that `grep -E` and the regex crate share.
fn pattern() -> impl Strategy<Value = String> {
    let repeated = (select(ATOMS), select(&["", "", "", "*", "+", "?", "{2}"][..]));
    let middle = prop::collection::vec(repeated.prop_map(|(atom, n)| [atom, n].concat()), 0..4);
    (select(&["", "", "^"][..]), middle, select(&["", "", "$"][..]))
        .prop_map(|(start, middle, end)| [start, &middle.concat(), end].concat())
}

/// The arguments that follow `--grep`, or grep's `-e`.
fn search() -> impl Strategy<Value = String> {
    let flags = &["-i", "-v", "-w", "-n", "-c", "-o", "-m 2", "-A 1", "-B 2", "-C 1"][..];
    let syntax = select(&["-E", "-E", "-E", "-F"][..]);
    (prop::collection::vec(pattern(), 1..3), syntax, subsequence(flags, 0..4))
        .prop_filter("a known difference", |(patterns, syntax, flags)| {
            !is_known_to_differ(patterns, syntax, flags)
        })
        .prop_map(|(patterns, syntax, flags)| {
            format!("'{}' {syntax} {}", patterns.join("' -e '"), flags.join(" "))
        })
}

fn is_known_to_differ(patterns: &[String], syntax: &str, flags: &[&str]) -> bool {
    let (is_regex, has) = (syntax == "-E", |flag| flags.contains(&flag));
    let repeats = patterns.concat().matches(['*', '+', '?']).count();
    let may_be_empty = |pattern: &String| regex::Regex::new(pattern).unwrap().is_match("");
    // grep then exits without reading, and so prints no count.
    has("-v") && patterns.concat().is_empty()
        // Of the matches at one place, grep takes the longest and xlog the first.
        || has("-o") && is_regex && (patterns.len() > 1 || repeats > 1)
        // grep shortens a match that is not a word, but never to nothing.
        || has("-w") && is_regex && patterns.iter().any(may_be_empty)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 25,
        max_shrink_iters: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn xlog_agrees_with_gnu_grep_on_plain_text(
        text in text(),
        searches in prop::collection::vec(search(), 1..20),
    ) {
        let world = World::new();
        world.write("text", text);
        world.run("cat text");
        for search in searches {
            let grep = world.sh(&format!("grep text -e {search}"));
            world.sh(&format!("xlog last --grep {search}")).prints(grep.stdout).exits(grep.status);
        }
    }
}
