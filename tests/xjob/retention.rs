//! Which finished jobs are removed, and when.

use crate::support::{World, eventually, json};

fn finished(world: &World, arguments: &str) -> String {
    let id = world.run(arguments);
    world.await_supervisor(&id);
    id
}

#[track_caller]
fn assert_kept(world: &World, ids: &[&String]) {
    assert_eq!(world.sh("xcheck --all -q").ok().says_nothing().lines(), ids);
}

#[test]
fn gc_removes_old_jobs_but_none_that_is_pinned_or_has_live_processes() {
    let world = World::new();
    let (old, pinned) = (finished(&world, "-n old true"), finished(&world, "--pin true"));
    let (running, survived) = (world.bg("sleep 300"), world.run("'sleep 300 &'"));
    let lost = world.bg("sleep 300");
    world.lose(&lost);
    world.sh("xjob gc --json").ok().reports(json!({ "removed_jobs": 0, "kept_jobs": 5 }));
    world.sh("XJOB_KEEP_FOR=0 xjob gc --json").ok().reports(json!({ "removed_jobs": 1 }));
    assert_kept(&world, &[&pinned, &running, &survived, &lost]);
    assert!(!world.job_folder(&old).exists());
    world.sh("xcheck --json old").exits(125).fails_with("unknown_job");
}

#[test]
fn past_keep_size_the_oldest_go() {
    let world = World::new();
    let ids = [(); 4].map(|()| finished(&world, "'yes $(seq -s, 30) | head -c 1M'"));
    world.sh("xjob gc --keep-size 2500k").ok().shows("removed 2");
    assert_kept(&world, &[&ids[2], &ids[3]]);
}

#[test]
fn a_job_can_be_pinned_and_unpinned_afterwards() {
    let world = World::new();
    let id = finished(&world, "true");
    world.sh("xjob set last --pin && xjob set last --name kept && xjob gc --keep-for 0").ok();
    assert_kept(&world, &[&id]);
    world.sh("xjob set kept --unpin && xjob gc --keep-for 0").ok();
    assert_kept(&world, &[]);
}

#[test]
fn old_jobs_go_by_themselves_when_a_collection_is_due() {
    let world = World::new();
    let old = finished(&world, "true");
    let is_stamped = || world.home.join("collected").exists();
    eventually("the first collection has begun", is_stamped);
    world.sh("xjob gc && touch -d '2 hours ago' $XJOB_HOME/collected").ok();
    world.write(&world.config, "keep_for = 0\n");
    let new = world.run("true");
    eventually("the old job has gone", || !world.job_folder(&old).exists());
    assert_kept(&world, &[&new]);
}

#[test]
fn rm_removes_a_finished_job_even_if_pinned_and_refuses_a_live_one() {
    let world = World::new();
    let (running, survived) = (world.bg("sleep 300"), world.run("'sleep 300 &'"));
    let pinned = world.run("--pin true");
    world
        .sh(&format!("xjob rm {running} {survived} {pinned}"))
        .exits(125)
        .says(&running)
        .says(&survived);
    assert_kept(&world, &[&running, &survived]);
    world.sh(&format!("xjob rm --json {running}")).exits(125).fails_with("busy");
    world.sh(&format!("xstop {running} && xjob rm {running}")).ok();
    assert_kept(&world, &[&survived]);
}

#[test]
fn collecting_while_jobs_start_loses_none_of_them() {
    let world = World::new();
    let collector = world.spawn("until [ -e enough ]; do xjob gc >/dev/null || exit; done");
    let ran = world.sh("for i in {1..30}; do xbg -n job$i true & done; wait; touch enough");
    assert_eq!(ran.says_nothing().lines().len(), 30);
    collector.finish().ok().says_nothing();
    assert_eq!(world.sh("xcheck --json --wait job{1..30}").ok().json_lines().len(), 30);
    assert_eq!(world.sh("xcheck --all -q").ok().lines().len(), 30);
}
