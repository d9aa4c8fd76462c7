//! A test command, taken apart into what it selects, how it reports, and all that could change a result.

mod runners;

use crate::test_runs::Reach;
use runners::{Operands, Runner};
use std::collections::BTreeSet;
use std::path::Path;
use xjob_policy::syntax::{self, Simple};

/// Programs that only pass on or add to the output.
const PRESENTERS: [&str; 11] =
    ["printf", "tail", "head", "grep", "rg", "tee", "cat", "sed", "echo", "true", "wc"];
/// Programs that change what the commands after them do.
const SETTERS: [&str; 8] = ["cd", "pushd", "export", "unset", "source", ".", "set", "eval"];

/// A package's script may call itself.
const DEEPEST_SCRIPT: u8 = 3;

#[derive(Debug, Default)]
pub struct Invocation {
    calls: Vec<Call>,
    setting: Vec<Vec<String>>,
    /// Any other commands, such as a build.
    others: Vec<Vec<String>>,
    /// Some command may have failed without the whole failing.
    may_hide_failure: bool,
}

/// One call of a test runner.
#[derive(Debug)]
struct Call {
    runner: &'static Runner,
    /// The variables, launchers and options that may change a test's result.
    configuration: Vec<String>,
    /// Files, folders or targets, of which each adds tests.
    paths: BTreeSet<String>,
    /// Each leaves tests out.
    filters: BTreeSet<String>,
    /// The members of a workspace, which a plain run may not include.
    packages: BTreeSet<String>,
}

impl Invocation {
    /// None if the text is not fully understood.
    pub fn of(command: &str, cwd: &Path) -> Option<Self> {
        let mut invocation = Self::default();
        // In Windows's shells a backslash only parts folders, and the rest of a plain call is alike.
        let command = if cfg!(windows) { &command.replace('\\', "/") } else { command };
        invocation.read(command, cwd, &[], 0)?;
        Some(invocation)
    }

    /// `extra` are the words that a package manager adds to its script.
    fn read(&mut self, text: &str, cwd: &Path, extra: &[String], depth: u8) -> Option<()> {
        let script = Some(syntax::parse(text, 0)).filter(|it| it.doubt.is_none())?;
        let mut cwd = cwd.to_owned();
        for (index, command) in script.commands.iter().enumerate() {
            let (variables, mut words) = words_of(command)?;
            words.extend(extra.iter().filter(|_| index + 1 == script.commands.len()).cloned());
            let program = words.first().map_or("set", String::as_str);
            if PRESENTERS.contains(&program) && (command.piped_from.is_some() || program != "sed") {
                continue;
            }
            self.may_hide_failure |= !self.others.is_empty() && command.after.is_none();
            if SETTERS.contains(&program) {
                cwd.extend(words.get(1).filter(|_| program == "cd"));
                self.setting.push([variables, words].concat());
            } else if let Some((text, extra)) =
                package_script(&words, &cwd).filter(|_| depth < DEEPEST_SCRIPT)
            {
                self.setting.extend((!variables.is_empty()).then_some(variables));
                self.read(&text, &cwd, &extra, depth + 1)?;
            } else if let Some(call) = Call::of(&variables, &words) {
                self.calls.push(call);
            } else {
                self.others.push([variables, words].concat());
            }
        }
        Some(())
    }

    pub fn test_calls(&self) -> usize {
        self.calls.iter().filter(|call| call.runner.runs_tests(&call.configuration)).count()
    }

    /// How much of the earlier command's tests this one runs, in the same way.
    pub fn reach(&self, earlier: &Self) -> Reach {
        let has_same_steps = match earlier.calls.is_empty() {
            true => {
                self.calls.is_empty() && self.others == earlier.others && !self.others.is_empty()
            }
            false => earlier.others.iter().all(|it| self.others.contains(it)),
        };
        let each = |test: fn(&Call, &Call) -> bool| {
            earlier.calls.iter().all(|old| self.calls.iter().any(|new| test(new, old)))
        };
        let is_unsure = self.may_hide_failure && !earlier.others.is_empty();
        if self.setting != earlier.setting || !has_same_steps || is_unsure || !each(Call::is_alike)
        {
            Reach::Elsewhere
        } else if each(|new, old| new.is_alike(old) && new.includes(old)) {
            Reach::All
        } else {
            Reach::Part
        }
    }
}

/// Its variables and its words. None if one of them is expanded.
fn words_of(command: &Simple) -> Option<(Vec<String>, Vec<String>)> {
    let variables =
        command.assignments.iter().map(|(name, value)| Some(format!("{name}={}", value.text()?)));
    let is_presenter =
        command.words.first().and_then(|it| it.text()).is_some_and(|it| PRESENTERS.contains(&&*it));
    let words = command.words.iter().map(|word| word.text().or(is_presenter.then(String::new)));
    Some((variables.collect::<Option<_>>()?, words.collect::<Option<_>>()?))
}

/// The text of the script that `npm test` or the like runs, and the words that it is given.
fn package_script(words: &[String], cwd: &Path) -> Option<(String, Vec<String>)> {
    const LARGEST_FILE: u64 = 1 << 20;
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let (name, extra) = match words[..] {
        ["npm" | "pnpm" | "yarn" | "bun", "run", name, ref extra @ ..] => (name, extra),
        ["npm" | "pnpm" | "yarn", name, ref extra @ ..] if name.starts_with("test") => {
            (name, extra)
        }
        _ => return None,
    };
    let path = cwd.join("package.json");
    path.metadata().ok().filter(|it| it.is_file() && it.len() <= LARGEST_FILE)?;
    let text = std::fs::read(path).ok()?;
    let package: serde_json::Value =
        serde_json::from_str(&xjob_text::decode_file(&text).text).ok()?;
    let extra = extra.iter().filter(|it| **it != "--").map(|&it| it.into()).collect();
    Some((package["scripts"][name].as_str()?.to_owned(), extra))
}

impl Call {
    fn of(variables: &[String], words: &[String]) -> Option<Self> {
        let (runner, launcher, arguments) = Runner::called_by(words)?;
        let (paths, filters, packages) = Default::default();
        let configuration = [variables, &launcher].concat();
        let mut call = Self { runner, configuration, paths, filters, packages };
        let mut arguments = arguments.iter().map(String::as_str).peekable();
        let mut options = BTreeSet::new();
        while let Some(argument) = arguments.next() {
            let (name, value) =
                argument.split_once('=').map_or((argument, None), |it| (it.0, Some(it.1)));
            let mut with_value =
                || match value.or_else(|| arguments.next_if(|it| !it.starts_with('-'))) {
                    Some(value) => format!("{name}={value}"),
                    None => name.to_owned(),
                };
            let has = |list: &str| runners::has(list, name);
            let (set, item) = match runner.operands {
                _ if argument == "--" || runner.is_reporting(argument) => continue,
                _ if has(runner.reporting_values) => (&mut BTreeSet::new(), with_value()),
                _ if has(runner.filters) => (&mut call.filters, with_value()),
                _ if has(runner.filter_switches) => (&mut call.filters, argument.into()),
                _ if has(runner.targets) => (&mut call.paths, with_value()),
                _ if has(runner.target_switches) => (&mut call.paths, argument.into()),
                _ if has(runner.packages) => (&mut call.packages, with_value()),
                _ if has(runner.all_packages) => (&mut call.packages, String::new()),
                _ if has(runner.switches) => (&mut options, argument.into()),
                // An option that is not known may take the next word.
                _ if argument.starts_with('-') => (&mut options, with_value()),
                Operands::Goals => (&mut options, argument.into()),
                Operands::Filters => (&mut call.filters, argument.into()),
                Operands::Paths | Operands::Packages => (&mut call.paths, runner.tidy(argument)),
            };
            set.insert(item);
        }
        if runner.operands == Operands::Packages && call.paths.is_empty() {
            call.paths.insert(runner.tidy("."));
        }
        call.configuration.extend(options);
        Some(call)
    }

    fn is_alike(&self, other: &Self) -> bool {
        let shares_tests = || self.has_paths_of(other) || other.has_paths_of(self);
        self.runner.name == other.runner.name
            && self.configuration == other.configuration
            && (!self.runner.has_bare_names || shares_tests())
    }

    fn has_paths_of(&self, other: &Self) -> bool {
        let is_within =
            |path: &String| self.paths.iter().any(|outer| self.runner.is_within(path, outer));
        self.paths.is_empty()
            || self.paths.contains("")
            || !other.paths.is_empty() && other.paths.iter().all(is_within)
    }

    fn includes(&self, earlier: &Self) -> bool {
        let has_packages = self.packages.contains("")
            || self.packages == earlier.packages
            || !earlier.packages.is_empty() && self.packages.is_superset(&earlier.packages);
        self.has_paths_of(earlier)
            && has_packages
            && (self.filters.is_empty() || self.filters == earlier.filters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_reach(expected: Reach, cases: &[(&str, &str)]) {
        let folder = tempfile::tempdir().unwrap();
        let package = r#"{"scripts": {"test": "tsc && vitest run", "loop": "npm run loop"}}"#;
        std::fs::write(folder.path().join("package.json"), format!("\u{feff}{package}\r\n"))
            .unwrap();
        for (earlier, later) in cases {
            let [old, new] =
                [earlier, later].map(|text| Invocation::of(text, folder.path()).unwrap());
            assert_eq!(new.reach(&old), expected, "{earlier}, then {later}");
        }
    }

    #[test]
    fn the_whole_suite_or_the_same_selection_reaches_all() {
        assert_reach(
            Reach::All,
            &[
                ("pytest -xq tests/test_a.py::test_b -k 'c or d'", "python3 -m pytest"),
                ("pytest tests/test_a.py --tb=short 2>&1 | tail -20", "pytest -v ./tests/"),
                ("pytest -k a || true", "timeout 60 pytest -k a -q; echo $?"),
                ("cd api && A=1 uv run pytest a.py", "cd api && A=1 uv run pytest"),
                ("python -m unittest tests.test_a.B", "python -m unittest discover -v"),
                ("cargo test --features x --lib parse -- --nocapture", "cargo test --features x"),
                ("cargo test --release -p a b", "cargo test --workspace --release --no-fail-fast"),
                ("go test -race -run TestA ./cart", "go test -count=1 -race ./..."),
                ("go test -v", "go test ."),
                ("npx vitest run src/a.test.ts -t adds --bail 1", "npm test"),
                ("npm test -- src/a.test.ts", "npm run test"),
                ("mvn -q test -Dtest=CartTest", "mvn -B test"),
                ("./gradlew test --tests Cart", "./gradlew test --continue"),
                ("make test | tail", "make test"),
                ("npx jest a.test.js -t adds --bail", "jest --verbose"),
                ("mocha -g adds -R dot test/a.js", "npx mocha"),
                ("bun test a.test.ts -t adds", "bun test"),
                ("node --test --test-reporter tap a.test.js", "node --test"),
                ("cargo nextest run -E 'test(a)'", "cargo nextest run --no-fail-fast"),
            ],
        );
    }

    #[test]
    fn a_narrower_or_another_selection_reaches_a_part() {
        assert_reach(
            Reach::Part,
            &[
                ("pytest", "pytest tests/test_a.py"),
                ("pytest", "pytest --lf"),
                ("pytest -k a", "pytest -k b"),
                ("pytest tests/test_ab.py", "pytest tests/test_a"),
                ("cargo test", "cargo test --lib"),
                ("mocha", "mocha test/a.js"),
                ("jest", "jest -t adds"),
                ("bun test", "bun test a.test.ts"),
                ("node --test", "node --test --test-name-pattern adds"),
                ("cargo test -p a", "cargo test"),
                ("go test ./...", "go test"),
                ("go test ./a/b", "go test ./a"),
                ("go test ./...", "go test -short ./..."),
            ],
        );
    }

    #[test]
    fn another_configuration_reaches_nothing() {
        assert_reach(
            Reach::Elsewhere,
            &[
                ("go test -race ./...", "go test ./..."),
                ("go test -count=50 ./...", "go test ./..."),
                ("cargo test --features x", "cargo test"),
                ("cargo test --features x", "cargo test --features y"),
                ("cargo test -- --ignored", "cargo test"),
                ("cargo +nightly test", "cargo test"),
                ("pytest --unknown value", "pytest"),
                ("A=1 pytest", "pytest"),
                ("cd a && pytest", "cd b && pytest"),
                ("python3.9 -m pytest", "python3.13 -m pytest"),
                ("ruff check && pytest", "pytest"),
                ("ruff check && pytest", "ruff check; pytest"),
                ("npm test", "npx vitest run"),
                ("npm run loop", "npm test"),
                ("make lint", "make test"),
                ("cat missing", "pytest"),
                ("mvn verify", "mvn test"),
                ("mocha test/a.js", "mocha test/b.js"),
            ],
        );
    }
}
