//! Jobs on a pseudo-terminal: prompts, screens and queries.

use crate::support::{World, json, needs};

/// Runs a command that asks for something, and gives its id once xrun has said so.
#[track_caller]
fn asks(world: &World, command: &str, prompt: &str) -> String {
    let ran = world.sh(&format!("xrun --json --tty --bg-after never {command}")).exits(75);
    let report = ran.reports(json!({ "woke": "input", "activity": "input" })).shows(prompt).json();
    report["id"].as_str().unwrap().to_owned()
}

#[test]
fn the_three_streams_are_a_controlling_terminal() {
    let command = "test -t 0 -a -t 1 -a -t 2 && stty size </dev/tty; exit 3";
    World::new().sh(&format!("xrun --tty '{command}'")).exits(3).prints("40 120\n");
}

#[test]
fn large_output_is_whole() {
    World::new().sh("xrun --tty seq 100000 >/dev/null; xlog | cmp - <(seq 100000)").ok();
}

#[test]
fn a_prompt_is_reported_and_answered() {
    let world = World::new();
    let id = asks(&world, r#"'read -p "Go on? " answer; echo "got $answer"'"#, "Go on?");
    world.sh(&format!("xsend {id} yes")).ok().prints("").says_nothing();
    world.sh(&format!("xcheck {id} --wait >/dev/null; xlog {id}")).prints("Go on? yes\ngot yes\n");
}

#[test]
fn python_is_seen_to_ask() {
    needs("python3");
    let world = World::new();
    let id = asks(&world, r#"python3 -c 'print(input("Name: ")[::-1])'"#, "Name:");
    world.sh(&format!("xsend {id} abc --max-wait never")).ok().shows("cba");
}

#[test]
fn node_is_seen_to_ask() {
    needs("node");
    let world = World::new();
    let script = "const lines = readline.createInterface(process.stdin, process.stdout);
        lines.question(`Name: `, name => { console.log(name.toUpperCase()); lines.close() })";
    let id = asks(&world, &format!("node -e '{script}'"), "Name:");
    world.sh(&format!("xsend {id} abc --max-wait never")).ok().shows("ABC");
}

#[test]
fn a_password_reaches_no_file() {
    needs("python3");
    for place in ["", "--term t --shell bash"] {
        let world = World::new();
        let script = "import getpass; print(len(getpass.getpass()))";
        let id = asks(&world, &format!("{place} python3 -c '{script}'"), "Password:");
        let send = format!("echo swordfish | xsend --mode full {id} - --max-wait never");
        world.sh(&send).ok().shows("9");
        world.sh("grep -r -D skip swordfish ~").exits(1);
    }
}

#[test]
fn a_full_screen_program_is_read_and_driven() {
    needs("less");
    let world = World::new();
    world.sh("seq -f 'line %g' 200 >text").ok();
    let id = asks(&world, "less text", "line 39");
    let screen = world.sh(&format!("xlog {id} --screen")).ok();
    assert_eq!((screen.lines()[0], screen.lines()[39]), ("line 1", "text"));
    world.sh(&format!("xsend {id} --key down")).ok();
    world.await_screen(&id, "line 40\n:");
    world.sh(&format!("xsend {id} --key G")).ok();
    world.await_screen(&id, "line 200\n(END)");
    world.sh(&format!("xsend {id} --key q --max-wait never")).ok();
}

#[test]
fn the_screen_is_what_was_drawn_last() {
    let world = World::new();
    world.run(r"--tty printf 'gone\033[2J\033[3;5Hthird\033[Hfirst'");
    world.sh("xlog --screen").ok().prints("first\n\n    third\n");
    world.sh("xrun true; xlog --screen").exits(2).says("--tty");
}

#[test]
fn git_starts_no_pager_and_no_editor() {
    needs("git");
    let world = World::new();
    world.write(
        "../.gitconfig",
        "[user]\nname=T\nemail=t@example.com\n[core]\npager=sleep 300 #\neditor=sleep 300 #\n",
    );
    world.sh("git init -q && git commit -q --allow-empty -m \"$(seq 99)\"").ok();
    world.sh("xrun --tty git log").ok().shows("    99\n");
    world.sh("xrun --tty git commit --allow-empty").exits(1);
}

#[test]
fn a_query_for_the_cursor_is_answered() {
    let world = World::new();
    world.write("ask", r#"stty -echo; printf 'one\nabc\033[6n'; read -rd R at; echo " ${at#*[}""#);
    world.sh("xrun --tty bash ask").ok().prints("one\nabc 2;4\n");
}

#[test]
fn a_stop_leaves_nothing() {
    let world = World::new();
    let id = world.bg("--tty --wake up 'set -m; sleep 300 & setsid sleep 300 & echo up; wait'");
    world.sh(&format!("xstop {id}")).ok();
    world.assert_nothing_is_left();
}
