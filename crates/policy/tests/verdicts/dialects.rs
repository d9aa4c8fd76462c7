//! Rules and approvals for PowerShell and cmd, and one shell's text inside another's.

use crate::project::{Project, call_in, under, with_rules};
use xjob_policy::Decision::{self, *};
use xjob_policy::{Call, Command, Mode, Policy, Prefix, Rule};

#[track_caller]
fn expect(shell: &str, policy: &Policy, decision: Decision, texts: &[&str]) {
    let project = Project::new();
    for text in texts {
        let verdict = project.judge_call(policy, &call_in(shell, text));
        assert_eq!(verdict.decision, decision, "{shell}: {text}: {}", verdict.reason);
    }
}

#[test]
fn a_shell_is_known_by_its_name_and_trusted_by_its_path() {
    for shell in ["pwsh", "PWSH.exe", "PowerShell", "powershell.EXE"] {
        expect(shell, &under(Mode::Ask), Allow, &["Get-Date"]);
    }
    expect("Cmd.exe", &under(Mode::Ask), Allow, &["ver"]);
    for shell in ["./pwsh", r"C:\tools\PowerShell.exe", "C:pwsh"] {
        expect(shell, &under(Mode::Smart), Ask, &["Get-Date"]);
        expect(shell, &under(Mode::Full), Deny, &[r"ri C:\"]);
    }
}

#[test]
fn helpers_and_words_are_read_in_the_calls_shell() {
    let project = Project::new();
    let with_helper = |text: &str| Call { helpers: vec![text.into()], ..call_in("pwsh", "gci") };
    let argv = |words: &[&str]| Call {
        command: Command::Argv(words.iter().map(|&word| word.into()).collect()),
        ..call_in("pwsh", "")
    };
    for (call, expected) in [
        (with_helper("Test-Path x"), Allow),
        (with_helper("ri ~"), Deny),
        (argv(&["rg.exe", "a"]), Allow),
        (argv(&["cat", "env:KEY"]), Ask),
        (argv(&["cmd.exe", "/C", "rd", "/s", r"C:\"]), Deny),
    ] {
        assert_eq!(project.judge_call(&under(Mode::Ask), &call).decision, expected, "{call:?}");
    }
}

#[test]
fn a_deny_rule_ignores_letter_case_and_extensions() {
    let policy = with_rules(Mode::Off, &[], &["git push", "NPM.cmd publish", "./deploy.ps1"]);
    let texts =
        ["GIT Push", "git.exe push", "Git.BAT -C src push", "npm publish", "npm.com publish"];
    for shell in ["bash", "pwsh", "cmd"] {
        expect(shell, &policy, Deny, &texts);
        expect(shell, &policy, Allow, &["git pull", "gitk push", "echo git push"]);
    }
    expect("pwsh", &policy, Deny, &[r"& 'C:\Program Files\Git\git.exe' push", r".\Deploy.ps1"]);
}

#[test]
fn a_deny_rule_covers_a_cmdlet_and_its_aliases() {
    let policy = with_rules(Mode::Off, &[], &["Remove-Item -Recurse", "iwr", "Get-Content"]);
    #[rustfmt::skip]
    let texts = [
        "rm -r x", "DEL -Recurse x", "curl x", "Invoke-WebRequest x", "type x",
        r"Microsoft.PowerShell.Management\Get-Content x",
    ];
    expect("pwsh", &policy, Deny, &texts);
    expect("pwsh", &policy, Allow, &["rm x", "irm x"]);
    expect("bash", &policy, Allow, &["type x", "curl x"]);
}

#[test]
fn a_deny_rule_sees_into_text_that_is_not_understood() {
    let policy = with_rules(Mode::Off, &[], &["git push"]);
    #[rustfmt::skip]
    let in_powershell = [
        "if ($x) { git push } else { ls }", "$out = git push", "$env:A = git push", "echo \"a $(git push)\"",
        "& { git push }", "1..3 | % { git push }", "foreach ($a in git push) {}", "try { git push } catch {}",
        "function f { return git push }", "[void](git push)", "@(git push)", "@{ a = git push }", ". git push",
        "g`it pu`sh", "git ‘push’", "git\u{a0}push", "<# ' #> git push", "@\"\n'$(git push)\n\"@", "git push &",
        "@'\n'\n'@; git push", "iex 'git push'", "Start-Process git -ArgumentList 'push -f'", "git --% push",
        "ls\rgit push", "git push>x", "exit (git push)", "pwsh -c { git push }", "git push,x",
    ];
    expect("pwsh", &policy, Deny, &in_powershell);
    expect("pwsh", &policy, Allow, &["echo 'git push'", "# git push", "@'\ngit push\n'@"]);
    #[rustfmt::skip]
    let in_cmd = [
        "g^it push", "@git push", "(git push)", "if exist x git push", "if /i not a==b git push", "\"git\" push",
        "if 1 equ 1 (dir) else git push", "for %f in (*) do git push", "call git push", "start /b \"\" git push",
        "echo %x% & git push", "dir\ngit push", ">x git push", ";git push",
    ];
    expect("cmd", &policy, Deny, &in_cmd);
}

#[test]
fn text_inside_another_shell_is_read_in_its_own_dialect() {
    let (denying, allowing) = (
        with_rules(Mode::Off, &[], &["git push", "Remove-Item"]),
        with_rules(Mode::Smart, &["pwsh", "powershell", "cmd", "bash"], &[]),
    );
    #[rustfmt::skip]
    let in_bash = [
        "pwsh -NoProfile -Command 'ri x'", "powershell.exe -ep Bypass -c ri x", "powershell ri x", "pwsh --odd 1 -co ri",
        "pwsh -c - <<E\nri x\nE", "cmd /c 'dir & git push'", "cmd.exe /D //C git push", "cmd /v:on /cgit push",
        "xrun --shell pwsh 'ri x'", "pwsh –c ri x", "powershell -WindowStyle Hidden -c ri x", "pwsh -cwa 'ri x'",
    ];
    expect("bash", &denying, Deny, &in_bash);
    expect("pwsh", &denying, Deny, &["bash -c 'git push'", "cmd /c 'pwsh -c ri x'"]);
    expect("cmd", &denying, Deny, &["bash -c \"ls; git push\"", "pwsh -c \"ls; ri x\""]);
    expect("bash", &allowing, Allow, &["pwsh -nop -c 'gci | measure'", "cmd /c dir /b"]);
    expect("pwsh", &allowing, Allow, &["bash -c 'ls -la'"]);
    #[rustfmt::skip]
    let beyond = [
        "pwsh -c ri x", "pwsh -e bABzAA==", "powershell -EncodedCommand bABzAA==", "pwsh -wd .. -c gci",
        "pwsh -c \"$x\"", "cmd /c del x", "cmd /c 'echo \"a & del x\"'", "cmd /v:on /c dir", "pwsh -File ../x.ps1",
    ];
    expect("bash", &allowing, Ask, &beyond);
}

#[test]
fn an_allow_rule_covers_other_spellings_and_no_more() {
    let rules = ["npm test", "Invoke-Pester", "Remove-Item", "./build.ps1", "tool.exe"];
    let policy = with_rules(Mode::Ask, &rules, &[]);
    #[rustfmt::skip]
    let covered = [
        "npm test", "NPM.cmd test -- -w 2>&1 | select -Last 9", "invoke-pester", "remove-item -Recurse docs",
        r".\build.ps1 -Fast", "$env:CI = 'true'; npm test",
    ];
    expect("pwsh", &policy, Allow, &covered);
    #[rustfmt::skip]
    let beyond = [
        "npm TEST", r".\npm test", r".\npm.cmd test", "tool.bat", "del x", "npm test > log", "npm test 'a&b'",
        "npm test '%PATH%'", r"npm test ..\x", r"npm test D:\x", r"npm test \\host\x", r"Invoke-Pester -Path:..\x",
        r"Remove-Item ..\x", "Remove-Item .git", "Remove-Item env:X", "gci | Remove-Item", "$env:A = 1; npm test",
    ];
    expect("pwsh", &policy, Ask, &beyond);
    expect("cmd", &policy, Allow, &["npm test"]);
    assert!(
        r".\build.ps1".parse::<Prefix>().is_err() && r"'.\build.ps1'".parse::<Prefix>().is_ok()
    );
}

#[test]
fn an_approval_is_remembered_for_its_own_dialect() {
    let project = Project::new();
    let prefix = |text: &str| Rule::Prefix(text.parse().unwrap());
    let exact = |text: &str| Rule::Exact(text.into());
    for (shell, text, expected) in [
        ("pwsh", "npm.cmd run lint", prefix("npm.cmd run lint")),
        ("pwsh", r".\build.ps1 -Fast", prefix(r"'.\build.ps1'")),
        ("pwsh", "Remove-Item build", exact("pwsh -c 'Remove-Item build'")),
        ("pwsh", "iwr example", exact("pwsh -c 'iwr example'")),
        ("pwsh", "Python.exe -c 1", exact("pwsh -c 'Python.exe -c 1'")),
        ("PowerShell.exe", "make > log", exact("powershell -c 'make > log'")),
        ("cmd", "del x", exact("cmd /c 'del x'")),
    ] {
        let mut policy = under(Mode::Ask);
        let offered = project.judge_call(&policy, &call_in(shell, text)).remember;
        assert_eq!(offered.as_ref(), Some(&expected));
        policy.rules.allow.push(expected);
        expect(shell, &policy, Allow, &[text]);
    }
    let mut policy = under(Mode::Ask);
    policy.rules.allow = vec![exact("make > a"), exact("pwsh -c 'make > b'")];
    expect("pwsh", &policy, Ask, &["make > a"]);
    expect("cmd", &policy, Ask, &["make > b"]);
    project.expect(&policy, Ask, &["make > b"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_under_each_reading_of_a_path() {
    #[rustfmt::skip]
    let texts = [
        r"gc vendor\out\x", r"gc VEND*\OUT*", "gc shortcut/../../x", "gci -Recurse vendor", "gci vendor | sls a",
        r"rg a vendor\out",
    ];
    expect("pwsh", &under(Mode::Smart), Ask, &texts);
}

#[cfg(windows)]
#[test]
fn each_windows_spelling_of_the_project_is_inside() {
    let (project, policy) = (Project::new(), under(Mode::Ask));
    let root = project.places.project.to_string_lossy().replace(r"\\?\", "");
    let judge = |path: &String| {
        project.judge_call(&policy, &call_in("pwsh", &format!("gc '{path}'"))).decision
    };
    let (upper, slashed) = (root.to_uppercase(), root.replace('\\', "/"));
    for root in [root.clone(), upper, slashed, format!(r"\\?\{root}"), root[2..].to_owned()] {
        assert_eq!(judge(&format!(r"{root}\README.md")), Allow, "{root}");
        for rest in [r"\..\other\x", r"le\x", r"\.PRIVATE\x", r"\.Env"] {
            assert_eq!(judge(&format!("{root}{rest}")), Ask, "{root}{rest}");
        }
    }
    assert_eq!(judge(&format!("{}README.md", &root[..2])), Ask);
    expect("pwsh", &under(Mode::Smart), Ask, &["git show HEAD:.env"]);
}

/// A volume may be set to make no short names.
#[cfg(windows)]
#[test]
fn a_short_name_counts_as_its_long_name() {
    let project = Project::new().with_hidden_files();
    let listing = std::process::Command::new("cmd")
        .args(["/d", "/c", "for %f in (.xjob.toml .env) do @echo %~snxf"])
        .current_dir(project.places.project.to_string_lossy().replace(r"\\?\", ""))
        .output()
        .unwrap();
    let listing = String::from_utf8(listing.stdout).unwrap();
    let [settings, secrets] = Vec::from_iter(listing.lines())[..] else { panic!("{listing}") };
    for (text, reason) in [
        (format!("Copy-Item README.md {settings}"), "steers later commands"),
        (format!("gc {secrets}"), "may hold secrets"),
    ] {
        let verdict = project.judge_call(&under(Mode::Smart), &call_in("pwsh", &text));
        assert!(verdict.reason.ends_with(reason), "{text}: {}", verdict.reason);
    }
}
