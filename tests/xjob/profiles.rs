//! Who gets a preview, and who gets every byte.

use crate::support::{World, json, needs, needs_that, seq};

/// More than a preview holds.
const LINES: u32 = 5000;

/// Runs shell text as a harness would, and prints what the harness reads. Its arguments are how
/// it reads, and then the shell's words.
const HARNESS: &str = r#"
import os, pty, socket, subprocess, sys
how, *words = sys.argv[1:]
env = os.environ | dict([os.environ["GIVEN"].split("=")])
line, stdin = socket.socketpair()
start = lambda out, err: subprocess.Popen(words, env=env, stdin=stdin, stdout=out, stderr=err, start_new_session=True)
if how == "file":
    with open("../task.output", "ab") as file:
        file.truncate(0)
        shell = start(file, file)
    shell.wait()
    sys.exit(print(open("../task.output").read(), end=""))
ends = {"pipe": os.pipe, "pty": pty.openpty, "socket": lambda: [end.detach() for end in socket.socketpair()]}
near, far = ends[how]()
shell = start(far, far if how == "pty" else subprocess.DEVNULL)
os.close(far)
try:
    while piece := os.read(near, 65536):
        sys.stdout.buffer.write(piece.replace(b"\r", b""))
except OSError:
    pass
shell.wait()
"#;

/// In each, `X` stands for the call.
const TYPED: [&str; 7] = [
    "X; true",
    "cd . && X && true",
    "X 2>&1; true",
    "X 2>/dev/null; true",
    "(X; true); true",
    "eval 'X' </dev/null && pwd >| ../cwd",
    "echo | X; true",
];
/// These leave the output in the file `f`.
const DIVERTED: [&str; 13] = [
    "X >f",
    "X >f 2>&1",
    "X >f 2>&1; true",
    "X | cat >f",
    "X 2>&1 | env -i cat >f",
    "x=$(X); echo \"$x\" >f",
    "x=$(X; true); echo \"$x\" >f",
    "{ X; true; } >f",
    "{ X; true; } >f 2>&1",
    "(X; true) >f 2>&1",
    "for i in 1; do X; done >f 2>&1",
    "eval '{ X; true; } >f 2>&1' </dev/null && true",
    "mkfifo p; cat p >f & X >p; wait; rm p",
];
const BY_A_PROGRAM: [&str; 7] = [
    "./script",
    "./script; true",
    "sh script",
    "sh <script",
    "cat script | sh; true",
    "make -s",
    "timeout 60 X",
];

struct Harness {
    world: World,
    shell: &'static str,
}

impl Harness {
    fn with(shell: &'static str) -> Self {
        ["python3", "make", shell].into_iter().for_each(needs);
        let world = World::new();
        world.write("../harness.py", HARNESS);
        world.write("script", format!("#!/bin/sh\nxrun seq {LINES}\ntrue\n"));
        world.write("Makefile", format!("all:\n\txrun seq {LINES}; true\n"));
        world.sh("chmod +x script").ok();
        Self { world, shell }
    }

    /// `before` are the words that start the shell.
    fn reads(&self, how: &str, variable: &str, before: &[&str], text: &str) -> String {
        let mut harness = self.world.command("python3");
        harness.env_remove("AI_AGENT").env("GIVEN", variable).args(["../harness.py", how]);
        let text = text.replace('X', &format!("xrun seq {LINES}"));
        let output = harness.args(before).args([self.shell, "-c", &text]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn follows_the_table(&self, before: &[&str], ways: &[&str]) {
        for how in ways {
            let read = |text| self.reads(how, "AI_AGENT=some", before, text);
            let case = |text| format!("{}, with a {how}: {text}", self.shell);
            for text in TYPED {
                assert!(read(text).contains("omitted"), "no preview from {}", case(text));
            }
            for text in DIVERTED {
                self.world.write("f", "");
                read(text);
                let saved = std::fs::read_to_string(self.world.project.join("f")).unwrap();
                assert!(saved == seq(1..=LINES), "corrupt data from {}", case(text));
            }
            for text in BY_A_PROGRAM {
                assert!(read(text) == seq(1..=LINES), "corrupt data from {}", case(text));
            }
        }
    }
}

fn tells_an_agents_call_from_any_other(shell: &'static str) {
    let ways = ["pipe", "socket", "file", "pty"];
    Harness::with(shell).follows_the_table(&[], &ways);
}

#[test]
fn bash_tells_an_agents_call_from_any_other() {
    tells_an_agents_call_from_any_other("bash");
}

#[test]
fn dash_tells_an_agents_call_from_any_other() {
    tells_an_agents_call_from_any_other("dash");
}

#[test]
fn zsh_tells_an_agents_call_from_any_other() {
    tells_an_agents_call_from_any_other("zsh");
}

#[test]
fn a_harnesss_own_sandbox_is_looked_through() {
    let sandbox = "bwrap --dev-bind / / --unshare-pid --proc /proc";
    needs_that(&format!("{sandbox} true"));
    let harness = Harness::with("bash");
    harness.follows_the_table(&sandbox.split(' ').collect::<Vec<_>>(), &["pipe", "file"]);
}

#[test]
fn an_agent_is_known_by_a_variable_that_no_person_has() {
    let harness = Harness::with("bash");
    let is_agents = |variable| harness.reads("pty", variable, &[], "X").contains("omitted");
    for variable in ["CODEX_THREAD_ID=1", "GEMINI_CLI=1", "AGENT=amp", "XJOB_PROFILE=agent"] {
        assert!(is_agents(variable), "{variable}");
    }
    for variable in ["CLAUDECODE=1", "CURSOR_TRACE_ID=1", "AGENT=jenkins", "AI_AGENT=", "CI=true"] {
        assert!(!is_agents(variable), "{variable}");
    }
    assert_eq!(harness.reads("pipe", "XJOB_PROFILE=agent", &[], "./script"), seq(1..=LINES));
}

#[test]
fn a_call_that_no_agent_made_is_exact_and_never_handed_off() {
    let world = World::new();
    world.write(&world.config, "[profile.agent]\nbg_after = 0");
    world.write("data", (0..=255u8).cycle().take(100_000).collect::<Vec<_>>());
    for variables in ["unset AI_AGENT", "export CI=true"] {
        let archive = "xrun tar cf - data | tar xOf - | cmp - data";
        world.sh(&format!("{variables}; {archive}")).ok().says_nothing();
        let captured = "x=$(xrun 'echo out; echo err >&2'); echo \"[$x]\"";
        world.sh(&format!("{variables}; {captured}")).prints("[out]\n").says("err");
        world.sh(&format!("{variables}; xrun 'read <go' &>/dev/null & echo >go; wait $!")).ok();
    }
    world.sh("unset AI_AGENT; xrun seq 5000").ok().prints(seq(1..=LINES));
    world.sh("CI=true xrun --bg-after never seq 5000").ok().shows("omitted");
}

#[test]
fn a_call_left_behind_by_its_shell_keeps_its_redirect() {
    let world = World::new();
    world.sh("(read <go; xrun seq 5000; echo >go) >f 2>&1 &").ok();
    world.sh("echo >go; read <go; cat f").prints(seq(1..=LINES));
}

#[test]
fn a_call_inside_a_job_streams() {
    let world = World::new();
    world.sh("XJOB_PROFILE=blocking xrun -n outer 'xrun seq 50000'").ok();
    world.sh("xlog outer").prints(seq(1..=50_000));
}

#[test]
fn a_profile_in_the_settings_yields_to_a_pipe_and_a_flag_does_not() {
    let world = World::new();
    world.write(".xjob.toml", "profile = 'blocking'");
    world.sh("unset AI_AGENT; xrun seq 50000").ok().hides("\n2\n").shows("50000");
    world.sh("XJOB_PROFILE=agent xrun seq 50000").ok().hides("\n2\n");
    world.sh("xrun seq 50000 | cat").prints(seq(1..=50_000));
    world.sh("xrun -p agent seq 50000 | cat").shows("omitted");
}

#[test]
fn config_says_which_profile_applies_and_why() {
    let world = World::new();
    for (call, profile, reason) in [
        ("xjob config --json", "agent", "AI_AGENT"),
        ("xjob config --json | cat", "stream", "piped"),
        ("env -u AI_AGENT xjob config --json", "stream", "no agent"),
        ("xrun xjob config --json", "stream", "inside a job"),
        ("XJOB_PROFILE=blocking xjob config --json", "blocking", "XJOB_PROFILE"),
    ] {
        let row = world.sh(call).ok().json_lines().remove(0);
        assert_eq!((&row["key"], &row["value"]), (&json!("profile"), &json!(profile)), "{call}");
        assert!(row["source"].as_str().unwrap().contains(reason), "{call}: {row}");
    }
}

#[test]
fn behaviour_follows_the_settings_and_not_the_profiles_name() {
    let world = World::new();
    world.write(&world.config, "[profile.own]\nbg_on_input = true\nmention_events = true");
    world.sh("xrun -p own --tty 'read -p Name:'").exits(75).says("waiting for input");
    world.sh("xcheck --wait --peek $(xbg true); xrun -p own true").ok().says("unread events");
    world.sh("XJOB_MENTION_EVENTS=no xrun true").ok().says_nothing();
}

#[test]
fn as_makes_shell_it_takes_a_shells_options() {
    let world = World::new();
    needs("make");
    let recipe = "SHELL := xrun\nall:\n\t@echo $(words $(shell seq 5000)); false | cat; echo on; false; echo end";
    for (heading, status, output) in [
        ("", 0, "5000\non\nend\n"),
        (".POSIX:", 2, "5000\non\n"),
        (".SHELLFLAGS := -eu -o pipefail -c", 2, "5000\n"),
        (".SHELLFLAGS := -euo pipefail -c", 2, "5000\n"),
        (".SHELLFLAGS := -e -c", 2, "5000\non\n"),
    ] {
        world.write("Makefile", format!("{heading}\n{recipe}\n"));
        world.sh("make").exits(status).prints(output);
    }
}

#[test]
fn an_agent_on_a_pty_is_not_asked_to_approve_its_own_call() {
    let harness = Harness::with("bash");
    let shown = harness.reads("pty", "GEMINI_CLI=1", &[], "xrun --mode ask touch ran; echo $?");
    assert!(shown.contains("xgate approve") && shown.ends_with("76\n"), "{shown}");
}
