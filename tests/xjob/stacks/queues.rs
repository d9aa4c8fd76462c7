//! `--queue`.

use crate::support::{World, assert_has, json};

#[test]
fn jobs_take_turns_in_order_of_arrival_across_projects_and_owners() {
    let world = World::new();
    let first = world.bg("--queue build 'read <go; echo 0 >>~/order'");
    world.sh("mkdir -p ~/other/.git; for i in 1 2 3 4 5; do (cd ~/other; xbg --owner o$i --queue Build \"echo $i >>~/order\"); done >ids").ok();
    let second = world.sh("head -1 ids").text();
    let report = world.report(&second);
    assert_has(&report, json!({ "state": "pending", "queue": "build", "pid": null, "attempt": 1 }));
    let reason = report["reason"].as_str().unwrap();
    assert!(
        reason.starts_with(&format!("2nd in queue build, behind {first} (read <go")),
        "{reason}"
    );
    world.sh("xjob queues").ok().shows("queue build: 1 slot, 1 running, 5 pending");
    assert_eq!(world.sh("xjob queues --json").json()["pending"][0]["id"], second);

    world.go();
    world.sh("xcheck --wait $(cat ids) 2>&-; cat ~/order").ok().prints("0\n1\n2\n3\n4\n5\n");
    world.await_supervisor(&world.sh("tail -1 ids").text());
    world.sh("ls $XJOB_HOME/queues").prints("lock\n");
}

#[test]
fn a_pending_job_counts_as_running_and_lets_go_of_its_caller() {
    let world = World::new();
    world.bg("--expect-quiet --queue q sleep 300");
    let id = world.sh("echo $(xbg -n two --queue q touch ran)").ok().text();
    world.sh("xbg -n two true").exits(125).says("is held by");
    world.sh("xcheck --green").exits(75);
    world.sh("xcheck --running -q").shows(&id);
    world.sh("xsend two hello").exits(125);
    world.sh("xrun --bg-after 0 --queue q true").exits(75).says("is pending: 3rd in queue q");
    world.sh("xstop --all && xcheck --green").ok();
    assert_has(&world.report(&id), json!({ "state": "stopped", "usage": null }));
    assert!(!world.has("ran"));
}

#[test]
fn a_timeout_counts_from_the_commands_start() {
    let world = World::new();
    world.bg("--queue q 'read <go'");
    let id = world.bg("--queue q -t 1ms sleep 300");
    world.sh("xrun -t 100ms sleep 300").exits(124);
    assert_eq!(world.report(&id)["state"], "pending");
    world.go();
    world.sh(&format!("xcheck --wait {id}")).exits(124);
}

#[test]
fn a_slot_is_free_when_the_command_ends_or_its_supervisor_is_killed() {
    let world = World::new();
    world.sh("xrun --queue q 'sleep 300 &' && xrun --queue q echo next").ok().prints("next\n");
    let [running, waiting] =
        ["sleep 300", "touch never"].map(|it| world.bg(&format!("--queue q {it}")));
    let last = world.bg("--queue q true");
    world.lose(&waiting);
    assert_eq!(world.report(&last)["state"], "pending");
    world.lose(&running);
    world.sh(&format!("xcheck --wait {last}")).ok();
    world.sh(&format!("xcheck {waiting}")).exits(125);
    world.sh("xstop --all").ok();
    assert!(!world.has("never"));
    world.assert_nothing_is_left();
}

#[test]
fn a_job_inside_a_job_of_its_queue_shares_the_slot() {
    let world = World::new();
    world.sh("xrun --queue q xrun --queue q echo inner").ok().prints("inner\n");
}

#[test]
fn settings_give_slots_and_commands_and_the_users_slots_win() {
    let world = World::new();
    world.write(".xjob.toml", "[queue.Naps]\nslots = 3\ncommands = ['sleep 300']\n");
    let state = |arguments: &str| world.report(&world.bg(arguments))["state"].clone();
    assert_eq!(state("sleep 300"), "running");
    assert_eq!(state("'cd . && A=1 timeout 1h /bin/sleep 300'"), "running");
    assert_eq!(state("--queue naps:2 true"), "pending");
    assert_eq!(state("sleep 300"), "pending");
    world.write(&world.config, "[queue.naps]\nslots = 1");
    assert_eq!(state("--queue naps:99 true"), "pending");
    assert_eq!(state("--expect-quiet sleep 300"), "running");
    assert_eq!(state("sleep 301"), "running");
    // The inner call takes the turn, and the outer one returns.
    let inner = world.sh("xrun 'cd . && xbg sleep 300'").ok().text();
    assert_eq!(world.report(&inner)["state"], "pending");
    world.sh("xjob config").shows("queue.naps.slots = \"1\"");

    for (table, problem) in [("slots = 0", "1 to 200"), ("slot = 1", "`slots` and `commands`")] {
        world.write(".xjob.toml", format!("\n[queue.a]\n{table}"));
        world.sh("xrun true").exits(125).says(".xjob.toml:3").says(problem);
    }
}

#[test]
fn a_job_that_has_waited_still_gets_its_input_and_its_callers_descriptors() {
    let world = World::new();
    world.bg("--queue q 'read <go'");
    let piped = world.sh("seq 200000 | xbg --queue q wc -l").ok().text();
    let call = world.spawn("echo in | xrun --queue q -n both cat - <(echo lent) | cat");
    crate::support::eventually("it waits", || world.sh("xcheck both").status == 75);
    world.go();
    call.finish().ok().prints("in\nlent\n");
    world.sh(&format!("xcheck --wait {piped}")).ok().prints("200000\n");
}

#[test]
fn a_wait_for_a_condition_begins_while_the_job_is_pending() {
    let world = World::new();
    world.bg("--queue q 'read <go'");
    let id = world.bg("--queue q 'touch up; sleep 300'");
    world.sh(&format!("xcheck {id} --wake-cmd true --max-wait 50ms")).exits(75);
    let call = world.spawn(&format!("xcheck {id} --wake-cmd 'test -e up'"));
    world.go();
    call.finish().ok();
}

#[test]
fn a_folder_that_has_gone_meanwhile_is_named() {
    let world = World::new();
    world.bg("--queue q 'read <go'");
    world.sh("mkdir sub; xbg -C sub --queue q true; rmdir sub; echo >go").ok();
    world.sh("xcheck --wait last").exits(125).says("cannot run in");
}

#[test]
fn a_person_is_told_why_the_call_waits_and_can_interrupt_it() {
    let world = World::new();
    world.bg("--queue q sleep 300");
    for flags in ["", "--tty"] {
        let mut terminal = world.terminal(&format!("xrun {flags} --queue q touch ran"));
        terminal.await_output("is pending: 2nd in queue q");
        terminal.press("\x03");
        terminal.finish().shows("its caller was interrupted");
    }
    world.sh("xstop --all").ok();
    assert!(!world.has("ran"));
}
