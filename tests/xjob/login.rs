//! `--login`, and `--shell pwsh`.

use crate::support::{World, needs};

fn has_the_profile_without_its_chatter(shell: &str, file: &str, profile: &str) {
    needs(shell);
    let world = World::new();
    world.write(world.root.join(file), format!("echo chatter; echo chatter >&2\n{profile}"));
    world.sh("mkdir ~/own; ln -s /bin/echo ~/own/say").ok();
    let run = |command: &str| world.sh(&format!("SHELL=$(command -v {shell}) xrun {command}"));
    run("--login 'greet; twice x; say $COLOUR; exit 3'").exits(3).prints("hello\nx x\nred\n");
    run("--login -e COLOUR=blue 'say $COLOUR'").ok().prints("blue\n").says_nothing();
    run("--login say 'a  b' '$c'").ok().prints("a  b $c\n");
    run("greet").exits(127);
}

const PROFILE: &str =
    "export COLOUR=red PATH=~/own:$PATH\nalias greet='echo hello'\ntwice() { echo $1 $1; }\n";

#[test]
fn bash_has_its_profile() {
    has_the_profile_without_its_chatter("bash", ".bashrc", PROFILE);
}

#[test]
fn zsh_has_its_profile() {
    has_the_profile_without_its_chatter("zsh", ".zshrc", PROFILE);
}

#[test]
fn fish_has_its_profile() {
    let profile = "set -x COLOUR red; set -p PATH ~/own; alias greet 'echo hello'
        function twice; echo $argv $argv; end";
    has_the_profile_without_its_chatter("fish", ".config/fish/config.fish", profile);
}

#[test]
fn a_slow_profile_is_awaited_up_to_the_setting() {
    for option in ["--login", "--term t"] {
        let world = World::new();
        let run = |patience| {
            format!("XJOB_SHELL_START_TIMEOUT={patience} xrun --shell bash {option} echo ran")
        };
        world.write("../.bash_profile", "sleep 300");
        world.sh(&run("200ms")).exits(125).says("shell_start_timeout").prints("");
        crate::support::eventually("the profile has gone", || world.processes().is_empty());
        world.write("../.bash_profile", "read <go");
        let call = world.spawn(&run("never"));
        world.go();
        call.finish().ok().prints("ran\n");
    }
}

#[test]
fn a_profile_that_exits_is_an_error() {
    let world = World::new();
    world.write("../.bash_profile", "exit");
    world.sh("xrun --shell bash --login true").exits(125).says("profile");
    world.sh("xrun --shell bash --term t true").exits(125).says("before its first prompt");
}

#[test]
fn powershell_runs_plain_commands() {
    needs("pwsh");
    let world = World::new();
    let run = |text: &str| world.sh(&format!("xrun --bg-after never --shell pwsh {text}"));
    run("'Write-Output (6 * 7); exit 3'").exits(3).prints("42\n");
    run(r#"'sh -c "exit 7"'"#).exits(7);
    run(r#"'sh -c "exit 7"; Write-Output after # a comment'"#).ok().prints("after\n");
    run("'Get-Item missing'").exits(1);
    run("--term t 1").exits(125);
}
