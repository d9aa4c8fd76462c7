//! Classes under each mode, and the options around a call.

use crate::project::{Project, call, under};
use xjob_policy::Decision::*;
use xjob_policy::{Call, Class, Command, Mode, Policy, only_inspects};

#[test]
fn each_class_has_its_verdict_in_each_mode() {
    let project = Project::new();
    let modes = [Mode::Off, Mode::Ask, Mode::Smart, Mode::Full, Mode::Explore];
    for (text, class, expected, is_contained) in [
        ("wc README.md", Class::ReadOnly, [Allow, Allow, Allow, Allow, Allow], false),
        ("mkdir new", Class::Create, [Allow, Ask, Allow, Allow, Deny], false),
        ("git show", Class::Git, [Allow, Ask, Allow, Allow, Allow], true),
        ("git pull", Class::Git, [Allow, Ask, Ask, Allow, Allow], true),
        ("pwd; id", Class::Chain, [Allow, Ask, Allow, Allow, Allow], true),
        ("pwd; make", Class::Chain, [Allow, Ask, Ask, Allow, Allow], true),
        ("make", Class::Other, [Allow, Ask, Ask, Allow, Allow], true),
        ("pwd '", Class::Other, [Allow, Ask, Ask, Allow, Allow], true),
        ("xstop web", Class::Other, [Allow, Ask, Ask, Allow, Allow], false),
        ("wc ../x", Class::ReadOnly, [Allow, Ask, Ask, Allow, Ask], false),
        ("pwd; halt", Class::Dangerous, [Allow, Deny, Ask, Deny, Deny], false),
    ] {
        let verdicts = modes.map(|mode| project.judge(&under(mode), text));
        assert_eq!(verdicts.each_ref().map(|verdict| verdict.decision), expected, "{text}");
        assert!(verdicts.iter().all(|verdict| verdict.class == class), "{text}");
        let contained = verdicts.map(|verdict| verdict.must_be_contained);
        assert_eq!(contained, [false, false, false, false, is_contained], "{text}");
    }
}

#[test]
fn the_strictest_of_several_modes_wins_in_any_order() {
    let project = Project::new();
    for (modes, text, expected) in [
        ([Mode::Off, Mode::Ask], "make", Ask),
        ([Mode::Full, Mode::Smart], "make", Ask),
        ([Mode::Full, Mode::Smart], "halt", Deny),
        ([Mode::Smart, Mode::Explore], "mkdir new", Deny),
        ([Mode::Smart, Mode::Ask], "git show", Ask),
    ] {
        for modes in [vec![modes[0], modes[1]], vec![modes[1], modes[0]]] {
            project.expect(&Policy { modes, ..Policy::default() }, expected, &[text]);
        }
    }
    let both = Policy { modes: vec![Mode::Explore, Mode::Full], ..Policy::default() };
    assert!(project.judge(&both, "make").must_be_contained);
}

#[test]
fn a_model_may_review_only_what_smart_mode_alone_leaves_open() {
    let (project, smart) = (Project::new(), under(Mode::Smart));
    assert!(project.judge(&smart, "make").is_reviewable);
    for text in ["halt", "cat ../x", "make '"] {
        assert!(!project.judge(&smart, text).is_reviewable, "{text}");
    }
    let both = Policy { modes: vec![Mode::Ask, Mode::Smart], ..Policy::default() };
    assert!(!project.judge(&both, "make").is_reviewable);
}

#[test]
fn an_outside_path_is_denied_under_a_sandbox() {
    let project = Project::new();
    for mode in [Mode::Ask, Mode::Smart, Mode::Full, Mode::Explore] {
        let policy = Policy { is_sandboxed: true, ..under(mode) };
        project.expect(&policy, Deny, &["cat ../x"]);
        project.expect(&policy, Allow, &["cat x"]);
    }
}

#[test]
fn the_options_of_a_call_are_judged_with_it() {
    let project = Project::new();
    let argv = |words: &[&str]| Command::Argv(words.iter().map(|&word| word.into()).collect());
    let setting = |name: &str| vec![(name.to_owned(), "1".to_owned())];
    for (call, expected) in [
        (argv(&["echo", "$(halt); >x"]).into(), Allow),
        (argv(&["sh", "-c", "halt"]).into(), Deny),
        (Call { folder: Some("src".into()), ..call("cat ../README.md") }, Allow),
        (Call { folder: Some("../other".into()), ..call("ls") }, Ask),
        #[cfg(unix)]
        (Call { folder: Some("vendor/out".into()), ..call("ls") }, Ask),
        (Call { variables: setting("NO_COLOR"), ..call("ls") }, Allow),
        (Call { variables: setting("BASH_ENV"), ..call("ls") }, Ask),
        (Call { variables: setting("BASH_ENV"), ..call("") }, Ask),
        (Call { shell: Some("sh".into()), ..call("ls") }, Allow),
        (Call { shell: Some("sh".into()), ..call("ls &>/dev/null") }, Ask),
        (Call { shell: Some("fish".into()), ..call("ls") }, Ask),
        (Call { shell: Some("./bash".into()), ..call("ls") }, Ask),
        (Call { helpers: vec!["halt".into()], ..call("ls") }, Deny),
        (Call { stops_job: true, ..call("ls") }, Ask),
    ] {
        assert_eq!(project.judge_call(&under(Mode::Ask), &call).decision, expected, "{call:?}");
    }
}

#[test]
fn a_reason_names_what_decided() {
    let project = Project::new();
    for (text, reason) in [
        ("ls", "it only reads"),
        ("ls; make", "`make` is not known to be read-only"),
        ("Rscript x", "`Rscript` is not known to be read-only"),
        ("ls --odd", "`ls --odd` is not known to be harmless"),
        ("timeout 5 sort -o x", "`sort -o` writes or runs something"),
        ("A=1 ls", "it sets `A`, which can change what runs"),
        ("cat ../x", "`../x` is not known to be inside the project"),
        ("touch .git/x", "it changes `.git/x`, which steers later commands"),
        ("echo $((x))", "it is not fully understood: it has arithmetic"),
        ("rm -r /", "it deletes `/`"),
    ] {
        assert_eq!(project.judge(&under(Mode::Smart), text).reason, reason);
    }
}

#[test]
fn only_a_command_that_reads_can_answer_with_its_status() {
    assert!(["grep a b", "git diff --quiet", "ls | grep a"].into_iter().all(only_inspects));
    assert!(!["make", "false", "grep a b && make", "grep '"].into_iter().any(only_inspects));
}
