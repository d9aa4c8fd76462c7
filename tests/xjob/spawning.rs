//! A process with threads must not fork, so it spawns the supervisor. The job must be the same.

use crate::support::{World, json, seq};

fn threaded() -> World {
    let mut world = World::new();
    let plan = format!("thread 1 {}/tally", world.root.display());
    world.variables.push(("XJOB_FAULT", plan.into()));
    world
}

#[test]
fn the_supervisor_is_spawned_only_by_a_process_with_threads() {
    // A fork shares its parent's layout in memory, and a spawn is laid out anew.
    let call =
        "xrun -p stream 'grep -h stack] /proc/$PPID/maps /proc/$(cat caller)/maps | uniq | wc -l'";
    let call = format!("echo $$ >caller; exec {call}");
    World::new().sh(&call).ok().prints(
        "1
",
    );
    threaded().sh(&call).ok().prints(
        "2
",
    );
}

#[test]
fn streams_input_and_descriptors_reach_the_job_and_no_others_do() {
    let world = threaded();
    let call = "seq 50000 | xrun -p stream 'cat; echo err >&2; echo lent >&7; ls /proc/self/fd >open; exit 3' 7>lent";
    world.sh(call).exits(3).prints(seq(1..=50_000)).says("err");
    world.sh("cat lent").prints("lent\n");
    world.sh("ls /proc/self/fd 7>lent | diff - open").ok();
}

#[test]
fn markers_variables_and_odd_bytes_cross_over() {
    let world = threaded();
    let call = r"mkdir $'caf\xe9'; xbg --json -C $'caf\xe9' -e A=$'\xff' -e MY_TOKEN=made-up-5521 --wake ready --notify 'touch ../told' \
        'printf %s $A $MY_TOKEN | od -An -tx1 -N1; echo $MY_TOKEN ready; read <../go'";
    world.sh(call).ok().reports(json!({ "state": "running", "match": "*** ready" }));
    world.go();
    world.sh("xcheck last --wait").ok().shows(" ff\n");
    crate::support::eventually("--notify has run", || world.has("told"));
}

#[test]
fn a_terminal_keeps_its_state_and_a_stop_leaves_nothing() {
    let world = threaded();
    world.sh("xrun --term t --shell bash 'A=kept'; xrun --term t 'echo $A'").ok().prints("kept\n");
    world.bg("--wake up '(setsid sleep 300 &); echo up; sleep 300'");
    world.sh("xstop --all").ok();
    world.assert_nothing_is_left();
}
