//! What an approval is offered to be remembered as.

use crate::project::{Project, under};
use xjob_policy::{Decision, Mode, Rule};

/// Also checks that the offer, once taken, allows the command.
fn offer(project: &Project, text: &str) -> Option<Rule> {
    let mut policy = under(Mode::Ask);
    let rule = project.judge(&policy, text).remember?;
    policy.rules.allow.push(rule.clone());
    project.expect(&policy, Decision::Allow, &[text]);
    Some(rule)
}

#[test]
fn a_prefix_is_offered_where_it_says_what_runs() {
    let project = Project::new();
    for (text, prefix) in [
        ("git show --stat", "git show"),
        ("git stash pop", "git stash pop"),
        ("npm run lint -- --fix", "npm run lint"),
        ("timeout 60 cargo test -q", "cargo test"),
        ("make check -j4", "make check"),
        ("pytest -x tests/a.py", "pytest"),
        ("python3 -m pytest -q", "python3 -m pytest"),
        ("node build.js --watch", "node build.js"),
        ("mkdir -p a/b", "mkdir"),
    ] {
        assert_eq!(offer(&project, text), Some(Rule::Prefix(prefix.parse().unwrap())), "{text}");
    }
}

#[test]
fn otherwise_only_the_exact_text_is_offered() {
    let project = Project::new();
    #[rustfmt::skip]
    let texts = [
        "make && make check", "make > log", "A=1 make", "rm -r build", "git", "git -c a=b log", "env",
        "bash", "bash -c make", "python3", "python3.12 -c 'print(1)'", "node -e 1", "npm run",
        "uv run python x.py", "git submodule foreach make", "sed -i p x", "curl example.com",
    ];
    for text in texts {
        assert_eq!(offer(&project, text), Some(Rule::Exact(text.into())));
    }
}

#[test]
fn nothing_is_offered_that_no_rule_could_allow() {
    let project = Project::new();
    for text in ["sudo make", "cat ../x", "make '", "$program"] {
        assert_eq!(project.judge(&under(Mode::Smart), text).remember, None, "{text}");
    }
}
