//! xjob leaves no process, secret or file of its own lying about.

use super::{Process, finished};
use crate::support::{
    PRIVATE_MOUNTS, User, World, eventually, needs, needs_namespaces, needs_root, skip,
};

#[test]
fn finished_calls_leave_no_zombies_where_nothing_reaps_orphans() {
    needs_namespaces();
    let world = World::new();
    // Like the first process of many a container, `timeout` waits only for its own child.
    let container = format!("{PRIVATE_MOUNTS} --pid --kill-child --mount-proc timeout 300");
    let steps = "for _ in {1..8}; do xrun true; xrun -p stream true; done; echo done; read <go";
    let mut call = world.spawn(&format!("exec {container} bash -c '{steps}'"));
    call.await_output("done");
    let first = Process::children_of(call.pid()).next().unwrap().pid;
    let count = |is_dead| Process::children_of(first).filter(|it| it.is_dead() == is_dead).count();
    eventually("only the script lives", || count(false) == 1);
    // A supervisor with a collection to make may outlast its caller.
    assert!(count(true) <= 2, "16 calls left {} zombies", count(true));
}

/// Digits that are on no other test's command line.
fn unique_digits(world: &World) -> String {
    format!("{:012}", std::os::unix::fs::MetadataExt::ino(&world.root.metadata().unwrap()))
}

fn processes_with(text: &str) -> Vec<u32> {
    Process::all().filter(|it| it.command_line.contains(text)).map(|it| it.pid).collect()
}

#[test]
fn a_variables_value_stays_on_no_command_line() {
    for tool in ["xbg", "xrun --bg-after 0"] {
        let world = World::new();
        let value = format!("key-{}", unique_digits(&world));
        world.sh(&format!("{tool} -e API_KEY={value} sleep 300"));
        assert_eq!(world.report("last")["state"], "running");
        eventually("no process shows the value", || processes_with(&value).is_empty());
    }
}

#[test]
fn a_search_for_the_command_does_not_find_its_supervisor() {
    for tool in ["xrun --bg-after 0", "xbg"] {
        let world = World::new();
        let command = format!("sleep 300.{}", unique_digits(&world));
        let pid = world.sh(&format!("{tool} --json {command}")).json()["pid"].as_u64().unwrap();
        eventually("only the command is found", || processes_with(&command) == [pid as u32]);
    }
}

#[test]
fn root_is_refused_the_job_directory_of_another_user() {
    needs_root();
    needs("setpriv");
    let (mut users, roots) = (World::new(), World::new());
    users.switch_to(User::Ordinary);
    finished(&users, "true");
    for call in ["xrun touch ran", "xbg touch ran", "xcheck last"] {
        roots.sh(&format!("XJOB_HOME='{}' {call}", users.home.display())).exits(125);
    }
    assert!(!roots.has("ran"));
    roots.sh(&format!("find '{}' -user 0", users.home.display())).prints("");
    users.sh("xrun echo still mine && xcheck --green >/dev/null").ok().prints("still mine\n");
}

#[test]
fn collection_removes_a_temporary_folder_that_the_job_has_closed() {
    needs("setpriv");
    let mut world = World::new();
    if !world.sh("XJOB_HOME=~/probe xjob doctor").stdout.contains("interface version") {
        skip("the kernel has no Landlock");
    }
    world.write(&world.config, "os_sandbox = 'landlock'");
    // The build's folder may be closed to an ordinary user, and root can remove anything.
    world.sh("cp $(command -v xjob) ~").ok();
    world.switch_to(User::Ordinary);
    for mode in ["555", "000"] {
        let job = format!("mkdir -p $TMPDIR/modules/one && chmod {mode} $TMPDIR/modules");
        let id = finished(&world, &format!("--sandbox os '{job}'"));
        assert_eq!(world.report(&id)["exit_code"], 0);
        world.sh("~/xjob gc --keep-for 0").ok();
        world.sh("find $XJOB_HOME -name modules -prune -print -exec chmod 700 {} +").prints("");
    }
}
