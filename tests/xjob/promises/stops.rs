//! xstop exits 0 only when it knows that nothing is left.

use crate::support::{PRIVATE_MOUNTS, World, assert_has, json, needs, needs_namespaces};

const SLEEPER: &str = "--wake up 'echo up; exec sleep 300'";

#[test]
fn xstop_fails_where_it_has_no_process_table() {
    needs_namespaces();
    let world = World::new();
    let id = world.bg(SLEEPER);
    world.lose(&id);
    for which in [&id, "--all"] {
        let steps = format!("mount -t tmpfs empty /proc && echo hidden && xstop --force {which}");
        world.sh(&format!("{PRIVATE_MOUNTS} bash -c '{steps}'")).shows("hidden").exits(1);
    }
    world.sh(&format!("xstop {id}")).ok();
    world.assert_nothing_is_left();
}

#[test]
fn xstop_fails_for_a_job_of_another_host() {
    needs_namespaces();
    needs("hostname");
    let world = World::new();
    let id = world.bg(SLEEPER);
    // A host that shares the folder sees its files and locks, but not its sockets or processes.
    let steps = format!(
        "hostname elsewhere
        cat /proc/sys/kernel/random/uuid >boot
        mount --bind boot /proc/sys/kernel/random/boot_id
        mount --bind /dev/null $XJOB_HOME/jobs/{id}/control.sock
        echo moved
        xstop --grace 100ms {id}"
    );
    world.write("steps", steps);
    let call = format!("{PRIVATE_MOUNTS} --uts --pid --fork --mount-proc bash -e steps");
    world.sh(&call).shows("moved").exits(1);
    assert_eq!(world.report(&id)["state"], "running");
}

#[test]
fn a_lost_jobs_daemon_is_found_by_any_path_to_the_job_directory() {
    for path in ["~/link", "~/project/../state"] {
        let world = World::new();
        let daemon = r#"(setsid sh -c "echo up; exec sleep 300 >/dev/null 2>&1" &)"#;
        let probe = "--wake-cmd 'test -s $XJOB_DIR/output.log -a -e orphaned'";
        let id = world.bg(&format!("{probe} '{daemon}; touch orphaned; sleep 300'"));
        world.lose(&id);
        world.sh(&format!("ln -s state ~/link; XJOB_HOME={path} xstop {id}")).ok();
        world.assert_nothing_is_left();
    }
}

#[test]
fn more_jobs_than_descriptors_are_all_stopped_in_good_order() {
    let world = World::new();
    let ids = [(); 36].map(|()| world.bg("sleep 300"));
    world.sh("ulimit -n 24; xstop --all").ok();
    world.assert_nothing_is_left();
    for id in ids {
        let end = json!({ "state": "stopped", "signal": 15, "open_failure": false });
        assert_has(&world.report(&id), end);
    }
}
