//! xjob inside a harness's own sandbox, and on systems that lack a call.

use crate::support::{World, needs_that};

const WALLS: &str = "bwrap --ro-bind / / --dev /dev --bind $PWD $PWD --bind $TMPDIR $TMPDIR";

/// Gives the words that run a command for which these system calls fail.
#[cfg(target_os = "linux")]
fn refusing(world: &World, calls: &[i64]) -> &'static str {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
    needs_that("bwrap --dev-bind / / true");
    let rules = calls.iter().map(|&call| (call, Vec::new())).collect();
    let (refusal, processor) =
        (SeccompAction::Errno(libc::EPERM as u32), std::env::consts::ARCH.try_into().unwrap());
    let program: BpfProgram = SeccompFilter::new(rules, SeccompAction::Allow, refusal, processor)
        .unwrap()
        .try_into()
        .unwrap();
    let steps = program
        .iter()
        .flat_map(|it| [&it.code.to_ne_bytes()[..], &[it.jt, it.jf], &it.k.to_ne_bytes()].concat());
    world.write("filter", steps.collect::<Vec<u8>>());
    "9<filter bwrap --dev-bind / / --seccomp 9"
}

#[test]
fn a_private_folder_stands_in_for_a_job_directory_that_cannot_be_written() {
    needs_that("bwrap --ro-bind / / true");
    let world = World::new();
    let sh = |text: &str| {
        world.sh(&format!("unset XJOB_HOME; mkdir -p ~/tmp; export TMPDIR=~/tmp; {text}"))
    };
    sh(&format!("{WALLS} xrun --may-fail 'echo hi; exit 3'")).exits(3).prints("hi\n");
    sh(&format!("{WALLS} xlog last")).ok().prints("hi\n");
    sh(&format!("{WALLS} xcheck --green")).ok();
    sh("xrun false").exits(1);
    sh(&format!("{WALLS} xcheck --green")).exits(125).says("outside the sandbox");
    sh(&format!("XJOB_HOME=~/named {WALLS} xrun true")).exits(125);
    sh(&format!("chmod 777 ~/tmp/xjob-*; {WALLS} xrun true"))
        .exits(125)
        .says("not a private folder");
}

#[cfg(target_os = "linux")]
#[test]
fn jobs_work_where_no_socket_can_be_used() {
    use libc::{
        SYS_bind, SYS_connect, SYS_getsockopt, SYS_listen, SYS_recvfrom, SYS_sendmsg, SYS_sendto,
    };
    let world = World::new();
    let inside = refusing(
        &world,
        &[SYS_bind, SYS_connect, SYS_listen, SYS_sendto, SYS_sendmsg, SYS_recvfrom, SYS_getsockopt],
    );
    world.sh(&format!("{inside} xrun 'echo hi; exit 3'")).exits(3).prints("hi\n");
    world.sh(&format!("{inside} xrun --timeout 10ms sleep 300")).exits(124);
    world.sh(&format!("{inside} xbg -n cat --stdin open cat")).ok();
    world.sh(&format!("{inside} xsend cat hi")).exits(125).says("no socket");
    world.sh(&format!("{inside} xstop cat")).ok();
    world.sh(&format!("{inside} xcheck cat --wait")).exits(143);
}

#[cfg(target_os = "linux")]
#[test]
fn a_reviewer_is_heard_where_no_process_can_be_watched() {
    let world = World::new();
    world.write(&world.config, r#"reviewer.command = ['echo', '{"decision": "allow"}']"#);
    world
        .sh(&format!("{} xgate check --mode smart make", refusing(&world, &[libc::SYS_pidfd_open])))
        .ok();
}

#[test]
fn bubblewrap_keeps_each_link_on_the_way_to_a_program() {
    needs_that("bwrap --unshare-pid --unshare-net --ro-bind / / --proc /proc true");
    let world = World::new();
    let links = tempfile::tempdir_in("/tmp").unwrap();
    let path = links.path().display();
    world.sh(&format!("cd {path}; mkdir real; cp /bin/echo real/mine; ln -s real second; ln -s {path}/second first")).ok();
    world
        .sh(&format!("PATH={path}/first:$PATH xrun --sandbox os mine found"))
        .ok()
        .prints("found\n");
}
