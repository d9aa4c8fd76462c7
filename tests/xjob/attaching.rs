//! `xjob attach`, and `xrun --tty` from a terminal.

use crate::support::{World, eventually, json, needs};

const DETACH: &str = "\x1c";
const ECHOER: &str = "-n job --tty --wake up 'echo up; while read line; do echo \"<$line>\"; done'";

/// Also says how the command ended, and whether the terminal's settings are as they were.
fn watched(command: &str) -> String {
    let report = r#"echo "status $?"; [[ $(stty -g) == "$before" ]] && echo restored"#;
    format!("before=$(stty -g); bash -c 'echo $$ >pid; exec \"$@\"' - {command}; {report}")
}

#[test]
fn it_shows_the_scrollback_passes_keys_and_detaches() {
    let world = World::new();
    world.bg("-n job --tty --wake up 'seq -f old%g. 500; echo up; read a; echo \"<$a>\"; read'");
    let mut viewer = world.terminal(&watched("xjob attach job"));
    viewer.await_output("old500.");
    viewer.press("hello\r");
    viewer.await_output("<hello>");
    viewer.press(DETACH);
    viewer.finish().shows("old1.").shows("runs on").shows("status 0").shows("restored");
    world.sh("xcheck --json job").reports(json!({ "state": "running" }));
}

#[test]
fn it_ends_with_the_job_and_undoes_a_full_screen() {
    let world = World::new();
    world.bg(r#"-n job --tty --wake up 'printf "\e[?1049h\e[?25lup\n"; read; exit 3'"#);
    let mut viewer = world.terminal(&watched("xjob attach job"));
    viewer.await_output("up");
    viewer.press("\r");
    viewer.finish().shows("\x1b[?1049l\x1b[m\x1b[?25h").shows("status 3").shows("restored");
}

#[test]
fn a_signal_restores_the_terminal() {
    for (signal, status) in [("TERM", 143), ("HUP", 129), ("INT", 130), ("QUIT", 131)] {
        for command in ["xjob attach job", "xrun --tty 'echo up; read'"] {
            let world = World::new();
            world.bg(ECHOER);
            let mut viewer = world.terminal(&format!("ulimit -c 0; {}", watched(command)));
            viewer.await_output("up");
            world.sh(&format!("kill -{signal} $(<pid)")).ok();
            viewer.finish().shows(format!("status {status}")).shows("restored");
        }
    }
}

#[test]
fn two_viewers_see_the_same_in_the_smaller_window() {
    let world = World::new();
    let id = world.bg(ECHOER);
    let has_size = |rows: u16, columns: u16| {
        let query =
            format!("grep -q '\"rows\":{rows},\"columns\":{columns}' ~/state/jobs/{id}/state.json");
        eventually("the size changes", || world.sh(&query).status == 0);
    };
    let mut large = world.terminal("stty rows 50 cols 200; xjob attach job");
    has_size(50, 200);
    let mut small = world.terminal("stty rows 20 cols 70; xjob attach job");
    has_size(20, 70);
    small.await_output("up");
    large.press("one\r");
    small.await_output("<one>");
    small.press("two\r");
    large.await_output("<two>");
    small.press(DETACH);
    small.finish().ok();
    has_size(50, 200);
}

#[test]
fn the_job_hears_of_a_resize() {
    needs("python3");
    let world = World::new();
    // Not a shell's trap, which can miss a signal that comes while it runs.
    let program = "import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
print('up')
while signal.sigwait([signal.SIGWINCH]):
    os.system('stty size')";
    world.write("sizes.py", program);
    world.bg("-n job --tty --wake up python3 sizes.py");
    let mut viewer = world.terminal("stty rows 24 cols 80; xjob attach job");
    viewer.await_output("24 80");
    viewer.resize(30, 100);
    viewer.await_output("30 100");
}

#[test]
fn it_needs_a_terminal_on_both_sides() {
    let world = World::new();
    world.bg(ECHOER);
    world.sh("xjob attach job").exits(125).says("xsend");
    world.bg("sleep 300");
    world.terminal("xjob attach last").finish().exits(125).shows("--tty");
}

#[test]
fn xrun_is_attached_from_a_terminal() {
    let world = World::new();
    let command = watched("xrun --tty 'stty size; read a; echo \"<$a>\"; exit 3'");
    let mut person = world.terminal(&format!("stty rows 24 cols 80; {command}"));
    person.await_output("24 80");
    person.press("hello\r");
    person.finish().shows("<hello>").shows("status 3").shows("restored");

    let mut person = world.terminal(&watched("xrun --tty 'echo up; read'"));
    person.await_output("up");
    person.press(DETACH);
    person.finish().shows("status 75").shows("restored");
}

#[test]
fn two_terminals_stream_while_a_person_is_attached_to_one() {
    let world = World::new();
    let mut person = world.terminal("xjob attach --term dev --shell bash");
    person.await_output("detaches");
    // A loop in the terminal's own shell misses a Ctrl-C that comes just as `sleep` exits.
    let server = world.bg("--term dev --wake tick sh -c 'while :; do echo tick; sleep 0.01; done'");
    person.await_output("tick\r\ntick");
    world.sh("xrun --term tests --shell bash seq 20000 >/dev/null").ok();
    world.sh("xlog last | cmp - <(seq 20000)").ok();
    person.press("\x03");
    world.sh(&format!("xcheck {server} --wait")).exits(130).hides("20000");
    world.sh("xstop --term dev").ok();
    person.finish().hides("19999");
}
