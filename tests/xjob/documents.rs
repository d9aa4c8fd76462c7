//! Help, manual pages and completions.

use crate::support::{World, needs};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

fn tools() -> Vec<String> {
    let files = std::fs::read_dir(format!("{REPOSITORY}/bins")).unwrap().flatten();
    files.map(|file| file.path().file_stem().unwrap().to_string_lossy().into_owned()).collect()
}

#[test]
fn help_opens_with_examples_and_is_short() {
    let world = World::new();
    for tool in tools() {
        let help = world.sh(&format!("{tool} -h")).ok().says_nothing();
        assert_eq!(help.lines()[2], "Examples:", "{tool}");
        assert!(help.stdout.len() < 6000, "the help of {tool} has {} bytes", help.stdout.len());
    }
}

#[test]
fn the_short_help_of_a_start_fits_a_screen_and_the_long_one_has_every_option() {
    let world = World::new();
    for tool in ["xrun", "xbg", "xjob run"] {
        let short = world.sh(&format!("{tool} -h")).ok().shows("--timeout").hides("--sandbox");
        assert!(short.lines().len() <= 40, "{}", short.stdout);
        let long = world.sh(&format!("{tool} --help")).ok().shows("\nSandbox:\n      --sandbox");
        assert!(long.stdout.find("--timeout") < long.stdout.find("--script"));
        long.hides("--wrapped");
    }
    world.sh("xrun echo -h").ok().prints("-h\n");
}

#[test]
fn the_committed_pages_and_completions_are_current() {
    let generate = "xjob man --dir man; for s in bash zsh fish powershell; do xjob completions $s --dir completions/$s; done";
    let compare =
        format!("diff -r man '{REPOSITORY}/man' && diff -r completions '{REPOSITORY}/completions'");
    let ran = World::new().sh(&format!("({generate}) >/dev/null; {compare}"));
    assert!(ran.status == 0, "{}{}\nwith the new xjob, run: {generate}", ran.stdout, ran.stderr);
}

#[test]
fn every_page_is_valid_and_has_examples_and_exit_statuses() {
    needs("mandoc");
    let world = World::new();
    for tool in tools() {
        world.sh(&format!("xjob man {tool} | mandoc -T lint -W warning")).ok().prints("");
        world.sh(&format!("xjob man {tool}")).shows(".SH EXAMPLES").shows(".SH EXIT STATUS");
    }
    world.sh("xjob man nope").exits(125).says("xrun, xbg");
}

fn world_with_a_named_job() -> World {
    let world = World::new();
    world.run("-n webpack true");
    world
}

#[test]
fn bash_offers_job_names_and_options() {
    let world = world_with_a_named_job();
    let offer = |words: &str| {
        world.sh(&format!(
            r#"source <(xjob completions bash); COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            "_$COMP_WORDS" "$COMP_WORDS" "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[@]}}""#
        ))
    };
    for words in [
        "xlog web",
        "xcheck --wait web",
        "xstop web",
        "xjob rm web",
        "xjob log web",
        "xjob restart web",
        "xbg --after web",
    ] {
        offer(words).prints("webpack\n");
    }
    offer("xrun --bg").prints("--bg-after\n");
}

#[test]
fn fish_offers_job_names() {
    needs("fish");
    let world = world_with_a_named_job();
    for words in ["xlog web", "xjob rm web", "xrun --after web"] {
        let script = format!("xjob completions fish | source; complete -C \"{words}\" | cut -f1");
        world.sh(&format!("fish --no-config -c '{script}'")).ok().prints("webpack\n");
    }
}

#[test]
fn zsh_offers_job_names() {
    needs("zsh");
    let world = world_with_a_named_job();
    world.sh("xjob completions zsh --dir functions").ok();
    world.write(
        ".zshrc",
        "fpath=($PWD/functions $fpath); autoload compinit; compinit -u; PS1='ready>'",
    );
    let mut terminal = world.terminal("ZDOTDIR=$PWD zsh -d -i");
    terminal.await_output("ready>");
    terminal.press("xlog web\t");
    terminal.await_output("pack");
    terminal.press("\nexit\n");
    terminal.finish().ok();
}

/// For each line, what PowerShell offers at its `^`, or else at its end.
fn powershell_offers(world: &World, load: &str, lines: &[&str]) -> Vec<String> {
    let ask = r#"foreach ($line in Get-Content ../lines) {
        $found = TabExpansion2 $line.Replace('^', '') "$line^".IndexOf('^')
        @($found.CompletionMatches | ForEach-Object CompletionText) -join ' '
    }
    if ($LASTEXITCODE -ne 7) { throw 'the last status is lost' }"#;
    world.write("../lines", lines.join("\n"));
    let start = "Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'";
    world.write("../ask.ps1", format!("{start}; {load}; sh -c 'exit 7'; {ask}"));
    let ran = world.sh("POWERSHELL_TELEMETRY_OPTOUT=1 pwsh -NoProfile -File ../ask.ps1");
    ran.ok().says_nothing().stdout.lines().map(String::from).collect()
}

#[test]
fn powershell_offers_job_names_verbs_options_and_values() {
    needs("pwsh");
    let world = world_with_a_named_job();
    world.write("webfile", "");
    let id = world.run("true");
    let cases = [
        ("xlog web", "webpack"),
        (&format!("xlog {id}"), &id),
        ("xlog.exe web", "webpack"),
        ("xcheck --wait web", "webpack"),
        ("xstop --grace 1s last web", "webpack"),
        ("xsend web^ hello", "webpack"),
        ("xjob rm web", "webpack"),
        ("xjob --owner rm log web", "webpack"),
        ("echo one; xbg --after web", "webpack"),
        ("xlog webpack --scr", "--screen"),
        ("xrun --bg", "--bg-after"),
        ("xrun --script web", "./webfile"),
        ("xrun make --bg", ""),
        ("xrun --wrap", ""),
        ("xgate appr", "approve"),
        ("xjob setup ", "claude codex gemini"),
        ("xjob setup claude --only h", "hooks"),
        ("xstop -V", "-V"),
    ];
    let load = "xjob completions powershell | Out-String | Invoke-Expression";
    let offers = powershell_offers(&world, load, &cases.map(|(line, _)| line));
    assert_eq!(offers, cases.map(|(_, offer)| offer));
}

#[test]
fn the_files_for_powershell_are_ascii_and_cover_every_tool() {
    needs("pwsh");
    let world = World::new();
    world.sh("xjob completions pwsh --dir ../scripts").ok();
    world.sh(r"LC_ALL=C grep -r '[^ -~]' ../scripts").exits(1);
    let lines: Vec<String> = tools().iter().map(|tool| format!("{tool} --vers")).collect();
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    let load = "Get-ChildItem ../scripts | ForEach-Object { & $_.FullName }";
    assert_eq!(powershell_offers(&world, load, &lines), ["--version"; 8]);
}

#[test]
fn every_test_that_the_reliability_page_cites_exists() {
    let page = include_str!("../../docs/reliability.md");
    let is_name = |word: &&str| word.matches('_').count() > 3 && !word.contains(' ');
    let names: Vec<&str> = page.split('`').filter(is_name).collect();
    assert!(names.len() > 20);
    let world = World::new();
    let defined = world
        .sh(&format!("cd '{REPOSITORY}'; grep -rhoE --include '*.rs' 'fn \\w+' tests/xjob crates"))
        .ok();
    for name in names {
        assert!(
            defined.lines().contains(&format!("fn {name}").as_str()),
            "no test is named {name}"
        );
    }
}
