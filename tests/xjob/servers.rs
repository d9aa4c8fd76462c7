//! Servers: their URLs and ports, and waiting until they are ready.

use crate::support::{Value, World, eventually, json, needs, skip_even_in_ci};
use std::net::{TcpListener, TcpStream};

/// Takes a free port of a host and prints a text with the port in it. Unless told to go at once,
/// it refuses connections until the test says `go`.
const SERVER: &str = r#"
import socket, sys
host, text, *at_once = sys.argv[1:]
server = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
if ":" in host:
    server.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
server.bind((host, 0))
port = str(server.getsockname()[1])
print(port, file=open("port", "w"), flush=True)
print(text.replace("PORT", port), end="", flush=True)
at_once or open("go").read()
server.listen()
while True:
    server.accept()[0].close()
"#;
const AT_ONCE: &str = "python3 server.py 127.0.0.1 $'at http://127.0.0.1:PORT/\\n' at-once";
const ON_GO: &str = "python3 server.py 127.0.0.1 $'at http://127.0.0.1:PORT/\\n'";

fn world_with_server() -> World {
    needs("python3");
    let world = World::new();
    world.write("server.py", SERVER);
    world
}

/// The port of the newest server.
fn port(world: &World) -> u16 {
    world.sh("cat port").text().parse().unwrap()
}

fn woke(cause: &str) -> Value {
    json!({ "state": "running", "woke": cause })
}

#[test]
fn every_tool_waits_for_a_url_or_a_port() {
    let world = world_with_server();
    for (option, cause) in [("--wake-url", "url"), ("--wake-port any", "port")] {
        for call in [
            format!("xrun --json --bg-after never {option} {AT_ONCE}"),
            format!("xbg --json {option} {AT_ONCE}"),
            format!("xcheck --json {option} $(xbg {AT_ONCE})"),
        ] {
            let ran = world.sh(&call).ok().reports(woke(cause));
            let port = port(&world);
            ran.reports(json!({ "urls": [format!("http://127.0.0.1:{port}/")], "ports": [port] }));
            TcpStream::connect(("127.0.0.1", port)).unwrap();
        }
    }
}

#[test]
fn a_url_that_refuses_connections_is_not_ready() {
    let world = world_with_server();
    let id = world.bg(&format!("--wake 'at http' {ON_GO}"));
    let options = ["--wake-url".to_owned(), format!("--wake-port {}", port(&world))];
    for option in &options {
        let call = format!("xcheck --json {id} {option} --max-wait 200ms");
        world.sh(&call).exits(75).reports(json!({ "woke": "deadline", "ports": [] }));
    }
    let waits = options.map(|option| world.spawn(&format!("xcheck --json {id} {option}")));
    world.go();
    for (wait, cause) in waits.into_iter().zip(["url", "port"]) {
        wait.finish().ok().reports(woke(cause));
    }
}

#[test]
fn a_server_that_starts_late_is_found() {
    let world = world_with_server();
    // Long enough for the search to have narrowed to new processes.
    world.write("job", format!("sleep 3; ({AT_ONCE} &); sleep 300"));
    world.sh("xbg --json --wake-port any --script job").ok().reports(woke("port"));
}

#[test]
fn the_url_given_is_one_that_opens() {
    let world = world_with_server();
    let has_ipv6 = TcpListener::bind("[::1]:0").is_ok();
    for (host, printed, url) in [
        ("127.0.0.1", r"http://localhost:\e[1mPORT\e[22m/\n", "http://localhost:PORT/"),
        ("127.0.0.1", r"(http://0.0.0.0:PORT/app)\n", "http://127.0.0.1:PORT/app"),
        ("127.0.0.1", "no newline after http://127.0.0.1:PORT", "http://127.0.0.1:PORT"),
        ("127.0.0.1", r"http://[::]:PORT/\n", "http://127.0.0.1:PORT/"),
        ("::1", r"http://[::1]:PORT/\n", "http://[::1]:PORT/"),
        ("::1", r"http://127.0.0.1:PORT/\n", "http://[::1]:PORT/"),
        ("::", r"http://0.0.0.0:PORT/\n", "http://[::1]:PORT/"),
    ] {
        if host.contains(':') && !has_ipv6 {
            skip_even_in_ci("there is no IPv6 loopback");
        }
        let ran = world.sh(&format!("xbg --wake-url python3 server.py {host} $'{printed}' now"));
        let url = url.replace("PORT", &port(&world).to_string());
        let id = ran.ok().says(&url).text();
        world.sh(&format!("xcheck {id} --url")).ok().prints(format!("{url}\n"));
        assert_eq!(world.report(&id)["urls"], json!([url]));
    }
}

#[test]
fn localhost_opens_when_the_server_has_only_ipv6() {
    let world = world_with_server();
    if TcpListener::bind("[::1]:0").is_err() {
        skip_even_in_ci("there is no IPv6 loopback");
    }
    let id = world.bg(r"--wake-url python3 server.py ::1 $'http://localhost:PORT\n' now");
    let url = world.sh(&format!("xcheck {id} --url")).ok().text();
    TcpStream::connect(url.strip_prefix("http://").unwrap()).unwrap();
}

#[test]
fn only_local_urls_are_listed_and_they_outlast_the_job() {
    let world = World::new();
    let text = "https://example.com http://localhost.example.com http://localhost:1/a";
    let report = json!({ "urls": ["http://localhost:1/a", "https://127.0.0.1:2"], "ports": [] });
    world.sh(&format!("xrun --json printf '{text} {text} https://0.0.0.0:2'")).ok().reports(report);
    world.sh("xcheck last --url").exits(1).prints("");
    let id = world.bg(&format!("--wake . 'echo {text}; sleep 300'"));
    world.sh(&format!("xcheck {id} --url")).ok().prints("http://localhost:1/a\n");
    world.sh("xcheck --url $(xbg --wake . echo https://example.com)").exits(1).prints("");
}

#[test]
fn a_port_counts_only_if_the_job_itself_listens_there() {
    let world = world_with_server();
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let id = world.bg(&format!("--wake-port any {AT_ONCE}"));
    let option = format!("--wake-port {} --max-wait 200ms", other.local_addr().unwrap().port());
    world.sh(&format!("xcheck {id} {option}")).exits(75);
    world.sh(&format!("xbg {option} sleep 300")).exits(75);
    for port in ["0", "65536", "http"] {
        world.sh(&format!("xbg --wake-port {port} true")).exits(125);
    }
}

#[test]
fn a_server_that_left_its_session_is_listed_and_stopped() {
    let world = world_with_server();
    world.write("job", format!("(setsid {AT_ONCE} &); sleep 300"));
    let id = world.bg("--wake-url --script job");
    world.sh("xcheck").ok().shows(format!("http://127.0.0.1:{}/", port(&world)));
    assert_eq!(world.report(&id)["ports"], json!([port(&world)]));
    world.sh(&format!("xstop --json {id}")).ok().reports(json!({ "ports": [] }));
    world.assert_nothing_is_left();
}

#[test]
fn a_job_that_ends_before_it_is_ready_ends_the_wait() {
    let world = World::new();
    for option in ["--wake-url", "--wake-port any", "--wake-cmd false"] {
        world.sh(&format!("xrun {option} 'echo broken; exit 3'")).exits(3).prints("broken\n");
        world.sh(&format!("xbg {option} 'echo broken; exit 3'")).exits(3).says("broken");
        world.sh(&format!("xcheck {option} $(xbg 'sleep .1; exit 3')")).exits(3);
        world.sh(&format!("xbg {option} true")).exits(1);
    }
}

#[test]
fn a_condition_that_is_met_later_becomes_an_event() {
    let world = world_with_server();
    for option in ["--wake-url", "--wake-port any"] {
        let id = world.bg(&format!("--expect-quiet --no-wait {option} {ON_GO}"));
        let watch = world.spawn("xcheck --json --events --watch");
        world.go();
        let event = watch.finish().ok();
        event.reports(json!({ "event": "marker", "job": { "id": id, "ports": [port(&world)] } }));
    }
}

#[test]
fn a_probe_is_retried_in_the_folder_and_environment_of_the_job() {
    let probe = r#"--wake-cmd 'echo noise; echo >>tries; test -e "$FLAG"'"#;
    let job = "-C inner -e FLAG=ready sleep 300";
    for call in [
        format!("xrun --json --bg-after never {probe} {job}"),
        format!("xbg --json {probe} {job}"),
        format!("xcheck --json {probe} $(xbg {job})"),
    ] {
        let world = World::new();
        world.write("inner/tries", "");
        let wait = world.spawn(&call);
        eventually("it is retried", || world.sh("cat inner/tries").lines().len() > 1);
        world.write("inner/ready", "");
        wait.finish().ok().reports(woke("probe")).reports(json!({ "total_bytes": 0 }));
    }
}

#[test]
fn a_hanging_probe_is_ended_and_tried_again() {
    let world = World::new();
    world.bg("--wake-cmd 'test -e tried || { touch tried; sleep 301; }' sleep 300");
    eventually("only the job is left", || world.processes() == ["sleep 300"]);
}

const HANGING: &str = "--wake-cmd 'sleep 301 & sleep 301'";

fn await_probes(world: &World, count: usize) {
    let probes = || world.processes().iter().filter(|line| *line == "sleep 301").count();
    eventually(&format!("{count} processes are probing"), || probes() == count);
}

#[test]
fn no_probe_outlasts_its_job() {
    let world = World::new();
    let id = world.bg(&format!("--no-wait {HANGING} sleep 300"));
    await_probes(&world, 2);
    world.sh(&format!("xstop {id}")).ok();
    world.assert_nothing_is_left();

    let id = world.bg(&format!("--no-wait {HANGING} 'read <go'"));
    await_probes(&world, 2);
    world.go();
    world.sh(&format!("xcheck --json {id} --wait")).reports(json!({ "survivors": [] }));
    world.await_supervisor(&id);
    world.assert_nothing_is_left();
}

#[test]
fn no_probe_outlasts_the_call_that_asked_for_it() {
    let world = World::new();
    let id = world.bg("sleep 300");
    let wait = world.spawn(&format!("xcheck {id} {HANGING}"));
    await_probes(&world, 2);
    drop(wait);
    await_probes(&world, 0);
    world.sh(&format!("xcheck {id} {HANGING} --max-wait 200ms")).exits(75);
    world.sh(&format!("xcheck {id} --wake-cmd 'sleep 301 & true'")).ok();
    eventually("only the job is left", || world.processes() == ["sleep 300"]);
}

#[test]
fn a_probe_that_makes_its_own_process_group_is_ended_too() {
    let world = World::new();
    let id = world.bg("--no-wait --wake-cmd 'timeout 300 sleep 301; false' 'read <go'");
    await_probes(&world, 1);
    world.go();
    world.await_supervisor(&id);
    world.assert_nothing_is_left();
}
