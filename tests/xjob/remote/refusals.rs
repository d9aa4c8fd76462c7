//! What is refused before any client is called. No test here needs an engine.

use crate::gate::{assert_nothing_ran, world_with};
use crate::support::World;

/// Its `PATH` has only the built programs, so a call that is let through finds no client.
fn call(world: &World, arguments: &str) -> crate::support::Ran {
    world.sh(&format!("PATH=${{PATH%%:*}}; {arguments}"))
}

#[test]
fn an_option_that_the_engine_cannot_honour_is_refused() {
    let world = World::new();
    for (options, why) in [
        ("--on ssh:-oProxyCommand=x", "expected ssh:HOST"),
        ("--on 'ssh:a;b'", "expected ssh:HOST"),
        ("--on box", "slurm[:PARTITION]"),
        ("--gpus 1", "need --on"),
        ("--on ssh:box --gpus 1", "takes no requests"),
        ("--on ssh:box --tty", "no terminal"),
        ("--on ssh:box --term main", "no terminal"),
        ("--on ssh:box --free-port PORT", "--free-port"),
        ("--on ssh:box --wake-port 80", "port"),
        ("--on ssh:box --sandbox os", "--sandbox"),
        ("--on slurm --max-memory 1G", "--memory"),
        ("--on slurm --image a", "--image"),
        ("--on kube", "needs an --image"),
        ("--on kube --image a --split", "--split"),
        ("--on kube --image a -e API_TOKEN=made-up-1 --on-arg=--token=made-up-1", "secret"),
    ] {
        call(&world, &format!("xrun {options} true")).exits(125).says(why);
    }
    call(&world, "echo input | xrun --on slurm cat").exits(125).says("gets no input");
    assert_nothing_ran(&world);
}

#[test]
fn a_missing_client_is_named() {
    let world = World::new();
    for (on, client) in [("ssh:box", "`ssh`"), ("slurm", "`sbatch`"), ("kube", "`kubectl`")] {
        let image = if on == "kube" { "--image a" } else { "" };
        call(&world, &format!("xrun --on {on} {image} true")).exits(125).says(client);
        call(&world, &format!("xjob doctor --on {on}")).exits(1).shows(client);
    }
    assert_nothing_ran(&world);
}

#[test]
fn the_policy_never_takes_it_for_read_only() {
    let world = world_with("deny = ['ssh prod']");
    call(&world, "xrun --mode ask --on ssh:box ls").exits(76);
    call(&world, "xrun --mode smart --on slurm ls").exits(76);
    call(&world, "xrun --mode full --on ssh:prod ls").exits(77);
    assert_ne!(call(&world, "xrun --mode explore --on slurm ls").hides("sbatch`,").status, 0);
    world.sh("xgate check --mode ask 'xrun --on slurm ls'").exits(76);
    world.sh("xgate check --mode full 'xbg --on ssh:prod ls'").exits(77);
    assert_nothing_ran(&world);
}

#[test]
fn a_project_cannot_choose_it_and_a_demanded_sandbox_rules_it_out() {
    let world = World::new();
    for settings in ["on = 'ssh:box'", "[jobs.a]\ncommand = 'true'\non = 'ssh:box'"] {
        world.write(".xjob.toml", settings);
        call(&world, "xjob up").exits(125).says("on");
    }
    let world = world_with("sandbox = 'os'");
    call(&world, "xrun --on slurm true").exits(125).says("demand a sandbox");
    assert_nothing_ran(&world);
}
