//! The sandbox that uses the host's own tools: bubblewrap, or else Landlock with seccomp.

mod bubblewrap;
#[cfg_attr(not(target_os = "linux"), path = "no_landlock.rs")]
mod landlock;

pub(crate) use landlock::Rules;
#[cfg(target_os = "linux")]
pub(crate) use landlock::scope_sockets;

use crate::stage::Stage;
use crate::{Layout, trusted_program, unavailable};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use xjob_common::sandbox::Method;
use xjob_common::{Home, JobDir, Result};
use xjob_settings::{OsSandbox, Settings};

const LANDLOCK_IS_WEAKER: &str = "Landlock cannot protect .git/hooks, .git/config or .xjob.toml, so it is used only with the setting os_sandbox = \"landlock\"";

pub enum Os {
    Bubblewrap(PathBuf),
    /// With the version of its interface that is used.
    Landlock(u8),
}

impl Os {
    /// The best that works here.
    pub fn find(home: &Home, settings: &Settings, layout: Option<&Layout>) -> Result<Self> {
        let (bubblewrap, landlock) =
            (|| Self::bubblewrap(home, layout), || Self::landlock(settings));
        let found = match settings.os_sandbox() {
            OsSandbox::Bubblewrap => bubblewrap(),
            OsSandbox::Landlock => landlock(),
            OsSandbox::Auto => bubblewrap().or_else(|first| {
                let fallback = landlock().and_then(|os| match layout {
                    Some(layout) if !layout.protected.is_empty() => Err(LANDLOCK_IS_WEAKER.into()),
                    _ => Ok(os),
                });
                fallback.map_err(|second| format!("{first}; and {second}"))
            }),
        };
        found.map_err(|why| unavailable(format!("not run, since no OS sandbox works here: {why}")))
    }

    pub fn bubblewrap(home: &Home, layout: Option<&Layout>) -> Result<Self, String> {
        if !cfg!(target_os = "linux") {
            return Err("bubblewrap needs Linux".into());
        }
        let program = trusted_program("bwrap", layout)
            .ok_or("bwrap is not on PATH, so install the bubblewrap package")?;
        bubblewrap::check(&program, home).map(|()| Self::Bubblewrap(program))
    }

    pub fn landlock(settings: &Settings) -> Result<Self, String> {
        landlock::usable_abi(settings.highest_landlock_abi()).map(Self::Landlock)
    }

    pub fn method(&self) -> Method {
        match self {
            Self::Bubblewrap(_) => Method::Bubblewrap,
            Self::Landlock(_) => Method::Landlock,
        }
    }

    pub(crate) fn wrapper(
        &self,
        layout: &Layout,
        has_network: bool,
        job: Option<&JobDir>,
        cwd: &Path,
    ) -> Result<Vec<OsString>> {
        let files = JobFiles::of(job);
        match self {
            Self::Bubblewrap(program) => {
                let options = bubblewrap::options(layout, has_network, &files, cwd)?;
                let shield = Stage::Shield { bubblewrap_words: 1 + options.len() };
                Ok([shield.words()?, vec![program.into()], options].concat())
            }
            Self::Landlock(abi) => {
                Stage::Landlock(Rules::new(*abi, layout, has_network, files)).words()
            }
        }
    }
}

/// The few things in its own folder that a job's shell needs. They need not exist.
#[derive(Default)]
struct JobFiles {
    read: Vec<PathBuf>,
    written: Vec<PathBuf>,
    temporary: Option<PathBuf>,
}

impl JobFiles {
    fn of(job: Option<&JobDir>) -> Self {
        job.map_or_else(Self::default, |job| Self {
            read: vec![job.script(), job.shell_files()],
            written: vec![job.stages(), job.shell_variables()],
            temporary: Some(job.temporary()),
        })
    }
}
