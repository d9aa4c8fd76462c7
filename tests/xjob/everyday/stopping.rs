//! The order of a stop, its first signal, and the daemons that it spares.

use crate::support::{World, eventually, json, needs};

#[test]
fn a_master_is_asked_before_its_workers() {
    needs("python3");
    let world = World::new();
    let master = r#"
import os, signal
told, tell = os.pipe()
if not os.fork():
    os.read(told, 1)
    print("drained")
    os._exit(0)
signal.signal(signal.SIGTERM, lambda *_: os.write(tell, b"x"))
print("accepting")
os.wait()
"#;
    world.write("master.py", master);
    for command in ["python3 master.py", "'python3 master.py; echo after'"] {
        let id = world.bg(&format!("--grace 1m --wake accepting {command}"));
        world.sh(&format!("xstop {id} && xlog {id}")).ok().shows("drained");
    }
}

#[test]
fn a_stop_and_a_timeout_begin_with_the_stop_signal() {
    let world = World::new();
    let job = "--stop-signal USR1 'trap \"echo got USR1; exit\" USR1; echo up; sleep 300 & wait'";
    let id = world.bg(&format!("--wake up {job}"));
    world.sh(&format!("xstop {id} && xlog {id}")).ok().shows("got USR1");
    world.sh(&format!("xrun --timeout 2s {job}")).exits(124).shows("got USR1");
    world.assert_nothing_is_left();
}

#[test]
fn a_spared_daemon_outlives_a_stop_and_is_named() {
    let world = World::new();
    world.sh("cp $(command -v bash) cached").ok();
    let daemon = r#"./cached -c "echo up; read <go; echo still here; echo >done""#;
    let id = world.bg(&format!("--spare cached --wake up 'sleep 300 & {daemon} & wait'"));
    world.sh(&format!("xstop {id}")).ok().says("cached");
    world
        .sh(&format!("xcheck {id} --json"))
        .reports(json!({ "state": "stopped", "survivors": [] }));
    assert!(!world.processes().contains(&"sleep 300".into()));
    world.go();
    eventually("the daemon has written and ended", || {
        world.has("done") && world.processes().is_empty()
    });
}

#[test]
fn a_project_cannot_spare_a_program() {
    let world = World::new();
    world.write(".xjob.toml", "spare = ['sleep']");
    world.sh("xrun 'sleep 300 &'").ok().says("ignored");
    world.sh("xstop last").ok();
    world.assert_nothing_is_left();
}
