//! For any text that the parser understands, bash runs and writes what the parser saw.
//!
//! `SEEDS=0..100000 cargo test -p xjob-policy --test against_bash` tries more texts.
#![cfg(target_os = "linux")]

mod compare;
mod generate;
mod stubs;

use generate::Generator;
use std::ops::Range;
use std::sync::Mutex;
use stubs::Stubs;
use xjob_policy::syntax::parse;

/// A stub cannot run while another thread's new child still holds it open for writing.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

fn chosen_seeds() -> Option<Range<u64>> {
    let seeds = std::env::var("SEEDS").ok()?;
    let (first, end) = seeds.split_once("..")?;
    Some(first.parse().ok()?..end.parse().ok()?)
}

#[test]
fn bash_does_what_the_parser_saw() {
    let _turn = ONE_AT_A_TIME.lock();
    let (stubs, seeds) = (Stubs::new().unwrap(), chosen_seeds().unwrap_or(0..600));
    let (mut understood, mut straight, mut differences) = (0, 0, Vec::new());
    for seed in seeds.clone() {
        let text = Generator::text(seed);
        let script = parse(&text, 0);
        if script.doubt.is_some() {
            continue;
        }
        let observed = stubs.run(&text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        understood += 1;
        straight += usize::from(compare::is_straight(&text, &observed));
        let difference = compare::difference(&text, &script, &observed);
        differences.extend(difference.map(|what| format!("seed {seed}, {text:?}: {what}")));
    }
    let all = seeds.count();
    println!("{all} texts, {understood} understood, {straight} of those without a branch");
    differences.sort_by_key(String::len);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(understood > all / 2 && straight > all / 5, "too few texts were compared");
}

#[test]
fn a_wrong_reading_is_noticed() {
    let _turn = ONE_AT_A_TIME.lock();
    let stubs = Stubs::new().unwrap();
    for (run, read, expected) in [
        ("aa; bb", "aa", "bash ran [\"bb\"]"),
        ("aa; zz", "aa", "bash ran [\"zz\"]"),
        ("aa; :", "aa", "bash ran [\":\"]"),
        ("aa p q", "aa 'p q'", "bash ran [\"aa\", \"p\", \"q\"]"),
        ("aa $v", "aa \"$v\"", "bash ran [\"aa\", \"1\", \"q\"]"),
        ("no; aa", "no && aa", "bash ran [\"aa\"]"),
        ("aa >o", "aa <o", "bash wrote \"o\""),
        ("aa >>p", "aa", "bash wrote \"p\""),
        ("aa", "aa; bb", "bash did not run \"bb\""),
        ("aa & aa", "aa", "bash ran 2 commands"),
    ] {
        let difference = compare::difference(run, &parse(read, 0), &stubs.run(run).unwrap());
        assert_eq!(difference.as_deref(), Some(expected));
    }
}
