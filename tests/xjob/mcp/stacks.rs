//! Stacks, queues and retries, through the tools.

use super::client::{Client, text};
use crate::repository::add_worktrees;
use crate::support::{World, assert_has, json};

const STACK: &str = "[jobs.db]\ncommand = 'echo up; sleep 300'\nwake = 'up'\nfree_port = 'DB'\n\
    [jobs.seed]\ncommand = 'test ! -e broken || { echo no rows; exit 4; }'\nonce = true\nafter = 'db'";

#[test]
fn an_agent_brings_a_stack_up_uses_it_restarts_it_and_takes_it_down() {
    let world = World::new();
    world.write(".xjob.toml", STACK);
    let mut client = Client::trusted(&world);
    let up = client.result("start_stack", json!({}));
    let db = &up["structuredContent"]["jobs"][0];
    let port = &db["assigned_ports"]["DB"];
    assert!(text(&up).contains(&format!("DB={port}")) && text(&up).contains("the stack is ready"));

    let command = "echo try $DB; echo >>tries; test $(wc -l <tries) = 2";
    let run = json!({ "command": command, "after": "db", "retry": 1, "queue": "e2e", "max_memory": "1G" });
    assert_has(
        &client.call("run_command", run),
        json!({ "exit_code": 0, "attempt": 2, "queue": "e2e" }),
    );
    let first = client.call("read_command_output", json!({ "job": "last", "attempt": 1 }));
    assert_eq!(first["output"], format!("try {port}\n"));
    let restarted = client.call("restart_command", json!({ "job": "db" }));
    assert_has(&restarted, json!({ "id": db["id"], "attempt": 2, "woke": "marker" }));
    assert_eq!(client.call("stop_stack", json!({}))["jobs"][0]["state"], "stopped");

    world.write("broken", "");
    let failed = client.call("start_stack", json!({ "names": ["seed"] }));
    assert_has(&failed, json!({ "name": "seed", "exit_code": 4, "output": "no rows\n" }));
    client.hang_up();
    world.assert_nothing_is_left();
}

#[test]
fn a_pending_job_comes_back_with_its_reason_and_is_listed_in_its_queue() {
    let world = World::new();
    let mut client = Client::trusted(&world);
    let start = json!({ "command": "sleep 300", "queue": "q", "free_port": ["PORT"] });
    client.call("start_command", start.clone());
    assert!(text(&client.result("start_command", start)).contains("is pending: 2nd in queue q"));
    let queues = client.result("list_jobs", json!({ "queues": true }));
    assert!(text(&queues).contains("queue q: 1 slot, 1 running, 1 pending"));
    client.refusal("run_command", json!({ "command": "true", "free_port": ["A=B"] }));
}

#[test]
fn a_stack_may_be_another_worktrees_but_not_another_projects() {
    let world = World::new();
    add_worktrees(&world);
    for folder in ["fix", "other"] {
        world.write(world.root.join(folder).join(".xjob.toml"), STACK);
    }
    let mut client = Client::trusted(&world);
    client.call("start_stack", json!({ "cwd": "../fix" }));
    let mut count =
        |repo| client.call("list_jobs", json!({ "repo": repo }))["jobs"].as_array().unwrap().len();
    assert_eq!([false, true].map(&mut count), [0, 2]);
    let port = client
        .call("run_command", json!({ "command": "echo $DB", "after": "db", "cwd": "../fix" }));
    assert_eq!(port["output"], world.sh("cd ~/fix; xcheck db --port").stdout);
    assert_eq!(client.refusal("start_stack", json!({ "cwd": "../other" }))["kind"], "bad_folder");
    assert_eq!(client.call("stop_stack", json!({ "cwd": "../fix" }))["jobs"][0]["name"], "db");
}
