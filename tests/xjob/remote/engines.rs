//! Starting the engines, through the scripts in `tests/engines`.

use crate::support::{needs, needs_root, needs_that, skip_even_in_ci};
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use tempfile::TempDir;

pub const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engines");

/// It takes seconds to start, so the tests share it.
static CLUSTER: Mutex<Option<Running>> = Mutex::new(None);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Ssh,
    Slurm,
    Kube,
}

/// Dropping it takes its engine down.
pub struct Running {
    script: Child,
    folder: TempDir,
}

impl Engine {
    /// Skips the test if the engine cannot run on this machine.
    pub fn start(self, settings: &[&str]) -> Running {
        needs("socat");
        match self {
            Self::Ssh => {
                ["ssh", "/usr/sbin/sshd", "python3"].into_iter().for_each(needs);
                Running::start("sshd", "up", &[])
            }
            Self::Slurm => {
                needs_cgroups();
                ["/usr/bin/sbatch", "/usr/sbin/slurmd", "/usr/sbin/slurmctld"]
                    .into_iter()
                    .for_each(needs);
                Running::start("slurm", "up", &Vec::from_iter(settings.iter().map(OsStr::new)))
            }
            Self::Kube => {
                needs_cgroups();
                ["kubectl", "kubelet", "kube-apiserver", "etcd", "containerd"]
                    .into_iter()
                    .for_each(needs);
                needs_that("test -x /usr/lib/cni/ptp -a -x /bin/busybox");
                let mut cluster = CLUSTER.lock().unwrap_or_else(PoisonError::into_inner);
                let running = cluster.get_or_insert_with(|| Running::start("kube", "up", &[]));
                let folder = running.folder().to_owned();
                drop(cluster);
                Running::start("kube", "join", &[folder.as_ref()])
            }
        }
    }
}

fn needs_cgroups() {
    needs_root();
    if !Path::new("/sys/fs/cgroup/freezer").is_dir() {
        skip_even_in_ci("its engine is set up for cgroups of version 1");
    }
}

pub fn take_cluster_down() {
    CLUSTER.lock().unwrap_or_else(PoisonError::into_inner).take();
}

impl Running {
    fn start(script: &str, verb: &str, arguments: &[&OsStr]) -> Self {
        let folder = tempfile::Builder::new().prefix("xjob-engine-").tempdir().unwrap();
        // `env` undoes a `nohup` around the test run, and the jobs would inherit what that ignores.
        let mut command = Command::new("env");
        command.args(["--default-signal", &format!("{SCRIPTS}/{script}"), verb]);
        command.arg(folder.path()).args(arguments).process_group(0);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        let mut script = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let first = BufReader::new(script.stdout.take().unwrap()).lines().next();
        let running = Self { script, folder };
        assert!(first.is_some_and(|line| line.unwrap() == "ready"), "the engine has not started");
        running
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It closes the script's stdin first.
        let _ = self.script.wait();
    }
}
