//! Allow and deny rules.

use crate::project::{Project, under, with_rules};
use xjob_policy::Decision::*;
use xjob_policy::{Mode, Prefix, Rule};

#[test]
fn a_rule_covers_whole_words_through_wrappers() {
    let (project, policy) = (Project::new(), with_rules(Mode::Ask, &["npm test", "make"], &[]));
    let covered = ["npm test", "npm 'test' -- -w", "CI=1 timeout 9 npm test 2>&1", "xrun make"];
    project.expect(&policy, Allow, &covered);
    project.expect(&policy, Ask, &["npm", "npm tests", "npm $verb", "makepkg", "./make"]);
    assert_eq!(project.judge(&policy, "npm test x").rule.as_deref(), Some("npm test"));
}

#[test]
fn the_longest_match_wins_and_a_tie_denies() {
    let project = Project::new();
    let policy = with_rules(Mode::Ask, &["git", "npm test", "make"], &["git push", "npm", "make"]);
    project.expect(&policy, Allow, &["git pull", "npm test"]);
    project.expect(&policy, Deny, &["git push -f", "git -C src push", "npm ci", "make"]);
    project.expect(&policy, Ask, &["git \"$verb\"", "git pu*"]);
}

#[test]
fn a_deny_rule_ignores_letter_case_except_in_a_short_option() {
    let (project, policy) = (Project::new(), with_rules(Mode::Off, &[], &["git branch -D"]));
    project.expect(&policy, Deny, &["git branch -D x", "Git.exe BRANCH -D x"]);
    project.expect(&policy, Allow, &["git branch -d x"]);
}

#[test]
fn a_deny_rule_holds_in_every_mode_wherever_the_command_sits() {
    let project = Project::new();
    for mode in [Mode::Off, Mode::Ask, Mode::Smart, Mode::Full, Mode::Explore] {
        let policy = with_rules(mode, &[], &["cat", "git push"]);
        let hidden = ["/opt/cat x", "ls; nice git push", "echo $(cat x)", "sh -c 'git push'"];
        project.expect(&policy, Deny, &hidden);
        project.expect(&policy, Allow, &["echo cat git push"]);
    }
}

#[test]
fn no_rule_covers_what_its_words_do_not_show() {
    let project = Project::new();
    let allowed =
        ["make", "git", "sort", "sed", "find", "rm", "cp", "halt", "env", "bash", "xargs"];
    #[rustfmt::skip]
    let beyond = [
        "make > log", "make -C ..", "make --file=/etc/x", "PATH=. make", "make $(./x)", "make '",
        "git log --output=x", "git -c a=b pull", "git fetch --upload-pack=x", "git clone -u x y",
        "git rebase -x y", "git config core.pager x", "git submodule foreach x", "git bisect run x",
        "sort -o x", "sort $x", "sed -i p x", "find . -delete", "rm ../x", "rm -r .git",
        "cp x .xjob.toml", "env ./x", "bash -c ./x", "xargs ./x",
    ];
    project.expect(&with_rules(Mode::Ask, &allowed, &[]), Ask, &beyond);
    project.expect(&with_rules(Mode::Smart, &allowed, &[]), Ask, &beyond);
    project.expect(&with_rules(Mode::Ask, &allowed, &[]), Deny, &["halt", "rm -r ~"]);
}

#[test]
fn a_chain_needs_a_rule_for_each_part_that_is_not_read_only_and_for_at_least_one() {
    let (project, policy) = (Project::new(), with_rules(Mode::Ask, &["make", "npm test"], &[]));
    project.expect(&policy, Allow, &["make && npm test", "cd src && make 2>&1 | tail"]);
    project.expect(&policy, Ask, &["make && npm ci", "make; mkdir x", "ls | tail"]);
}

#[test]
fn an_exact_rule_covers_only_its_own_text() {
    let (project, mut policy) = (Project::new(), under(Mode::Ask));
    policy.rules.allow = ["make > log", "cat ../x"].map(|text| Rule::Exact(text.into())).into();
    project.expect(&policy, Allow, &["make > log", " make > log\n"]);
    project.expect(&policy, Ask, &["make > log2", "make > log; make", "cat ../x"]);
}

#[test]
fn a_prefix_is_plain_words() {
    for text in ["", "a; b", "a | b", "a *", "a $b", "A=1 b", "a > b", "a '"] {
        assert!(text.parse::<Prefix>().is_err(), "{text}");
    }
    assert_eq!("git  \"a b\"".parse::<Prefix>().unwrap().to_string(), "git 'a b'");
}

#[test]
fn joined_words_read_back_even_if_the_first_is_a_keyword() {
    for first in ["if", "in", "time", "!", "{", "A=1"] {
        let script = xjob_policy::syntax::parse(&xjob_policy::join([first, "ls"]), 0);
        let words = script.commands.iter().flat_map(|command| &command.words);
        assert_eq!(words.filter_map(|word| word.text()).collect::<Vec<_>>(), [first, "ls"]);
        assert_eq!(script.doubt, None, "{first}");
    }
}
