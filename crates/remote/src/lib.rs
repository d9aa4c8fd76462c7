//! Running a job on another machine, through the user's own `ssh`, Slurm commands or `kubectl`.
//!
//! A remote job's supervisor starts `xjob` as its *driver*, which does one attempt:
//!
//! - `driver` has the [`Engine`](driver::Engine) trait, and tries again whenever contact is lost.
//! - `link` is the driver's line to its supervisor, and its one place to wait. It has no threads.
//! - `ssh`, `slurm` and `kube` are the engines. `ssh` also has the far side, which is an xjob.
//! - `wrapper` is the script that stands in for that on the other two.

mod channel;
mod client;
mod driver;
mod kube;
mod link;
mod recovery;
mod slurm;
mod ssh;
mod wrapper;

use driver::Assignment;
use link::Link;
use std::ffi::OsString;
use xjob_common::Result;
use xjob_common::remote::{ATTACH_FLAG, DRIVER_FLAG, RemoteName, Target};
use xjob_common::state::exit_status;
use xjob_common::word::Word;
use xjob_ops::Caller;
use xjob_ops::doctor::{Finding, Health};
use xjob_ops::start::{reattach, remote};
use xjob_sys::process::exit_now;

/// Why an attempt has not started, when a later driver finds nothing of it.
const NEVER_SUBMITTED: &str = "its supervisor was killed before it was submitted; run it again";

/// If these arguments, which follow the program's name, ask for a driver, an attachment or the far
/// side of ssh, this does that work and never returns.
pub fn run_if_called(arguments: &[OsString]) {
    let done = match arguments {
        [flag] if flag == DRIVER_FLAG => driver::run(),
        [flag, folder] if flag == ATTACH_FLAG => reattach(folder.as_ref()),
        [flag, name] if flag == ssh::FAR_FLAG => ssh::far::serve(&name.to_string_lossy()),
        _ => return,
    };
    exit_now(done.map_or_else(
        |error| {
            eprintln!("{error}");
            exit_status::OWN_FAILURE
        },
        |()| 0,
    ))
}

/// Checks that a job of this caller's could run on an engine. It starts none.
pub fn examine(
    caller: &Caller,
    on: &Target,
    folder: Option<&Word>,
    arguments: &[String],
) -> Result<Vec<Finding>> {
    let clients = match remote::find_clients(on.engine) {
        Ok(paths) => Vec::from_iter(paths.iter().map(|path| path.display().to_string())),
        Err(error) => return Ok(vec![finding("client", Err(error.message))]),
    };
    let destination = remote::destination(on, arguments, &caller.settings()?)?;
    let assignment = Assignment::new(caller.home.clone(), destination, RemoteName::new("doctor")?);
    let folder = remote::folder(on.engine, caller.folder()?, folder);
    let mut findings = vec![finding("client", Ok(clients.join(", ")))];
    let examined = driver::engine(assignment).examine(&mut Link::default(), &folder, &mut findings);
    findings.extend(examined.err().map(|trouble| finding("connection", Err(trouble.to_string()))));
    Ok(findings)
}

fn finding(check: &'static str, found: Result<String, String>) -> Finding {
    let (status, detail) = found.map_or_else(|why| (Health::Failure, why), |it| (Health::Ok, it));
    Finding { check, status, detail }
}
