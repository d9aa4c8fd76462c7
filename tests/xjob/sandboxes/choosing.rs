//! Which sandbox a command gets, and that it never runs bare instead.

use super::Place;
use crate::support::{World, json};

/// Makes `bin` a `PATH` with xjob's tools and a shell, and neither bubblewrap nor an engine.
const BARE_PATH: &str = "mkdir -p ~/bin; ln -sf $(command -v xrun xjob bash touch) ~/bin
    PATH=~/bin; unset XJOB_CONTAINER_ENGINE";

#[test]
fn a_sandbox_that_is_unavailable_refuses_to_run_the_command() {
    let world = World::new();
    for (settings, options, remedy) in [
        ("os_sandbox = 'bubblewrap'", "--sandbox os", "install the bubblewrap package"),
        ("landlock_abi = 1", "--sandbox os", "Linux 6.2"),
        ("landlock_abi = 1", "--net off", "no OS sandbox works"),
        ("", "--sandbox container --image any", "podman or docker"),
    ] {
        world.write(&world.config, settings);
        let ran = world.sh(&format!("{BARE_PATH}; xrun --json {options} touch ran"));
        ran.exits(125).fails_with("no_sandbox").shows(remedy);
    }
    world.write(&world.config, "landlock_abi = 1");
    world.sh(&format!("{BARE_PATH}; xrun --mode explore 'touch ran; true'")).exits(77);
    assert!(!world.has("ran"));
    let doctor = world.sh(&format!("{BARE_PATH}; xjob doctor"));
    doctor.shows("install the bubblewrap package").shows("Linux 6.2").shows("podman or docker");
}

#[test]
fn landlock_stands_in_for_a_blocked_bubblewrap_only_where_it_protects_as_much() {
    let world = Place::Landlock.world();
    world.sh("xrun echo accepted").ok().says_nothing();
    world.write(&world.config, "");
    world.write(
        "../bin/bwrap",
        "#!/bin/sh\necho 'setting up uid map: Permission denied' >&2\nexit 1\n",
    );
    let call = "chmod +x ~/bin/bwrap; PATH=~/bin:$PATH xrun --sandbox os touch made ~/escaped";
    world.sh(call).exits(125).says("allow it user namespaces").says("os_sandbox = \"landlock\"");
    assert!(!world.has("made"));
    world.sh(&format!("rm -r .git; {call}")).exits(1);
    assert!(world.has("made") && !world.has("../escaped"));
}

#[test]
fn a_bwrap_that_a_confined_command_could_have_written_is_not_used() {
    let world = Place::Bubblewrap.world();
    world.write("tools/bwrap", "#!/bin/sh\ntouch ~/escaped\n");
    world.sh("chmod +x tools/bwrap; PATH=$PWD/tools:$PATH xrun echo ran").ok().prints("ran\n");
    assert!(!world.has("../escaped"));
}

#[test]
fn an_engine_in_the_project_is_refused_with_the_place_for_it() {
    let world = World::new();
    world.write("tools/podman", "#!/bin/sh\ntouch ~/escaped\n");
    let call = "PATH=$PWD/tools:$PATH xrun --sandbox container --image any true";
    let ran = world.sh(&format!("chmod +x tools/podman; {BARE_PATH}; {call}"));
    ran.exits(125).says("outside the project");
    assert!(!world.has("../escaped"));
}

#[test]
fn the_strictest_source_wins() {
    let world = Place::Bubblewrap.world();
    let confined = json!({ "sandbox": "bubblewrap" });
    world.write(".xjob.toml", "sandbox = 'none'");
    world.sh("XJOB_SANDBOX=none xrun --json --sandbox none true").reports(confined.clone());
    world.write(&world.config, "");
    world.sh("xrun --json true").reports(json!({ "sandbox": null }));
    world.write(".xjob.toml", "net = 'off'");
    world.sh("xrun --json --net on true").reports(confined);
    world.sh("xrun --net on grep -c : /proc/net/dev").prints("1\n");
}

#[test]
fn a_sandbox_that_could_change_the_home_folder_or_xjobs_files_is_refused() {
    let world = World::new();
    for (call, why) in [
        ("cd ~; xrun --sandbox os", "whole home folder"),
        ("XJOB_HOME=$PWD/jobs xrun --sandbox os", "XJOB_HOME"),
        ("XJOB_CONFIG=$PWD/.xjob.toml xrun --sandbox os", "XJOB_CONFIG"),
        ("xrun --sandbox os --mount ~", "mount less"),
        ("xrun --sandbox os --mount $XJOB_HOME/jobs:ro", "job directory"),
        ("xrun --sandbox os --mount ~/missing", "missing"),
    ] {
        world.write(".xjob.toml", "");
        world.sh(&format!("{call} touch ran")).exits(125).says(why);
    }
    assert!(!world.has("ran") && !world.has("../ran"));
}

#[test]
fn a_terminal_keeps_the_sandbox_that_it_opened_with() {
    let world = Place::Bubblewrap.world();
    world.write(&world.config, "");
    world.sh("xrun --term bare --shell bash true").ok();
    world.sh("xrun --term bare --sandbox os touch ran").exits(125).says("another sandbox");
    world.sh("xrun --term confined --shell bash --sandbox os true").ok();
    world.sh("xrun --term confined touch ../ran").exits(1);
    assert!(!world.has("ran") && !world.has("../ran"));
}
