//! `xjob restart`.

use crate::support::{World, assert_has, json};

#[test]
fn a_running_job_keeps_its_id_its_environment_and_its_slot() {
    let world = World::new();
    let server = "'setsid sleep 301 & echo up $A $B $PORT; sleep 300'";
    let id = world
        .sh(&format!("B=b xbg -n web -e A=a --free-port PORT --queue q --wake up {server}"))
        .text();
    let (behind, before) = (world.bg("--queue q true"), world.report(&id));
    world.sh("xjob restart web").ok().prints(format!("{id}\n")).says("matched: up a b");
    let after = world.report(&id);
    assert_has(
        &after,
        json!({ "state": "running", "attempt": 2, "assigned_ports": before["assigned_ports"] }),
    );
    assert_ne!(after["pid"], before["pid"]);
    world.sh("xlog web | uniq -c | awk '{print $1}'").prints("2\n");
    assert!(world.processes().iter().filter(|line| *line == "sleep 301").count() <= 1);

    world.sh(&format!("xjob restart {behind}")).ok().says("left alone");
    assert_has(&world.report(&behind), json!({ "state": "pending", "attempt": 1 }));
    world.sh("xjob restart web -e A=2").exits(125).says("keeps its variables");
    world.sh("xstop --all && xcheck --green").ok();
    world.assert_nothing_is_left();
}

#[test]
fn a_restart_that_fails_gives_that_status_and_the_new_output() {
    let world = World::new();
    world.bg(
        "-n web --wake up 'test -e broken && { echo bad config; exit 6; }; echo up; sleep 300'",
    );
    world.sh("touch broken; xjob restart web").exits(6).says("bad config");
}

#[test]
fn an_ended_job_becomes_a_new_one_and_needs_its_variables_again() {
    let world = World::new();
    world.sh("mkdir sub").ok();
    let old = world.run("-n job -C sub -e A=1 --wake A 'echo A=$A in ${PWD##*/}'");
    world.sh("A=3 xjob restart job").exits(125).says("give -e A=");
    let new = world.sh("xjob restart job -e A=2").ok().text();
    assert_ne!(new, old);
    world.sh("xcheck job --wait").ok();
    world.sh("xlog job").prints("A=2 in sub\n");
}

#[test]
fn what_cannot_be_repeated_exactly_is_refused() {
    let world = World::new();
    world.sh("export A_TOKEN=s3cr3t-Value; xrun \"echo $A_TOKEN >>calls\"").ok();
    world.sh("xjob restart last").exits(125).says("secret");
    world.sh("echo input | xbg 'cat; sleep 300'").ok();
    world.sh("xjob restart last").exits(125).says("piped in");
    assert_has(&world.report("last"), json!({ "state": "running", "attempt": 1 }));
    world.sh("xrun 'xjob restart $XJOB_ID'").exits(125).shows("from inside it");
}

#[test]
fn the_policy_judges_the_command_again() {
    let world = World::new();
    let (running, ended) = (world.bg("sleep 300"), world.run("sleep 0"));
    world.write(&world.config, "deny = ['sleep']");
    for id in [&running, &ended] {
        world.sh(&format!("xjob restart {id}")).exits(77);
    }
    assert_eq!(world.report(&running)["attempt"], 1);
}
