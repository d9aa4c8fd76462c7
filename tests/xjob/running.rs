//! Running a command: its status, its input, its environment, and handing it off.

use crate::support::{World, assert_has, json, needs};
use rustix::process::Signal;

#[test]
fn a_command_that_succeeds_adds_nothing_to_its_output() {
    World::new().sh("xrun echo hello").ok().prints("hello\n").says_nothing();
}

#[test]
fn the_status_is_the_commands_own() {
    let world = World::new();
    world.sh("xrun 'echo no; exit 3'").exits(3).prints("no\n").says("exited 3");
    for status in [1, 75, 124, 125, 143, 255] {
        let report = json!({ "state": "exited", "exit_code": status, "signal": null });
        world.sh(&format!("xrun --json 'exit {status}'")).exits(status).reports(report);
    }
}

#[test]
fn death_by_a_signal_is_128_plus_its_number() {
    let report = json!({ "state": "exited", "exit_code": null, "signal": 9 });
    World::new().sh("xrun --json 'kill -KILL $$'").exits(137).reports(report);
}

#[test]
fn a_command_that_cannot_start_is_126_or_127() {
    let world = World::new();
    world.write("notes.txt", "not a program\n");
    for tool in ["xrun", "xrun -p stream", "xrun -p stream --tty", "xbg"] {
        world
            .sh(&format!("{tool} no-such-program x"))
            .exits(127)
            .prints("")
            .says("no-such-program");
        world.sh(&format!("{tool} ./notes.txt x")).exits(126).prints("").says("notes.txt");
    }
    world.sh("xrun no-such-program").exits(127).shows("not found");
}

#[test]
fn a_usage_error_is_125_and_one_line_that_names_the_tool() {
    let world = World::new();
    for call in [
        "xrun",
        "xrun --timeout soon touch ran",
        "xrun --preview huge touch ran",
        "xrun --wake '(' touch ran",
        "xrun --stdin shut touch ran",
        "xrun --env NOVALUE touch ran",
        "xrun --profile none touch ran",
        "xrun --reuse touch ran",
        "xbg --max-log lots touch ran",
        "xcheck --no-such-flag",
        "xstop",
        "xjob no-such-verb",
    ] {
        let ran = world.sh(call).exits(125).prints("");
        let tool = call.split(' ').next().unwrap();
        assert!(ran.stderr.starts_with(&format!("{tool}: ")), "{call}: {}", ran.stderr);
        assert_eq!(ran.stderr.lines().count(), 1, "{call}: {}", ran.stderr);
    }
    assert!(!world.has("ran"));
    world.sh("xrun --timout 1 true").exits(125).says("did you mean `--timeout`");
}

#[test]
fn xbg_prints_the_id_alone_once_the_command_has_started() {
    let world = World::new();
    let ran = world.sh("xbg sleep 300").ok().says_nothing();
    let id = ran.text();
    assert!(regex::Regex::new(r"^[a-z][a-z0-9]{1,9}\n$").unwrap().is_match(&ran.stdout));
    assert_eq!(world.processes(), ["sleep 300"]);
    world.sh(&format!("xcheck {id}")).exits(75).says("still running");
}

#[test]
fn xrun_hands_off_with_the_output_so_far_and_the_job_runs_on() {
    let world = World::new();
    world.sh("mkfifo end").ok();
    let xrun = world.spawn("xrun -n slow 'echo early; echo >go; read <end; echo late; exit 4'");
    world.sh("read <go; xcheck slow --peek --wake early; xjob release slow").ok();
    xrun.finish().exits(75).prints("early\n").says("still running");
    world.sh("echo >end; xcheck slow --wait").exits(4).prints("late\n");
}

#[test]
fn bg_after_bounds_the_wait_and_not_the_job() {
    let world = World::new();
    for delay in ["0", "50ms"] {
        let report = json!({ "state": "running", "woke": "deadline", "ended_at": null });
        world.sh(&format!("xrun --json --bg-after {delay} 'read <go'")).exits(75).reports(report);
        world.sh("echo >go; xcheck last --wait").ok();
    }
    world.sh("xrun --bg-after never 'sleep .1; echo done'").ok().prints("done\n");
}

#[test]
fn ctrl_z_hands_off() {
    let world = World::new();
    let xrun = world.spawn("exec xrun --json --bg-after never 'echo >go; sleep 300'");
    world.sh("read <go").ok();
    xrun.signal(Signal::TSTP);
    xrun.finish().exits(75).reports(json!({ "state": "running", "woke": "released" }));
}

#[test]
fn an_interrupted_xrun_stops_its_job_and_ends_by_that_signal() {
    let world = World::new();
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let mut xrun = world.spawn("exec xrun -p stream 'sleep 300 & echo ready; wait'");
        xrun.await_output("ready");
        xrun.signal(signal);
        assert_eq!(xrun.finish().signal, Some(signal.as_raw()));
        world.assert_nothing_is_left();
        assert_has(&world.report("last"), json!({ "state": "stopped", "stopped_by": "interrupt" }));
    }
}

#[test]
fn ctrl_c_on_a_terminal_stops_the_job() {
    let world = World::new();
    let mut terminal = world.terminal("exec xrun 'echo ready; sleep 300'");
    terminal.await_output("ready");
    terminal.press("\x03");
    terminal.finish().exits(130);
    world.assert_nothing_is_left();
}

#[test]
fn the_job_runs_on_if_xrun_is_killed_outright() {
    let world = World::new();
    let mut xrun = world.spawn("exec xrun -p stream 'echo ready; read <go; seq 100000; exit 6'");
    xrun.await_output("ready");
    xrun.signal(Signal::KILL);
    xrun.finish().exits(137);
    world.sh("echo >go; xcheck last --wait").exits(6).shows("100000\n");
}

#[test]
fn xrun_lends_the_job_its_stdin_and_its_other_descriptors() {
    let world = World::new();
    world.sh("seq 9 | xrun wc -l").ok().prints("9\n");
    world.sh("xrun cat <(echo a) <(echo b)").ok().prints("a\nb\n");
    world.sh("seq 9 | xrun --stdin null wc -l").ok().prints("0\n");
}

#[test]
fn xbg_lends_the_job_no_descriptor() {
    let world = World::new();
    world.sh("xbg 'wc -l; echo leaked >&7' 7>leak").ok();
    world.sh("xcheck last --wait").exits(1).shows("0\n").shows("Bad file descriptor");
}

#[test]
fn a_job_has_a_process_group_of_its_own() {
    let world = World::new();
    let ran =
        world.sh(r#"g='cut -d" " -f5 /proc/$$/stat'; eval "$g"; xrun "$g; echo \$PPID""#).ok();
    let [caller, job, supervisor] = ran.lines()[..] else { panic!("{}", ran.stdout) };
    assert!(job != caller && job != supervisor);
    world.sh("xrun 'kill 0'; echo $?").ok().prints("143\n");
}

#[test]
fn cwd_is_checked_before_anything_runs() {
    let world = World::new();
    world.write("sub/file", "");
    let sub = world.project.join("sub");
    let report = json!({ "cwd": sub, "output": format!("{}\n", sub.display()) });
    world.sh("xrun --json -C sub pwd").ok().reports(report);
    world.sh("xrun --cwd missing true").exits(125).says("missing");
    world.sh("xbg --json --cwd sub/file true").exits(125).fails_with("bad_folder");
    assert_eq!(world.sh("xcheck -q").lines().len(), 1);
}

#[test]
fn a_job_is_told_where_it_is() {
    let world = World::new();
    let call = "mkdir sub; cd sub; MINE=kept xrun --json \
        'echo $XJOB_ID $PROJECT_PATH $MINE $PYTHONUNBUFFERED ${CI-no} $GIT_TERMINAL_PROMPT'";
    let report = world.sh(call).ok().json();
    let (id, project) = (report["id"].as_str().unwrap(), world.project.display());
    assert_eq!(report["output"], format!("{id} {project} kept 1 no 0\n"));
    world.sh("CI=yes xrun printenv CI").ok().prints("yes\n");
}

#[test]
fn projects_share_one_folder() {
    let world = World::new();
    world.sh("xrun 'echo note >$SHARED_PATH/file'").ok();
    world.sh("mkdir ../other; cd ../other; xrun 'cat $SHARED_PATH/file'").ok().prints("note\n");
}

#[test]
fn env_flags_win_over_everything_else() {
    let world = World::new();
    world.write("vars", "A=file\nB='two words'\n");
    let call =
        "A=caller B=caller xrun --env-file vars -e A=x=y --env PAGER=less printenv A B PAGER";
    world.sh(call).ok().prints("x=y\ntwo words\nless\n");
    world.sh("xrun --env-file missing true").exits(125).says("missing");
}

#[test]
fn clean_env_keeps_only_the_basics() {
    let ran = World::new().sh("MINE=1 xrun --clean-env -e GIVEN=1 --argv env").ok().hides("MINE");
    for name in ["PATH", "HOME", "USER", "LANG", "GIVEN", "XJOB_ID"] {
        assert!(ran.lines().iter().any(|line| line.starts_with(&format!("{name}="))), "{name}");
    }
}

#[test]
fn environment_values_are_never_stored() {
    let world = World::new();
    world.write("vars", "C=hush-file\n");
    world.bg("--env-file vars -e B=hush-flag sleep 300");
    world.sh("A=hush-caller xrun true; grep -r hush $XJOB_HOME").exits(1);
}

#[test]
fn make_can_use_xrun_as_its_shell() {
    needs("make");
    let world = World::new();
    world.write(
        "Makefile",
        "SHELL = xrun\nall:\n\t@echo $(shell echo in) | tr a-z A-Z\n\t@exit 3\n",
    );
    world.sh("make").exits(2).prints("IN\n").says("Error 3");
}

#[test]
fn xjob_has_each_tool_under_another_name() {
    let world = World::new();
    world.sh("xjob run 'echo hi; exit 3'").exits(3).prints("hi\n");
    world.sh("xjob bg -n web --wake up 'echo up; sleep 300'").ok();
    world.sh("xjob log web").ok().prints("up\n");
    world.sh("xjob --json check web").exits(75).reports(json!({ "name": "web" }));
    world.sh("xjob stop web").ok();
    world.assert_nothing_is_left();
}
