//! The same jobs, with the same results, on the host and in every sandbox.

use super::{Place, Sandboxed, in_each_place};
use crate::support::{json, seq};

in_each_place!([host: Host, bubblewrap: Bubblewrap, landlock: Landlock, old_landlock: OldLandlock, podman: Podman] [
    the_status_is_the_commands_own,
    a_missing_command_is_127,
    output_is_whole_and_in_order,
    stdin_and_variables_reach_the_command,
    a_marker_wakes_while_the_job_runs_on,
    a_timeout_ends_the_whole_tree,
    a_stop_lets_a_trap_run,
    a_stop_leaves_nothing_and_spares_other_jobs,
    survivors_are_reported_and_can_be_stopped,
    a_pty_takes_typing,
]);

fn the_status_is_the_commands_own(world: Sandboxed) {
    world.sh("xrun --json true").ok().reports(json!({ "exit_code": 0, "survivors": [] }));
    world.sh("xrun sh -c 'exit 3'").exits(3).prints("");
    world.sh("xrun 'kill -KILL $$'").exits(137).prints("");
}

fn a_missing_command_is_127(world: Sandboxed) {
    world.write("notes.txt", "not a program\n");
    world
        .sh("xrun -p stream no-such-program x")
        .exits(127)
        .says("no-such-program: command not found");
    world.sh("xrun 'no-such-program'").exits(127).says("hint: `no-such-program`");
    world.sh("xrun ./notes.txt x").exits(126);
}

fn output_is_whole_and_in_order(world: Sandboxed) {
    let merged = "xrun -p stream 'seq 20000; echo err >&2; echo dev >/dev/stderr; printf END' 2>&1";
    world.sh(merged).ok().prints(seq(1..=20000) + "err\ndev\nEND");
    let ran = world.sh(r"xrun -p stream 'printf \\377\\0; echo err >&2'").ok();
    assert_eq!((&ran.bytes[..], ran.stderr.as_str()), (&b"\xff\0"[..], "err\n"));
}

fn stdin_and_variables_reach_the_command(world: Sandboxed) {
    world.sh("seq 9 | xrun -e 'WORD=a b' 'wc -l; echo \"$WORD\"'").ok().prints("9\na b\n");
    let id = world.bg("--stdin open 'read line; echo \"got $line\"'");
    world.sh(&format!("xsend {id} hello && xcheck {id} --wait")).ok().shows("got hello");
}

fn a_marker_wakes_while_the_job_runs_on(world: Sandboxed) {
    let ran = world.sh("xrun --json --wake READY 'echo READY; read <go; exit 4'").ok();
    ran.reports(json!({ "state": "running", "woke": "marker", "match": "READY" }));
    world.go();
    world.sh("xcheck last --wait").exits(4);
}

fn a_timeout_ends_the_whole_tree(world: Sandboxed) {
    let time = world.long_sleep();
    let ran = world.sh(&format!("xrun --json -t 1 'setsid sleep {time} & sleep {time}'"));
    ran.exits(124).reports(json!({ "state": "timed_out" }));
    assert_eq!(world.count_processes_with(&time), 0);
}

fn a_stop_lets_a_trap_run(world: Sandboxed) {
    let trap = "trap \"echo cleaned; exit\" TERM; sleep 300 & echo READY; wait";
    let id = world.bg(&format!("--grace 5m --wake READY '{trap}'"));
    world.sh(&format!("xstop --json {id}")).ok().reports(json!({ "state": "stopped" }));
    world.sh(&format!("xlog {id}")).shows("cleaned");
}

fn a_stop_leaves_nothing_and_spares_other_jobs(world: Sandboxed) {
    let time = world.long_sleep();
    let other = world.bg("--wake READY 'echo READY; read <go'");
    let children = format!(
        "sleep {time} & setsid sleep {time} & (env -i setsid sleep {time} &); trap \"\" TERM; sleep {time} &"
    );
    let id = world.bg(&format!("--grace 100ms --wake READY '{children} echo READY; wait'"));
    crate::support::eventually("all have started", || world.count_processes_with(&time) == 4);
    world.sh(&format!("xstop {id}")).ok();
    assert_eq!(world.count_processes_with(&time), 0);
    world.go();
    world.sh(&format!("xcheck {other} --wait")).ok();
}

fn survivors_are_reported_and_can_be_stopped(world: Sandboxed) {
    let time = world.long_sleep();
    let report = world.sh(&format!("xrun --json 'sleep {time} & echo done'")).ok().json();
    let named = if world.place == Place::Podman { "its container" } else { &time };
    let survivors = report["survivors"].as_array().unwrap();
    assert!(
        matches!(&survivors[..], [one] if one["command"].as_str().unwrap().contains(named)),
        "{report}"
    );
    world.sh("xstop last").ok();
    assert_eq!(world.count_processes_with(&time), 0);
}

fn a_pty_takes_typing(world: Sandboxed) {
    let asks = "[ -t 0 -a -t 1 ] && read -p \"Name? \" name </dev/tty && echo \"hi $name\"; exit 5";
    let id = world.bg(&format!("--tty --wake Name '{asks}'"));
    world.sh(&format!("xsend {id} you && xcheck {id} --wait")).exits(5).shows("hi you");
}
