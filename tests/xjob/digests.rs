//! Digests, on the test runners and compilers that every machine with these tests has.

use crate::support::{World, assert_has, json};
use xjob_test_runner::{needs, needs_that};

pub const UNITTEST: &str = "python3 -B -m unittest";

/// A suite whose tests fail while a file of their name exists. Its verbose output is over 1 KiB.
pub fn shop(broken: &[&str]) -> World {
    needs("python3");
    let world = World::new();
    let test = |name: &str| {
        format!("    def test_{name}(self):\n        self.assertEqual(price('{name}'), 1)\n")
    };
    let names = ["tax", "total"]
        .map(String::from)
        .into_iter()
        .chain((0..20).map(|it| format!("item_{it}")));
    let price = "def price(name):\n    return 2 if os.path.exists(name) else 1\n";
    let tests: String = names.map(|name| test(&name)).collect();
    world.write(
        "test_shop.py",
        format!("import os, unittest\n{price}class Shop(unittest.TestCase):\n{tests}"),
    );
    broken.iter().for_each(|name| world.write(name, ""));
    world
}

#[test]
fn an_agent_gets_the_failures_and_the_way_to_the_rest() {
    let world = shop(&["tax", "total"]);
    world.write("Makefile", format!("test:\n\t@{UNITTEST} -v\n"));
    let ran = world.sh("xrun make test").exits(2).shows("unittest: 2 failed, 20 passed in ");
    let ran = ran
        .shows("[1] AssertionError: 2 != 1\n  test_shop.py:6 Shop.test_tax\n")
        .shows(":8 Shop.test_total");
    let id = world.report("last")["id"].as_str().unwrap().to_owned();
    ran.hides("test_item_3").says(format!("`xlog {id} --failure 1`"));
    world
        .sh("xlog --failure 1")
        .ok()
        .shows("FAIL: test_tax")
        .shows("FAIL: test_total")
        .hides("... ok");
    world.sh("xlog --failure 2").exits(2).says("they run from 1 to 1");
    world.sh("xrun --excerpt smart make test").exits(2).shows("test_item_3").hides("[1]");
    world.sh("xrun make test 2>&1 | cat").shows("test_item_3").hides("[1]");
    world.sh("xlog --failures | cat").ok().shows("[1] AssertionError");
    world
        .sh("xrun seq 2000 >/dev/null; xlog --failures")
        .exits(1)
        .prints("")
        .says("no test runner");
}

#[test]
fn short_output_is_whole_and_a_pass_is_its_counts() {
    let world = shop(&[]);
    world.sh(&format!("xrun {UNITTEST}")).ok().shows("Ran 22 tests").says_nothing();
    let ran = world.sh(&format!("xrun {UNITTEST} -v")).ok().says("digest of ");
    assert!(
        ran.stdout.starts_with("unittest: 22 passed in ") && ran.lines().len() == 1,
        "{}",
        ran.stdout
    );
}

#[test]
fn the_report_has_the_diagnostics_and_what_is_new_and_fixed() {
    let world = shop(&["tax"]);
    let digest = |arguments: &str| {
        world.sh(&format!("xrun --json {UNITTEST} {arguments}")).json()["digest"].clone()
    };
    let first = digest("");
    assert_has(
        &first,
        json!({ "tools": ["unittest"], "passed": 21, "failed": 1, "skipped": 0, "complete": true, "new": [] }),
    );
    let expected = json!({
        "tool": "unittest", "severity": "error", "test": "test_shop.Shop.test_tax", "file": "test_shop.py",
        "line": 6, "column": null, "message": "AssertionError: 2 != 1",
    });
    assert_has(&first["diagnostics"][0], expected.clone());
    world.sh("xlog --failures --json").ok().reports(expected);
    let [from, to] = [0, 1].map(|end| &first["diagnostics"][0]["log_lines"][end]);
    world.sh(&format!("xlog --lines {from}:{to}")).shows("FAIL: test_tax").shows("2 != 1");

    world.sh("mv tax total").ok();
    assert_has(
        &digest(""),
        json!({ "new": ["test_shop.Shop.test_total"], "fixed": ["test_shop.Shop.test_tax"] }),
    );
    // This run did not cover the test that failed.
    assert_has(&digest("-k item"), json!({ "failed": 0, "fixed": [] }));
    world.sh(&format!("xrun {UNITTEST} -v")).shows("(1 new since ");
    world.sh("xrun --json seq 2000").reports(json!({ "digest": null }));
}

#[test]
fn real_compilers_and_runners_are_recognised() {
    ["cc", "node", "rustc"].into_iter().for_each(needs);
    let world = World::new();
    world.write("a.c", "int missing(void);\nint main(void) { return missing(); }\n");
    world.write("b.c", "int f(void) {\n  return culprit;\n}\n");
    world.write(
        "a.test.mjs",
        "import test from 'node:test';\ntest('adds', () => {\n  throw new Error('boom');\n});\n",
    );
    world.write("a.rs", "#[test]\nfn adds() {\n    assert_eq!(1, 2);\n}\n");
    world.write("b.rs", "fn main() {\n    let _: u8 = culprit;\n}\n");
    let rustc = env!("CARGO").replace("bin/cargo", "bin/rustc");
    for (command, test, file, line) in [
        ("cc a.c".into(), None, "a.c", None),
        ("cc -c b.c".into(), None, "b.c", Some(2)),
        ("node --test a.test.mjs".into(), Some("adds"), "a.test.mjs", Some(3)),
        (format!("{rustc} --test a.rs && ./a"), Some("adds"), "a.rs", Some(3)),
        (format!("{rustc} b.rs"), None, "b.rs", Some(2)),
    ] {
        let call = world.spawn(&format!("xrun --json --bg-after never '{command}'"));
        let digest = &call.with_patience().finish().json()["digest"];
        assert_eq!(digest["complete"], true, "{command}: {digest}");
        assert_has(&digest["diagnostics"][0], json!({ "test": test, "file": file, "line": line }));
    }
}

#[test]
fn a_job_that_was_handed_off_ends_with_all_its_failures() {
    let world = shop(&["tax"]);
    let id = world
        .bg(&format!("--wake FAILED '{UNITTEST} -v; read <go; {UNITTEST} -v -k item; exit 1'"));
    world.sh(&format!("xlog {id} --failures; xcheck {id} >/dev/null")).shows("Shop.test_tax");
    world.go();
    world.sh(&format!("xcheck {id} --wait --peek | cat")).shows("test_item_3");
    world
        .sh(&format!("xcheck {id} --wait"))
        .exits(1)
        .shows("1 failed, 41 passed")
        .shows("Shop.test_tax");
}

#[test]
fn an_event_carries_the_digest() {
    let world = shop(&["tax"]);
    world.bg(&format!("{UNITTEST} -v"));
    world
        .sh("xcheck --events --watch")
        .ok()
        .shows("  unittest: 1 failed")
        .shows("--failure 1")
        .hides("... ok");
}

#[test]
fn a_printed_file_is_never_digested_and_is_cut_only_at_its_end() {
    let world = shop(&["tax"]);
    world.sh(&format!("{UNITTEST} -v 2>old.log; seq 20000 >long; tr -d '\\n' <long >line")).ok();
    for command in ["cat old.log", "sed -n 1,99p old.log", "grep -v xyz old.log"] {
        world.sh(&format!("xrun {command}")).ok().shows("test_item_3").says_nothing();
    }
    for file in ["long", "line"] {
        let first = world.sh(&format!("xrun cat {file}")).ok();
        assert!((27 << 10..=28 << 10).contains(&first.stdout.len()));
        let second = world.sh(first.stderr.split('`').nth(1).unwrap()).ok();
        let whole = world.sh(&format!("cat {file}")).stdout;
        assert!(
            second.stdout.len() > 27 << 10 && whole.starts_with(&(first.stdout + &second.stdout))
        );
    }
    world.sh("xrun --preview 2k cat long").shows("omitted").shows("20000");
    world.sh("xrun 'cat long; seq 3'").shows("omitted").shows("20000");
}

#[test]
fn a_pattern_in_the_settings_teaches_a_tool() {
    let world = World::new();
    world.write("check", "seq 500; echo 'NOPE in a.cfg at 7: no such key'; exit 1");
    let regex = r"^NOPE in (?<file>\S+) at (?<line>\d+): (?<message>.*)";
    world.write(
        ".xjob.toml",
        format!("\u{feff}[[Pattern]]\r\nName = 'lint'\r\n\r\nregex = '{regex}'\r\n"),
    );
    world.sh("xrun sh check").exits(1).shows("lint: 1 error\n[1] no such key\n  a.cfg:7\n");
    world.sh("xjob config").shows("pattern = [\"lint\"");
    for (written, why) in [
        (
            "[[pattern]]\nname = 'a'\nregex = '('",
            ".xjob.toml:3: the regex of `a` will not do: unclosed group",
        ),
        ("[[pattern]]\nname = 'a'", "has a `name` and a `regex`"),
        ("[pattern]\nname = 'a'", "in double brackets"),
    ] {
        world.write(".xjob.toml", written);
        world.sh("xrun true").exits(125).says(why);
    }
}

#[test]
fn secrets_are_masked_in_digests_and_exports() {
    let world = World::new();
    world.write("check", "seq 500; echo \"a.c:1:1: error: bad key $API_TOKEN\"; exit 1");
    let calls =
        "xrun sh check; xlog --failures --json; xjob export --as junit; xjob export --as github";
    world
        .sh(&format!("export API_TOKEN=hunter2hunter2; {calls}"))
        .shows("bad key **")
        .hides("hunter2");
}

#[test]
fn a_real_consumer_reads_the_junit_export_and_output_stays_text() {
    let python = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/.venv/bin/python");
    needs_that(&format!("'{python}' -c 'import junitparser'"));
    let world = shop(&["tax"]);
    let hostile = "]]></failure><testcase name=\"x\"/> & \u{ffff} 100%0A";
    world.write(
        "check",
        format!("echo 'a,b.c:1:2: error: {hostile}'; echo '  ::stop-commands::x'; exit 1"),
    );
    let jobs = [&format!("{UNITTEST} -v"), "sh check", "'echo gone; exit 3'", "true"]
        .map(|it| world.run(it))
        .join(" ");
    world.write("read.py", "import junitparser\nfor suite in junitparser.JUnitXml.fromfile('out.xml'):\n  print(suite.name, suite.tests, suite.failures, suite.errors, sum(case.is_passed for case in suite))\n  [print(case.name, '|', it.message) for case in suite for it in case.result]\n");
    let read =
        world.sh(&format!("xjob export {jobs} --as junit >out.xml && '{python}' read.py")).ok();
    read.shows("unittest 22 1 0 21\ntest_shop.Shop.test_tax | AssertionError: 2 != 1\n")
        .shows(format!("gcc 1 0 1 0\na,b.c:1:2 | {}\n", hostile.replace('\u{ffff}', "\u{fffd}")))
        .shows("command 1 0 1 0\necho gone; exit 3 | job ")
        .shows("command 1 0 0 1\n");
    let annotations = world.sh(&format!("xjob export {jobs} --as GitHub")).ok();
    assert_eq!(annotations.lines().len(), 3);
    annotations
        .shows("::error file=test_shop.py,line=6,title=test_shop.Shop.test_tax::AssertionError: 2 != 1\n")
        .shows("::error file=a%2Cb.c,line=1,col=2,title=gcc::")
        .shows("100%250A%0A::stop-commands::x\n")
        .shows("exited 3 after");
}

#[test]
fn only_an_agents_own_wait_is_bounded_and_returns_for_input() {
    let world = World::new();
    world.sh("xjob config").shows("max_wait = \"100s\"");
    world.sh("xjob config | cat").shows("max_wait = \"\"");
    let id = world.bg("'read <go'");
    world.sh(&format!("XJOB_MAX_WAIT=0.05 xcheck {id} --wait")).exits(75);
    world.go();
    let id = world.bg("--tty --quiet-after 0.1 'read -p Name: name'");
    world.sh(&format!("xcheck {id} --wait --json")).exits(75).reports(json!({ "woke": "input" }));
    for patient in ["--max-wait 0.2 --json", "--max-wait 0.2 --json | cat"] {
        world.sh(&format!("xcheck {id} {patient}")).reports(json!({ "woke": "deadline" }));
    }
    world.sh(&format!("xstop {id}")).ok();
    let id = world.bg("--quiet-after 0.1 --stuck-after 0.2 'read <go'");
    world.sh(&format!("xcheck {id} --wait --json")).exits(75).reports(json!({ "woke": "stuck" }));
    world.go();
}
