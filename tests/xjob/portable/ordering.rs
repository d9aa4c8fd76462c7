//! Queues, dependencies, retries and stacks.

use super::actor;
use super::site::{Site, actor_path};
use crate::support::{assert_has, json};

#[test]
fn a_queue_gives_turns_in_order_even_past_a_killed_supervisor() {
    let site = Site::new();
    let [first, second, third] = ["a", "b", "c"]
        .map(|name| site.bg(&format!("--queue build @ touch {name} await go-{name}")));
    site.await_file("a");
    assert_has(&site.report(&third), json!({ "state": "pending" }));
    assert!(!site.has("b"));

    site.write("go-a", "");
    site.await_file("b");
    site.call(&format!("xcheck {first}")).ok();
    assert_has(&site.report(&third), json!({ "state": "pending" }));
    site.lose(&second);
    site.write("go-c", "");
    site.call(&format!("xcheck {third} --wait")).ok();
}

#[test]
fn a_job_waits_for_another_and_is_skipped_if_that_fails() {
    let site = Site::new();
    let [good, bad] = [0, 1].map(|status| site.bg(&format!("@ await go touch made exit {status}")));
    let [run, skipped] =
        [good, bad].map(|it| site.start(&format!("xrun --after {it} @ require made")));
    site.write("go", "");
    run.finish().ok();
    skipped.finish().exits(78);
}

#[test]
fn a_failure_is_tried_again() {
    let ran = Site::new().call("xrun --json --retry 1 --retry-delay 0 @ print try fail-once tried");
    ran.ok().reports(json!({ "attempt": 2, "output": "try\n" }));
}

#[test]
fn a_stack_comes_up_in_order_and_goes_down_whole() {
    let site = Site::new();
    let shell = if cfg!(windows) { "cmd" } else { "sh" };
    let job = |steps| {
        format!("shell = '{shell}'\r\ncommand = '\"{}\" {} {steps}'", actor_path(), actor::FLAG)
    };
    let (db, web) =
        (job("live db print ready forever"), job("require db live web print up forever"));
    let jobs = format!(
        "[jobs.db]\r\n{db}\r\nwake = 'ready'\r\n[jobs.web]\r\n{web}\r\nwake = 'up'\r\nafter = ['db']\r\n"
    );
    site.write(".xjob.toml", jobs);
    site.call("xjob up").ok();
    assert!(site.is_alive("db") && site.is_alive("web"));
    site.call("xjob restart web").ok();
    assert_has(&site.report("web"), json!({ "state": "running", "attempt": 2 }));
    site.call("xjob down").ok();
    assert!(!site.is_alive("db") && !site.is_alive("web"));
}
