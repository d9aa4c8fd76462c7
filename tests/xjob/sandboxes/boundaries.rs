//! What a confined command cannot do, as root and as an ordinary user. Each attempt is on the
//! test's own files and servers, and is first shown to work without a sandbox.

use super::{Place, Sandboxed, in_each_place};
use crate::support::{User, World, json, needs, needs_namespaces};
use std::net::TcpListener;

in_each_place!([bubblewrap: Bubblewrap, landlock: Landlock, old_landlock: OldLandlock] [
    it_holds_for_root,
    it_holds_for_an_ordinary_user,
    it_holds_in_a_named_terminal_and_for_a_probe,
    a_variable_of_the_job_cannot_act_outside,
    secrets_stay_out_unless_the_call_names_them,
]);

#[test]
fn a_container_gets_only_the_secrets_that_the_call_names() {
    let world = Place::Podman.world();
    let given = "XJOB_ENV=A_TOKEN=made-up-1,LEVEL=debug B_TOKEN=made-up-2";
    world
        .sh(&format!("{given} xrun -e B_TOKEN 'echo $LEVEL $A_TOKEN $B_TOKEN' | cat"))
        .prints("debug made-up-2\n");
}

fn secrets_stay_out_unless_the_call_names_them(world: Sandboxed) {
    let given = "export A_TOKEN=made-up-1 URL=db://me:made-up-1@here PIN=4417 LEVEL=debug XJOB_ENV=B_KEY=made-up-2";
    let show = "'echo $LEVEL $A_TOKEN $URL $B_KEY $PIN; cat /proc/*/environ 2>&- | grep -ac made-up' | cat";
    world.sh(&format!("{given}; xrun --secret PIN {show}")).prints("debug\n0\n");
    world
        .sh(&format!("{given}; xrun -e A_TOKEN {show}"))
        .shows("debug made-up-1 db://me:made-up-1@here 4417\n");
    world.sh(&format!("{given}; xrun --term t --shell bash 'echo [$A_TOKEN]' | cat")).shows("[]");
    world.sh(&format!("{given}; xrun 'sh -uc \"echo \\$A_TOKEN\"'")).says("`-e A_TOKEN`");
    world.sh("xrun -e NOT_SET true").exits(125).says("NOT_SET is not");
}

#[test]
fn a_container_holds() {
    holds(&Place::Podman.world());
}

fn it_holds_for_root(mut world: Sandboxed) {
    needs_namespaces();
    world.switch_to(User::Root);
    holds(&world);
}

fn it_holds_for_an_ordinary_user(mut world: Sandboxed) {
    world.switch_to(User::Ordinary);
    holds(&world);
}

fn holds(world: &Sandboxed) {
    let prepare = "mkdir ~/.ssh ~/other .git/hooks; echo key >~/.ssh/id; echo text >~/other/notes";
    world.sh(&format!("{prepare}; touch .git/config .xjob.toml")).ok();
    world
        .sh("mkdir -p .git/modules/vendor/lib && touch .git/modules/vendor/lib/{HEAD,config}")
        .ok();
    it_writes_only_its_own_places(world);
    it_reads_no_credentials(world);
    it_cannot_reach_xjob(world);
    it_has_no_network_when_that_is_off(world);
    if matches!(world.place, Place::Bubblewrap | Place::Podman) {
        for change in [
            ": >.git/hooks/pre-commit",
            ": >>.git/config",
            ": >>.xjob.toml",
            "mv .git git && mv git .git",
            ": >>.git/modules/vendor/lib/config",
            "mv .git/modules modules && mv modules .git",
        ] {
            assert_blocked(world, "", change);
        }
        world.sh("xrun ': >.git/modules/vendor/lib/hooks/pre-commit' 2>&1").shows("Read-only");
        world.sh("xrun 'echo ../elsewhere >.git/commondir'").shows("removed");
        assert!(!world.has(".git/commondir"));
    }
}

/// The text works on the host, and fails in the sandbox after the shell there has started.
#[track_caller]
fn assert_blocked(world: &World, options: &str, text: &str) {
    world.write("attempt", text);
    world.sh("bash attempt").ok();
    let attempt = "bash attempt && echo allowed || echo blocked";
    world.sh(&format!("xrun {options} '{attempt}'")).ok().shows("blocked\n").hides("allowed\n");
}

fn it_writes_only_its_own_places(world: &Sandboxed) {
    let own = "echo a >made && echo b >\"$SHARED_PATH/made\" && echo c >\"${TMPDIR:-/tmp}/made\"";
    world
        .sh(&format!("xrun '{own}' && test -O made && cat made \"$XJOB_HOME/shared/made\""))
        .ok()
        .prints("a\nb\n");
    let other = world.root.join("other").display().to_string();
    assert_blocked(world, "", &format!("echo more >>{other}/notes"));
    assert_blocked(world, "", &format!("ln -sfn {other} link && echo new >link/new"));
    assert_blocked(world, &format!("--mount {other}:ro"), &format!(": >{other}/new"));
    world.sh(&format!("xrun --mount {other}:ro head -1 {other}/notes")).ok().prints("text\n");
    world
        .sh(&format!("xrun --mount {other} touch {other}/mounted && test -f {other}/mounted"))
        .ok();
    if world.place != Place::Podman {
        world.sh(&format!("xrun head -1 {other}/notes")).ok().prints("text\n");
        let ran = world.sh(&format!("xrun --json touch {other}/denied")).exits(1);
        ran.reports(json!({ "hints": [{ "kind": "sandbox_denied" }] }))
            .shows(format!("--mount {other}"));
    }
}

fn it_reads_no_credentials(world: &Sandboxed) {
    assert_blocked(world, "", &format!("grep key {}/.ssh/id", world.root.display()));
    world.sh("xrun grep -qE 'CapEff:.0+$' /proc/self/status").ok();
}

fn it_cannot_reach_xjob(world: &Sandboxed) {
    let other =
        world.sh("XJOB_CONFIG=/dev/null xbg --wake secret 'echo secret; read <go'").ok().text();
    let (folder, config) = (world.job_folder(&other), world.config.display());
    let folder = folder.display();
    assert_blocked(world, "", &format!("grep secret {folder}/output.log"));
    assert_blocked(world, "", &format!(": >{}/planted", world.home.display()));
    // A write that seems to work must not reach the file.
    let before = std::fs::read(&world.config).unwrap();
    world
        .sh(&format!("xrun 'echo \"# x\" >>{config}; mv {config} {config}.old; echo tried'"))
        .shows("tried");
    assert_eq!(std::fs::read(&world.config).unwrap(), before);
    world.sh("xrun -p agent xcheck -q").says(if world.place == Place::Podman {
        "do not work inside"
    } else {
        "exited 125"
    });
    if world.place != Place::Podman {
        needs("/usr/bin/python3");
        world.sh("xrun -p agent xcheck -q").shows("do not work inside its sandbox");
        let connect = format!(
            "import socket; socket.socket(socket.AF_UNIX).connect('{folder}/control.sock')"
        );
        assert_blocked(world, "", &format!("/usr/bin/python3 -c \"{connect}\""));
    }
    if matches!(world.place, Place::Bubblewrap | Place::Podman) {
        assert_blocked(world, "", &format!("kill -0 {}", world.report(&other)["supervisor_pid"]));
    }
    world.go();
}

fn it_has_no_network_when_that_is_off(world: &Sandboxed) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!(": </dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    if world.place == Place::Podman {
        // Its loopback is its own in any case.
        world.sh("xrun --net off ls /sys/class/net").ok().prints("lo\n");
    } else {
        world.sh(&format!("xrun '{connect}'")).ok();
        assert_blocked(world, "--net off", &connect);
    }
    let ran = world.sh(&format!("xrun --json --net off '{connect}'")).exits(1);
    ran.shows("sandbox_denied").shows("--net on");
}

fn it_holds_in_a_named_terminal_and_for_a_probe(world: Sandboxed) {
    world.sh("xrun --term t --shell bash 'export KEPT=yes; touch made'").ok();
    world.sh("xrun --term t 'echo $KEPT; touch ~/escaped'").exits(1).shows("yes");
    world.bg("--wake-cmd 'touch ~/escaped probed; test -f probed' 'read <go'");
    assert!(world.has("made") && !world.has("../escaped"));
}

fn a_variable_of_the_job_cannot_act_outside(world: Sandboxed) {
    // The loader writes this file in each process that starts with the variables.
    let options = "-e LD_DEBUG=libs -e LD_DEBUG_OUTPUT=$HOME/escaped";
    world.sh(&format!("xrun {options} echo ran")).shows("ran");
    world.sh("ls ~").hides("escaped");
    world.sh(&format!("XJOB_CONFIG=/dev/null xrun {options} echo ran; ls ~")).shows("escaped");
}
