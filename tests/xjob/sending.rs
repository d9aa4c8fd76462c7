//! `xsend`, and how the policy treats it.

use crate::support::{World, json, needs};

#[test]
fn a_python_repl_is_driven() {
    needs("python3");
    let world = World::new();
    world.bg("-n repl --tty --wake '>>> $' python3 -q");
    world.sh("xsend repl 'n = 6 * 7' --wake '^>>> $'").ok().hides("42");
    world.sh("xsend repl 'print(n)' --wake '^42$'").ok().shows("42\n");
    world.sh("xsend repl '1 / 0' --fail-on ZeroDivision").exits(1);
    world.await_screen("repl", "zero\n>>>");
    world.sh("xsend repl --eof --max-wait never").ok();
}

#[test]
fn a_pipe_takes_text_and_an_end_but_no_keys() {
    let world = World::new();
    world.bg("-n cat --stdin open cat");
    world.sh("xsend cat --key ctrl-c").exits(125).says("--tty");
    world.sh("xsend cat -n a && xsend cat b && echo c | xsend cat - --eof").ok();
    world.sh("xcheck cat --wait").ok().prints("ab\nc\n");
    world.sh("xsend cat more").exits(125).says("has ended");
}

#[test]
fn a_megabyte_arrives_whole() {
    let world = World::new();
    world.bg("-n count --stdin open wc -c");
    world.sh("head -c 1M /dev/zero | xsend count -n - --eof --max-wait never").prints("1048576\n");
}

#[test]
fn a_job_without_input_says_what_it_needs() {
    let world = World::new();
    world.bg("sleep 300");
    world.sh("xsend last y").exits(125).says("--stdin open");
    world.sh("xsend last").exits(125).says("nothing to send");
}

#[test]
fn control_keys_act_as_on_a_terminal() {
    let world = World::new();
    world.bg("--tty --wake up 'echo up; exec sleep 300'");
    world.sh("xsend last --key ctrl-c --max-wait never").exits(130);
    world.bg("--tty wc -c");
    world.sh("xsend last -n abc --eof --max-wait never").ok().prints("abc3\n");
}

#[test]
fn only_output_after_the_input_wakes() {
    let world = World::new();
    world.bg("--stdin open --wake ready 'echo ready 1; read; echo ready 2; read'");
    let ran = world.sh("xsend --json last '' --wake ready").ok();
    ran.reports(json!({ "match": "ready 2", "output": "ready 2\n" }));
}

#[test]
fn the_policy_judges_what_goes_into_a_terminal() {
    let world = World::new();
    world.sh("xrun --mode ask --term t --shell bash touch made").exits(76);
    world.sh("xlog --term t").exits(2);
    world.sh("xrun --term t --shell bash true").ok();
    world.write(&world.config, "mode = 'full'\ndeny = ['touch']");
    world.sh("xrun --term t touch made").exits(77);
    world.sh("xsend --term t 'touch made'").exits(77);
    world.sh("xsend --mode smart --term t -n tou").exits(76);
    world.sh("xsend --mode smart --term t --key up --key enter").exits(76);
    world.sh("xrun --term t ls").ok().hides("made");
}

#[test]
fn the_policy_goes_by_the_folder_of_the_shell() {
    let world = World::new();
    world.write("../elsewhere/notes", "private");
    world.sh("xrun --term t --shell bash cd ../elsewhere").ok();
    world.sh("xrun --mode smart --term t cat notes").exits(76).hides("private");
    world.sh("xsend --mode smart --term t 'cat notes'").exits(76);
}

#[test]
fn input_for_a_program_needs_the_policys_leave() {
    let world = World::new();
    world.bg("--stdin open cat");
    world.sh("xsend --mode ask last first").exits(76);
    world.sh("xsend --mode explore last first").exits(77);
    world.sh("xsend last second --eof --max-wait never").ok().prints("second\n");
}

#[test]
fn a_line_that_the_terminal_would_cut_is_refused_whole() {
    let world = World::new();
    for place in ["--tty", "--term t --shell bash"] {
        let id = world.bg(&format!("{place} --wake up 'echo up; head -1 | wc -c'"));
        let send =
            |length| world.sh(&format!("xsend {id} --wake '^[0-9]+$' {}", "x".repeat(length)));
        send(4096).exits(125).says("nothing was sent");
        send(4095).ok().shows("\n4096\n");
    }
    let id = world.bg("--tty --wake up 'stty -icanon -echo; echo up; head -1 | wc -c'");
    world.sh(&format!("xsend {id} --wake '[0-9]' {}", "x".repeat(9000))).ok().shows("9001");
}
