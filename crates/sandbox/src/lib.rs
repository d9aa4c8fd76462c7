//! A confinement in, a confined command out.
//!
//! A sandbox is a *wrapper*: words that go before a command. They run this same program again, in
//! a [`stage`] that sets the sandbox up, so the supervisor stays outside and knows little of it.

mod caches;
pub mod container;
mod layout;
pub mod os;
pub mod stage;

pub use layout::{CREDENTIALS, Layout};

use std::ffi::OsString;
use std::path::PathBuf;
use xjob_common::sandbox::Confinement;
use xjob_common::{Error, ErrorKind, JobDir, Result};

/// A job's own variables carry this prefix until they are inside, so that one such as
/// `LD_PRELOAD` cannot act on the programs that build the sandbox.
pub const INSIDE_PREFIX: &str = "XJOB_INSIDE_";
/// Set for the job's own command, and not for its probes.
pub const MAIN_VARIABLE: &str = "XJOB_IS_MAIN";

/// One that has been checked to work here.
pub struct Sandbox {
    pub confinement: Confinement,
    pub layout: Layout,
    pub means: Means,
}

pub enum Means {
    Os(os::Os),
    Container(container::Container),
}

/// How the wrapped command's streams are connected.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Streams {
    Merged,
    Split,
    Pty,
}

impl Sandbox {
    /// The job's folder is absent for a command that is no job.
    pub fn wrapper(
        &self,
        job: Option<&JobDir>,
        cwd: &std::path::Path,
        streams: Streams,
    ) -> Result<Vec<OsString>> {
        match &self.means {
            Means::Os(os) => os.wrapper(&self.layout, self.confinement.has_network, job, cwd),
            Means::Container(container) => {
                container.wrapper(&self.layout, job.map(|job| job.id), cwd, streams)
            }
        }
    }
}

pub(crate) fn unavailable(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::NoSandbox, message)
}

/// A program on the caller's `PATH`, from no folder that a confined command could write to.
pub(crate) fn trusted_program(name: &str, layout: Option<&Layout>) -> Option<PathBuf> {
    let is_trusted = |file: &PathBuf| {
        let is_writable = |real: PathBuf| {
            layout.is_some_and(|layout| {
                layout.could_be_written(&real) || layout.could_be_written(file)
            })
        };
        file.is_absolute()
            && xjob_sys::files::is_executable(file)
            && !file.canonicalize().is_ok_and(is_writable)
    };
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(is_trusted)
}
