//! Progress, cancellation, and what outlives the server.

use super::client::{Client, PROTOCOLS};
use crate::support::{World, assert_has, eventually, json};
use rustix::process::{Pid, Signal, kill_process_group};

fn await_output(world: &World, text: &str) {
    eventually("the job has printed", || world.sh("xlog last").stdout.contains(text));
}

fn await_no_worker(world: &World) {
    // A supervisor has its worker's command line.
    let callers = || world.processes().iter().filter(|line| line.ends_with("--worker")).count();
    let supervisors = || world.sh("xcheck --running -q").lines().len();
    eventually("the workers have gone", || callers() <= supervisors());
}

#[test]
fn a_long_call_sends_progress_and_holds_no_other_up() {
    for protocol in PROTOCOLS {
        let world = World::new();
        let mut client = Client::connect(&world, &["--mode", "full"], protocol, json!({}));
        let call = json!({ "name": "run_command", "arguments": { "command": "read <go" }, "_meta": { "progressToken": "p" } });
        let id = client.request("tools/call", call);
        assert_has(
            &client.read(),
            json!({ "method": "notifications/progress", "params": { "progressToken": "p" } }),
        );
        client.begin("list_jobs", json!({}));
        let mut response =
            || std::iter::repeat_with(|| client.read()).find(|it| it.get("id").is_some()).unwrap();
        assert_eq!(response()["id"], id + 1);
        world.go();
        assert_has(
            &response(),
            json!({ "id": id, "result": { "structuredContent": { "exit_code": 0 } } }),
        );
    }
}

#[test]
fn cancelling_a_run_stops_its_job_and_all_it_started() {
    for protocol in PROTOCOLS {
        let world = World::new();
        let mut client = Client::connect(&world, &["--mode", "full"], protocol, json!({}));
        let id =
            client.begin("run_command", json!({ "command": "setsid sleep 300 & echo up; wait" }));
        await_output(&world, "up");
        client.cancel(id);
        client.hang_up();
        world
            .sh("xcheck last --wait --json")
            .reports(json!({ "state": "stopped", "output": "up\n" }));
        eventually("nothing is left", || world.processes().is_empty());
    }
}

#[test]
fn cancelling_a_wait_leaves_the_job_running_and_its_output_unread() {
    let world = World::new();
    let mut client = Client::trusted(&world);
    let start =
        client.begin("start_command", json!({ "command": "echo up; sleep 300", "wake": "never" }));
    await_output(&world, "up");
    let check = client.begin("check_command", json!({ "job": "last", "wake": "never" }));
    client.call("list_jobs", json!({}));
    client.cancel(start);
    client.cancel(check);
    await_no_worker(&world);
    assert_has(
        &client.call("check_command", json!({ "job": "last" })),
        json!({ "state": "running", "output": "up\n" }),
    );
}

#[test]
fn a_run_outlives_its_server_however_that_ends_and_the_next_hears_of_it() {
    for signal in [None, Some(Signal::TERM), Some(Signal::KILL)] {
        let world = World::new();
        let mut client = Client::trusted(&world);
        client.begin(
            "run_command",
            json!({ "command": "echo up; read <go; exit 4", "bg_after": "never" }),
        );
        await_output(&world, "up");
        match signal {
            Some(signal) => kill_process_group(Pid::from_child(&client.server), signal).unwrap(),
            None => client.hang_up(),
        }
        await_no_worker(&world);
        world.go();
        let news = Client::trusted(&world).call("check_command", json!({ "wait": "1m" }));
        assert_has(&news, json!({ "events": [{ "job": { "exit_code": 4, "output": "up\n" } }] }));
    }
}

#[test]
fn a_server_that_is_sent_nothing_ends_quietly() {
    World::new().sh("xjob mcp </dev/null").ok().prints("").says_nothing();
}
