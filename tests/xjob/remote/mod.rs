//! Jobs on other machines, against a real sshd, a real Slurm and a real Kubernetes.
//!
//! Each test has an sshd or a Slurm of its own, or a namespace in the one cluster. In its snippets,
//! `$ON` is the options that put a job there, and `$PAUSE` is shell text that waits for [`Far::go`].

mod behaviour;
pub mod engines;
mod faults;
mod kube;
mod refusals;
mod slurm;
mod ssh;

use crate::support::{HANG, Ran, Value, World};
use engines::{Engine, Running};
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A world with an engine. The world is dropped first, since it stops its jobs through that.
struct Far {
    world: World,
    engine: Engine,
    running: Running,
}

impl Engine {
    /// Skips the test if the engine cannot run on this machine.
    fn far(self) -> Far {
        self.far_with(&[])
    }

    /// `settings` are lines for Slurm's settings.
    fn far_with(self, settings: &[&str]) -> Far {
        let (running, mut world) = (self.start(settings), World::new());
        let (on, pause) = match self {
            Self::Ssh => ("--on ssh:box", format!("read _ <{}/go", world.project.display())),
            Self::Slurm => ("--on slurm", "read _ <go".into()),
            Self::Kube => (
                "--on kube --image localhost/busybox:1",
                "mkfifo /tmp/go; read _ </tmp/go; rm /tmp/go".into(),
            ),
        };
        if self == Self::Ssh {
            std::fs::create_dir(running.folder().join("home/project")).unwrap();
            let installed = running.folder().join("home/bin/xjob");
            std::os::unix::fs::symlink(World::programs().join("xjob"), installed).unwrap();
        }
        world.variables.extend([
            ("ON", on.into()),
            ("PAUSE", pause.into()),
            ("ENGINE", running.folder().into()),
            // An engine on a busy machine may take longer than an agent's call would wait.
            ("XJOB_BG_AFTER", "never".into()),
            ("XJOB_SLURM_DIR", world.root.join("shared").into()),
        ]);
        (world.path, world.is_patient) = (vec![running.folder().join("bin")], true);
        Far { world, engine: self, running }
    }
}

impl Far {
    /// Lets a job that waits in `$PAUSE` carry on.
    #[track_caller]
    fn go(&self) {
        match self.engine {
            Engine::Kube => {
                let write = "until [ -p /tmp/go ]; do sleep 0.05; done; echo >/tmp/go";
                // The job may end, and take this command with it.
                self.admin(&format!("kubectl exec {} -c command -- sh -c '{write}'", self.pod()));
            }
            _ => self.world.go(),
        }
    }

    /// Runs a snippet whose clients are spared the test's faults.
    #[track_caller]
    fn admin(&self, snippet: &str) -> Ran {
        self.sh(&format!("PATH=$ENGINE/admin:$PATH; {snippet}"))
    }

    #[track_caller]
    fn pod(&self) -> String {
        let mut name = String::new();
        until("there is a pod", || {
            name = self.admin("kubectl get pods -o 'jsonpath={.items[0].metadata.name}'").text();
            !name.is_empty() && !name.contains(' ')
        });
        name
    }

    /// Acts on the connections to the engine: `cut`, `freeze`, `refuse` or `mend`.
    fn relay(&self, verb: &str) {
        self.sh(&format!("{}/relay {verb} $ENGINE", engines::SCRIPTS)).ok();
    }

    fn in_engine(&self, name: &str) -> PathBuf {
        self.running.folder().join(name)
    }

    /// Each call of a client so far.
    fn calls(&self) -> String {
        std::fs::read_to_string(self.in_engine("calls")).unwrap_or_default()
    }

    /// Returns the first report on the job of which this holds.
    #[track_caller]
    fn await_report(&self, job: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let mut report = Value::Null;
        let has_happened = waits_for(|| {
            report = self.report(job);
            holds(&report)
        });
        assert!(has_happened, "gave up waiting for a change in {report:#}");
        report
    }

    #[track_caller]
    fn await_reason(&self, job: &str, text: &str) -> Value {
        self.await_report(job, |it| it["reason"].as_str().is_some_and(|it| it.contains(text)))
    }

    /// Waits for the job's end, and reports on it with all its output.
    #[track_caller]
    fn end_of(&self, job: &str) -> Ran {
        self.sh(&format!("xcheck --json --wait --max-wait 100 {job}"))
    }

    /// A time for `sleep` that no other test uses, by which its process can be found.
    fn long_sleep(&self) -> String {
        format!("300.{}", std::os::unix::fs::MetadataExt::ino(&self.root.metadata().unwrap()))
    }

    /// Whether the machine has a process that sleeps for that long, in a container or not.
    fn has_sleeper(&self) -> bool {
        let (table, time) = (std::fs::read_dir("/proc").unwrap().flatten(), self.long_sleep());
        let mut lines = table.flat_map(|process| std::fs::read(process.path().join("cmdline")));
        lines.any(|line| line.split(|&byte| byte == 0).any(|word| word == time.as_bytes()))
    }

    /// How many jobs the engine has been given, by its own records.
    #[track_caller]
    fn submissions(&self) -> usize {
        self.admin(match self.engine {
            Engine::Ssh => "seq $(wc -c <$ENGINE/home/state/serial)",
            Engine::Slurm => "squeue --noheader --all --states=all",
            Engine::Kube => "kubectl get events --field-selector=reason=SuccessfulCreate -o name",
        })
        .ok()
        .lines()
        .len()
    }

    /// Call it when every job has ended. A supervisor cleans up after it has told of the end.
    #[track_caller]
    fn assert_is_clean(&self) {
        let all_gone = "for lock in $XJOB_HOME/jobs/*/lock; do flock -s $lock true; done";
        self.sh(all_gone).ok();
        self.assert_engine_is_empty();
        self.assert_nothing_is_left();
    }

    #[track_caller]
    fn assert_engine_is_empty(&self) {
        self.admin(match self.engine {
            Engine::Ssh => {
                "find $ENGINE/home/state/{jobs,remote-names} -mindepth 1 ! -path '*/.spare*'"
            }
            Engine::Slurm => {
                "squeue --noheader --states=pending,running; find ~/shared -mindepth 1"
            }
            Engine::Kube => "kubectl get jobs,pods,secrets -o name",
        })
        .prints("");
        assert!(!self.has_sleeper(), "a process is left");
    }
}

impl Drop for Far {
    fn drop(&mut self) {
        // Only then can the world stop its jobs.
        for fault in ["refused", "frozen", "omit"] {
            let _ = std::fs::remove_file(self.in_engine(fault));
        }
    }
}

impl Deref for Far {
    type Target = World;
    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Far {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

/// For a change on an engine, which announces none to a test.
#[track_caller]
fn until(what: &str, has_happened: impl FnMut() -> bool) {
    assert!(waits_for(has_happened), "gave up waiting until {what}");
}

fn waits_for(mut has_happened: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while start.elapsed() < HANG * 8 {
        if has_happened() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    false
}

/// Makes a test of each of these functions, in a module for each engine.
macro_rules! on_each_engine {
    ($tests:tt) => {
        crate::remote::on_each_engine!(ssh Ssh $tests);
        crate::remote::on_each_engine!(slurm Slurm $tests);
        crate::remote::on_each_engine!(kube Kube $tests);
    };
    ($module:ident $engine:ident [$($test:ident),* $(,)?]) => {
        mod $module {
            $(#[test]
            fn $test() {
                super::$test(crate::remote::Engine::$engine.far());
            })*
        }
    };
}
use on_each_engine;
