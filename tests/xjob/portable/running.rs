//! Statuses, streams, markers, hand-offs and time limits.

use super::actor;
use super::site::{Site, words};
use crate::support::{Call, assert_has, json};
use std::collections::BTreeSet;
use std::io::Read;
use std::process::Stdio;

#[test]
fn the_status_is_the_commands_own() {
    let site = Site::new();
    for status in [0, 1, 3, 255] {
        site.call(&format!("xrun @ exit {status}")).exits(status).prints("").says_nothing();
        let report = json!({ "state": "exited", "exit_code": status });
        site.call("xcheck --json last").exits(status).reports(report);
    }
    site.call("xrun no-such-program x").exits(127).says("command not found");
    site.call("xrun -C nowhere @").exits(125).says("cannot run in nowhere");
}

#[test]
fn every_byte_is_streamed_and_logged_and_the_streams_stay_apart() {
    let (site, bytes) = (Site::new(), actor::bytes(3_000_000));
    let ran = site.call("xrun @ complain aside bytes 3000000").ok();
    assert!(ran.bytes == bytes && ran.stderr == "aside\n");
    assert!(site.call("xlog last --raw --stdout").ok().bytes == bytes);
}

#[test]
fn arguments_variables_and_the_folder_arrive_exactly() {
    let site = Site::new();
    let odd =
        ["", "a b", r#"say "hi""#, r"c:\dir\", r#"\\"x\"#, "%PATH% $HOME", "a&b|c^d", "é😀", "*"];
    site.call_with("xrun @ arguments", &odd).ok().reports(json!({ "words": odd }));
    site.call("xrun -e WORD=é=\"x @ variable WORD").ok().prints("é=\"x\n");
    site.call("xrun -C .git @ folder")
        .ok()
        .prints(format!("{}\n", site.project.join(".git").display()));
    site.call("xrun --clean-env @ variable HOME variable XJOB_CONFIG").ok().hides("config.toml");
}

#[test]
fn stdin_reaches_the_command_whole() {
    let (site, bytes) = (Site::new(), actor::bytes(1_000_000));
    assert!(site.feed("xrun @ copy", bytes.clone()).ok().bytes == bytes);
    site.call("xrun @ copy").ok().prints("");
}

#[test]
fn input_that_is_piped_to_a_background_job_is_kept_until_the_job_reads_it() {
    let (site, bytes) = (Site::new(), actor::bytes(1_000_000));
    let ((stdin, mut writer), line) = (std::io::pipe().unwrap(), "xbg @ await go copy");
    std::io::Write::write_all(&mut writer, &bytes[..100]).unwrap();
    let call = Call::reading(stdin, &mut site.command(line), line);
    let id = call.finish().ok().text();
    std::io::Write::write_all(&mut writer, &bytes[100..]).unwrap();
    drop(writer);
    site.write("go", "");
    site.call(&format!("xcheck {id} --wait")).ok();
    assert!(site.call(&format!("xlog {id} --raw")).ok().bytes == bytes);
}

#[test]
fn a_job_can_be_sent_input() {
    let site = Site::new();
    let id = site.bg("--stdin open @ echo-line copy print over");
    site.call(&format!("xsend {id} héllo --wake got")).ok().shows("got héllo");
    site.call(&format!("xsend {id} --eof --wake over")).ok().shows("over");
}

#[test]
fn a_marker_ends_the_wait_and_leaves_the_job_running() {
    let site = Site::new();
    let ran = site.call("xrun --json --wake ready @ print ready await go print broken forever");
    let id = ran.ok().reports(json!({ "woke": "marker", "state": "running" })).json()["id"].clone();
    let waiting = site.start(&format!("xcheck --json {} --fail-on broken", id.as_str().unwrap()));
    site.write("go", "");
    waiting.finish().exits(1).reports(json!({ "woke": "fail_marker", "match": "broken" }));
}

#[test]
fn a_job_that_is_handed_off_outlives_its_caller_and_its_end_is_an_event() {
    let site = Site::new();
    site.call("xrun --bg-after 100ms @ await go print done exit 4").exits(75).says("still running");
    let watching = site.start("xcheck --events --watch --json");
    site.write("go", "");
    let job = json!({ "exit_code": 4, "output": "done\n" });
    watching.finish().ok().reports(json!({ "event": "exit", "job": job }));
    site.call("xcheck --events").ok().prints("");
}

#[test]
fn a_job_goes_on_when_its_caller_is_killed() {
    let site = Site::new();
    let mut caller = site.start("xrun @ print begun await go exit 5");
    caller.await_output("begun");
    let pid = xjob_sys::Pid::try_from(caller.pid().cast_signed()).unwrap();
    pid.signal(xjob_sys::Signal::KILL).unwrap();
    caller.finish();
    site.write("go", "");
    site.call("xcheck last --wait").exits(5);
}

#[test]
fn a_timeout_ends_the_job() {
    let site = Site::new();
    site.call("xrun -t 200ms @ forever").exits(124).says("timed out");
    assert_has(&site.report("last"), json!({ "state": "timed_out", "survivors": [] }));
}

#[test]
fn a_job_is_stopped_when_nobody_reads_its_stream() {
    let site = Site::new();
    let mut caller = site.command("xrun @ flood").stdout(Stdio::piped()).spawn().unwrap();
    caller.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(caller.wait().unwrap().code(), Some(141));
    assert_has(&site.report("last"), json!({ "state": "stopped", "stopped_by": "output_closed" }));
}

#[test]
fn callers_at_the_same_time_each_get_their_own_job_and_all_see_its_end() {
    let site = Site::new();
    let calls =
        [1, 2, 3, 4].map(|it| site.start(&format!("xbg @ print job{it} await go exit {it}")));
    let ids = calls.map(|call| call.finish().ok().text());
    assert_eq!(BTreeSet::from_iter(&ids).len(), 4);
    let waits = [(); 3].map(|()| site.start(&format!("xcheck {} --wait --peek", ids[1])));
    site.write("go", "");
    waits.into_iter().for_each(|wait| drop(wait.finish().exits(2).prints("job2\n")));
    for (id, status) in ids.iter().zip(1..) {
        site.call(&format!("xcheck {id} --wait")).exits(status).prints(format!("job{status}\n"));
    }
}

#[test]
fn a_server_is_ready_when_its_port_is_open_or_its_probe_passes() {
    let site = Site::new();
    let ran = site.call("xbg --json --free-port PORT --wake-port any @ listen PORT forever").ok();
    let port = ran.reports(json!({ "woke": "port" })).json()["assigned_ports"]["PORT"].as_u64();
    std::net::TcpStream::connect(("127.0.0.1", port.unwrap() as u16)).unwrap();

    let (actor, shell) = (words("@").join("\" \""), if cfg!(windows) { "cmd" } else { "sh" });
    let probe = format!("--wake-cmd=\"{actor}\" touch tried require up");
    let mut command = site.command(&format!("xbg --json --shell {shell}"));
    let waiting =
        Call::piped(command.arg(probe).args(words("@ await tried touch up forever")), "xbg");
    waiting.finish().ok().reports(json!({ "woke": "probe", "state": "running" }));
}

#[test]
fn a_job_can_have_a_terminal() {
    let site = Site::new();
    site.call("xrun @ terminal").ok().prints("terminal: false\n");
    let id = site.bg("--tty --wake terminal: @ terminal echo-line exit 6");
    site.call(&format!("xsend {id} hello"));
    site.call(&format!("xcheck {id} --wait")).exits(6);
    site.call(&format!("xlog {id} --screen")).ok().shows("terminal: true").shows("got hello");
}
