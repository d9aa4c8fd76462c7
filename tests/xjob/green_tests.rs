//! What `xcheck --green` knows of test runs.

use crate::digests::{UNITTEST, shop};
use xjob_test_runner::needs;

#[test]
fn the_whole_suite_closes_the_failures_of_its_parts() {
    let world = shop(&["tax"]);
    for part in ["test_shop.Shop.test_tax", "-v -k tax", "-f test_shop", "-q 2>&1 | tail -5"] {
        world.sh(&format!("xrun '{UNITTEST} {part}'"));
    }
    world.sh("rm tax; xcheck --green").exits(1).says("open failures: 4");
    world
        .sh(&format!("xrun {UNITTEST} -k item; xrun -e A=1 {UNITTEST}; xcheck --green"))
        .says("open failures: 4");
    world.sh(&format!("xrun --owner other {UNITTEST}; xcheck --green")).says("open failures: 4");
    world.sh(&format!("xrun {UNITTEST} && xcheck --green")).ok();
}

#[test]
fn a_part_closes_a_failure_only_by_naming_each_failed_test_as_passed() {
    let world = shop(&["tax", "total"]);
    world.sh(&format!("xrun {UNITTEST}; rm tax total")).ok();
    for unsure in ["-v -k tax", "-k tax -k total"] {
        world.sh(&format!("xrun {UNITTEST} {unsure} && xcheck --green")).exits(1);
    }
    world.sh(&format!("xrun {UNITTEST} -v -k tax -k total && xcheck --green")).ok();
}

#[test]
fn a_run_without_an_option_that_matters_closes_nothing() {
    let world = shop(&["tax"]);
    world
        .sh(&format!(
            "xrun python3 -B -O -m unittest; rm tax; xrun {UNITTEST} -v && xcheck --green"
        ))
        .exits(1);
}

#[test]
fn a_runners_failures_are_open_though_the_status_hides_them() {
    for hiding in ["|| true", "; echo done", "; printf \"%s\\n\" {1..300}"] {
        let world = shop(&["tax"]);
        let hidden = world.sh(&format!("xrun '{UNITTEST} {hiding}'")).ok();
        hidden.says("unittest reported failures, and the command's status of 0 hid that");
        world.sh("xcheck --green").exits(1).shows("tests failed");
        world.sh(&format!("rm tax; xrun {UNITTEST} && xcheck --green")).ok();
    }
    let world = shop(&["tax"]);
    world.sh(&format!("{UNITTEST} 2>old.log; xrun cat old.log; xrun 'tail old.log | head -20' && xcheck --green")).ok();
    world.sh(&format!("xrun --may-fail '{UNITTEST} || true' && xcheck --green")).ok();
}

#[test]
fn a_run_that_was_stopped_stays_open_until_one_passes() {
    let world = shop(&[]);
    world.write("test_slow.py", "import os\nif os.path.exists('slow'):\n    print('loading', flush=True)\n    open('go').read()\n");
    world.write("slow", "");
    let id = world.bg(&format!("--wake loading {UNITTEST}"));
    world.sh(&format!("xstop {id} && xcheck --green")).exits(1).shows(&id);
    world.sh(&format!("rm slow; xrun {UNITTEST} -v && xcheck --green")).ok();
    let id = world.bg(&format!("--wake OK '{UNITTEST}; read <go'"));
    world.sh(&format!("xstop {id} && xcheck --green")).ok();
}

#[test]
fn fresh_asks_for_a_pass_since_the_last_change() {
    needs("git");
    for setup in [
        "rm -r .git; git init -q; echo '*.tmp' >.gitignore; git add .",
        "rm -r .git; mkdir __pycache__; touch .xjob.toml",
    ] {
        let world = shop(&[]);
        world.sh(&format!("rm go; {setup}; xcheck --green")).ok().says_nothing();
        world.sh("xcheck --green --fresh").exits(1).says("no test run has passed");
        // A file's time may lag the clock by a tick, so the changes are dated.
        let (past, future) = ("touch -d '1 minute ago'", "touch -d '1 minute'");
        let id = world.run(UNITTEST);
        world
            .sh(&format!("{future} __pycache__/a.tmp || {future} a.tmp; xcheck --green --fresh"))
            .ok();
        world
            .sh(&format!("{future} test_shop.py; xcheck --green"))
            .ok()
            .says("test_shop.py changed after");
        world
            .sh("xcheck --green --fresh")
            .exits(1)
            .says(format!("test_shop.py changed after job {id}"));
        world.sh("xcheck --green --fresh --json").exits(1).shows("\"file\":\"test_shop.py\"");
        world
            .sh(&format!("{past} test_shop.py; {future} new.py; xcheck --green --fresh"))
            .exits(1)
            .says("new.py");
        world.sh(&format!("{past} new.py; xrun {UNITTEST}; xcheck --green --fresh")).ok();
    }
}

#[test]
fn a_summary_far_from_both_ends_of_the_output_counts_too() {
    for last in ["seq 2000".into(), format!("seq 2000; {UNITTEST} -k item")] {
        let world = shop(&["tax"]);
        world.sh(&format!("xrun 'seq 2000; {UNITTEST}; {last}'")).ok().says("reported failures");
        world.sh("xcheck --green").exits(1);
    }
}

#[test]
fn a_file_that_was_moved_or_removed_is_a_change_however_git_was_told() {
    needs("git");
    let commit = "git -c user.name=a -c user.email=a@example.com commit -qm a";
    for change in [
        "git mv a b".into(),
        "git rm -q a".into(),
        format!("git rm -q a; GIT_COMMITTER_DATE=2090-01-01T00:00:00Z {commit}"),
        "echo >inner/c".into(),
    ] {
        let world = shop(&[]);
        let dated = "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z";
        let start = format!("git init -q; touch a; git add .; {dated} {commit}");
        world.sh(&format!("rm -r go .git; mkdir inner; (cd inner; {start}); {start}")).ok();
        world.sh(&format!("xrun {UNITTEST} && xcheck --green --fresh")).ok();
        world.sh(&format!("{change}; xcheck --green --fresh")).exits(1).says("changed after job");
    }
}
