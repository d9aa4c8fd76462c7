//! Text that is very deep or very long.

use crate::project::{Project, call_in, under};
use xjob_policy::Decision::*;
use xjob_policy::Mode;
use xjob_policy::syntax::LONGEST_TEXT;

const NESTINGS: [(&str, &str); 14] = [
    ("( ", " )"),
    ("(", ")"),
    ("{ ", "; }"),
    ("echo $(", ")"),
    ("echo \"$(", ")\""),
    ("cat <(", ")"),
    ("echo ${x:=", "}"),
    ("if :; then ", "; fi"),
    ("while :; do ", "; done"),
    ("case x in x) ", ";; esac"),
    ("env ", ""),
    ("eval ", ""),
    ("xrun --argv ", ""),
    ("find -exec ", ""),
];

fn nest((open, close): (&str, &str), depth: usize, inside: &str) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn nesting_past_the_limit_is_denied_in_every_mode_but_off() {
    let project = Project::new();
    for nesting in NESTINGS {
        project.expect(&under(Mode::Full), Allow, &[&nest(nesting, 60, "pwd")]);
        let deep = nest(nesting, 65, "pwd");
        for mode in [Mode::Ask, Mode::Smart, Mode::Full, Mode::Explore] {
            let verdict = project.judge(&under(mode), &deep);
            let expected = (Deny, "it is nested deeper than 64 levels");
            assert_eq!((verdict.decision, &*verdict.reason), expected, "{nesting:?}");
        }
        project.expect(&under(Mode::Off), Allow, &[&deep]);
        let most = LONGEST_TEXT / 16 / (nesting.0.len() + nesting.1.len());
        project.expect(&under(Mode::Full), Deny, &[&nest(nesting, most, "")]);
    }
}

#[test]
fn nesting_is_limited_in_powershell_and_cmd_too() {
    let project = Project::new();
    for (shell, nesting) in [
        ("pwsh", ("(", ")")),
        ("pwsh", ("& { ", " }")),
        ("pwsh", ("echo \"$(", ")\"")),
        ("pwsh", ("@{ a = ", " }")),
        ("pwsh", ("pwsh -c ", "")),
        ("cmd", ("cmd /c ", "")),
        ("cmd", ("call cmd /c ", "")),
    ] {
        let judge = |depth| {
            project.judge_call(&under(Mode::Full), &call_in(shell, &nest(nesting, depth, "ver")))
        };
        assert_eq!([20, 65, 300].map(|it| judge(it).decision), [Allow, Deny, Deny], "{nesting:?}");
    }
}

#[test]
fn levels_add_up_across_shells() {
    let project = Project::new();
    let shells = |depth| {
        let wrap = |inner: String, level| format!("bash <<'E{level}'\n{inner}\nE{level}");
        (0..depth).fold("pwd".to_owned(), wrap)
    };
    let mixed = |depth| {
        nest(("env ", ""), depth, &format!("bash -c '{}'", nest(NESTINGS[0], depth, "pwd")))
    };
    project.expect(&under(Mode::Full), Allow, &[&shells(60), &mixed(30)]);
    project.expect(&under(Mode::Full), Deny, &[&shells(65), &mixed(33)]);
}

#[test]
fn text_past_the_limit_is_denied_unread() {
    let project = Project::new();
    let longest = format!("ls #{}", "x".repeat(LONGEST_TEXT - 4));
    project.expect(&under(Mode::Ask), Allow, &[&longest]);
    let verdict = project.judge(&under(Mode::Full), &(longest + "x"));
    assert_eq!((verdict.decision, &*verdict.reason), (Deny, "it is longer than 1 MiB"));
}

/// Each text is a start, then pieces that are repeated to share the length, then an end.
#[rustfmt::skip]
const LONG: &[&[&str]] = &[
    &["", "ls;", ""],
    &["", "cd src&&cd ..&&", "ls"],
    &["cat ", "a/", ""],
    &["cat ", "src/../", ""],
    &["cat", " a", ""],
    &["rm", " */*", ""],
    &["cat ", "*/", ""],
    &["ls -", "l", ""],
    &["echo ", "{a,b}", ""],
    &["echo", " {1..999}", ""],
    &["echo ", "{", ""],
    &["echo $", "v", "/", "{1..9}", ""],
    &["", "cat <<E\n$x\nE\n", ""],
    &["cat", " <<E", "\n", "E\n", ""],
    &["", "(('(' ) );", ""],
    &["", "\\\n", "ls"],
    &["cd ", "a/", "&&cat", " $PWD", ""],
    &["cp", " a", " ", "b", ""],
    &["git -C ", "a", " log", " b", ""],
    &["find", " a", " ", " -delete", ""],
    &["find ", "a", " -exec rm", " {}", " +"],
    &["xrun -C ", "a", " ", " --notify a", " ls"],
    &["", "A", "=1 bash -c '", "a;", "'"],
    &["for v in", " a", "; do ", "ls;", "done"],
    &["for v in ", "a", "; do ls >", "$v", "; done"],
    &["for ", "v", " in a; do ", "``;", "done"],
    &["sed 's/", "[[:alpha:]]", "/e/'"],
    &["awk '", " ", "", "/a/,", "'"],
    &["jq '", ".env", "'"],
];

#[rustfmt::skip]
const LONG_IN_POWERSHELL: &[&[&str]] = &[
    &["", "ls;", ""],
    &["gc ", "a,", "a"],
    &["gc", " -Raw a", ""],
    &["gc ", r"src\..\", ""],
    &["", "gci|", "sls a"],
    &["", "gci a|sls a|", "ls"],
    &["cp ", "a,", "a ", "b", ""],
    &["", "$env:", "", "a", ""],
    &["", "?{1 -eq '", ""],
    &["? {", " 1 -eq", ""],
    &["echo ", "a'b'", ""],
    &["echo ", "$a/", ""],
    &["", "<#", ""],
    &["ls", " >a", ""],
];

#[rustfmt::skip]
const LONG_IN_CMD: &[&[&str]] = &[
    &["", "rg&", "dir"],
    &["", "\n", "dir"],
    &["type ", "a,", ""],
    &["echo ", "%", "", "a", ""],
    &["", "if not ", "dir"],
    &["dir ", "/b", ""],
    &["dir", "&", "", " ", "a"],
];

/// With `--release` it tries the full length, at which quadratic work would take hours.
#[test]
fn long_text_is_judged_with_a_short_reason() {
    let project = Project::new();
    let length = if cfg!(debug_assertions) { LONGEST_TEXT / 64 } else { LONGEST_TEXT };
    let lists = [("bash", LONG), ("pwsh", LONG_IN_POWERSHELL), ("cmd", LONG_IN_CMD)];
    for (shell, pieces) in
        lists.iter().flat_map(|(shell, list)| list.iter().map(move |it| (shell, it)))
    {
        let times = length / (pieces.len() / 2) - 32;
        let piece = |(at, piece): (usize, &&str)| match at % 2 {
            0 => piece.to_string(),
            _ => piece.repeat(times / piece.len()),
        };
        let text: String = pieces.iter().enumerate().map(piece).collect();
        assert!(text.len() <= LONGEST_TEXT);
        let started = std::time::Instant::now();
        let verdict = project.judge_call(&under(Mode::Smart), &call_in(shell, &text));
        eprintln!("{:?} {pieces:?} {:.60}", started.elapsed(), verdict.reason);
        assert!(verdict.reason.len() < 1200, "{pieces:?}");
    }
}

#[test]
fn a_limit_on_paths_hides_nothing() {
    let project = Project::new();
    let many: String = (0..10_000).map(|number| format!(" {number}")).collect();
    let folder = "a".repeat(400);
    project.expect(&under(Mode::Full), Deny, &[&format!("cd {folder} && rm -r{many} /")]);
    let globs: String = (0..5000).map(|number| format!(" *{number}")).collect();
    project.expect(&under(Mode::Smart), Ask, &[&format!("cat{globs} vendor/o*/x")]);
}
