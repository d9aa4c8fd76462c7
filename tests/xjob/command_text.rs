//! The command runs as it was written.

use crate::support::{World, json, needs};

#[test]
fn one_operand_is_shell_text_and_several_are_arguments() {
    let world = World::new();
    world.sh("xrun 'echo a && echo $((1 + 1))'").ok().prints("a\n2\n");
    let report =
        json!({ "output": "[$HOME][a b][][*]", "command": "printf '[%s]' '$HOME' 'a b' '' '*'" });
    world.sh("xrun --json printf '[%s]' '$HOME' 'a b' '' '*'").ok().reports(report);
}

#[test]
fn argv_uses_no_shell_even_for_one_operand() {
    let world = World::new();
    world.sh("ln -s $(type -P true) 'my tool'; xrun --argv './my tool'").ok();
    world.sh("xrun './my tool'").exits(127);
}

#[test]
fn everything_from_the_first_operand_on_belongs_to_the_command() {
    let world = World::new();
    world.sh("xrun echo --json -t 1 -- --help").ok().prints("--json -t 1 -- --help\n");
    world.sh("xrun -- echo -n x").ok().prints("x");
}

#[test]
fn dash_c_is_as_in_sh() {
    let ran = World::new().sh("xrun -c 'echo $0 $2; echo err >&2; exit 3' name one two");
    assert_eq!(ran.exits(3).prints("name two\n").stderr, "err\n");
}

#[test]
fn a_script_comes_from_a_file_or_from_stdin() {
    let world = World::new();
    world.write("steps", "echo one $1\nexit 4\n");
    world.sh("xrun --script steps two").exits(4).prints("one two\n");
    world.sh("xrun --script - <steps").exits(4).prints("one\n");
    world.sh("xrun --script missing").exits(125).says("missing");
}

#[test]
fn awkward_shell_text_runs_unchanged() {
    let world = World::new();
    for (text, output) in [
        ("cat <<'END'\n$x `y`\nEND", "$x `y`\n"),
        ("echo a # a comment", "a\n"),
        ("! false && echo \"hi!\" !!", "hi! !!\n"),
        ("echo 'a\\n' \\\n  b", "a\\n b\n"),
        ("-x 2>/dev/null; echo dash", "dash\n"),
        ("", ""),
    ] {
        world.write("text", text);
        let report = json!({ "command": text, "output": output });
        world.sh(r#"xrun --json -- "$(cat text)""#).ok().reports(report);
    }
}

#[test]
fn a_script_too_long_for_an_argument_runs_and_keeps_its_stdin() {
    let world = World::new();
    world.write("long", "n=$((n + 1))  # pad\n".repeat(7000) + "read word; echo $n $word; exit 3");
    world.sh("echo input | xrun --script long").exits(3).prints("7000 input\n");
}

#[test]
fn bytes_that_are_not_utf_8_reach_the_command() {
    let world = World::new();
    for call in [r"xrun -p stream printf %s $'caf\xe9'", r"xrun -p stream $'printf caf\xe9'"] {
        assert_eq!(world.sh(call).ok().bytes, b"caf\xe9");
    }
    world.sh("xcheck").ok().shows("caf\u{fffd}");
}

#[test]
fn the_users_shell_and_its_profile_have_no_effect() {
    let world = World::new();
    for file in [".bashrc", ".bash_profile", ".profile", ".zshenv", ".zshrc"] {
        world.write(world.root.join(file), "echo chatter; cd /\n");
    }
    let expected = format!("{} bash\n", world.project.display());
    world.sh("SHELL=/bin/zsh xrun 'echo $PWD ${BASH_VERSION:+bash}'").ok().prints(&expected);
    // bash takes this variable as a reason to read `~/.bashrc`.
    world.sh("xrun -e SSH_CLIENT=x -e SHLVL=0 'echo $PWD bash'").ok().prints(&expected);
}

#[test]
fn another_shell_can_be_named() {
    let world = World::new();
    world.sh("xrun --shell /bin/sh 'echo $0'").ok().prints("/bin/sh\n");
    world.sh("xrun --shell sh 'echo ${0##*/}'").ok().prints("sh\n");
    world.sh("xrun --shell no-such-shell true").exits(125).says("no-such-shell");
    needs("zsh");
    needs("fish");
    world.write(world.root.join(".zshenv"), "echo chatter\n");
    world.write(world.root.join(".config/fish/config.fish"), "echo chatter\n");
    for (shell, text) in [("zsh", "print ${(U):-hi}; exit 3"), ("fish", "string upper hi; exit 3")]
    {
        world.sh(&format!("xrun --shell {shell} '{text}'")).exits(3).prints("HI\n");
        world.write("long", "# padding\n".repeat(14_000) + text);
        world.sh(&format!("xrun --shell {shell} --script long")).exits(3).prints("HI\n");
    }
}

#[test]
fn pipefail_makes_any_stage_count() {
    let world = World::new();
    world.sh("xrun '(exit 3) | cat'").ok();
    world.sh("xrun --pipefail '(exit 3) | cat'").exits(3);
}

#[test]
fn a_deleted_folder_is_an_error_that_says_so() {
    let world = World::new();
    let from_nowhere =
        |call: &str| world.sh(&format!("mkdir gone; cd gone; rmdir ../gone; {call}"));
    from_nowhere("xrun true").exits(125).says("deleted");
    let project = world.project.display();
    from_nowhere(&format!("xrun --cwd {project} pwd")).ok().prints(format!("{project}\n"));

    let id = world.bg("--wake up 'echo up; sleep 300'");
    from_nowhere(&format!("xcheck {id}")).exits(75).prints("up\n");
    from_nowhere(&format!("xlog {id}")).ok().prints("up\n");
    from_nowhere(&format!("xstop {id}")).ok();
    world.assert_nothing_is_left();
}

#[test]
fn control_characters_never_reach_a_listing_or_a_notice() {
    let world = World::new();
    world.bg(r"-n web --wake . $'echo x; sleep 300 # \e[2J\a\r\nforged'");
    for call in ["xcheck", "xbg -n web true", r"xcheck $'\e[2J\a\r\nforged'"] {
        let ran = world.sh(call).hides("\x1b").hides("\x07").hides("\r").hides("\nforged");
        assert!((ran.stdout + &ran.stderr).contains("[2J"), "{call}");
    }
}
