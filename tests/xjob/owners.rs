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
