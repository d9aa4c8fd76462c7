//! Calling Docker or Podman.

use crate::stage::Stage;
use crate::{Layout, trusted_program, unavailable};
use serde::{Deserialize, Serialize};
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use xjob_common::Result;
use xjob_settings::Settings;
use xjob_sys::Ignore;
use xjob_sys::pipe;
use xjob_sys::process::ChildWatch;

const PATIENCE: Duration = Duration::from_secs(60);
const SCRIPT: &str = include_str!("inside.sh");

#[derive(Clone, Serialize, Deserialize)]
pub struct Engine(pub PathBuf);

impl Engine {
    /// Podman comes first, since a Docker client may have no engine behind it.
    pub fn find(settings: &Settings, layout: Option<&Layout>) -> Result<Self> {
        let names =
            settings.container_engine().map_or(vec!["podman", "docker"], |engine| vec![engine]);
        let found = names.iter().find_map(|name| trusted_program(name, layout)).map(Self);
        found.ok_or_else(|| {
            let names = names.join(" or ");
            unavailable(format!(
                "a container needs {names} on PATH; install it outside the project, in a folder that no job in the container can write to"
            ))
        })
    }

    pub fn name(&self) -> String {
        self.0.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn is_podman(&self) -> bool {
        self.name().starts_with("podman")
    }

    pub fn runs(&self, container: &str) -> bool {
        let state =
            self.call(&["container", "inspect", "--format", "{{.State.Running}}", container]);
        state.is_ok_and(|running| running == "true")
    }

    /// Returns what it printed, or what it complained of. Neither may be long.
    pub fn call(&self, arguments: &[impl AsRef<OsStr>]) -> Result<String, String> {
        let call = || -> Result<Result<String, String>> {
            let words = Stage::Detached.words()?;
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).arg(&self.0).args(arguments);
            let ((output, stdout), (errors, stderr)) = (pipe::from_child()?, pipe::from_child()?);
            let mut child = command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn()?;
            if !ChildWatch::new(&child).ends_within(PATIENCE)? {
                child.kill().and_then(|()| child.wait())?;
                return Ok(Err("it did not answer within a minute".into()));
            }
            Ok(match child.wait()?.success() {
                true => Ok(written(output)),
                false => Err(written(errors)),
            })
        };
        call().unwrap_or_else(|error| Err(error.message))
    }
}

/// A daemon that the engine started may keep the pipe open.
fn written(mut pipe: pipe::Reader) -> String {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes).ignore("it ends with an error once the pipe is empty");
    String::from_utf8_lossy(&bytes).trim().to_owned()
}

/// The arguments of `sh` that do one of the script's actions for the processes with this tag.
pub fn script(action: &str, tag: &str) -> Vec<OsString> {
    ["-c", SCRIPT, "xjob", action, tag].map(Into::into).into()
}
