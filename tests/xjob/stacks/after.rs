//! `--after` and `--free-port`.

use crate::support::{World, assert_has, json};
use std::collections::HashSet;

#[test]
fn a_job_waits_for_a_success_or_a_wake_condition_and_gets_the_ports() {
    let world = World::new();
    world.bg("-n db --no-wait --free-port DB --wake ready 'read <go; echo ready; sleep 300'");
    world.bg("-n task --after db 'touch migrated'");
    let id = world.bg("--after task --free-port OWN 'ls migrated; echo $DB $OWN'");
    assert!(world.report(&id)["reason"].as_str().unwrap().contains("(task, pending)"));
    let ports = world.report(&id)["assigned_ports"].clone();
    world
        .sh(&format!("xcheck db {id} --port"))
        .ok()
        .prints(format!("{}\n{}\n", ports["DB"], ports["OWN"]));
    world.sh("xcheck task --port").exits(1);
    world.go();
    let printed = format!("migrated\n{} {}\n", ports["DB"], ports["OWN"]);
    world.sh(&format!("xcheck --wait {id}")).ok().prints(printed);

    world.write(".env", "DB=5432\nURL=db:${DB}");
    world
        .sh("xrun --env-file .env --after db printenv DB URL")
        .prints(format!("{0}\ndb:{0}\n", ports["DB"]));
    world.sh("xrun -e DB=1 --after db printenv DB").prints("1\n");
    world.sh("xstop db && xcheck db --port").exits(1);
}

#[test]
fn a_failure_skips_the_chain_and_only_the_first_is_open() {
    let world = World::new();
    let first = world.bg("-n build 'read <go; exit 3'");
    world.bg("-n test --after build touch ran");
    world.bg("-n ship --after test touch ran");
    world.go();
    world.sh("xcheck --wait ship").exits(78).says("(test) was skipped");
    let reason = format!("job {first} (build) exited 3");
    assert_has(
        &world.report("test"),
        json!({ "state": "skipped", "reason": reason, "open_failure": false }),
    );
    world.sh("xcheck --wait ship build").exits(3);
    world.sh("xrun --after build touch ran").exits(78);
    world.sh("xbg --after build touch ran").exits(78);
    world.sh("xcheck --ack build && xcheck --green").ok();
    world.sh("xrun --owner other --after build true; xcheck --owner other --green").exits(1);
    assert!(!world.has("ran"));
}

#[test]
fn whatever_keeps_a_job_from_being_ready_skips_those_that_wait() {
    let world = World::new();
    for (start, end, fate) in [
        ("sleep 300", "xstop it", "was stopped"),
        ("sleep 300", "kill -9 $(xcheck it --json | jq .supervisor_pid)", "is lost"),
        ("--no-wait --wake up 'read <go'", "echo >go", "without getting ready"),
        ("--no-wait --fail-on bad 'read <go; echo bad; sleep 300'", "echo >go", "--fail-on"),
        ("'read <go; sh -c \"exit 2\" | cat'", "echo >go", "hid a failure"),
    ] {
        crate::support::needs("jq");
        world.bg(&format!("-n it --replace {start}"));
        let id = world.bg("--after it touch ran");
        world.sh(&format!("{end}; xcheck --wait {id}")).exits(78).says(fate);
    }
    assert!(!world.has("ran"));
}

#[test]
fn a_server_that_ends_while_a_job_waits_for_its_turn_skips_that_job() {
    let world = World::new();
    world.bg("-n db --expect-quiet 'read <go'");
    world.bg("--queue q sleep 300");
    let id = world.bg("--after db --queue q true");
    world.go();
    world.sh(&format!("xcheck --wait {id}")).exits(78).says("is a server, and has ended");
}

#[test]
fn a_job_that_waits_for_another_of_its_queue_does_not_hold_that_up() {
    let world = World::new();
    world.bg("-n gate 'read <go'");
    world.bg("-n first --after gate --queue q true");
    world.bg("--after first --queue q true");
    world.sh("xrun --queue q true && echo >go && xcheck --wait").ok();
}

#[test]
fn a_name_means_the_running_job_whoever_owns_it() {
    let world = World::new();
    world.run("-n db false");
    world.bg("--owner other -n db --expect-quiet sleep 300");
    world.sh("xrun --after db true").ok();
}

#[test]
fn what_cannot_be_waited_for_starts_nothing() {
    let world = World::new();
    world.sh("xbg --after nobody true").exits(125).says("no job has the id or name `nobody`");
    world.sh("xbg -n me --after me true").exits(125).says("would wait for itself");
    world.sh("xbg --free-port 'A B' true").exits(125).says("a variable's name");
    world.sh("xbg --free-port A -e A=1 true").exits(125).says("sets too");
    world.sh("xbg --term t --queue q true").exits(125).says("named terminal");
    world.sh("xcheck --all -q").prints("");
    world.sh("xrun 'xrun --after $XJOB_ID true'").exits(125).shows("from inside it");
}

#[test]
fn a_name_keeps_its_port_while_that_is_free_and_no_two_jobs_get_one() {
    let world = World::new();
    let port = |folder: &str| {
        let call =
            format!("mkdir -p {folder}/.git; cd {folder}; xrun -n web --free-port P printenv P");
        world.sh(&call).ok().text().parse::<u16>().unwrap()
    };
    let first = port("a");
    assert_ne!(port("b"), first);
    assert_eq!(port("a"), first);
    let _taken = std::net::TcpListener::bind(("127.0.0.1", first)).unwrap();
    assert_ne!(port("a"), first);

    let ids = world.sh("for i in {1..20}; do xbg --free-port P sleep 300 & done; wait").ok();
    let ports = world.sh(&format!("xcheck --port {}", ids.lines().join(" "))).ok();
    assert_eq!(ports.lines().into_iter().collect::<HashSet<_>>().len(), 20);
}

#[test]
fn fail_fast_returns_at_the_first_failure_and_the_others_run_on() {
    let world = World::new();
    let ids = ["sleep 300", "true", "'read <go; exit 4'"].map(|command| world.bg(command));
    let call = world.spawn(&format!("xcheck --wait --fail-fast {}", ids.join(" ")));
    world.go();
    call.finish().exits(4);
    assert_eq!(world.report(&ids[0])["state"], "running");
    world.sh(&format!("xcheck --fail-fast {}", ids[1])).ok();
}
