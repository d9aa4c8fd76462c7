//! The shell parsers, and the verdicts that rest on them. The text is judged and never run.
#![no_main]

use xjob_policy::syntax::{Dialect, Script, Word, parse};
use xjob_policy::{
    Analysis, Call, Command, Decision, Mode, Policy, Rule, Rules, join, mask_values,
};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(text) = str::from_utf8(input) else { return };
    let script = parse(text, 0);
    points_into_its_text(&script, text);
    quoted_words_read_back(text);
    if script.doubt.is_none() && !script.is_too_deep {
        hides_nothing_that_follows(text);
    }
    verdicts_agree(&script, text);
    allows_only_what_is_understood("pwsh", "\n\n", text);
    allows_only_what_is_understood("cmd", " & ", text);
    assert!(text.contains('=') || mask_values(text) == text, "masking changed what is no value");
});

fn points_into_its_text(script: &Script, text: &str) {
    for stages in &script.pipelines {
        assert!(stages.is_sorted_by(|a, b| a.end <= b.start), "stages overlap");
        let is_inside = stages.iter().all(|stage| text.get(stage.clone()).is_some());
        assert!(is_inside || script.doubt.is_some(), "a stage lies outside the text");
    }
    for (place, command) in script.commands.iter().enumerate() {
        assert!(command.after.is_none_or(|after| after < place), "a command follows a later one");
    }
}

fn quoted_words_read_back(text: &str) {
    if text.contains(['\0', '\x01', '\x7f']) {
        return;
    }
    let words: Vec<&str> = text.split(' ').collect();
    let script = parse(&join(words.iter().copied()), 0);
    let [command] = &script.commands[..] else { panic!("quoted words are not one command") };
    let read: Vec<String> = command.words.iter().filter_map(Word::text).collect();
    assert_eq!(read, words, "quoted words were changed");
    // Erring towards doubt, the parser takes `[[` for the keyword even when it is quoted.
    assert!(script.doubt.is_none() || words[0] == "[[", "quoted words are doubted");
}

fn hides_nothing_that_follows(text: &str) {
    let script = parse(&format!("{text}\n\nsentinel"), 0);
    let last = script.commands.last().and_then(|command| command.words.first()?.text());
    assert!(script.doubt.is_some() || last.as_deref() == Some("sentinel"), "a command is hidden");
}

fn verdicts_agree(script: &Script, text: &str) {
    let analysis = analyse(text);
    let [ask, smart, full] =
        [Mode::Ask, Mode::Smart, Mode::Full].map(|mode| under(mode, None).judge(&analysis));
    if ask.decision == Decision::Allow {
        assert_eq!(smart.decision, Decision::Allow, "smart is stricter than ask");
    }
    if smart.decision == Decision::Allow {
        assert_eq!(full.decision, Decision::Allow, "full is stricter than smart");
        assert!(script.doubt.is_none() && !script.is_too_deep, "doubtful text is allowed");
        for longer in [format!("git push\n{text}"), format!("{text}\n\ngit push")] {
            assert!(!smart_allows(&longer), "a push is allowed beside it");
        }
    } else {
        assert!(!smart_allows(&join(["bash", "-c", "--", text])), "a wrapper gets it allowed");
        assert!(!smart_allows(&join(["bash", "-c", text])), "a wrapper gets it allowed");
    }
    if let (Decision::Ask, Some(rule)) = (ask.decision, ask.remember) {
        let again = under(Mode::Ask, Some(rule)).judge(&analysis);
        assert_eq!(again.decision, Decision::Allow, "the rule to remember does not allow it");
    }
}

fn allows_only_what_is_understood(shell: &str, separator: &str, text: &str) {
    let is_allowed = |text: &str| {
        let call = Call { shell: Some(shell.into()), ..Command::Shell(text.into()).into() };
        under(Mode::Smart, None).judge(&Analysis::of(&call, None)).decision == Decision::Allow
    };
    if is_allowed(text) {
        assert!(Dialect::of(shell).parse(text, 0).doubt.is_none(), "doubtful text is allowed");
    }
    assert!(!is_allowed(&format!("{text}{separator}git push")), "a push is allowed after it");
}

fn smart_allows(text: &str) -> bool {
    under(Mode::Smart, None).judge(&analyse(text)).decision == Decision::Allow
}

fn analyse(text: &str) -> Analysis {
    Analysis::of(&Command::Shell(text.into()).into(), None)
}

fn under(mode: Mode, rule: Option<Rule>) -> Policy {
    let rules = Rules { allow: rule.into_iter().collect(), deny: Vec::new() };
    Policy { modes: vec![mode], rules, is_sandboxed: false }
}
