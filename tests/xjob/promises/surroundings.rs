//! The command gets what was asked for, as it would without xjob.

use super::needs_bubblewrap;
use crate::mcp::client::Client;
use crate::support::{World, json};
use rustix::process::Signal;

#[test]
fn ctrl_c_reaches_the_command_as_an_interrupt() {
    for profile in ["stream", "agent"] {
        let world = World::new();
        let job = r#"trap "echo interrupted; exit 2" INT; sh -c "echo >go; exec sleep 300""#;
        let call = world.spawn(&format!("exec xrun -p {profile} '{job}'"));
        world.sh("read <go").ok();
        call.signal(Signal::INT);
        call.finish().exits(130);
        world.sh("xlog last").ok().prints("interrupted\n");
    }
}

#[test]
fn a_job_that_replaces_another_has_its_callers_limit_on_descriptors() {
    for tool in ["xrun", "xbg"] {
        let world = World::new();
        world.bg("-n web sleep 300");
        world.sh(&format!("ulimit -Sn 200; {tool} -n web --replace 'ulimit -Sn'")).ok();
        world.sh("xcheck web --wait >/dev/null && xlog web").ok().prints("200\n");
    }
}

/// A job that was started with `options` is reused with those, and refused with each of `others`.
#[track_caller]
fn is_reused_only_with(options: &str, others: &[&str]) {
    let world = World::new();
    let reuse = |words: &str| world.sh(&format!("xbg --json -n web --reuse {words}"));
    let id = reuse(&format!("{options} sleep 300")).ok().json()["id"].take();
    reuse(&format!("{options} sleep 300")).ok().reports(json!({ "id": id }));
    let refusal = reuse(&format!("{options} sleep 301")).exits(125).json();
    for other in others {
        let kind = refusal["error"]["kind"].as_str().unwrap();
        reuse(&format!("{other} sleep 300")).exits(125).fails_with(kind);
    }
}

#[test]
fn reuse_refuses_a_job_with_other_variables() {
    is_reused_only_with("-e LEVEL=info", &["-e LEVEL=debug", "-e LEVEL=info -e COLOUR=1", ""]);
}

#[test]
fn reuse_refuses_a_job_with_another_sandbox() {
    needs_bubblewrap();
    is_reused_only_with("", &["--sandbox os"]);
    is_reused_only_with("--sandbox os --net on", &["--sandbox os --net off", ""]);
}

#[test]
fn every_probe_runs_in_the_shell_of_the_settings() {
    let world = World::new();
    world.write("../shell", "#!/bin/sh\nexport CHOSEN=1\nexec bash \"$@\"");
    world.sh("chmod +x ~/shell && echo \"shell = '$HOME/shell'\" >$XJOB_CONFIG").ok();
    let probe = "--max-wait 5s --wake-cmd 'printenv CHOSEN'";
    let id = world.bg(&format!("{probe} sleep 300"));
    world.sh(&format!("xcheck {id} {probe}")).ok();
}

#[test]
fn a_sandboxed_command_may_have_thousands_of_arguments() {
    needs_bubblewrap();
    let world = World::new();
    world.write(&world.config, "os_sandbox = 'bubblewrap'");
    world.write("count", "echo $# ${!#}");
    world.sh("xrun --sandbox os bash count file{1..12000}").ok().prints("12000 file12000\n");
}

#[test]
fn the_mcp_server_works_in_a_project_that_was_made_anew() {
    let world = World::new();
    let mut client = Client::trusted(&world);
    world.sh("cd; rm -r project; mkdir -p project/.git; echo new >project/age").ok();
    assert_eq!(client.call("run_command", json!({ "command": "cat age" }))["output"], "new\n");
}
