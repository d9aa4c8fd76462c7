//! A small project, with a home and a few other folders around it.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
use xjob_policy::{Analysis, Call, Command, Decision, Mode, Places, Policy, Rule, Rules, Verdict};

const FOLDERS: &str = "home/app/src/deep/er home/app/docs home/app/.git/hooks home/app/vendor \
    home/app/odd home/app/tools home/app/.private home/other common extra";
const FILES: &str = "README.md package.json src/main.rs src/lib.rs docs/guide.md odd/-delete \
    tools/Rg.BAT";
#[cfg(unix)]
const LINKS: [(&str, &str); 6] = [
    ("vendor/out", "../../other"),
    ("vendor/home", "../.."),
    ("vendor/dangling", "../../other/new"),
    ("vendor/hooks", "../.git/hooks"),
    ("vendor/loop", "loop"),
    ("shortcut", "src/deep/er"),
];

pub struct Project {
    pub places: Places,
    _root: tempfile::TempDir,
}

impl Project {
    pub fn new() -> Self {
        let root = tempfile::tempdir().expect("a temporary folder");
        let top = root.path().canonicalize().expect("its path");
        let project = top.join("home/app");
        let mut folders = FOLDERS.split_whitespace();
        folders.try_for_each(|folder| fs::create_dir_all(top.join(folder))).expect("folders");
        FILES.split(' ').try_for_each(|file| fs::write(project.join(file), "")).expect("files");
        #[cfg(unix)]
        fs::create_dir(project.join("odd/a ..")).expect("a name that xargs would take apart");
        #[cfg(unix)]
        LINKS.iter().try_for_each(|(link, to)| symlink(to, project.join(link))).expect("links");
        let places = Places {
            worktrees: Vec::new(),
            folder: project.clone(),
            home: Some(top.join("home")),
            shared: Some(top.join("common")),
            allowed: vec![top.join("extra")],
            private: vec![project.join(".private")],
            project,
        };
        Self { places, _root: root }
    }

    /// The files that only some tests want a wildcard to match.
    pub fn with_hidden_files(self) -> Self {
        let write = |file: &&str| fs::write(self.places.project.join(file), "");
        [".env", ".xjob.toml"].iter().try_for_each(write).expect("files");
        self
    }

    pub fn judge_call(&self, policy: &Policy, call: &Call) -> Verdict {
        policy.judge(&Analysis::of(call, Some(&self.places)))
    }

    pub fn judge(&self, policy: &Policy, text: &str) -> Verdict {
        self.judge_call(policy, &call(text))
    }

    #[track_caller]
    pub fn expect(&self, policy: &Policy, decision: Decision, texts: &[&str]) {
        for text in texts {
            let verdict = self.judge(policy, text);
            assert_eq!(verdict.decision, decision, "{text:.200}: {}", verdict.reason);
        }
    }
}

pub fn call(text: &str) -> Call {
    Command::Shell(text.into()).into()
}

pub fn call_in(shell: &str, text: &str) -> Call {
    Call { shell: Some(shell.into()), ..call(text) }
}

pub fn under(mode: Mode) -> Policy {
    with_rules(mode, &[], &[])
}

pub fn with_rules(mode: Mode, allow: &[&str], deny: &[&str]) -> Policy {
    let prefix = |text: &&str| text.parse().expect("a prefix");
    let allow = allow.iter().map(prefix).map(Rule::Prefix).collect();
    let rules = Rules { allow, deny: deny.iter().map(prefix).collect() };
    Policy { modes: vec![mode], rules, is_sandboxed: false }
}
