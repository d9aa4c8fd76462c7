//! What only Windows has: batch files, wide statuses, names in any letter case, and job objects.

use super::site::{Site, words};
use crate::support::{Call, Ran, json, needs};
use std::process::Stdio;

/// A shim such as npm installs, beside the shell script of the same name that comes with it.
fn install_shim(site: &Site, steps: &str) {
    site.write("bin/tool", "#!/bin/sh\n");
    site.write("bin/tool.cmd", format!("@\"{}\" {steps} %*\r\n", words("@").join("\" \"")));
}

#[test]
fn a_status_above_255_is_kept_whole() {
    let site = Site::new();
    for status in [256, 3010, 0xC000_0005_u32] {
        site.call(&format!("xrun @ exit {status}")).exits(status.cast_signed());
        site.call("xcheck --json last")
            .exits(status.cast_signed())
            .reports(json!({ "exit_code": status }));
    }
    site.call("xcheck --green").exits(1);
}

#[test]
fn a_name_finds_its_shim_and_no_argument_becomes_code() {
    let site = Site::new();
    install_shim(&site, "arguments");
    let odd = ["a b", "x&echo>ran", "x|echo>ran", "(a)^b", "é", ""];
    site.call_with("xrun TOOL", &odd).ok().reports(json!({ "words": odd }));
    site.call_with("xrun tool", &["\"&echo>ran&\""]);
    site.call_with("xrun tool", &["a\r\necho>ran"]).exits(126);
    assert!(!site.has("ran"));
}

#[test]
fn a_program_in_the_current_folder_runs_only_by_its_path() {
    let site = Site::new();
    site.write("only-here.cmd", "@exit /b 42\r\n");
    site.call("xrun only-here x").exits(127);
    site.call(r"xrun .\only-here x").exits(42);
    site.call("xrun --script only-here.cmd").exits(42);
}

#[test]
fn cmd_gets_its_text_as_it_stands() {
    let site = Site::new();
    site.call_with("xrun --shell cmd", &[r#"echo "a  b" c\&exit 7"#])
        .exits(7)
        .prints("\"a  b\" c\\\r\n");
    site.call_with("xrun cmd /c", &[r#"echo "a b""#]).ok().prints("\"a b\"\r\n");
    site.call_with("xrun --shell cmd", &["echo one\necho two"]).exits(125).says("one line");
}

#[test]
fn a_shims_question_does_not_use_up_the_grace() {
    let site = Site::new();
    install_shim(&site, "catch print up await-request print tidied");
    // The second line keeps cmd waiting for an answer, as its own question does.
    let shim = std::fs::read_to_string(site.project.join("bin/tool.cmd")).unwrap();
    site.write("bin/tool.cmd", shim + "@set /p answer=\r\n");
    let id = site.bg("--stdin open --wake up --argv tool");
    site.call(&format!("xstop --grace 5m {id}")).ok();
    site.call(&format!("xlog {id}")).ok().shows("tidied");
}

#[test]
fn a_folder_is_the_same_project_however_it_is_spelled() {
    let site = Site::new();
    let id = site.bg("--name server @ forever");
    let spelling = site.project.to_str().unwrap().replace('\\', "/").to_ascii_uppercase();
    let ran = Call::piped(site.command("xcheck --json server").current_dir(spelling), "xcheck");
    ran.finish().exits(75).reports(json!({ "id": id }));
    site.call("xrun -e path=elsewhere @ variable PATH").ok().prints("elsewhere\n");
}

#[test]
fn the_job_directory_is_private() {
    let site = Site::new();
    site.call("xrun @").ok();
    assert!(xjob_sys::files::is_private_folder(&site.home).unwrap());
}

#[test]
fn a_job_leaves_its_callers_job_object_or_says_that_it_cannot() {
    let site = Site::new();
    let is_bound = |ran: Ran| ran.ok().stdout.contains("bound_to_caller");
    // The tester's own job object may be one that nothing leaves.
    if is_bound(site.call("xbg --json @ await go")) {
        xjob_test_runner::skip_even_in_ci("the tests run in a job object that lets nothing go");
    }
    assert!(!is_bound(site.call("@ enclose loosely run xbg --json --name free @ await go exit 3")));
    assert!(is_bound(site.call("@ enclose tightly run xbg --json --name bound @ await go")));
    site.call("xcheck bound --wait").exits(125).says("lost");
    site.write("go", "");
    site.call("xcheck free --wait").exits(3);
}

#[test]
fn a_process_that_the_system_has_taken_out_of_the_job_object_is_still_the_jobs() {
    let site = Site::new();
    let id = site.bg("@ await go");
    // It stands for a child of a Store program: an orphan outside, with the job's variables.
    let mut outside = site.command("@ child live escaped forever end");
    outside.env("XJOB_DIR", site.home.join("jobs").join(&id)).stdout(Stdio::null());
    assert!(outside.stderr(Stdio::null()).status().unwrap().success());
    site.await_file("escaped");
    site.write("go", "");
    let survivors =
        site.call(&format!("xcheck --json --wait {id}")).ok().json()["survivors"].clone();
    assert_eq!(survivors.as_array().unwrap().len(), 1);
    site.call(&format!("xstop --force {id}")).ok();
    assert!(!site.is_alive("escaped"));
}

#[test]
fn a_cmdlet_that_only_reads_opens_no_failure() {
    needs("pwsh");
    let site = Site::new();
    site.call_with("xrun", &[r"Get-Content .\no\such.txt"]).exits(1);
    site.call("xcheck --green").ok();
}

#[test]
fn what_has_no_counterpart_is_refused() {
    let site = Site::new();
    site.call("xrun --sandbox os @ touch ran").exits(125).says("no sandbox on Windows");
    site.call("xrun --term main @ touch ran").exits(125).says("no named terminals");
    site.call("xrun --login @ touch ran").exits(125).says("no --login");
    site.call("xstop --signal USR1 last").exits(125).says("Windows has no such signal");
    assert!(!site.has("ran"));
}
