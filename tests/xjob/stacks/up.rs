//! `xjob up` and `xjob down`.

use crate::support::{World, assert_has, json, needs, needs_to_be_outside_jobs};
use rustix::process::Signal;
use std::collections::HashSet;

const GUIDE: &str = include_str!("../../../docs/stacks.md");

fn block(language: &str) -> &'static str {
    GUIDE.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

/// Each server notes its own end.
fn stack() -> String {
    let server = |name| {
        format!(
            "[jobs.{name}]\ncommand = \"trap 'echo {name} >>stopped; exit' TERM; echo {name} is up; sleep 300 & wait\"\nwake = 'is up'\n"
        )
    };
    let task = "[jobs.migrate]\ncommand = 'echo >>migrations'\nonce = true\nafter = 'db'\n";
    format!("{}after = 'migrate'\n{task}{}free_port = 'DB'\n", server("web"), server("db"))
}

fn world() -> World {
    let world = World::new();
    world.write(".xjob.toml", stack());
    world
}

fn ids(world: &World) -> [String; 2] {
    ["db", "web"].map(|name| world.report(name)["id"].as_str().unwrap().to_owned())
}

#[test]
fn the_guides_example_works() {
    ["redis-server", "python3", "curl"].into_iter().for_each(needs);
    let world = World::new();
    world.write(".xjob.toml", block("toml"));
    let ran = world.sh(&format!("set -e\n{}", block("sh"))).ok().shows("Directory listing");
    ran.shows("\n1\n2").shows("Ready to accept").shows("Serving HTTP").says("restarted job");
    world.assert_nothing_is_left();
}

#[test]
fn worktrees_come_up_at_once_each_with_its_own_servers() {
    ["redis-server", "python3", "git"].into_iter().for_each(needs);
    let world = World::new();
    world.write(".xjob.toml", block("toml"));
    let commit =
        "git init -q; git add .xjob.toml; git -c user.name=a -c user.email=a@b commit -qm a";
    world.sh(&format!("{commit}; for w in a b c; do git worktree add -q ../$w; done")).ok();
    let each = |text: &str| {
        let all = format!("for w in a b c; do (cd ../$w; {text}) & pids+=($!); done");
        world.sh(&format!("{all}; for pid in ${{pids[@]}}; do wait $pid || exit; done")).ok()
    };
    each("xjob up");
    each("xrun --after db -e W=$w 'redis-cli -p $DB_PORT setnx mine $W' | grep -x 1");
    let ports = each("xcheck db web --port");
    assert_eq!(ports.lines().into_iter().collect::<HashSet<_>>().len(), 6);
    assert_eq!(world.sh("xcheck --repo --running -q").lines().len(), 6);
    each("xjob down");
    world.sh("xcheck --repo --running -q").prints("");
    for port in ports.lines() {
        assert!(std::net::TcpStream::connect(format!("127.0.0.1:{port}")).is_err());
    }
}

#[test]
fn what_runs_unchanged_is_kept_and_what_has_changed_is_replaced() {
    let world = world();
    world.sh("xjob up db").ok().hides("web");
    world
        .sh("xjob up")
        .ok()
        .says("(db) is running already")
        .says("(migrate) has succeeded")
        .shows("DB=");
    world.sh("xcheck --events && xcheck --green").ok().hides("db");
    let first = ids(&world);
    world.sh("mkdir sub; cd sub; xjob up --owner other").ok();
    assert_eq!(ids(&world), first);
    world.sh("wc -l <migrations").prints("2\n");

    world.write(".xjob.toml", stack() + "grace = '9s'\n");
    world.sh("xjob up").ok();
    let second = ids(&world);
    assert!(second[0] != first[0] && second[1] == first[1]);
    world.sh("cat stopped").prints("db\n");
}

#[test]
fn calls_at_once_start_each_server_once() {
    let world = world();
    world.sh("for i in 1 2 3 4; do xjob up & pids+=($!); done; for p in ${pids[@]}; do wait $p || exit; done").ok();
    assert_eq!(world.sh("xcheck --running -q").lines().len(), 2);
}

#[test]
fn down_stops_each_job_before_those_it_waited_for_even_if_the_file_is_broken() {
    let world = world();
    let other = world.bg("-n other sleep 300");
    world.sh("xjob up && xjob down web && xcheck db").exits(75);
    world.sh("xjob up && rm stopped").ok();
    world.write(".xjob.toml", "[jobs");
    world.sh("xjob down --owner another").ok().says(".xjob.toml:1");
    world.sh("cat stopped").prints("web\ndb\n");
    world.sh(&format!("xcheck --running -q; xstop {other}")).prints(format!("{other}\n"));
    world.assert_nothing_is_left();
}

#[test]
fn a_failure_is_shown_and_stops_only_what_the_call_started() {
    let world = world();
    world.sh("xjob up db").ok();
    let failing = stack().replace("echo >>migrations", "read <go; echo no such table; exit 5");
    world.write(".xjob.toml", failing + "[jobs.cache]\ncommand = 'echo >go; sleep 300'\n");
    world.sh("xjob up").exits(5).prints("no such table\n").says("(migrate) exited 5");
    let states = ["db", "cache"].map(|name| world.report(name)["state"].clone());
    assert_eq!(states, ["running", "stopped"]);
    world.sh("xlog web").prints("");
    world.sh("xcheck --ack migrate && xcheck --green").ok();
}

#[test]
fn a_server_that_ends_before_it_is_ready_is_no_success() {
    let world = World::new();
    world.write(".xjob.toml", "[jobs.web]\ncommand = 'echo bye'\nwake = 'Listening'");
    world.sh("xjob up").exits(1).prints("bye\n");
    world.write(".xjob.toml", "[jobs.web]\ncommand = ['no-such-program']");
    world.sh("xjob up --json").exits(127).reports(json!({ "name": "web" }));
}

#[test]
fn the_stack_goes_on_coming_up_after_the_wait_has_run_out() {
    let world = World::new();
    world.write(".xjob.toml", stack().replace("echo >>migrations", "read <go"));
    world.sh("xjob up --max-wait 0").exits(75).says("(web) is pending: waiting for");
    world.go();
    world.sh("xcheck web --wake 'is up'").ok();
}

#[test]
fn the_call_waits_for_as_long_as_a_job_is_not_ready() {
    let world = World::new();
    world.write(".xjob.toml", stack().replace("echo >>migrations", "read <go"));
    let mut call = world.spawn("xjob up 2>&1");
    call.await_output("(web) is pending: waiting for");
    world.sh("xcheck migrate --wait --max-wait 100ms").exits(75);
    world.go();
    call.finish().ok().shows("(web) is ready");
}

#[test]
fn follow_merges_the_logs_until_an_interrupt_stops_them() {
    let world = world();
    let mut call = world.spawn("exec xjob up --follow");
    call.await_output("db is up");
    call.await_output("web is up");
    call.signal(Signal::INT);
    call.finish().says("stopped job");
    world.sh("cat stopped").prints("web\ndb\n");
    world.assert_nothing_is_left();
}

#[test]
fn the_policy_judges_every_command_before_any_starts_and_approvals_add_up() {
    needs_to_be_outside_jobs();
    let world = World::new();
    let task = |name, more| format!("[jobs.{name}]\ncommand = './{name}'\nonce = true\n{more}\n");
    world.write(".xjob.toml", task("a", "") + &task("b", "after = 'a'\nnotify = 'curl x'"));
    world.write(&world.config, "deny = ['curl']");
    world.sh("xjob up").exits(77).says(".xjob.toml:5: job `b`");

    world.sh("ln -s /bin/true a; ln -s /bin/true b").ok();
    world.write(".xjob.toml", task("a", "") + &task("b", "after = 'a'"));
    world.write(&world.config, "mode = 'ask'");
    for _ in ["a", "b"] {
        let error = &world.sh("xjob up --json").exits(76).json()["error"];
        world.sh("xcheck --all -q").prints("");
        world.sh(&format!("xgate approve {}", error["request"].as_str().unwrap())).ok();
    }
    let reports = world.sh("xjob up --json").ok().json_lines();
    assert_has(&reports[1], json!({ "name": "b", "exit_code": 0 }));
    world.sh("xjob up").exits(76).says("other jobs need approval too");
}

#[test]
fn a_stop_that_the_call_would_make_is_judged_too() {
    let world = World::new();
    world.write(&world.config, "deny = ['xstop']");
    let server = "[jobs.web]\ncommand = 'sleep 300'\n";
    world.write(".xjob.toml", format!("{server}[jobs.task]\ncommand = 'sleep 300 &'\nonce = true"));
    world.sh("xjob up && xjob up web").ok();
    // The task has left a process, which its next run would end.
    world.sh("xjob up task").exits(77);
    world.write(".xjob.toml", server.replace("300", "301"));
    world.sh("xjob up").exits(77);
    world.sh("xjob down").exits(77);
}
