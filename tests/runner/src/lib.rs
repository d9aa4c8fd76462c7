//! Runs tests as Rust's own runner does, but a test may find that it cannot run on this machine.
//! Rust's runner would count that test as passed. This one counts it as ignored, and says why.
//!
//! A test executable sets `harness = false`, calls [`main`], and begins with
//! `#[macro_use] extern crate xjob_test_runner;`, which replaces `#[test]` in all its modules.

use clap::{ArgAction, CommandFactory, FromArgMatches};
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use std::backtrace::Backtrace;
use std::cell::RefCell;
use std::panic::{catch_unwind, resume_unwind};
use std::process::{Command, ExitCode};

#[doc(hidden)]
pub use inventory;
pub use xjob_test_attribute::test;

#[doc(hidden)]
pub struct Test {
    pub path: &'static str,
    pub is_ignored: bool,
    pub function: fn(),
}

inventory::collect!(Test);

/// It accepts no other attribute than these, so that none can be overlooked.
#[doc(hidden)]
#[macro_export]
macro_rules! register {
    ($(#[doc = $doc:literal])* fn $name:ident() $body:block) => {
        $crate::register!(false, $name, $body);
    };
    ($(#[doc = $doc:literal])* #[ignore $(= $why:literal)?] fn $name:ident() $body:block) => {
        $crate::register!(true, $name, $body);
    };
    ($is_ignored:literal, $name:ident, $body:block) => {
        fn $name() $body
        $crate::inventory::submit!($crate::Test {
            path: concat!(module_path!(), "::", stringify!($name)),
            is_ignored: $is_ignored,
            function: $name,
        });
    };
}

thread_local! {
    /// What to show if this thread's test fails. Other threads have none.
    #[allow(clippy::missing_const_for_thread_local, reason = "it misfires for MinGW")]
    static REPORT: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub fn main() -> ExitCode {
    // The library takes one name filter, and Rust's runner takes several.
    let matches = Arguments::command()
        .mut_arg("filter", |filter| filter.action(ArgAction::Append))
        .mut_arg("nocapture", |flag| flag.alias("no-capture"))
        .get_matches();
    let filters: Vec<&String> = matches.get_many("filter").into_iter().flatten().collect();
    let mut arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let usual_threads = || std::env::var("RUST_TEST_THREADS").ok()?.parse().ok();
    arguments.test_threads = arguments.test_threads.or_else(usual_threads);

    let mut trials: Vec<Trial> = inventory::iter::<Test>().map(Test::trial).collect();
    trials.sort_by(|one, other| one.name().cmp(other.name()));
    if filters.len() > 1 {
        let is_named = |name: &str, filter: &str| match arguments.exact {
            true => name == filter,
            false => name.contains(filter),
        };
        trials.retain(|trial| filters.iter().any(|filter| is_named(trial.name(), filter)));
        arguments.filter = None;
    }
    report_panics_with_their_tests();
    libtest_mimic::run(&arguments, trials).exit_code()
}

fn report_panics_with_their_tests() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if REPORT.with_borrow(Option::is_none) {
            return print(panic);
        }
        note(panic);
        // It is empty unless `RUST_BACKTRACE` is set. Only the test's own frames are of use.
        let backtrace = Backtrace::capture().to_string();
        let frames = backtrace.lines().skip_while(|line| !line.contains("core::panicking"));
        frames.take_while(|line| !line.contains("FnOnce::call_once")).for_each(note);
    }));
}

impl Test {
    fn trial(&self) -> Trial {
        let name = self.path.split_once("::").map_or(self.path, |(_crate, name)| name);
        let (thread, function) = (std::thread::Builder::new().name(name.into()), self.function);
        let on_its_own_thread = move || {
            let outcome = thread.spawn(move || run(function))?.join();
            outcome.unwrap_or_else(|panic| resume_unwind(panic))
        };
        Trial::ignorable_test(name, on_its_own_thread).with_ignored_flag(self.is_ignored)
    }
}

fn run(function: fn()) -> Result<Completion, Failed> {
    REPORT.set(Some(String::new()));
    match catch_unwind(function).map_err(|payload| payload.downcast::<Completion>()) {
        Ok(()) => Ok(Completion::Completed),
        Err(Ok(early_end)) => Ok(*early_end),
        Err(Err(_panic)) => Err(REPORT.take().unwrap_or_default().into()),
    }
}

/// Unwinds, so that the test still cleans up.
fn end(completion: Completion) -> ! {
    resume_unwind(Box::new(completion))
}

/// Keeps a line to show if the test fails. What a test prints is shown at once, even if it passes.
pub fn note(line: impl std::fmt::Display) {
    let line = format!("{line}\n");
    REPORT.with_borrow_mut(|report| report.get_or_insert_default().push_str(&line));
}

/// Ends the test as ignored. Under CI, which must run every test, it fails instead.
#[track_caller]
pub fn skip(reason: &str) -> ! {
    assert!(std::env::var_os("CI").is_none(), "CI must run every test, but {reason}");
    skip_even_in_ci(reason)
}

/// For what CI cannot install, such as being root.
pub fn skip_even_in_ci(reason: &str) -> ! {
    end(Completion::ignored_with(reason))
}

/// Skips the rest of the test unless this program is installed.
#[track_caller]
pub fn needs(program: &str) {
    let is_in = |folder: std::path::PathBuf| folder.join(format!("{program}.exe")).is_file();
    let is_installed = match cfg!(windows) {
        true => std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(is_in),
        false => succeeds(&format!("command -v {program}")),
    };
    if !is_installed {
        skip(&format!("{program} is not installed"));
    }
}

/// Skips the rest of the test unless this shell text succeeds.
#[track_caller]
pub fn needs_that(probe: &str) {
    if !succeeds(probe) {
        skip(&format!("`{probe}` fails"));
    }
}

fn succeeds(probe: &str) -> bool {
    Command::new("/bin/sh").args(["-c", probe]).output().expect("sh runs").status.success()
}

/// Runs the whole test anew as the last arguments of `wrapper`, and ends it as that run ends.
#[track_caller]
pub fn start_again_under(wrapper: &mut Command) -> ! {
    let (program, thread) =
        (std::env::current_exe().expect("it has a path"), std::thread::current());
    wrapper
        .arg(program)
        .args(["--include-ignored", "--color=never", "--exact"])
        .args(thread.name());
    let ran = wrapper.output().expect("the wrapper runs");
    let told = String::from_utf8_lossy(&ran.stdout) + String::from_utf8_lossy(&ran.stderr);
    if let Some(reason) = told.lines().find_map(|line| line.split_once("... ignored (")) {
        skip_even_in_ci(reason.1.strip_suffix(')').unwrap_or(reason.1));
    }
    assert!(ran.status.success() && told.contains(" 1 passed"), "{told}");
    end(Completion::Completed)
}
