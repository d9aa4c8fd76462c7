//! The command lines of the known test runners. An option that is missing here counts as one that
//! may change a result, so a gap leaves a failure open and never closes one.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operands {
    Paths,
    /// Go's, of which only one that ends in `...` includes others. The default is the folder's own.
    Packages,
    Filters,
    /// A build tool's, which say what is built.
    Goals,
}

/// Each list has a space between its words.
#[derive(Debug)]
pub struct Runner {
    pub name: &'static str,
    /// The ways to call it, each of some words.
    programs: &'static [&'static str],
    pub operands: Operands,
    /// They change only what is printed, or when the run gives up.
    reporting: &'static str,
    pub reporting_values: &'static str,
    pub filters: &'static str,
    pub filter_switches: &'static str,
    pub targets: &'static str,
    pub target_switches: &'static str,
    pub packages: &'static str,
    pub all_packages: &'static str,
    /// They may change a result, and are known to take no value.
    pub switches: &'static str,
    /// Its output does not say which file a test that passed is in.
    pub has_bare_names: bool,
}

const PLAIN: Runner = Runner {
    name: "",
    programs: &[],
    operands: Operands::Paths,
    reporting: "",
    reporting_values: "",
    filters: "",
    filter_switches: "",
    targets: "",
    target_switches: "",
    packages: "",
    all_packages: "",
    switches: "",
    has_bare_names: false,
};

const CARGO: Runner = Runner {
    name: "cargo test",
    programs: &["cargo test", "cargo t"],
    operands: Operands::Filters,
    reporting: "-q -v -vv --quiet --verbose --no-fail-fast --fail-fast --nocapture --no-capture --show-output --offline --locked --frozen",
    reporting_values: "--color --message-format --format --status-level --final-status-level --failure-output --success-output --max-fail",
    filters: "--skip --exclude -E --filterset",
    filter_switches: "--exact",
    targets: "--test --bin",
    target_switches: "--lib --bins --tests --doc",
    packages: "-p --package",
    all_packages: "--workspace --all",
    switches: "--release -r --all-features --no-default-features --all-targets --ignored --include-ignored --no-run --list",
    ..PLAIN
};

const RUNNERS: [Runner; 12] = [
    Runner {
        name: "pytest",
        programs: &["pytest", "py.test"],
        reporting: "-q -v -x -s -l --quiet --verbose --exitfirst --no-header --no-summary --showlocals --full-trace --disable-warnings --ff --failed-first --nf --no-cov --cov -rA -ra -rf -rE -rfE -rP -rs -rN -rx",
        reporting_values: "--tb --color --maxfail --durations --capture --show-capture -r --junitxml --junit-xml --cov --cov-report --log-cli-level",
        filters: "-k -m --deselect --ignore --ignore-glob",
        filter_switches: "--lf --last-failed --sw --stepwise",
        ..PLAIN
    },
    Runner {
        name: "unittest",
        programs: &["unittest discover", "unittest", "manage.py test", "runtests.py"],
        reporting: "-q -v -f -b --quiet --verbose --failfast --buffer --locals --noinput",
        reporting_values: "--verbosity --durations",
        filters: "-k",
        ..PLAIN
    },
    CARGO,
    Runner { name: "nextest", programs: &["cargo nextest run", "cargo nextest r"], ..CARGO },
    Runner {
        name: "go test",
        programs: &["go test"],
        operands: Operands::Packages,
        reporting: "-v -json -failfast -fullpath -cover -count=1",
        reporting_values: "-coverprofile",
        filters: "-run -skip",
        filter_switches: "-short",
        switches: "-race -msan -asan",
        ..PLAIN
    },
    Runner {
        name: "jest",
        programs: &["jest"],
        reporting: "--verbose --silent --bail -b --colors --no-colors --no-color --coverage --no-coverage --noStackTrace --json --watchAll=false",
        reporting_values: "--bail --reporters --coverage --outputFile",
        filters: "-t --testNamePattern --testPathPattern --testPathPatterns --selectProjects",
        filter_switches: "-o --onlyChanged -f --onlyFailures",
        switches: "--ci -i --runInBand -u --updateSnapshot --forceExit --passWithNoTests",
        ..PLAIN
    },
    Runner {
        name: "vitest",
        programs: &["vitest run", "vitest"],
        reporting: "--run --silent --no-color --coverage --no-coverage --watch=false",
        reporting_values: "--bail --reporter --outputFile --silent",
        filters: "-t --testNamePattern --project --exclude --changed",
        switches: "-u --update --passWithNoTests",
        ..PLAIN
    },
    Runner {
        name: "mocha",
        programs: &["mocha"],
        reporting: "-b --bail -c --color --no-color --full-trace --inline-diffs",
        reporting_values: "-R --reporter",
        filters: "-g --grep -f --fgrep",
        filter_switches: "-i --invert",
        switches: "--exit --recursive",
        has_bare_names: true,
        ..PLAIN
    },
    Runner {
        name: "bun test",
        programs: &["bun test"],
        reporting: "--bail --coverage --only-failures --dots",
        reporting_values: "--bail --reporter",
        filters: "-t --test-name-pattern",
        ..PLAIN
    },
    Runner {
        name: "node --test",
        programs: &["node --test"],
        reporting_values: "--test-reporter",
        filters: "--test-name-pattern --test-skip-pattern",
        filter_switches: "--test-only",
        ..PLAIN
    },
    Runner {
        name: "maven",
        programs: &["mvn", "mvnw"],
        operands: Operands::Goals,
        reporting: "-q -B -e -X -ntp -fae -ff -o --quiet --batch-mode --errors --no-transfer-progress --offline clean",
        filters: "-Dtest -pl --projects",
        filter_switches: "-am -DfailIfNoTests -Dsurefire.failIfNoSpecifiedTests",
        switches: "-DskipTests",
        ..PLAIN
    },
    Runner {
        name: "gradle",
        programs: &["gradle", "gradlew"],
        operands: Operands::Goals,
        reporting: "-q -i -s --quiet --info --stacktrace --continue --fail-fast --offline --no-daemon --rerun --rerun-tasks clean cleanTest",
        reporting_values: "--console --warning-mode",
        filters: "--tests",
        ..PLAIN
    },
];

pub fn has(list: &str, word: &str) -> bool {
    !word.is_empty() && list.split(' ').any(|it| it == word)
}

impl Runner {
    /// The runner, the words before it that may change a result, and the words after it.
    pub fn called_by(words: &[String]) -> Option<(&'static Self, Vec<String>, &[String])> {
        const LAUNCHERS: &str = "python python3 -m npx pnpm yarn bunx exec time env";
        const WITH_OPTIONS: &str =
            "uv poetry pipenv pdm hatch pixi conda timeout xvfb-run coverage";
        let name = |word: &'_ String| {
            let file = word.rsplit('/').next().unwrap_or_default();
            let bare = [".exe", ".cmd", ".bat"].iter().find_map(|ending| file.strip_suffix(ending));
            bare.unwrap_or(file).to_owned()
        };
        let first = name(words.first()?);
        let may_launch =
            has(LAUNCHERS, &first) || has(WITH_OPTIONS, &first) || first.starts_with("python");
        (0..if may_launch { words.len() } else { 1 }).find_map(|start| {
            let mut calls =
                RUNNERS.iter().flat_map(|it| it.programs.iter().map(move |call| (it, call)));
            let (runner, call) = calls.find(|(_, call)| {
                let mut given =
                    [name(&words[start])].into_iter().chain(words[start + 1..].iter().cloned());
                call.split(' ').all(|word| given.next().as_deref() == Some(word))
            })?;
            let before = words[..start].iter().skip(if first == "timeout" { 2 } else { 0 });
            let mut launcher: Vec<String> =
                before.filter(|it| !has(LAUNCHERS, it)).cloned().collect();
            // The folder of a program may be that of its environment.
            let program =
                words[start].trim_start_matches("./").trim_start_matches("node_modules/.bin/");
            launcher.extend(program.contains('/').then(|| program.to_owned()));
            Some((runner, launcher, &words[start + call.split(' ').count()..]))
        })
    }

    pub fn runs_tests(&self, configuration: &[String]) -> bool {
        let is_test_goal =
            |goal: &String| goal.rsplit(':').next().is_some_and(|it| has("test verify check", it));
        match self.operands {
            Operands::Goals => configuration.iter().any(is_test_goal),
            _ => !configuration
                .iter()
                .any(|it| has("--no-run --list --collect-only --co --help --version", it)),
        }
    }

    /// Also for several letters behind one dash, as in `-xvv`.
    pub fn is_reporting(&self, argument: &str) -> bool {
        let is_letter = |letter: char| has(self.reporting, &format!("-{letter}"));
        has(self.reporting, argument)
            || argument
                .strip_prefix('-')
                .is_some_and(|it| !it.is_empty() && it.chars().all(is_letter))
    }

    /// The folder itself, with all that is in it, is the empty path.
    pub fn tidy(&self, path: &str) -> String {
        match (path.trim_start_matches("./").trim_end_matches('/'), self.operands) {
            ("...", Operands::Packages) | (".", Operands::Paths) => String::new(),
            ("", Operands::Packages) => ".".into(),
            (path, _) => path.into(),
        }
    }

    pub fn is_within(&self, path: &str, outer: &str) -> bool {
        let outer = match self.operands {
            _ if path == outer => return true,
            Operands::Packages => outer.strip_suffix("/..."),
            _ => Some(outer),
        };
        let rest = outer.and_then(|outer| path.strip_prefix(outer));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':', '.', '[']))
    }
}
