// Takes the official TypeScript client through a piece of work, and prints the server's name.
// It runs in the project that tests/xjob/mcp/official_clients.rs lays out.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const questions = [];

async function connect() {
  const client = new Client({ name: "work", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    questions.push(params.message);
    return { action: "accept", content: { answer: "once" } };
  });
  await client.connect(new StdioClientTransport({ command: "xjob", args: ["mcp"], env: process.env }));
  return client;
}

let client = await connect();

async function call(name, given = {}) {
  const result = await client.callTool({ name, arguments: given });
  assert.ok(!result.isError, JSON.stringify(result));
  return result.structuredContent;
}

assert.equal((await client.listTools()).tools.length, 10);

const tests = await call("run_command", { command: "./run-tests" });
assert.deepEqual([tests.exit_code, tests.truncated], [1, true]);
assert.match(tests.output, /FAILED/);
const found = await call("read_command_output", { job: tests.id, search: "case 1234 " });
assert.equal(found.output, "1234:case 1234 ok\n");

const web = await call("start_command", { command: "./serve", name: "web", expect_quiet: true, wake_url: true });
assert.equal(web.woke, "url");

const asking = await call("run_command", { command: "./migrate", tty: true });
assert.equal(asking.woke, "input");
const answer = await call("send_input", { job: asking.id, text: "yes", wake: "answer: .*" });
assert.equal(answer.match, "answer: yes");

assert.deepEqual(questions, []);
await call("run_command", { command: "rm stale" });
assert.equal(questions.length, 1);
assert.match(questions[0], /\| rm stale/);
assert.ok(!existsSync("stale"));

await client.close();
client = await connect();

assert.match(await (await fetch(web.urls[0])).text(), /run-tests/);
assert.equal((await call("check_command", { job: "web", wake: "GET / " })).woke, "marker");
assert.equal((await call("stop_command", { job: "web" })).state, "stopped");
const { jobs } = await call("list_jobs");
assert.deepEqual(jobs.filter((job) => job.open_failure).map((job) => job.id), [tests.id]);
console.log(client.getServerVersion().name);
await client.close();
