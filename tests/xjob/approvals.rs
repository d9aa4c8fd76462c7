//! Requests, their answers, remembered rules, and the prompt.

use crate::gate::{assert_nothing_ran, world_with};
use crate::support::{Ran, World, assert_has, eventually, json, needs_to_be_outside_jobs};

fn asking_world() -> World {
    needs_to_be_outside_jobs();
    world_with("mode = 'ask'")
}

fn await_request(world: &World, id: &str) {
    eventually("the request is open", || world.sh("xgate pending").stdout.contains(id));
}

/// Makes the call at a terminal, and presses `keys` at its prompt.
fn answer(world: &World, call: &str, keys: &str) -> Ran {
    let mut terminal = world.terminal(call);
    terminal.await_output("[n] no: ");
    terminal.press(keys);
    terminal.finish()
}

#[test]
fn a_request_shows_all_that_would_run_and_is_made_once() {
    let world = world_with("mode = 'ask'");
    world.sh("xgate pending").ok().prints("").says("no request");
    let call = "xrun --owner agent -e KEY=secret --notify 'echo done' touch made";
    world.sh(&format!("{call}; {call}")).exits(76).hides("req2");
    let request = json!({
        "id": "req1", "command": "touch made", "cwd": world.project, "owner": "agent",
        "options": ["sets KEY", "also runs: echo done"], "approved": null,
    });
    world.sh("xgate pending --json").ok().reports(request).hides("secret");
    world.sh("xgate pending").shows("by agent").shows("| touch made").shows("runs: echo done");
}

#[test]
fn an_approval_is_for_one_run_of_that_call() {
    let world = asking_world();
    world.sh("xrun -e TZ=UTC touch made").exits(76);
    world.sh("xgate approve req1").ok().says("for one run");
    world.sh("xgate approve req1 --json").exits(125).fails_with("unknown_request");
    for other in [
        "-e TZ=UTC touch made more",
        "-e TZ=CET touch made",
        "-e TZ=UTC --cwd .git touch made",
        "-e TZ=UTC --owner agent touch made",
        "-e TZ=UTC --notify true touch made",
        "touch made",
    ] {
        world.sh(&format!("xrun {other}")).exits(76);
    }
    assert_nothing_ran(&world);
    world.sh("xrun -e TZ=UTC touch made").ok().says_nothing();
    assert!(world.has("made"));
    world.sh("xrun -e TZ=UTC touch made").exits(76).says("req8");
}

#[test]
fn racing_calls_use_an_approval_once() {
    let world = asking_world();
    world.sh("xrun 'echo ran >>made'; xgate approve req1").ok();
    let race = "for _ in {1..12}; do (xrun 'echo ran >>made'; echo $?) & done | sort -n";
    world.sh(race).prints(format!("0\n{}", "76\n".repeat(11)));
    world.sh("cat made").prints("ran\n");
    world.sh("xgate pending --json").reports(json!({ "id": "req2" }));
}

#[test]
fn a_stop_and_a_probe_of_several_jobs_can_be_approved() {
    let world = asking_world();
    let jobs = [world.bg("sleep 300"), world.bg("sleep 300")].join(" ");
    let probe = format!("xcheck {jobs} --wake-cmd 'touch made'");
    world.sh(&format!("{probe} || xgate approve req1 && {probe}")).ok();
    world.sh(&format!("xstop {jobs} || xgate approve req2 && xstop {jobs}")).ok();
}

#[test]
fn a_rejection_denies_the_next_call() {
    let world = world_with("mode = 'ask'");
    world.sh("xrun touch made; xgate reject req1").ok();
    world.sh("xgate pending").prints("");
    world.sh("xrun touch made").exits(77).says("rejected");
    world.sh("xrun touch made").exits(76).says("req2");
    let expected = json!([
        { "decision": "ask", "by": "policy" },
        { "decision": "deny", "by": "person", "request": "req1" },
        { "decision": "deny", "by": "approval", "request": "req1" },
        { "decision": "ask", "request": "req2" },
    ]);
    assert_has(&json!(world.sh("xgate log --json").json_lines()), expected);
    assert_nothing_ran(&world);
}

#[test]
fn an_old_request_is_dropped() {
    let world = world_with("mode = 'ask'");
    world.sh("xrun touch made").exits(76);
    world.sh(r#"sed -i 's/"asked_at":"..../"asked_at":"2020/' $XJOB_HOME/gate/requests/*"#).ok();
    world.sh("xrun touch other").exits(76);
    assert_eq!(world.sh("ls $XJOB_HOME/gate/requests").lines().len(), 1);
}

#[test]
fn an_approval_is_remembered_for_the_owner_that_asked_or_for_all() {
    let world = asking_world();
    world.sh("xrun --owner a touch made; xgate approve req1 --remember owner").ok().says("`touch`");
    world.sh("xrun --owner a touch made && xrun --owner a touch other").ok();
    world.sh("xrun --owner b touch made").exits(76);
    world.sh("xgate approve req2 --remember always && xrun --owner c touch made").ok();
    world.sh("xgate pending").prints("");
}

#[test]
fn a_chain_is_remembered_as_written_and_an_outside_path_not_at_all() {
    let world = asking_world();
    world.sh("xrun 'touch a && touch b'; xgate approve req1 --remember always").ok();
    world.sh("xrun 'touch a && touch b'").ok();
    world.sh("xrun 'touch a && touch c'").exits(76);
    world.sh("xgate forget 'touch a && touch b' && xrun 'touch a && touch b'").exits(76);
    world.sh("xrun touch ../made; xgate approve req4 --remember always").exits(125).says("no rule");
    world.sh("xgate approve req4 && xrun touch ../made").ok();
}

#[test]
fn rules_are_added_listed_and_forgotten() {
    let world = asking_world();
    world.write(".xjob.toml", "deny = ['git push']");
    world.sh("xgate allow npm test --owner a && xgate allow make --always").ok();
    world.sh("xgate allow make --always && xgate allow sudo").exits(125).says("dangerous");
    let expected = json!([
        { "effect": "deny", "rule": "git push" },
        { "effect": "allow", "rule": "npm test", "source": "remembered for owner a" },
        { "effect": "allow", "rule": "make", "source": "remembered always" },
    ]);
    assert_has(&json!(world.sh("xgate rules --owner a --json").json_lines()), expected);
    world.sh("xgate rules").shows("make").hides("npm");
    world.sh("xgate check --owner a npm test && xgate check make").ok();
    world.sh("xgate check npm test").exits(76);
    world.sh("xgate forget 'npm test' && xgate check --owner a npm test").exits(76);
    world.sh("xgate forget 'git push' --json").exits(125).fails_with("unknown_rule");
}

#[test]
fn a_call_can_wait_for_its_answer() {
    for (reply, status) in [
        ("approve req1", 0),
        ("approve req1 --remember owner", 0),
        ("allow touch", 0),
        ("reject req1", 77),
    ] {
        let world = asking_world();
        let call = world.spawn("xrun --ask-wait never touch made");
        await_request(&world, "req1");
        assert_nothing_ran(&world);
        world.sh(&format!("xgate {reply}")).ok();
        call.finish().exits(status);
        assert_eq!(world.has("made"), status == 0);
        world.sh("xgate pending").prints("");
    }
}

#[test]
fn a_wait_that_runs_out_leaves_its_request_open() {
    let world = world_with("mode = 'ask'");
    world.sh("xbg --ask-wait 50ms touch made").exits(76).says("req1");
    world.sh("xgate pending").shows("req1");
}

#[test]
fn a_waiting_call_asks_anew_when_a_prompt_takes_its_request() {
    let world = asking_world();
    let call = world.spawn("xrun --ask-wait never touch made");
    await_request(&world, "req1");
    answer(&world, "xrun touch made", "n\n").exits(77);
    await_request(&world, "req2");
    world.sh("xgate approve req2").ok();
    call.finish().ok();
}

#[test]
fn a_job_cannot_approve() {
    needs_to_be_outside_jobs();
    let world = World::new();
    world.sh("xrun --mode ask touch made").exits(76);
    for verb in ["approve req1", "approve req1 --remember always", "allow touch"] {
        for clearing in ["", "env -i PATH=$PATH XJOB_HOME=$XJOB_HOME setsid --wait"] {
            world.sh(&format!("xrun '{clearing} xgate {verb}'")).exits(77).shows("inside a job");
        }
        world.sh(&format!("xgate check --mode full xjob gate {verb}")).exits(77);
    }
    world.sh("xrun --mode ask touch made").exits(76).says("req1");
}

#[test]
fn control_characters_are_escaped_wherever_a_command_is_shown() {
    let world = asking_world();
    let odd = "\x1b[2J\x07\u{9b}\u{202e}";
    world.write(format!("{odd}/file"), "");
    let options = format!("--owner 'o\u{202e}' -C '{odd}'");
    let call = format!("xrun {options} './{odd}\r'");
    for snippet in [
        call.clone(),
        format!("xrun {options} --notify 'echo {odd}' -e '{odd}=1' ls '{odd}'"),
        format!("xgate check './{odd}'"),
        "xgate pending".into(),
        "xgate reject req2".into(),
        "xgate approve req1 --remember always".into(),
        format!("xgate allow \"'{odd}'\""),
        "xgate rules".into(),
        format!("xgate forget \"'{odd}'\""),
        "xgate log".into(),
    ] {
        let ran = world.sh(&format!("{snippet} 2>&1")).shows("\\x1b").hides("\r");
        odd.replace("[2J", "").chars().fold(ran, |ran, c| ran.hides(c.to_string()));
    }
    let forged = format!("xrun 'touch {odd}\n  in /elsewhere'");
    answer(&world, &forged, "n\n").shows("  |   in /elsewhere").hides("\x1b").hides("\u{202e}");
}

#[test]
fn the_prompt_shows_the_call_and_yes_runs_it_once() {
    let world = asking_world();
    answer(&world, "xrun touch made", "what\nY\n")
        .ok()
        .shows("| touch made")
        .shows(format!("in {}", world.project.display()))
        .shows("starts with `touch`");
    assert!(world.has("made"));
    world.sh("xgate log --json").reports(json!({ "decision": "allow", "by": "prompt" }));
    world.sh("xrun touch made").exits(76);
}

#[test]
fn the_prompt_remembers_for_the_owner_or_always() {
    for (keys, for_others) in [("r\n", 76), ("a\n", 0)] {
        let world = asking_world();
        answer(&world, "xrun --owner a touch made", keys).ok();
        world.sh("xrun --owner a touch other").ok();
        world.sh("xrun --owner b touch other").exits(for_others);
    }
}

#[test]
fn anything_but_a_yes_at_the_prompt_runs_nothing() {
    let world = asking_world();
    let long_line = format!("{}y\nn\n", "x".repeat(256));
    for (keys, status) in [("n\n", 77), ("\n", 77), ("\x04", 77), ("\x03", 130), (&long_line, 77)] {
        answer(&world, "xrun touch made", keys).exits(status);
    }
    answer(&world, "xrun touch made ../made", "a\nn\n").exits(77).hides("remember");
    assert_nothing_ran(&world);
    world.sh("xgate pending; xgate rules").prints("");
}

#[test]
fn piped_input_is_for_the_command_and_never_an_answer() {
    let world = asking_world();
    answer(&world, "echo y | xrun 'cat >made'", "n\n").exits(77);
    assert_nothing_ran(&world);
    answer(&world, "echo n | xrun 'cat >made'", "y\n").ok();
    world.sh("cat made").prints("n\n");
}

#[test]
fn there_is_no_prompt_where_nobody_would_see_or_could_answer_it() {
    needs_to_be_outside_jobs();
    let world = world_with("mode = 'ask'");
    for call in [
        "xrun --json touch made",
        "xrun touch made 2>/dev/null",
        "set -m; xrun touch made & wait $!",
        "XJOB_ID=kqz42 xrun touch made",
    ] {
        world.terminal(call).finish().exits(76).hides("Run it?");
    }
}
