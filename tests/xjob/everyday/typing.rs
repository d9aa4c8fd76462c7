//! xsend types as a person would, and waits for the answer and not for the echo.

use crate::support::{World, needs};

#[test]
fn the_echo_of_a_terminal_or_of_a_line_editor_wakes_nothing() {
    needs("zsh");
    for shell in ["sh", "bash --norc", "zsh -f"] {
        let world = World::new();
        let id = world.bg(&format!(
            "--tty --wake 'ask> ' -e PS1='ask> ' \"export PS1='ask> '; exec {shell}\""
        ));
        let send = |line: &str, wait| {
            world.sh(&format!("xsend {id} '{line}' --wake BUILT --max-wait {wait}"))
        };
        send("true BUILT", "1s").exits(75);
        send("echo BUILT", "10s").ok();
    }
}

#[test]
fn an_answer_that_repeats_the_text_wakes() {
    let world = World::new();
    for setting in ["echo", "-echo", "raw -echo"] {
        let id = world.bg(&format!(
            "--tty --wake up 'stty {setting}; echo up; read -r line; echo $line; sleep 300'"
        ));
        world.sh(&format!("xsend {id} $'hello\\n' -n --wake hello")).ok();
    }
}

#[test]
fn a_program_that_reads_keys_gets_enter_by_itself() {
    let world = World::new();
    let reads = "for i in 1 2; do dd bs=99 count=1 status=none | wc -c; done | xargs echo read";
    let id = world.bg(&format!("--tty --wake up 'stty raw -echo; echo up; {reads}; sleep 300'"));
    world.sh(&format!("xsend {id} morning --wake 'read 7 1'")).ok();
}
