//! A call always comes back.

use crate::support::{World, assert_has, eventually, json, needs};

#[test]
fn xrun_returns_when_the_command_exits_and_reports_the_survivor() {
    let world = World::new();
    world.sh("xrun 'sleep 300 & echo done'").ok().prints("done\n").says("left 1 process");
    eventually("the survivor sleeps", || world.processes() == ["sleep 300"]);
    let report = json!({ "state": "exited", "survivors": [{ "command": "sleep 300" }] });
    assert_has(&world.report("last"), report);

    let report = json!({ "state": "exited", "exit_code": 0, "survivors": [] });
    world.sh("xstop --json last").ok().reports(report);
    world.assert_nothing_is_left();
}

#[test]
fn a_survivor_that_prints_for_ever_holds_nothing_up_and_is_still_logged() {
    let world = World::new();
    for profile in ["agent", "stream"] {
        let job = "{ yes & read <go; kill $!; wait; echo later; sleep 300; } & echo done";
        world.sh(&format!("xrun -p {profile} --max-log 1M '{job}' >/dev/null 2>&1")).ok();
        world.go();
        eventually("its output is logged", || world.sh("xlog --tail 1").stdout.contains("later"));
        world.sh("xstop last").ok();
        world.assert_nothing_is_left();
    }
}

#[test]
fn output_that_a_helper_process_passes_on_late_reaches_the_log() {
    let world = World::new();
    let id = world.run("'exec > >(read <go; cat); echo late'");
    world.go();
    world.await_supervisor(&id);
    world.sh("xlog").ok().prints("late\n");
}

#[test]
fn a_background_job_reads_no_input() {
    World::new().sh("xcheck $(xbg 'cat; echo after') --wait").ok().prints("after\n");
}

#[test]
fn an_open_stdin_never_ends() {
    let world = World::new();
    // `read` gives 1 at the end of input, and more than 128 when it runs out of time.
    let id = world.bg("--stdin open 'read -t .1; echo $(($? > 128)) watching; cat'");
    world.sh(&format!("xcheck {id} --wake watching")).ok().prints("1 watching\n");
    world.sh(&format!("xcheck {id} --wait --max-wait 100ms")).exits(75);
}

#[test]
fn git_opens_no_editor_and_no_pager() {
    needs("git");
    let world = World::new();
    let settings = "[user]\nname = T\nemail = t@example.com\n\
        [core]\neditor = \"sleep 300; :\"\npager = sleep 300\n[sequence]\neditor = \"sleep 300; :\"\n";
    world.write(world.root.join(".gitconfig"), settings);
    world.sh("git init -q && git commit -q --allow-empty -m first").ok();
    world.sh("xrun -p blocking git commit --allow-empty").exits(1).shows("empty commit message");
    world.sh("xrun -p blocking git rebase -i --root").ok();
    world.sh("xrun git var GIT_PAGER").ok().prints("cat\n");
    world.sh("PAGER=less GH_PAGER=less xrun printenv PAGER GH_PAGER").ok().prints("cat\ncat\n");
}

#[test]
fn a_job_cannot_take_keys_from_the_callers_terminal() {
    let world = World::new();
    let mut terminal = world.terminal(
        r#"before=$(stty -g)
        xrun 'stty -echo </dev/tty; read x </dev/tty'; echo "tty $?"
        xrun 'read x'; echo "stdin $?"
        [ "$(stty -g)" = "$before" ] && read line && echo "caller read $line""#,
    );
    terminal.press("keys\n");
    terminal.finish().ok().shows("tty 1").shows("stdin 1").shows("caller read keys");
}

#[test]
fn a_pipeline_ends_although_the_caller_ignores_sigpipe() {
    let call = "trap '' PIPE; xrun -p blocking 'while :; do echo y; sleep .05; done | head -1'";
    World::new().sh(call).ok().prints("y\n");
}

#[test]
fn capturing_an_id_does_not_wait_for_the_job() {
    let world = World::new();
    world.sh("id=$(xbg sleep 300); xcheck $id").exits(75);
    world.sh("{ id=$(xbg sleep 300 2>&1 8>&1); } 7>&1 9>&2 | cat; xcheck last").exits(75);
}

#[test]
fn capturing_a_handed_off_xrun_does_not_wait_for_the_job() {
    let world = World::new();
    for profile in ["agent", "stream"] {
        world.sh(&format!("out=$(xrun -p {profile} --bg-after 0 sleep 300 2>&1)")).exits(75);
    }
}

#[test]
fn a_streamed_job_is_stopped_when_its_reader_leaves() {
    let world = World::new();
    for job in ["yes", "'echo y; sleep 300'"] {
        let call = format!("xrun -p stream {job} | head -1; exit ${{PIPESTATUS[0]}}");
        world.sh(&call).exits(141).prints("y\n").says_nothing();
        world.assert_nothing_is_left();
    }
}

#[test]
fn following_a_silent_job_ends_when_the_reader_leaves() {
    let world = World::new();
    world.bg("-n web 'echo READY; sleep 300'");
    // xcheck was asked for the job's status, and has not found it out.
    for (follower, status) in [("xlog -f web", 0), ("xcheck web --follow --peek", 141)] {
        let call = format!("set -o pipefail; {follower} | grep -m1 READY");
        let ran = world.sh(&call).exits(status).prints("READY\n");
        if status == 0 {
            ran.says_nothing()
        } else {
            ran.says("still running")
        };
    }
    world.sh("xcheck web").exits(75);
}

#[test]
fn a_timeout_fires_while_the_reader_of_a_stream_is_stalled() {
    let world = World::new();
    let reader = "{ read; xcheck flood --wait >/dev/null; }";
    world.sh(&format!("xrun -p stream -n flood -t 500ms yes | {reader}")).exits(124);
    world.assert_nothing_is_left();
}
