//! Stops, survivors and lost jobs.

use super::site::{Site, actor_path};
use crate::support::{assert_has, eventually, json};

/// The middle process ends, and so leaves an orphan.
const FAMILY: &str =
    "@ child child live orphan forever end end child live kid forever end live top";

fn await_family(site: &Site) {
    ["top", "kid", "orphan"].into_iter().for_each(|name| site.await_file(name));
}

#[track_caller]
fn assert_family_has_gone(site: &Site) {
    assert_eq!(["top", "kid", "orphan"].map(|name| site.is_alive(name)), [false; 3]);
}

#[test]
fn a_stop_ends_grandchildren_and_orphans() {
    for manner in ["--grace 5m", "--force"] {
        let site = Site::new();
        let id = site.bg(&format!("{FAMILY} forever"));
        await_family(&site);
        site.call(&format!("xstop {manner} {id}")).ok();
        assert_family_has_gone(&site);
        site.call(&format!("xcheck --json {id}")).exits(143).reports(json!({ "state": "stopped" }));
    }
}

#[test]
fn a_job_may_clean_up_within_the_grace_and_is_killed_after_it() {
    let site = Site::new();
    let tidy = site.bg("--wake up @ catch print up await-request print tidied");
    site.call(&format!("xstop --grace 5m {tidy}")).ok();
    site.call(&format!("xlog {tidy}")).ok().shows("tidied");

    let deaf = site.bg("--wake up @ catch live deaf print up forever");
    site.call(&format!("xstop --grace 300ms {deaf}")).ok();
    assert!(!site.is_alive("deaf"));
}

#[test]
fn a_signal_reaches_a_job_and_does_not_stop_it() {
    let site = Site::new();
    let id = site.bg("--wake up @ catch print up await-request print asked await go exit 3");
    site.call(&format!("xstop --signal INT {id}")).ok();
    site.call(&format!("xcheck {id} --wake asked")).ok();
    site.write("go", "");
    site.call(&format!("xcheck {id} --wait")).exits(3);
}

#[test]
fn survivors_hold_up_no_call_and_are_listed_until_they_end() {
    let site = Site::new();
    let ran = site.call(&format!("xrun --json {FAMILY} await kid await orphan")).ok();
    assert_eq!(ran.json()["survivors"].as_array().unwrap().len(), 2);
    assert!(site.is_alive("orphan"));
    site.call("xstop last").ok();
    assert_family_has_gone(&site);

    site.call("xrun @ child live late await go end await late").ok();
    site.write("go", "");
    eventually("the survivor has ended", || site.report("last")["survivors"] == json!([]));
}

#[test]
fn a_job_whose_supervisor_is_killed_is_lost_and_a_stop_leaves_nothing_of_it() {
    let site = Site::new();
    let id = site.bg(&format!("{FAMILY} forever"));
    await_family(&site);
    let waiting = site.start(&format!("xcheck {id} --wait"));
    site.lose(&id);
    waiting.finish().exits(125).says("lost");
    site.call(&format!("xstop {id}")).ok();
    assert_family_has_gone(&site);
}

#[test]
fn a_stop_reaches_a_job_that_was_started_inside_the_job() {
    let site = Site::new();
    let outer = site.bg("@ run xrun --name inner @ catch live inner await-request print tidied");
    site.await_file("inner");
    site.call(&format!("xstop --grace 5m {outer}")).ok();
    assert!(!site.is_alive("inner"));
    assert_has(&site.report("inner"), json!({ "state": "stopped" }));
    site.call("xlog inner").ok().shows("tidied");
}

#[test]
fn a_spared_daemon_outlives_a_stop_and_may_still_print() {
    let site = Site::new();
    let daemon = site.project.join("cache").with_extension(std::env::consts::EXE_EXTENSION);
    // A copy could still be open for writing in a child that another test is forking.
    cfg_select! {
        unix => std::os::unix::fs::symlink(actor_path(), daemon).unwrap(),
        _ => _ = std::fs::copy(actor_path(), daemon).unwrap(),
    }
    let id = site.bg(
        "--spare cache @ live top run ./cache --act live daemon await go print over touch done",
    );
    site.await_file("daemon");
    site.call(&format!("xstop --grace 300ms {id}")).ok().says("cache");
    assert!(!site.is_alive("top") && site.is_alive("daemon"));
    site.write("go", "");
    site.await_file("done");
}

#[test]
fn a_tied_job_ends_with_its_process() {
    let site = Site::new();
    let leader = site.bg("@ await go");
    let tied = site.bg(&format!("--tie {} @ forever", site.report(&leader)["pid"]));
    site.write("go", "");
    site.call(&format!("xcheck --json {tied} --wait")).reports(json!({ "stopped_by": "tie" }));
}
