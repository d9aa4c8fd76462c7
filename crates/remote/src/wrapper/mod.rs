//! The script around a command on Slurm and Kubernetes, where there is `sh` and no xjob.
//!
//! It enters the folder, sets the variables, keeps the timeout and ends what the command leaves behind.
//! It tells of all that by [marks] in the output, which a driver takes out again.

pub mod marks;

use crate::driver::Assignment;
use std::ffi::OsStr;
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;
use xjob_common::remote::NamedSignal;
use xjob_common::remote::protocol::Work;
use xjob_common::units::Delay;
use xjob_ops::start::UNATTENDED;
use xjob_sys::Signal;

const BODY: &str = include_str!("wrapper.sh");
/// Every `sleep` takes this, and it is over thirty years.
const FOR_EVER: Duration = Duration::from_secs(999_999_999);

/// The job's own time limit, if it has one.
pub fn timeout(work: &Work) -> Option<Duration> {
    work.recipe.timeout.and_then(Delay::duration).filter(|limit| !limit.is_zero())
}

/// With a `spool`, the output goes to files in that folder, and otherwise to the script's own stdout.
pub fn script(job: &Assignment, work: &Work, spool: Option<&Path>) -> String {
    let seconds = |time: Option<Duration>| {
        format!("{:.3}", time.map_or(FOR_EVER, |it| it.min(FOR_EVER)).as_secs_f64())
    };
    let flag = |is_set: bool| if is_set { "1" } else { "" }.to_owned();
    let mut script = String::from("#!/bin/sh\nxjob_cr=$(printf '\\r')\n");
    for (name, value) in [
        ("name", job.name.to_string()),
        ("spool", quote(spool.unwrap_or(Path::new("")).as_os_str())),
        ("folder", quote(&work.folder)),
        ("is_split", flag(job.is_split)),
        ("is_server", flag(work.recipe.expect_quiet)),
        ("timeout", seconds(timeout(work))),
        ("grace", seconds(work.recipe.grace.and_then(Delay::duration))),
        ("stop_signal", stop_signal(job).to_string()),
    ] {
        script += &format!("xjob_{name}={value}\n");
    }

    let mut words = work.words.iter().map(|word| quote(word));
    script += &format!("xjob_prepare() {{\nxjob_program={}\n", words.next().unwrap_or_default());
    // The shell is found before a variable can change where to look, as it is on this machine.
    if work.prefers_bash {
        script += "xjob_program=$(command -v bash || command -v sh)\n";
    }
    script.extend(UNATTENDED.map(|(name, value)| format!("export {name}={value}\n")));
    for (name, value) in &work.variables {
        script += &format!("export {}={}\n", quote(name), quote(value));
    }
    script += "[ -e \"$xjob_program\" ] || command -v \"$xjob_program\" >/dev/null\n}\n";
    let arguments: Vec<String> = words.collect();
    script += &format!("xjob_command() {{ exec \"$xjob_program\" {}; }}\n", arguments.join(" "));
    // Kubernetes stores it three times, and has little room.
    let code =
        BODY.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    script.extend(code.flat_map(|line| [line, "\n"]));
    script
}

pub fn stop_signal(job: &Assignment) -> NamedSignal {
    job.stop_signal.unwrap_or(NamedSignal(Signal::TERMINATE))
}

/// The result is UTF-8, which Kubernetes needs, and has no CR, which sbatch refuses.
fn quote(word: &OsStr) -> String {
    let mut quoted = String::from("'");
    for chunk in word.as_encoded_bytes().utf8_chunks() {
        quoted += &chunk.valid().replace('\'', r"'\''").replace('\r', r#"'"$xjob_cr"'"#);
        if !chunk.invalid().is_empty() {
            quoted += r#"'"$(printf '"#;
            chunk.invalid().iter().for_each(|byte| _ = write!(quoted, "\\{byte:o}"));
            quoted += r#"')"'"#;
        }
    }
    quoted + "'"
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn sh_reads_any_bytes_back_from_text_with_no_carriage_return() {
        let word: Vec<u8> = (1..=255).chain(*b"\r\n'$(x)'\xe2\x82\xac\n\n").collect();
        let quoted = quote(&xjob_sys::os_text::from_bytes(word.clone()));
        assert!(!quoted.contains('\r'));
        let text = format!("xjob_cr=$(printf '\\r'); printf %s {quoted}");
        assert_eq!(
            std::process::Command::new("sh").args(["-c", &text]).output().unwrap().stdout,
            word
        );
    }
}
