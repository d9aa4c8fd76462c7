//! What each tool returns.

use super::client::{Client, PROTOCOLS, text};
use crate::support::{Value, World, assert_has, json, seq};

#[test]
fn the_tools_are_listed_briefly_with_what_they_can_change() {
    let world = World::new();
    for protocol in PROTOCOLS {
        let listed = Client::connect(&world, &[], protocol, json!({})).ask("tools/list", json!({}));
        let tools = listed["result"]["tools"].as_array().unwrap();
        let with = |hint: &str| -> Vec<&Value> {
            tools
                .iter()
                .filter(|tool| tool["annotations"][hint] == true)
                .map(|tool| &tool["name"])
                .collect()
        };
        assert_eq!(with("readOnlyHint"), ["check_command", "read_command_output", "list_jobs"]);
        assert_eq!(
            with("destructiveHint"),
            [
                "run_command",
                "start_command",
                "send_input",
                "stop_command",
                "restart_command",
                "start_stack",
                "stop_stack"
            ]
        );
        assert_has(
            &tools[0]["inputSchema"],
            json!({ "required": ["command"], "properties": { "timeout": { "type": "string" } } }),
        );
        assert!(listed.to_string().len() < 10_000, "{}", listed.to_string().len());
    }
}

#[test]
fn a_run_gives_its_status_and_output_as_text_and_as_the_report() {
    let world = World::new();
    world.write("sub/file", "");
    let command = "ls; cat; echo oops >&2; exit 3";
    let result =
        Client::trusted(&world).result("run_command", json!({ "command": command, "cwd": "sub" }));
    let report = &result["structuredContent"];
    assert_has(report, json!({ "state": "exited", "exit_code": 3, "output": "file\noops\n" }));
    assert!(text(&result).contains("exited 3") && text(&result).ends_with("output:\nfile\noops"));
    assert_has(
        &world.report(report["id"].as_str().unwrap()),
        json!({ "unread_bytes": 0, "open_failure": true }),
    );
}

#[test]
fn a_run_is_killed_handed_off_or_woken_as_asked() {
    let world = World::new();
    let mut client = Client::trusted(&world);
    let mut run = |arguments| client.call("run_command", arguments);
    assert_eq!(run(json!({ "command": "sleep 300", "timeout": 0.05 }))["state"], "timed_out");
    assert_has(
        &run(json!({ "command": "sleep 300", "bg_after": "0" })),
        json!({ "state": "running", "woke": "deadline" }),
    );
    assert_has(
        &run(json!({ "command": "echo up; sleep 300", "wake": "u." })),
        json!({ "state": "running", "match": "up" }),
    );
}

#[test]
fn a_named_terminal_keeps_its_variables_between_calls() {
    let world = World::new();
    let mut client = Client::trusted(&world);
    client.call("run_command", json!({ "command": "export KEPT=yes", "terminal": "main" }));
    let echoed = client.call("run_command", json!({ "command": "echo $KEPT", "terminal": "main" }));
    assert_eq!(echoed["output"], "yes\n");
}

#[test]
fn no_result_is_large_whatever_the_command_the_output_or_the_settings() {
    let world = World::new();
    world.write(&world.config, "preview = '10MiB'");
    let mut client = Client::trusted(&world);
    let command =
        format!("seq 99999; head -c 3000000 /dev/zero | tr '\\0' x # {}", "y".repeat(90_000));
    let results = [
        client.result("run_command", json!({ "command": command })),
        client.result("read_command_output", json!({ "job": "last", "limit": 1u64 << 40 })),
        client.result(
            "read_command_output",
            json!({ "job": "last", "search": ".", "limit": 1u64 << 40 }),
        ),
        client.result("read_command_output", json!({ "job": "last", "search": "x" })),
        client.result("list_jobs", json!({})),
    ];
    for result in &results {
        assert_eq!(result["isError"], false, "{result}");
        assert!(text(result).len() < 34 << 10 && result.to_string().len() < 90 << 10);
    }
    assert!(text(&results[0]).contains("read_command_output"));
    assert!(text(&results[3]).contains("100000:xxx"));
}

#[test]
fn pages_of_a_log_and_of_a_search_join_up() {
    let world = World::new();
    let job = world.run("seq 3000");
    let mut client = Client::trusted(&world);
    let mut all_pages = |search: &str| {
        let (mut all, mut offset) = (String::new(), json!(0));
        loop {
            let arguments =
                json!({ "job": job, "search": search, "offset": offset, "limit": 1000 });
            let page = client.call("read_command_output", arguments);
            all += page["output"].as_str().unwrap();
            if page["has_more"] == false {
                return all;
            }
            offset = page["next_offset"].clone();
        }
    };
    assert_eq!(all_pages(""), seq(1..=3000));
    assert_eq!(all_pages("7$"), world.sh(&format!("xlog {job} -n -g '7$'")).stdout);
    let mut read = |arguments| client.call("read_command_output", arguments)["output"].take();
    assert_eq!(read(json!({ "job": job, "lines": "5:6" })), "5\n6\n");
    assert_eq!(read(json!({ "job": job, "search": "^9$", "context": 1 })), "8-8\n9:9\n10-10\n");
}

#[test]
fn a_check_gives_only_new_output_and_waits_for_a_marker_or_the_end() {
    let world = World::new();
    let mut client = Client::trusted(&world);
    let command = "echo one; read <go; echo two; read </dev/stdin; echo three";
    client.call(
        "start_command",
        json!({ "command": command, "name": "steps", "expect_quiet": true }),
    );
    let mut check = |arguments| client.call("check_command", arguments);
    assert_eq!(check(json!({ "job": "steps", "wake": "one" }))["output"], "one\n");
    assert_has(&check(json!({ "job": "steps" })), json!({ "state": "running", "output": "" }));
    world.go();
    assert_eq!(check(json!({ "job": "steps", "wake": "two" }))["output"], "two\n");
    world.sh("xsend steps ''").ok();
    let ended = check(json!({ "job": "steps", "wait": "1m" }));
    assert_has(&ended, json!({ "exit_code": 0, "output": "three\n" }));
    assert_eq!(ended.get("events"), None, "an end that was shown is no event");
}

#[test]
fn events_ride_along_once_and_a_few_at_a_time() {
    let world = World::new();
    for number in 1..=7 {
        world.await_supervisor(&world.bg(&format!("'echo job {number}; exit 1'")));
    }
    let mut client = Client::trusted(&world);
    let first = client.result("run_command", json!({ "command": "true" }));
    assert_eq!(first["structuredContent"]["events"].as_array().unwrap().len(), 5);
    assert!(text(&first).contains("  | job 1") && text(&first).contains("more events wait"));
    let event = |output| json!({ "event": "exit", "job": { "exit_code": 1, "output": output } });
    assert_has(
        &client.call("list_jobs", json!({})),
        json!({ "events": [event("job 6\n"), event("job 7\n")] }),
    );
    assert_eq!(client.call("check_command", json!({ "wait": "1m" }))["events"], json!([]));
}

#[test]
fn a_check_with_no_job_waits_for_news_of_any() {
    let world = World::new();
    let mut client = Client::trusted(&world);
    let job = client.call("start_command", json!({ "command": "read <go" }))["id"].take();
    client.begin("check_command", json!({ "wait": "1m" }));
    world.go();
    let news = json!({ "events": [{ "event": "exit", "job": { "id": job } }] });
    assert_has(&client.read()["result"]["structuredContent"], news);
}

#[test]
fn a_bad_call_gets_its_cause_and_the_server_goes_on() {
    let world = World::new();
    let mut client = Client::trusted(&world);
    for (tool, arguments, cause) in [
        ("run_command", json!({}), "missing field `command`"),
        ("run_command", json!({ "command": "true", "timeout": "soon" }), "expected a duration"),
        ("run_command", json!({ "command": "true", "cwd": "nowhere" }), "cannot run in nowhere"),
        ("run_command", json!({ "command": "true", "wake": "(" }), "unclosed group"),
        ("run_command", json!({ "command": "a\0b" }), "NUL"),
        ("start_command", json!({ "command": "true", "replace": true }), "needs the name"),
        ("check_command", json!({ "job": "--all" }), "--all"),
        ("check_command", json!({ "wake": "x" }), "need a job"),
        ("read_command_output", json!({ "job": "last", "limit": 0 }), "larger limit"),
        ("send_input", json!({ "job": "last" }), "nothing to send"),
    ] {
        let error = client.refusal(tool, arguments);
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    client.write_line("not JSON");
    assert_eq!(client.ask("tools/call", json!({ "name": "nope" }))["error"]["code"], -32602);
    assert_eq!(client.call("list_jobs", json!({}))["jobs"], json!([]));
}

#[test]
fn the_owner_can_come_from_a_variable_of_the_harness() {
    let mut world = World::new();
    world.variables.push(("CONVERSATION", "talk-1".into()));
    let mut client =
        Client::connect(&world, &["--owner-from", "CONVERSATION"], PROTOCOLS[0], json!({}));
    let id = client.call("run_command", json!({ "command": "ls" }))["id"].clone();
    world.sh(&format!("xcheck {id} --json")).reports(json!({ "owner": "talk-1" }));
}

#[test]
fn secrets_are_masked_in_every_result() {
    let mut world = World::new();
    world.variables.push(("DEPLOY_TOKEN", "made-up-token-5521".into()));
    let mut client = Client::trusted(&world);
    for (tool, arguments) in [
        ("run_command", json!({ "command": "echo with $DEPLOY_TOKEN" })),
        ("read_command_output", json!({ "job": "last" })),
        ("read_command_output", json!({ "job": "last", "search": "token-55" })),
    ] {
        let result = client.result(tool, arguments).to_string();
        assert!(result.contains("with ****") && !result.contains("made-up"), "{result}");
    }
}

#[test]
fn a_result_has_the_digest_once_and_the_way_to_each_failure() {
    let world = crate::digests::shop(&["tax"]);
    let mut client = Client::trusted(&world);
    let command = format!("{} -v; seq 400", crate::digests::UNITTEST);
    let result = client.result("run_command", json!({ "command": command }));
    for part in ["[1] AssertionError", "its number as failure", "read_command_output with lines"] {
        assert!(text(&result).contains(part), "{result}");
    }
    let digest =
        json!({ "tools": ["unittest"], "passed": 21, "failed": 1, "skipped": 0, "complete": true });
    assert_eq!(result["structuredContent"]["digest"], digest);
    let failure = client.result("read_command_output", json!({ "job": "last", "failure": 1 }));
    assert!(text(&failure).contains("FAIL: test_tax") && !text(&failure).contains("... ok"));
}
