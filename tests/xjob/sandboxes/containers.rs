//! What is particular to containers.

use super::{Place, Sandboxed};
use crate::support::{eventually, json, needs_root};
use std::net::TcpListener;

const HOST_NAME: &str = "xrun cat /etc/hostname";

fn exists(world: &Sandboxed, container: &str) -> bool {
    world.sh(&format!("podman container exists {container}")).status == 0
}

#[test]
fn it_starts_in_the_workspace_with_none_of_the_callers_variables() {
    let world = Place::Podman.world();
    let ran =
        world.sh("mkdir sub; TOKEN=secret xrun -C sub 'pwd; echo $PROJECT_PATH $SHARED_PATH; env'");
    ran.ok().shows("/workspace/sub\n/workspace /shared\n").hides("secret");
    world.sh("xrun -C .. true").exits(125).says("--mount");
    world.sh("xrun --image localhost/absent touch ran").exits(125).says("podman pull");
    assert!(!world.has("ran"));
}

#[test]
fn an_owners_commands_share_one_container() {
    let world = Place::Podman.world();
    world.sh("xrun touch /tmp/installed & xrun touch /tmp/too; wait").ok().says_nothing();
    world.sh("xrun ls /tmp/installed /tmp/too").ok();
    world.sh("xrun --owner another ls /tmp/installed").exits(1);
}

#[test]
fn gc_removes_a_container_only_when_it_is_idle() {
    let world = Place::Podman.world();
    let container = world.sh(HOST_NAME).ok().text();
    let id = world.bg("--wake READY 'echo READY; read <go'");
    world.sh("xjob gc").ok().hides("containers");
    world.go();
    world.sh(&format!("xcheck {id} --wait")).ok();
    world.sh("xjob gc").ok().says("removed idle containers: 1");
    assert!(!exists(&world, &container));
}

#[test]
fn an_idle_container_ends_by_itself() {
    let world = Place::Podman.world();
    let container = world.sh(&format!("XJOB_CONTAINER_IDLE=3s {HOST_NAME}")).ok().text();
    eventually("it has gone", || !exists(&world, &container));
    world.sh("xrun echo again").ok().prints("again\n");
}

#[test]
fn a_flag_can_lower_the_users_limits_and_not_raise_them() {
    let world = Place::Podman.world();
    needs_root();
    let call =
        "XJOB_PIDS=50 XJOB_MEMORY=1G xrun --pids 900 --memory 64M --cpus 0.5 cat /etc/hostname";
    let format = "{{.HostConfig.PidsLimit}} {{.HostConfig.Memory}} {{.HostConfig.CpuQuota}}";
    let limits = world.sh(&format!("podman inspect --format '{format}' $({call})"));
    limits.ok().prints("50 67108864 50000\n");
}

#[test]
fn a_published_port_is_reached_on_loopback() {
    let world = Place::Podman.world();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    world.write("index.html", "from inside\n");
    let probe = format!("--wake-cmd 'wget -qO- 127.0.0.1:{port}'");
    let ran = world.sh(&format!("xbg --json --publish {port} {probe} httpd -f -p {port}"));
    ran.ok().reports(json!({ "woke": "probe" }));
    let get =
        format!(r"exec 3<>/dev/tcp/127.0.0.1/{port}; printf 'GET / HTTP/1.0\r\n\r\n' >&3; cat <&3");
    world.sh(&get).shows("from inside");
}

#[test]
fn a_lost_job_is_still_stopped_inside() {
    let world = Place::Podman.world();
    let time = world.long_sleep();
    let id = world.bg(&format!("--wake READY 'sleep {time} & echo READY; wait'"));
    world.lose(&id);
    world.sh(&format!("xstop {id}")).ok();
    assert_eq!(world.count_processes_with(&time), 0);
}

#[test]
fn a_stop_works_at_the_limit_of_processes() {
    let world = Place::Podman.world();
    needs_root();
    let time = world.long_sleep();
    let fill =
        format!("(for _ in $(seq 60); do sleep {time} & done); echo FULL; exec sleep {time}");
    let id = world.bg(&format!("--pids 30 --wake FULL sh -c '{fill}'"));
    assert!(world.count_processes_with(&time) < 60, "the limit was not reached");
    world.spawn(&format!("xstop {id}")).with_patience().finish().ok();
    assert_eq!(world.count_processes_with(&time), 0);
}

#[test]
fn a_stop_waits_for_a_slow_engine() {
    let world = Place::Podman.world();
    let time = world.long_sleep();
    let engine =
        "#!/bin/sh\nfor last; do :; done\n[ \"$last\" != KILL ] || sleep 4\nexec podman \"$@\"\n";
    world.write("podman-slow", engine);
    let start = "install podman-slow ~; XJOB_CONTAINER_ENGINE=~/podman-slow xbg --wake UP";
    world.sh(&format!("{start} 'echo UP; sleep {time}'")).ok();
    world.spawn("xstop --grace 0 last").with_patience().finish().ok();
    assert_eq!(world.count_processes_with(&time), 0);
}

#[test]
fn the_callers_proxy_stays_outside() {
    let world = Place::Podman.world();
    world.sh("https_proxy=http://a:hunter@proxy.test xrun -p stream env").ok().hides("proxy.test");
}

#[test]
fn the_engine_holds_no_key_back() {
    let world = Place::Podman.world();
    let id =
        world.bg("--tty --wake up 'stty raw -echo; echo up; head -c 2 | od -An -tx1; sleep 300'");
    world.sh(&format!("xsend {id} -k ctrl-p -k ctrl-q --wake '10 11'")).ok();
}
