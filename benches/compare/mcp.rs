//! What a call through the MCP server costs, from the request to the response.

use crate::Result;
use crate::bench::{self, Bench};
use crate::race::Race;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

/// A model takes far longer between two calls. What either entrant has left to do is done by then.
const PAUSE: Duration = Duration::from_millis(20);

pub fn run(bench: &Bench) -> Result {
    let mut server = bench.tool("xjob", &["mcp"]);
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).ok_or("no pipes")?;
    let (mut lines, mut id) = (BufReader::new(output).lines(), 0);
    let mut ask = move |method: &str, params: Value| -> Result<Value> {
        id += 1;
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        input.write_all(format!("{request}\n").as_bytes())?;
        if method == "initialize" {
            writeln!(
                input,
                "{}",
                json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })
            )?;
        }
        Ok(serde_json::from_str(&lines.next().ok_or("the server has left")??)?)
    };
    let client = json!({ "name": "benchmark", "version": "1" });
    ask(
        "initialize",
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
    )?;

    let ask = std::cell::RefCell::new(ask);
    let call = || -> Result<Duration> {
        let call = json!({ "name": "run_command", "arguments": { "command": "true" } });
        let started = Instant::now();
        let response = ask.borrow_mut()("tools/call", call)?;
        let took = started.elapsed();
        match response["result"]["structuredContent"]["exit_code"] == 0 {
            true => Ok(took),
            false => Err(format!("the call failed: {response}").into()),
        }
    };
    // `bench::run` would wait for the server too.
    let xrun = || -> Result<Duration> {
        let (mut xrun, started) = (bench.tool("xrun", &["true"]), Instant::now());
        let has_passed = xrun.output()?.status.success();
        has_passed.then(|| started.elapsed()).ok_or("xrun failed".into())
    };
    for (label, pause, target) in
        [("", PAUSE, Some(1.5)), (", with no pause", Duration::ZERO, None)]
    {
        let after_pause = |lap: &dyn Fn() -> Result<Duration>| {
            std::thread::sleep(pause);
            lap()
        };
        Race::new(bench, 301)
            .enter(format!("run_command of true{label}"), || after_pause(&call))
            .enter("xrun true", || after_pause(&xrun))
            .target(target)
            .run()?;
    }
    drop(ask);
    server.wait()?;
    bench::await_orphans();
    Ok(())
}
