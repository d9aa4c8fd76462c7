//! Text for a real PowerShell, which is the usual shell on Windows.

use super::site::{Site, words};
use crate::support::{Ran, needs};

#[track_caller]
fn run(site: &Site, text: &str) -> Ran {
    needs("pwsh");
    let actor = format!("& '{}'", words("@").join("' '"));
    let line = if cfg!(windows) { "xrun" } else { "xrun --shell pwsh" };
    site.call_with(line, &[&text.replace("ACTOR", &actor)])
}

#[test]
fn a_programs_status_comes_through_whatever_it_wrote_to_stderr() {
    let site = Site::new();
    run(&site, "ACTOR complain broken exit 7").exits(7).says("broken");
    run(&site, "ACTOR complain noted exit 0 2>&1").ok().shows("noted");
}

#[test]
fn powershells_own_failures_are_failures() {
    let site = Site::new();
    run(&site, "Get-Item no-such-file").exits(1);
    run(&site, "Set-StrictMode -Version Latest; no-such-program").exits(127);
    run(&site, "throw 'no'").exits(1);
    run(&site, "exit 9").exits(9);
}

#[test]
fn text_arrives_exactly_and_output_is_utf_8() {
    let site = Site::new();
    let ran =
        run(&site, "'é \"😀\" \\\\ %PATH%'\n[pscustomobject]@{ Held = 'back' } # a note").ok();
    ran.shows("é \"😀\" \\\\ %PATH%").shows("back");
    let long = format!(
        "# {}\n'é'; ACTOR exit 5",
        "long ".repeat(if cfg!(windows) { 2_000 } else { 22_000 })
    );
    run(&site, &long).exits(5).shows("é");
}

#[test]
fn the_policy_reads_the_text_as_powershell() {
    needs("pwsh");
    let site = Site::new();
    site.write("notes.txt", "a note");
    let line = if cfg!(windows) { "xrun --mode smart" } else { "xrun --mode smart --shell pwsh" };
    site.call_with(line, &["Get-Content notes.txt"]).ok().shows("a note");
    site.call_with(line, &["Get-Content notes.txt | Out-File copy.txt; iex 'x'"]).exits(76);
    assert!(!site.has("copy.txt"));
}

#[test]
fn piped_input_reaches_long_text_and_text_with_parameters() {
    needs("pwsh");
    let (site, text) = (Site::new(), r#"$Input | ForEach-Object { "[$_$args]" }"#);
    site.write("short", text);
    site.write("long", format!("# {}\n{text}", "long ".repeat(22_000)));
    for arguments in ["short x", "long", "long x"] {
        let line = format!("xrun --shell pwsh --stdin inherit --script {arguments}");
        site.feed(&line, "one\ntwo\n".into()).ok().shows("[one").shows("[two");
    }
}

#[test]
fn a_scripts_arguments_stay_text() {
    needs("pwsh");
    let site = Site::new();
    site.write("my script.ps1", "param($first, $second)\r\n\"[$first][$second]\"\r\nexit 4\r\n");
    let line = if cfg!(windows) { "xrun --script" } else { "xrun --shell pwsh --script" };
    let ran = site.call_with(line, &["my script.ps1", "a b", "$(ni ran); ni ran"]);
    ran.exits(4).shows("[a b][$(ni ran); ni ran]");
    assert!(!site.has("ran"));
}
