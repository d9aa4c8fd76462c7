//! A named terminal tells the truth about its commands, and about itself.

use super::await_suspension;
use crate::support::{Ran, World, eventually, json, needs};

fn world_for(shell: &str) -> World {
    needs(shell);
    let world = World::new();
    world.write(&world.config, "shell_start_timeout = 'never'");
    // Or zsh would ask its questions for new users.
    world.write("../.zshrc", "");
    world
}

#[track_caller]
fn run(world: &World, shell: &str, text: &str) -> Ran {
    world.sh(&format!("xrun --term t --shell {shell} '{text}'"))
}

#[test]
fn a_command_that_ctrl_z_suspends_is_a_survivor_that_a_stop_ends() {
    for shell in ["bash", "zsh"] {
        let world = world_for(shell);
        world.write("work", "echo $$ >pid; echo up; exec sleep 300");
        let id = world.bg(&format!("--term t --shell {shell} --wake up sh work"));
        world.sh(&format!("xsend {id} --key ctrl-z")).ok();
        await_suspension(world.sh("cat pid").text().parse().unwrap());
        let wait = world.sh(&format!("xcheck --json {id} --wait"));
        // zsh also leaves a suspended copy of itself, to go on with the rest of the line.
        let report = wait.exits(148).reports(json!({ "open_failure": true })).json();
        let survivors = report["survivors"].as_array().unwrap();
        assert!(survivors.iter().any(|it| it["command"] == "sleep 300"), "{report}");
        run(&world, shell, "echo free").ok().prints("free\n");
        world.sh(&format!("xstop --grace 200ms {id}")).ok();
        assert!(!world.processes().contains(&"sleep 300".into()));
    }
}

#[test]
fn the_call_that_reopens_a_terminal_says_so() {
    for last_words in ["set -e; false", "exit 1"] {
        let world = world_for("bash");
        run(&world, "bash", "export COLOUR=red").ok();
        run(&world, "bash", last_words).exits(1);
        eventually("the shell has gone", || world.processes().is_empty());
        run(&world, "bash", "echo ${COLOUR-none}").ok().prints("none\n").says("terminal");
        run(&world, "bash", "true").ok().says_nothing();
    }
}

#[test]
fn a_trace_shows_only_the_users_own_commands() {
    for shell in ["bash", "zsh"] {
        let world = world_for(shell);
        run(&world, shell, "set -x").ok();
        let ran = run(&world, shell, "basename /a/b").ok().shows("basename /a/b\nb\n");
        ran.hides("xjob").hides("XJOB");
    }
}
