//! A job on any engine is a job like any other.

use super::{Engine, Far, on_each_engine, until};
use crate::mcp::client::Client;
use crate::support::{assert_has, json, seq};

on_each_engine!([
    the_status_and_the_output_are_the_commands,
    a_death_by_signal_is_told_from_a_status_that_looks_like_one,
    a_missing_command_and_a_missing_folder_run_nothing,
    arguments_and_values_arrive_exactly_and_no_other_variable_does,
    a_secret_is_on_no_command_line_and_is_left_nowhere,
    markers_wake_a_call_while_the_job_runs,
    failed_tests_get_a_digest_and_stay_an_open_failure,
    a_timeout_ends_it_on_the_far_side,
    a_stop_gives_it_its_grace_and_leaves_nothing,
    a_stop_kills_what_outlasts_its_grace,
    a_stop_while_it_is_pending_keeps_it_from_running,
    it_waits_for_other_jobs_and_they_wait_for_it,
    a_retry_is_a_new_job_on_the_engine,
    an_mcp_client_runs_one_and_restarts_it,
    the_doctor_finds_all_well_and_then_the_engine_out_of_reach,
]);

fn the_status_and_the_output_are_the_commands(far: Far) {
    let command = r#"seq 20000; printf "a\0\377\rb\n"; (sleep 0.2; printf late) & exit 255"#;
    far.sh(&format!("xrun $ON '{command}'")).exits(255);
    far.assert_is_clean();
    let ran = far.sh("xlog --raw").ok();
    let expected = [seq(1..=20000).as_bytes(), b"a\0\xff\rb\nlate"].concat();
    assert!(ran.bytes == expected, "{:?}", ran.lines().last());
    let report = far.report("last");
    let engine = format!("{:?}", far.engine).to_lowercase();
    assert_has(&report, json!({ "state": "exited", "remote": { "engine": engine }, "pid": null }));
    assert!(report["remote"]["id"].is_string() && report["remote"]["host"].is_string(), "{report}");

    let both = far.sh("xrun -p stream $ON 'echo out; echo err >&2'").ok();
    match far.engine {
        Engine::Kube => both.prints("out\nerr\n"),
        _ => both.prints("out\n").says("err"),
    };
    far.assert_is_clean();
}

fn a_death_by_signal_is_told_from_a_status_that_looks_like_one(far: Far) {
    let ran = far.sh("xrun --json $ON 'kill -SEGV $$'").exits(139);
    ran.reports(json!({ "signal": 11, "exit_code": null }));
    let ran = far.sh("xrun --json $ON 'exit 139'").exits(139);
    ran.reports(json!({ "signal": null, "exit_code": 139 }));
    // A shell cannot trap a signal that it has been started ignoring.
    let traps =
        r#"for name in HUP INT TERM USR1; do trap "echo $name" $name; kill -s $name $$; done"#;
    far.sh(&format!("xrun $ON '{traps}'")).ok().prints("HUP\nINT\nTERM\nUSR1\n");
}

fn a_missing_command_and_a_missing_folder_run_nothing(far: Far) {
    far.sh("xrun $ON no-such-program --flag").exits(127).says("no-such-program");
    let ran = far.sh("xrun $ON --remote-dir /no/such/folder echo ran").exits(125);
    ran.prints("").says("/no/such/folder");
    far.sh("xrun $ON --remote-dir /tmp pwd").ok().prints("/tmp\n");
    let usual = match far.engine {
        Engine::Ssh => far.in_engine("home/project"),
        Engine::Slurm => far.project.clone(),
        Engine::Kube => "/".into(),
    };
    far.sh("xrun $ON pwd").ok().prints(format!("{}\n", usual.display()));
    far.assert_is_clean();
}

fn arguments_and_values_arrive_exactly_and_no_other_variable_does(far: Far) {
    let text = "-n $$ $(HOME) $(echo x) `echo y` ${PATH} %j 'a' \"b\" \\ * ~ é\n#SBATCH --wrap=z\n";
    far.write("text", text);
    far.write("more.env", "FROM_FILE=file\n");
    let read = r#"text=$(cat text; echo .); text=${text%.}; export LOCAL=1 SLURM_NTASKS=3"#;
    let show = r#"printf "%s|" "$1" "$VALUE" "$FROM_FILE" "${LOCAL-none}" "${SLURM_NTASKS-none}""#;
    let options = r#"-e "VALUE=$text" --env-file more.env"#;
    far.sh(&format!(r#"{read}; xrun $ON {options} sh -c '{show}' sh "$text""#))
        .ok()
        .prints(format!("{text}|{text}|file|none|none|"));
    // With no variable, Kubernetes gets the script in another way.
    far.sh(&format!(r#"{read}; xrun $ON printf %s "$text""#)).ok().prints(text);
    assert!(!far.calls().contains("$(HOME)"));
}

fn a_secret_is_on_no_command_line_and_is_left_nowhere(far: Far) {
    let job = far.bg(r#"$ON -e API_TOKEN=made-up-4471 --wake is "echo it is \$API_TOKEN; $PAUSE""#);
    let job = job.lines().next().unwrap();
    far.sh(&format!("xlog {job}")).shows("it is ****").hides("made-up");
    far.sh("grep -ls 'made-up-447[1]' /proc/[0-9]*/cmdline").prints("");
    if far.engine == Engine::Kube {
        let objects = || far.admin("kubectl get jobs,pods,secrets -o yaml").ok();
        until("the Secret has gone", || !objects().stdout.contains("kind: Secret"));
        objects().hides("made-up");
    }
    far.go();
    far.end_of(job).ok().hides("made-up");
    far.assert_is_clean();
    // Slurm keeps a job's script until it forgets the job.
    far.sh("grep -rl 'made-up-447[1]' $ENGINE ~ --exclude-dir state | grep -v output.log")
        .prints("");
    far.sh("grep -rl 'made-up-447[1]' $XJOB_HOME $ENGINE/home | grep -v output.log").prints("");
}

fn markers_wake_a_call_while_the_job_runs(far: Far) {
    let command = "echo listening; $PAUSE; echo ERROR here; sleep 300";
    let ran = far.sh(&format!(r#"xbg --json -n web $ON --wake listening "{command}""#)).ok();
    ran.reports(json!({ "state": "running", "match": "listening" }));
    far.go();
    let ran = far.sh("xcheck --json web --wake never --fail-on ERROR").exits(1);
    ran.reports(json!({ "state": "running", "match": "ERROR here" }));
}

fn failed_tests_get_a_digest_and_stay_an_open_failure(far: Far) {
    let world = crate::digests::shop(&["tax"]);
    far.write("said", world.sh(&format!("{} -v 2>&1", crate::digests::UNITTEST)).stdout);
    let ran = far.sh(r#"xrun --bg-after never $ON sh -c 'echo "$0"; exit 1' "$(cat said)""#);
    ran.exits(1).shows("unittest: 1 failed, 21 passed").hides("test_item_3");
    far.sh("xcheck --green").exits(1);
}

fn a_timeout_ends_it_on_the_far_side(far: Far) {
    let command = format!("echo begun; $PAUSE; sleep {}", far.long_sleep());
    far.sh(&format!(r#"xbg -n slow $ON --timeout 5 --wake begun "{command}""#)).ok();
    far.lose(far.report("slow")["id"].as_str().unwrap());
    until("it has ended with no supervisor", || match far.engine {
        Engine::Ssh => far.sh("grep -q timed_out $ENGINE/home/state/jobs/*/state.json").status == 0,
        Engine::Slurm => far.admin("squeue --noheader").ok().stdout.is_empty(),
        Engine::Kube => far.admin("kubectl get pods").ok().stdout.contains("Error"),
    });
    far.end_of("slow").exits(124).reports(json!({ "state": "timed_out" }));
    far.assert_is_clean();
}

fn a_stop_gives_it_its_grace_and_leaves_nothing(far: Far) {
    let sleep = format!("sleep {}", far.long_sleep());
    let command =
        format!("trap \"echo tidied; exit 0\" TERM; setsid {sleep} & echo up; {sleep} & wait");
    far.sh(&format!("xbg -n web $ON --grace 60 --wake up '{command}'")).ok();
    until("it sleeps", || far.has_sleeper());
    // Slurm signals only a job's process group, so the daemon lasts until the command has ended.
    far.sh("xstop web").ok();
    far.assert_engine_is_empty();
    far.end_of("web").exits(143).reports(json!({ "state": "stopped", "stopped_by": "request" }));
    far.sh("xlog web").shows("tidied");
    far.sh("xcheck --green").ok();
}

fn a_stop_kills_what_outlasts_its_grace(far: Far) {
    let sleep = format!("sleep {}", far.long_sleep());
    let command = format!("trap \"\" TERM; setsid {sleep} & env -i {sleep} & echo up; {sleep}");
    far.sh(&format!("xbg -n web $ON --grace 1h --wake up '{command}'")).ok();
    until("it sleeps", || far.has_sleeper());
    far.sh("xstop --grace 0.5 web").ok();
    far.assert_engine_is_empty();
    far.end_of("web").exits(143);
}

fn a_stop_while_it_is_pending_keeps_it_from_running(far: Far) {
    let (options, reason) = match far.engine {
        Engine::Ssh => {
            far.relay("freeze");
            ("", "ssh:box")
        }
        Engine::Slurm => ("--on-arg=--hold", "JobHeldUser"),
        Engine::Kube => ("--cpus 1000", "Unschedulable"),
    };
    let call = far.spawn(&format!("xrun -n late $ON {options} echo ran"));
    until("the job exists", || far.sh("xcheck --peek late").status == 75);
    assert_has(&far.await_reason("late", reason), json!({ "state": "pending" }));
    far.sh("xcheck --green").exits(75);
    far.sh("xstop late").ok();
    call.finish().exits(143).prints("");
    far.assert_is_clean();
}

fn it_waits_for_other_jobs_and_they_wait_for_it(far: Far) {
    far.sh("xbg -n first 'read <go' && xbg -n second --after first $ON 'echo there; exit 3'").ok();
    far.sh("xbg -n third --after second echo never").ok();
    assert_has(&far.report("second"), json!({ "state": "pending", "remote": { "id": null } }));
    assert_eq!(far.calls(), "");
    far.world.go();
    far.end_of("second").exits(3).reports(json!({ "output": "there\n" }));
    far.end_of("third").exits(78);
}

fn a_retry_is_a_new_job_on_the_engine(far: Far) {
    let ran =
        far.sh("xrun --json $ON -e WORD=tried --retry 1 --retry-delay 0 'echo $WORD; exit 4'");
    ran.exits(4).reports(json!({ "attempt": 2 }));
    far.sh("xlog --attempt 2").prints("tried\n");
    far.sh("xlog | grep -c ^tried").prints("2\n");
    assert_eq!(far.submissions(), 2);
    far.assert_is_clean();
}

fn an_mcp_client_runs_one_and_restarts_it(far: Far) {
    let (on, remote) = match far.engine {
        Engine::Ssh => ("ssh:box", json!({ "dir": "/tmp" })),
        Engine::Slurm => ("slurm", json!({ "dir": "/tmp", "cpus": 1 })),
        Engine::Kube => ("kube", json!({ "dir": "/tmp", "image": "localhost/busybox:1" })),
    };
    let mut client = Client::trusted(&far);
    let local = client.refusal("run_command", json!({ "command": "pwd", "remote": remote }));
    assert_has(&local, json!({ "kind": "usage" }));
    let arguments = json!({ "command": "pwd", "name": "where", "on": on, "remote": remote });
    let first = client.call("start_command", arguments)["id"].take();
    far.end_of("where").ok();
    assert_ne!(client.call("restart_command", json!({ "job": "where" }))["id"], first);
    far.end_of("where").ok();
    far.sh(&format!("xlog {first} where")).prints("/tmp\n/tmp\n");
}

fn the_doctor_finds_all_well_and_then_the_engine_out_of_reach(far: Far) {
    let doctor = "xjob doctor ${ON%% --image*}";
    far.sh(doctor).ok().shows("connection");
    far.assert_engine_is_empty();
    far.relay("refuse");
    far.sh(doctor).exits(1).shows("connection");
}
