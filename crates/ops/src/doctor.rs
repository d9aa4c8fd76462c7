//! Checking that this machine and these settings let xjob keep its promises.

use crate::Caller;
use crate::list::{self, ListRequest};
use crate::shell::Shell;
use serde::Serialize;
use std::io;
use std::path::Path;
use xjob_common::state::Status;
use xjob_common::store::{self, Lock};
use xjob_common::units::Size;
use xjob_common::{Error, Home};
use xjob_settings::Settings;
use xjob_supervisor::find_program;
use xjob_sys::files::{are_same, canonical, others_can_write};
use xjob_sys::process::ExitWatch;
use xjob_sys::tree::Process;
use xjob_sys::{Ignore, Pid};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    Warning,
    Failure,
}

#[derive(Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub status: Health,
    pub detail: String,
}

type Verdict = (Health, String);

/// `tools` are the commands that should be found beside this program.
pub fn examine(caller: &Caller, tools: &[&str]) -> Vec<Finding> {
    let failed = |error: Error| (Health::Failure, error.message);
    let home = &caller.home;
    let in_home = |verdict: io::Result<Verdict>| {
        verdict.unwrap_or_else(|error| failed(home.unusable(&error)))
    };
    let checks = [
        ("job directory", in_home(job_directory(home))),
        ("file system", in_home(file_system(home))),
        ("free space", in_home(free_space(home))),
        ("settings", settings(caller).unwrap_or_else(failed)),
        ("shell", shell(caller).unwrap_or_else(failed)),
        ("processes", processes()),
        ("commands", commands(tools)),
        ("jobs", jobs(caller).unwrap_or_else(failed)),
    ];
    let settings = Settings::despite_errors(caller.project_root().ok());
    let sandboxes = (!cfg!(windows)).then(|| crate::sandbox::examine(caller, &settings));
    let sandboxes = sandboxes.into_iter().flatten().map(|(check, found)| {
        (check, found.map_or_else(|why| (Health::Warning, why), |how| (Health::Ok, how)))
    });
    let all = checks.into_iter().chain(sandboxes);
    all.map(|(check, (status, detail))| Finding { check, status, detail }).collect()
}

fn job_directory(home: &Home) -> io::Result<Verdict> {
    home.prepare()?;
    let path = home.path().display();
    let remedy =
        if cfg!(windows) { "set XJOB_HOME to a new folder" } else { "run chmod 700 on it" };
    Ok(match others_can_write(home.path())? {
        false => (Health::Ok, path.to_string()),
        true => (Health::Warning, format!("others can write to {path}; {remedy}")),
    })
}

fn file_system(home: &Home) -> io::Result<Verdict> {
    let path = home.path().join(format!("probe.{}", Pid::current()));
    let probe = || {
        let file = store::create(&path, &[0; 8192])?;
        let excludes = store::try_lock(&file, Lock::Exclusive)?
            && !store::try_lock(&store::open(&path)?, Lock::Shared)?;
        Ok(match (excludes, store::punch_hole(&file, 0..4096)) {
            (false, _) => (Health::Failure, "its locks do not work; set XJOB_HOME to a local disk"),
            (_, Err(_)) => (Health::Warning, "it cannot free the middle of a log at its cap"),
            (_, Ok(())) => (Health::Ok, "locks and sparse files work"),
        })
    };
    let verdict = probe();
    store::remove(&path).ignore("it may never have been made");
    verdict.map(|(health, detail)| (health, detail.to_owned()))
}

fn free_space(home: &Home) -> io::Result<Verdict> {
    let free = home.free_space()?;
    Ok(match free < Size(1 << 30) {
        true => (Health::Warning, format!("only {free}, so long logs will be cut; try `xjob gc`")),
        false => (Health::Ok, free.to_string()),
    })
}

fn settings(caller: &Caller) -> Result<Verdict, Error> {
    let warnings = caller.settings()?.warnings;
    Ok(match warnings.is_empty() {
        true => (Health::Ok, "`xjob config` shows them".into()),
        false => (Health::Warning, warnings.join("; ")),
    })
}

fn shell(caller: &Caller) -> Result<Verdict, Error> {
    let settings = caller.settings().ok();
    let shell = Shell::find(settings.as_ref().and_then(|settings| settings.shell()))?;
    Ok((Health::Ok, shell.path.display().to_string()))
}

fn processes() -> Verdict {
    let (health, detail) = match (Process::find(Pid::current()), ExitWatch::new(Pid::current())) {
        (None, _) => {
            (Health::Failure, "they cannot be listed, so a stop may leave some; mount /proc")
        }
        (_, Err(_)) => (Health::Warning, "--tie needs Linux 5.3 or later"),
        _ => (Health::Ok, "they can be listed and watched"),
    };
    (health, detail.to_owned())
}

fn commands(tools: &[&str]) -> Verdict {
    let own = std::env::current_exe().and_then(|file| canonical(&file)).unwrap_or_default();
    let beside = |tool| own.with_file_name(tool).with_extension(std::env::consts::EXE_EXTENSION);
    let path = std::env::var_os("PATH");
    let problems: Vec<String> = (tools.iter())
        .filter_map(|tool| match find_program(tool.as_ref(), path.as_deref(), Path::new("")) {
            None => Some(format!("{tool} is not on PATH")),
            Some(found) if are_same(&found, &beside(tool)) => None,
            Some(other) => Some(format!("{tool} is {}", other.display())),
        })
        .collect();
    let folder = own.parent().unwrap_or(&own).display();
    if problems.is_empty() {
        return (Health::Ok, format!("all in {folder}"));
    }
    let advice = format!("put {folder} first on PATH, or use `xjob run`, `xjob log` and so on");
    (Health::Warning, format!("{}; {advice}", problems.join(", ")))
}

fn jobs(caller: &Caller) -> Result<Verdict, Error> {
    let survey = crate::survey::Survey::new(caller);
    let listing = list::list(&survey, ListRequest { everywhere: true, ..ListRequest::default() })?;
    let lost = listing.jobs.iter().filter(|job| matches!(job.status(), Status::Lost));
    let mut problems: Vec<String> = (lost.filter(|job| !survey.strays(job).is_empty()))
        .map(|job| format!("job {0} is lost and has processes; `xstop {0}` ends them", job.id()))
        .collect();
    problems.extend(listing.unreadable.into_iter().map(|error| error.message));
    let running = listing.jobs.iter().filter(|job| job.is_running()).count();
    Ok(match problems.is_empty() {
        true => (Health::Ok, format!("{running} running")),
        false => (Health::Warning, problems.join("; ")),
    })
}
