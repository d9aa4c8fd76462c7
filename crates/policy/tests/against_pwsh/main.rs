//! For any text that the grammar understands, pwsh's own parser finds the same commands.
//! The aliases and parameters are held against pwsh too. No text is ever run.
//!
//! `SEEDS=0..200000 cargo test -p xjob-policy --test against_pwsh` tries more texts.

#[macro_use]
extern crate xjob_test_runner;

mod generate;

use generate::Generator;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::Range;
use std::process::{ExitCode, Stdio};
use xjob_policy::syntax::{Atom, Dialect, Script, Simple, Word};
use xjob_policy::{Analysis, Call, Class, Command, Decision, Policy, Quoting, Rules};
use xjob_test_runner::skip;

fn main() -> ExitCode {
    xjob_test_runner::main()
}

/// The lines that one of the scripts beside this file prints.
fn pwsh(script: &str, texts: &[String]) -> Vec<String> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (script_file, texts_file) = (folder.path().join("x.ps1"), folder.path().join("x.json"));
    std::fs::write(&script_file, script).expect("the script is written");
    std::fs::write(&texts_file, json!(texts).to_string()).expect("the texts are written");
    let mut command = std::process::Command::new("pwsh");
    // On Windows it needs a console, and must not change the tester's.
    xjob_sys::pty::start_session(&mut command, false);
    let output = command
        .args(["-NoProfile", "-NonInteractive", "-File"])
        .args([script_file, texts_file])
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
        .stdin(Stdio::null())
        .output();
    let output = match output {
        Err(error) if error.kind() == ErrorKind::NotFound => skip("pwsh is not installed"),
        output => output.expect("pwsh runs"),
    };
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{errors:.2000}");
    String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect()
}

fn as_pwsh_reads(texts: &[String]) -> Vec<Value> {
    let lines = pwsh(include_str!("parse.ps1"), texts);
    assert_eq!(lines.len(), texts.len());
    lines.iter().map(|line| serde_json::from_str(line).expect("a line of JSON")).collect()
}

/// The commands of a script, in the form that `parse.ps1` prints.
fn as_we_read(script: &Script) -> Value {
    let describe = |simple: &Simple| {
        let assigned =
            simple.assignments.iter().map(|(name, it)| format!("<${name}>={}", show(it)));
        let mut words: Vec<String> = assigned.chain(simple.words.iter().map(show)).collect();
        words.extend(simple.files.iter().map(|(_, file)| format!("<>>{}", show(file))));
        words.extend(simple.piped_from.map(|_| "<|>".into()));
        words
    };
    script.commands.iter().map(describe).filter(|words| !words.is_empty()).collect()
}

fn show(word: &Word) -> String {
    let is_parameter = matches!(&word.0[..], [dash, Atom::Byte { byte, quoted: false }, ..]
        if dash.is_bare(b'-') && byte.is_ascii_alphabetic());
    let bytes = word.0.iter().enumerate().flat_map(|(at, atom)| match atom {
        _ if at == 0 && is_parameter => b"<->".to_vec(),
        _ if atom.is_bare(b',') => b"<,>".to_vec(),
        Atom::Byte { byte, .. } => vec![*byte],
        Atom::Variable { name, .. } => format!("<${name}>").into_bytes(),
        Atom::Unknown { .. } => b"<?>".to_vec(),
    });
    String::from_utf8(bytes.collect()).expect("whole characters")
}

fn chosen_seeds() -> Option<Range<u64>> {
    let seeds = std::env::var("SEEDS").ok()?;
    let (first, end) = seeds.split_once("..")?;
    Some(first.parse().ok()?..end.parse().ok()?)
}

fn parse(text: &str) -> Script {
    Dialect::PowerShell.parse(text, 0)
}

fn analyse(shell: &str, text: &str) -> Analysis {
    Analysis::of(&Call { shell: Some(shell.into()), ..Command::Shell(text.into()).into() }, None)
}

#[test]
fn pwsh_finds_the_commands_that_the_grammar_found() {
    let seeds = chosen_seeds().unwrap_or(0..6000);
    let texts = seeds.clone().map(Generator::text);
    let understood: Vec<String> = texts.filter(|text| parse(text).doubt.is_none()).collect();
    let compare = |(text, theirs): (&String, Value)| {
        let ours = as_we_read(&parse(text));
        (ours != theirs).then(|| format!("{text:?}\n    ours: {ours}\n    pwsh: {theirs}"))
    };
    let pairs = understood.iter().zip(as_pwsh_reads(&understood));
    let mut differences: Vec<String> = pairs.filter_map(compare).collect();
    let all = seeds.count();
    println!("{all} texts, {} understood, {} differ", understood.len(), differences.len());
    differences.sort_by_key(String::len);
    differences.truncate(40);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(understood.len() > all / 3, "too few texts were compared");
}

#[test]
fn a_wrong_reading_is_noticed() {
    let (theirs, ours): (Vec<String>, Vec<&str>) = [
        ("aa; bb", "aa"),
        ("aa p q", "aa 'p q'"),
        ("aa -p", "aa '-p'"),
        ("aa \"$v\"", "aa '$v'"),
        ("aa >o", "aa"),
        ("aa | bb", "aa; bb"),
        ("aa { bb }", "aa { $_ }"),
        ("aa { $_.P() }", "aa { $_ }"),
        ("aa { $v = 1 }", "aa { $_ }"),
        ("aa &", "aa"),
        ("aa |", "aa"),
    ]
    .into_iter()
    .map(|(theirs, ours)| (theirs.to_owned(), ours))
    .unzip();
    for (theirs, ours) in as_pwsh_reads(&theirs).into_iter().zip(ours) {
        assert_ne!(theirs, as_we_read(&parse(ours)), "{ours}");
    }
}

#[test]
fn pwsh_reads_quoted_words_back() {
    let commands: Vec<[String; 2]> =
        (0..300).map(|seed| [Generator::text(seed), Generator::text(seed + 300)]).collect();
    let quote = |words: &[String; 2]| {
        let text = Quoting::PowerShell.command(words.iter().map(String::as_bytes));
        String::from_utf8(text).expect("whole characters")
    };
    let texts: Vec<String> = commands.iter().map(quote).collect();
    for (theirs, words) in as_pwsh_reads(&texts).into_iter().zip(commands) {
        assert_eq!(theirs, json!([words]));
    }
}

#[test]
fn aliases_and_parameters_mean_what_they_mean_to_pwsh() {
    let lines = pwsh(include_str!("names.ps1"), &[]);
    let is_denied = |rule: &str, text: &str| {
        let deny = vec![xjob_policy::join([rule]).parse().expect("a rule")];
        let policy = Policy { rules: Rules { deny, allow: Vec::new() }, ..Policy::default() };
        policy.judge(&analyse("pwsh", &format!("& '{text}'"))).decision == Decision::Deny
    };
    let (mut aliases, mut cmdlets) = (0, BTreeMap::<_, Vec<_>>::new());
    for line in &lines {
        match &Vec::from_iter(line.split_whitespace())[..] {
            ["alias", alias, cmdlet] => {
                assert!(is_denied(cmdlet, alias) && is_denied(alias, cmdlet), "{line}");
                aliases += 1;
            }
            ["parameter", cmdlet, kind, names @ ..] => {
                cmdlets.entry(*cmdlet).or_default().push((*kind, names.to_vec()));
            }
            _ => panic!("{line}"),
        }
    }
    let only_reads = |text: String| analyse("pwsh", &text).class() == Class::ReadOnly;
    cmdlets.retain(|cmdlet, _| only_reads(cmdlet.to_string()));
    for (cmdlet, parameters) in &cmdlets {
        let is_accepted = |name: &str| only_reads(format!("{cmdlet} -{name}"));
        for (_, names) in parameters.iter().filter(|(_, names)| !is_accepted(names[0])) {
            // No spelling of a parameter that asks may pass for another parameter.
            let shorter = names.iter().flat_map(|name| (1..=name.len()).map(|end| &name[..end]));
            for short in shorter.filter(|short| is_accepted(short)) {
                let is_whole = names.iter().any(|name| name.eq_ignore_ascii_case(short));
                let starts_so =
                    |name: &&str| name.to_lowercase().starts_with(&short.to_lowercase());
                let is_shared =
                    parameters.iter().any(|(_, it)| it != names && it.iter().any(starts_so));
                assert!(is_shared && !is_whole, "{cmdlet} -{short} is -{}", names[0]);
            }
        }
        // A switch that was taken to have a value would hide the path after it.
        let reads_files = parameters.iter().any(|(_, names)| names[0] == "LiteralPath");
        let switches = parameters.iter().filter(|(kind, _)| reads_files && *kind == "switch");
        for (_, names) in switches.filter(|_| *cmdlet != "Split-Path") {
            let text = format!("{cmdlet} -{} ../x ../x", names[0]);
            let alone = format!("{cmdlet} -{} ../x", names[0]);
            let text = if *cmdlet == "Select-String" { text } else { alone };
            assert_ne!(in_a_project(&text), Decision::Allow, "{text}");
        }
    }
    assert!(aliases > 100 && cmdlets.len() > 35, "{aliases} aliases, {} cmdlets", cmdlets.len());
}

fn in_a_project(text: &str) -> Decision {
    let root = tempfile::tempdir().expect("a temporary folder");
    let (folder, project) = (root.path().into(), root.path().into());
    let places = xjob_policy::Places { folder, project, ..Default::default() };
    let call = Call { shell: Some("pwsh".into()), ..Command::Shell(text.into()).into() };
    let policy = Policy { modes: vec![xjob_policy::Mode::Smart], ..Policy::default() };
    policy.judge(&Analysis::of(&call, Some(&places))).decision
}

#[test]
fn no_text_panics_or_hides_the_command_after_it() {
    for text in chosen_seeds().unwrap_or(0..4000).map(Generator::text) {
        for (shell, separator) in [("pwsh", "\n\n"), ("cmd", " & ")] {
            let longer = format!("{text}{separator}diskpart");
            let is_understood = Dialect::of(shell).parse(&longer, 0).doubt.is_none();
            let is_found = analyse(shell, &longer).class() == Class::Dangerous;
            assert!(is_found || !is_understood, "{longer:?}");
        }
    }
}
