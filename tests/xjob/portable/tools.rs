//! Reading jobs back, the policy, the MCP server and upkeep.

use super::site::{Site, words};
use crate::support::{Call, Value, assert_has, json};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

#[test]
fn a_log_is_searched_and_followed_and_its_secrets_are_masked() {
    let site = Site::new();
    let id =
        site.bg("-e API_TOKEN=Hunter2-hunter2 @ print one variable API_TOKEN await go print two");
    let mut following = site.start(&format!("xlog {id} --follow"));
    following.await_output("one");
    site.write("go", "");
    following.finish().ok().shows("two").hides("Hunter2");
    site.call(&format!("xlog {id} --grep tw.")).ok().shows("two").hides("one");
}

#[test]
fn a_failure_is_digested_and_stays_open_until_the_command_passes() {
    let site = Site::new();
    let lines = (1..=80).map(|line| format!("compiling unit number {line}\r\n"));
    let log = lines.collect::<String>() + "src\\main.c:7:3: error: no such thing\r\n";
    site.feed("xrun -p agent --stdin inherit @ copy fail-once tried", log.into())
        .exits(1)
        .shows("main.c:7");
    site.call("xlog last --failures").ok().shows("no such thing").hides("compiling");
    site.call("xcheck --green").exits(1);
    site.call("xrun @ copy fail-once tried").ok();
    site.call("xcheck --green").ok();
}

#[test]
fn an_agents_own_call_gets_a_preview_and_a_programs_gets_every_byte() {
    let site = Site::new();
    let as_agent = |line| Call::piped(site.command(line).env("AI_AGENT", "tester"), line).finish();
    assert!(as_agent("xrun @ bytes 500000").ok().bytes.len() < 50_000);
    assert_eq!(as_agent("@ run xrun @ bytes 500000").ok().bytes.len(), 500_000);
}

#[test]
fn the_notifier_is_told_of_an_end() {
    let site = Site::new();
    let shell = if cfg!(windows) { "cmd" } else { "sh" };
    let notify = format!("--notify=\"{}\" copy touch told", words("@").join("\" \""));
    let mut command = site.command("xbg");
    command.env("XJOB_SHELL", shell).arg(notify).args(words("@ exit 9"));
    let id = Call::piped(&mut command, "xbg --notify").finish().ok().text();
    site.await_file("told");
    let told = std::fs::read(site.home.join("jobs").join(id).join("notify.log")).unwrap();
    assert_has(&serde_json::from_slice(&told).unwrap(), json!({ "job": { "exit_code": 9 } }));
}

#[test]
fn the_policy_asks_before_a_command_runs() {
    let site = Site::new();
    site.call_with("xgate check --mode smart", &["git status"]).ok();
    site.call("xrun --mode smart @ touch ran").exits(76);
    site.call("xgate pending --json").ok().shows("touch ran");
    assert!(!site.has("ran"));
}

#[test]
fn the_mcp_server_runs_a_command_and_a_cancellation_stops_it() {
    let site = Site::new();
    let mut command = site.command("xjob mcp --mode full");
    command.env("XJOB_SHELL", if cfg!(windows) { "cmd" } else { "sh" });
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut send = |id: Option<u32>, method: &str, params: Value| {
        let mut message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        id.inspect(|&id| message["id"] = id.into());
        writeln!(input, "{message}").unwrap();
    };
    let mut reply = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    let run = |steps| {
        let command = format!("\"{}\" {steps}", words("@").join("\" \""));
        json!({ "name": "run_command", "arguments": { "command": command, "bg_after": "never" } })
    };

    let client = json!({ "name": "test", "version": "1" });
    send(
        Some(1),
        "initialize",
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
    );
    reply();
    send(None, "notifications/initialized", json!({}));
    send(Some(2), "tools/call", run("print hello exit 3"));
    assert_has(
        &reply()["result"]["structuredContent"],
        json!({ "exit_code": 3, "output": "hello\n" }),
    );

    send(Some(3), "tools/call", run("live cancelled forever"));
    site.await_file("cancelled");
    send(None, "notifications/cancelled", json!({ "requestId": 3 }));
    site.call("xcheck last --wait").exits(143);
    assert!(!site.is_alive("cancelled"));
    drop(input);
    assert!(server.wait().unwrap().success());
}

#[test]
fn jobs_are_removed_and_collected_and_the_machine_is_found_fit() {
    let site = Site::new();
    let [first, second] = [(); 2].map(|()| site.bg("@ print kept"));
    site.call(&format!("xcheck {first} {second} --wait")).ok();
    site.call(&format!("xjob rm {first}")).ok();
    site.call(&format!("xcheck --json {first}")).fails_with("unknown_job");
    crate::support::eventually("the other is collected", || {
        site.call("xjob gc --json --keep-for 0").ok().json()["kept_jobs"] == 0
    });
    site.call("xjob doctor").ok().hides("others can write").hides("is not on PATH");
}
