//! What a digest adds to a usual test run, and what one of a huge log takes.

use crate::Result;
use crate::bench::{self, Bench};
use crate::corpus::Style;
use crate::race::{Race, verdict};
use std::fs::{self, File};

const SAMPLE: &str = include_str!("../../crates/digest/tests/samples/pytest/fail_verbose.log");
const PASSING_TESTS: usize = 500;
const TARGET_MIB: f64 = 32.0;

pub fn run(bench: &Bench) -> Result {
    let (start, end) =
        SAMPLE.split_at(SAMPLE.find("tests/test_cart.py::").ok_or("no test is named")?);
    let passes = (0..PASSING_TESTS)
        .map(|it| format!("tests/test_stock.py::test_level[{it}] PASSED{:30}[ 50%]\n", ""));
    fs::write(bench.file("start"), start)?;
    fs::write(bench.file("end"), passes.collect::<String>() + end)?;
    fs::write(bench.file("tests"), "cat start \"$@\" end\n")?;

    println!("  a verbose pytest run of {PASSING_TESTS} passing tests and 6 failing");
    let lap = |excerpt: &'static str| {
        let mut xrun = bench.tool("xrun", &["-p", "agent", "--excerpt", excerpt, "sh", "tests"]);
        move || Ok(bench::run(&mut xrun)?.took)
    };
    let race = Race::new(bench, 200).enter("xrun, with a digest", lap("digest"));
    race.enter("xrun --excerpt tail", lap("tail")).most_added_ms(3.0).run()?;
    bench.forget_jobs()?;

    let corpus = bench.corpus(Style::Plain)?;
    // The counts then disagree, so the whole log is searched for the failure that is missing.
    for (label, edit) in [
        ("whose failures add up", ""),
        ("with one failure unaccounted for", "s/6 failed/7 failed/"),
    ] {
        println!("  {} of output in a pytest run {label}", bench.size());
        let job = format!("cat start {corpus}; sed '{edit}' end");
        bench::run(&mut bench.tool("xrun", &["-p", "agent", "--bg-after", "never", &job]))?;
        File::open(bench.last_log()?)?.sync_all()?;
        let mut xlog = bench.tool("xlog", &["--failures"]);
        if !bench::run(&mut xlog)?.stdout.contains("test_reserve_unknown") {
            return Err("the digest does not name the failures".into());
        }
        if let Some(mut timed) = bench.peer("time", &["-f", "%M", "-o", "xlog.kib"]) {
            bench::run(timed.arg(xlog.get_program()).args(xlog.get_args()))?;
            let mib = crate::memory::read_mib(bench, "xlog.kib")?;
            crate::memory::print(
                "its peak memory",
                mib,
                &verdict(mib < TARGET_MIB, &format!("{TARGET_MIB} MiB")),
            );
        }
        let race = Race::new(bench, 7).enter("xlog --failures", || Ok(bench::run(&mut xlog)?.took));
        race.most_ms(1_000.0, None).run()?;
        bench.forget_jobs()?;
    }
    Ok(())
}
