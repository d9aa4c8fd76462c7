//! Read positions and `last` belong to an owner.

use crate::support::{World, assert_has, json};

#[test]
fn each_owner_sees_all_output_once() {
    let world = World::new();
    world.bg("-n job --wake one 'echo one; read <go; echo two'");
    world.sh("xcheck job --owner a").exits(75).prints("one\n");
    world.sh("xcheck job --owner a").exits(75).prints("");
    world.go();
    world.sh("XJOB_OWNER=a xcheck job --wait").ok().prints("two\n");
    world.sh("XJOB_OWNER=a xcheck job --owner b").ok().prints("one\ntwo\n");
    world.sh("xcheck job --owner b").ok().prints("");
    world.sh("xcheck job").ok().prints("one\ntwo\n");
}

#[test]
fn peek_and_xlog_leave_output_unread() {
    let world = World::new();
    world.bg("echo news");
    world.sh("xcheck last --wait --peek").ok().prints("news\n");
    world.sh("xlog; xlog -f; xlog --preview 1k").ok().prints("news\n".repeat(3));
    assert_has(&world.report("last"), json!({ "unread_bytes": 5 }));
    world.sh("xcheck --json last").ok().reports(json!({ "output": "news\n", "unread_bytes": 0 }));
}

#[test]
fn what_xrun_showed_counts_as_read_even_where_the_preview_had_a_gap() {
    let world = World::new();
    for profile in ["agent", "stream"] {
        world.sh(&format!("xrun -n job -p {profile} seq 50000")).ok();
        world.sh("xcheck last").ok().prints("");
        world.sh("xcheck job --owner other").ok().shows("50000\n");
    }
}

#[test]
fn a_character_that_is_half_written_is_shown_once_it_is_whole() {
    let world = World::new();
    world.bg(r#"--wake caf 'printf "caf\xc3"; read <go; printf "\xa9\n"'"#);
    world.sh("xcheck last; echo >go; xcheck last --wait").ok().prints("café\n");
}

#[test]
fn last_is_the_owners_newest_job_and_a_listing_has_everyones() {
    let world = World::new();
    let (a, b) = (world.run("--owner a echo a"), world.run("--owner b echo b"));
    assert_has(&world.report("last --owner a"), json!({ "id": a, "owner": "a" }));
    world.sh("cd /; XJOB_OWNER=b xlog").ok().prints("b\n");
    world.sh("xlog").exits(2);
    world.sh("xcheck -q --owner c").ok().prints(format!("{a}\n{b}\n"));
}

#[test]
fn an_owner_can_be_any_text_but_none() {
    let world = World::new();
    world.sh("export XJOB_OWNER='../a b/é'; xrun echo hi && xlog").ok().prints("hi\nhi\n");
    world.sh("xrun --owner '' true").exits(125).says("owner");
}

#[test]
fn stopping_all_inside_a_job_spares_the_jobs_outside_and_names_them() {
    let world = World::new();
    let outside = world.bg("--expect-quiet sleep 300");
    let ran = world.sh("xrun 'xbg -n inner sleep 300; xrun xbg -n deeper sleep 300; xstop --all'");
    ran.ok().shows(format!("spared {outside}"));
    world.sh("xcheck -q --running").prints(format!("{outside}\n"));
    world
        .sh("xrun --wrapped 'xstop --all'; xcheck -q --running")
        .ok()
        .shows("stopped")
        .hides("spared");
    world.assert_nothing_is_left();
}

#[test]
fn nobody_is_advised_to_stop_anothers_job() {
    crate::support::needs("python3");
    let world = World::new();
    let serve = "python3 -m http.server -b 127.0.0.1";
    let id = world.bg(&format!("--owner first -n web --wake-url {serve} 0"));
    let port = world.report(&id)["ports"][0].clone();
    world.bg("--owner first --term t --shell bash sleep 300");
    for call in
        [&format!("xrun {serve} {port}"), "xcheck web", "xbg -n web true", "xrun --term t true"]
    {
        let as_owner = |owner: &str| world.sh(&format!("export XJOB_OWNER={owner}; {call}"));
        as_owner("second").says("owner first").hides("xstop").hides("--replace");
        let own = as_owner("first").hides("owner first").stderr;
        assert!(own.contains("xstop") || own.contains("--replace"), "{own}");
    }
}

#[test]
fn an_owner_learns_at_its_next_call_that_another_stopped_its_job() {
    let world = World::new();
    let start = |options: &str| world.bg(&format!("--owner first {options}"));
    let (stopped, own) = (start("--notify 'touch woken' sleep 300"), start("sleep 300"));
    let (replaced, other) = (start("-n web sleep 300"), start("'read <go'"));
    let inner = world.sh("xrun -n outer xbg --owner first sleep 300").text();
    let mut watch = world.spawn("xcheck --owner first --events --watch --json");
    let is_blocked =
        format!("ls $XJOB_HOME/owners/*/bell && grep ') S ' /proc/{}/stat", watch.pid());
    crate::support::eventually("it watches", || world.sh(&is_blocked).status == 0);
    world
        .sh(&format!("xstop {stopped} outer; xstop --owner first {own}; xbg -n web --replace true"))
        .ok();
    world.go();
    watch.await_output(&other);
    assert_eq!(watch.finish().json_lines().len(), 1, "a stop woke the watch");

    let events = world.sh("xcheck --owner first --events --json").json_lines();
    let mut told: Vec<&str> = events.iter().map(|it| it["job"]["id"].as_str().unwrap()).collect();
    told.sort_by_key(|id| id[3..].to_owned());
    assert_eq!(told, [&stopped, &replaced, &inner]);
    assert!(!world.has("woken"));
}
