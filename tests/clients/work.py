"""Takes the official Python client through a piece of work, and prints the protocol's version.

Usage: work.py auto|legacy, in the project that tests/xjob/mcp/official_clients.rs lays out.
"""

import asyncio
import os
import sys
import urllib.request
from pathlib import Path

from mcp import Client, StdioServerParameters, types

questions = []


async def approve(_context, question):
    questions.append(question.message)
    return types.ElicitResult(action="accept", content={"answer": "once"})


def connect():
    server = StdioServerParameters(command="xjob", args=["mcp"], env=dict(os.environ))
    return Client(server, mode=sys.argv[1], elicitation_callback=approve)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return result.structured_content


def fetch(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url) as response:
        return response.read()


async def main():
    async with connect() as client:
        assert len((await client.list_tools()).tools) == 10

        tests = await call(client, "run_command", command="./run-tests")
        assert tests["exit_code"] == 1 and tests["truncated"], tests
        assert "FAILED" in tests["output"], tests
        found = await call(
            client, "read_command_output", job=tests["id"], search="case 1234 "
        )
        assert found["output"] == "1234:case 1234 ok\n", found

        web = await call(
            client,
            "start_command",
            command="./serve",
            name="web",
            expect_quiet=True,
            wake_url=True,
        )
        assert web["woke"] == "url", web

        asking = await call(client, "run_command", command="./migrate", tty=True)
        assert asking["woke"] == "input", asking
        answer = await call(
            client, "send_input", job=asking["id"], text="yes", wake="answer: .*"
        )
        assert answer["match"] == "answer: yes", answer

        assert not questions
        await call(client, "run_command", command="rm stale")
        assert len(questions) == 1 and "| rm stale" in questions[0], questions
        assert not Path("stale").exists()

    async with connect() as client:
        assert b"run-tests" in await asyncio.to_thread(fetch, web["urls"][0])
        served = await call(client, "check_command", job="web", wake="GET / ")
        assert served["woke"] == "marker", served
        stopped = await call(client, "stop_command", job="web")
        assert stopped["state"] == "stopped", stopped
        jobs = (await call(client, "list_jobs"))["jobs"]
        assert [job["id"] for job in jobs if job.get("open_failure")] == [tests["id"]]
        print(client.protocol_version)


asyncio.run(main())
