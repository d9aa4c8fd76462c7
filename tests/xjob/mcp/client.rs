//! A client that speaks JSON-RPC line by line, so that a test can also misbehave.

use crate::support::{HANG, Value, World, eventually, json};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Handshake,
    /// 2026-07-28, where each request says what its client can do.
    Stateless,
}

pub const PROTOCOLS: [Protocol; 2] = [Protocol::Handshake, Protocol::Stateless];

/// Dropping it kills the server.
pub struct Client {
    pub server: Child,
    lines: Receiver<String>,
    meta: Value,
    last_id: u64,
}

impl Client {
    /// A server that allows all but the dangerous.
    pub fn trusted(world: &World) -> Self {
        Self::connect(world, &["--mode", "full"], Protocol::Handshake, json!({}))
    }

    pub fn connect(world: &World, options: &[&str], protocol: Protocol, can: Value) -> Self {
        Self::named("test", world, options, protocol, can)
    }

    pub fn named(
        name: &str,
        world: &World,
        options: &[&str],
        protocol: Protocol,
        can: Value,
    ) -> Self {
        let mut command = world.command("xjob");
        command.arg("mcp").args(options).process_group(0);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let mut client = Self { server, lines, meta: json!({}), last_id: 0 };
        let info = json!({ "name": name, "version": "1" });
        if protocol == Protocol::Stateless {
            client.meta = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientInfo": info,
                "io.modelcontextprotocol/clientCapabilities": can,
            });
        } else {
            let hello =
                json!({ "protocolVersion": "2025-06-18", "capabilities": can, "clientInfo": info });
            assert_eq!(client.ask("initialize", hello)["result"]["protocolVersion"], "2025-06-18");
            client.write(json!({ "method": "notifications/initialized" }));
        }
        client
    }

    pub fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write_line(&message.to_string());
    }

    pub fn write_line(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    #[track_caller]
    pub fn read(&mut self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(HANG).expect("the server says nothing"))
            .unwrap()
    }

    /// Returns the request's id.
    pub fn request(&mut self, method: &str, mut params: Value) -> u64 {
        for (key, value) in self.meta.as_object().unwrap() {
            params["_meta"][key] = value.clone();
        }
        self.last_id += 1;
        self.write(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// The whole response, which must be the next message.
    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        let response = self.read();
        assert!(response["id"] == id && response.get("method").is_none(), "unexpected: {response}");
        response
    }

    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn cancel(&mut self, id: u64) {
        self.write(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    }

    #[track_caller]
    pub fn result(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({ "name": tool, "arguments": arguments }))["result"].take()
    }

    /// The structured part of a result that is no error.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.result(tool, arguments);
        assert_eq!(result["isError"], false, "{result}");
        result["structuredContent"].take()
    }

    /// The error object of a result that is one.
    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.result(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        result["structuredContent"]["error"].take()
    }

    /// Closes the server's stdin, and returns once it has exited with 0.
    #[track_caller]
    pub fn hang_up(&mut self) {
        drop(self.server.stdin.take());
        eventually("the server exits", || self.server.try_wait().unwrap().is_some());
        assert!(self.server.wait().unwrap().success());
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}
