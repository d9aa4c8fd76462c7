//! `--retry`.

use crate::support::{World, assert_has, json};

/// It prints its attempt's number, which it leaves in `$n`.
const COUNT: &str = "echo >>tries; n=$(wc -l <tries); echo try $n";

#[test]
fn a_pass_after_failures_is_one_flaky_job_whose_preview_is_the_latest_attempt() {
    let world = World::new();
    let ran = world.sh(&format!("xrun --json --retry 5 --retry-delay 1ms '{COUNT}; ((n == 3))'"));
    let report =
        ran.ok().reports(json!({ "attempt": 3, "output": "try 3\n", "unread_bytes": 0 })).json();
    assert_eq!(report["hints"][0]["kind"], "flaky");
    world.sh("xlog last").prints("try 1\ntry 2\ntry 3\n");
    for number in 1..=3 {
        world.sh(&format!("xlog last --attempt {number}")).ok().prints(format!("try {number}\n"));
    }
    world.sh("xlog last --attempt 2 --grep try -n").ok().prints("2:try 2\n");
    world.sh("xlog last --attempt 4").exits(2).says("3 attempts");
    world.sh("xcheck --green").ok();
}

#[test]
fn the_last_attempt_gives_the_status_and_a_stream_has_every_attempt() {
    let world = World::new();
    let call =
        format!("xrun --retry 2 --retry-delay 0 '{COUNT}; echo oops >&2; exit $n' >out 2>err");
    world.sh(&call).exits(3);
    world.sh("cat out err").prints("try 1\ntry 2\ntry 3\noops\noops\noops\n");
    world.sh("xrun --json --retry 0 false").exits(1).reports(json!({ "attempt": 1 }));
}

#[test]
fn an_attempts_processes_are_gone_before_the_next_and_each_has_its_own_timeout() {
    let world = World::new();
    let check = "for pid in $(cat pids); do kill -0 $pid 2>&- && touch overlap; done";
    let leave = "setsid sleep 300 & echo $! >>pids";
    world.write("pids", "");
    world.write("job", format!("{COUNT}; {check}; {leave}; ((n == 1)) && exit 1; sleep 300"));
    let ran = world.sh("xrun --json -t 300ms --retry 2 --retry-delay 0 bash job");
    ran.exits(124).reports(json!({ "attempt": 3, "state": "timed_out" }));
    assert!(!world.has("overlap"));
    world.assert_nothing_is_left();
}

#[test]
fn a_stop_is_never_retried_and_leaves_an_earlier_failure_open() {
    let world = World::new();
    let id = world.bg("--retry always --retry-delay 0 sleep 300");
    world.sh("xstop last && xcheck --green").ok();
    assert_has(&world.report(&id), json!({ "state": "stopped", "attempt": 1 }));

    let id = world.bg("--retry 1 --retry-delay 1h 'echo broken; exit 9'");
    let reason = world.await_field(&id, "state", "pending")["reason"].clone();
    assert!(
        reason
            .as_str()
            .unwrap()
            .starts_with("attempt 1 ended with status 9, and the next starts in")
    );
    world.sh("xcheck last").exits(75).prints("broken\n");
    world.sh("xstop last && xcheck --green").exits(1);
}

#[test]
fn an_enclosing_jobs_timeout_ends_the_retries() {
    let world = World::new();
    world.sh("xrun -t 300ms 'xbg -n inner --retry always --retry-delay 0 sleep 300'").ok();
    world.sh("xcheck --wait inner").exits(124);
    assert_eq!(world.report("inner")["attempt"], 1);
}

#[test]
fn wake_conditions_look_at_the_latest_attempt() {
    let world = World::new();
    let server = format!("'{COUNT}; ((n == 2)) && read <go; echo up $n; ((n == 2)) && sleep 300'");
    world.bg(&format!(
        "-n web --no-wait --expect-quiet --wake up --retry always --retry-delay 0 {server}"
    ));
    world.await_field("web", "attempt", 2);
    let waiting = world.bg("--after web true");
    world.sh("xcheck web --from-start --wake up --max-wait 50ms").exits(75);
    world.sh("xcheck --events").ok().prints("");
    assert_eq!(world.report(&waiting)["state"], "pending");
    world.go();
    world.sh("xcheck web --from-start --wake up").ok().says("matched: up 2");
    world.sh(&format!("xcheck --wait {waiting}")).ok();
}

#[test]
fn a_retry_frees_its_slot_meanwhile() {
    let world = World::new();
    world.bg("--queue q --retry 1 --retry-delay 1h false");
    world.sh("xrun --queue q true").ok();
}

#[test]
fn each_attempt_reads_a_file_anew_and_piped_input_is_refused() {
    let world = World::new();
    world.write("input", "line\n");
    world.sh("xrun --retry 1 --retry-delay 0 'cat; false' <input | cat").prints("line\nline\n");
    for call in ["xrun", "xrun -p stream", "xbg"] {
        world.sh(&format!("echo a | {call} --retry 1 touch ran")).exits(125).says("piped input");
    }
    assert!(!world.has("ran"));
}

#[test]
fn a_failed_attempts_tests_do_not_count_against_a_later_pass() {
    crate::support::needs("python3");
    let world = World::new();
    let test = "import os, unittest\nclass T(unittest.TestCase):\n def test_it(self):\n  was = os.path.exists('ran'); open('ran', 'w').close(); self.assertTrue(was)\n";
    world.write("test_it.py", test);
    let report = world.sh("xrun --json --retry 1 --retry-delay 0 python3 -m unittest").ok().json();
    assert_has(&report["digest"], json!({ "passed": 1, "failed": 0 }));
    world.sh("xcheck --green").ok();
}

#[test]
fn a_timeout_that_races_with_a_failure_costs_no_retry() {
    let world = World::new();
    for sleep in ["0.006", "0.007", "0.008", "0.009"] {
        let call =
            format!("xrun --json -t 10ms --retry 30 --retry-delay 0 'sleep {sleep}; exit 1'");
        world.sh(&call).reports(json!({ "attempt": 31 }));
    }
}
