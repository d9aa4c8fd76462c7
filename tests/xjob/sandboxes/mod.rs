//! Sandboxes: a job behaves in each as on the host, and stays within it.

mod behaviour;
mod boundaries;
mod choosing;
mod containers;
mod explore;
mod worktrees;

use crate::support::{World, skip};
use std::ffi::OsString;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;

const ENGINE_SETTINGS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/container/containers.conf");
const IMAGE: &str = "localhost/xjob-test";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Host,
    Bubblewrap,
    Landlock,
    /// With the oldest interface that xjob accepts.
    OldLandlock,
    Podman,
}

/// A world whose user's settings put every job in one place. Dropping it removes its containers.
struct Sandboxed {
    world: World,
    place: Place,
}

impl Place {
    /// Skips the test if the place does not work on this machine.
    fn world(self) -> Sandboxed {
        let landlock = "sandbox = 'os'\nos_sandbox = 'landlock'\n";
        let has_landlock = "xjob doctor | grep -q 'interface version'";
        let (settings, probe) = match self {
            Self::Host => (String::new(), "true".into()),
            Self::Bubblewrap => (
                "sandbox = 'os'\nos_sandbox = 'bubblewrap'\n".into(),
                "bwrap --unshare-pid --unshare-net --ro-bind / / --proc /proc true".into(),
            ),
            Self::Landlock => (landlock.into(), has_landlock.into()),
            Self::OldLandlock => (format!("{landlock}landlock_abi = 3\n"), has_landlock.into()),
            Self::Podman => (
                format!("sandbox = 'container'\nimage = '{IMAGE}'\ncontainer_idle = '60s'\n"),
                format!("podman image exists {IMAGE}"),
            ),
        };
        let mut world = World::new();
        if self == Self::Podman {
            world.variables.extend(engine_variables());
        }
        let probing = world.spawn(&format!("export XJOB_HOME=~/probe; {probe}")).with_patience();
        if probing.finish().status != 0 {
            skip(&format!("`{probe}` fails"));
        }
        world.write(&world.config, settings);
        Sandboxed { world, place: self }
    }
}

/// A rootless engine keeps its images in the tester's own folders.
fn engine_variables() -> Vec<(&'static str, OsString)> {
    let usual_data = || Some(PathBuf::from(std::env::var_os("HOME")?).join(".local/share").into());
    let variables = [
        ("XJOB_CONTAINER_ENGINE", Some("podman".into())),
        ("CONTAINERS_CONF", Some(ENGINE_SETTINGS.into())),
        ("XDG_DATA_HOME", std::env::var_os("XDG_DATA_HOME").or_else(usual_data)),
        ("XDG_RUNTIME_DIR", std::env::var_os("XDG_RUNTIME_DIR")),
    ];
    variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

impl Sandboxed {
    /// How many of the machine's processes have this word as an argument, in a container or not.
    fn count_processes_with(&self, word: &str) -> usize {
        let table = std::fs::read_dir("/proc").unwrap().flatten();
        let lines = table.flat_map(|process| std::fs::read(process.path().join("cmdline")));
        lines.filter(|line| line.split(|&byte| byte == 0).any(|it| it == word.as_bytes())).count()
    }

    /// A time for `sleep` that no other test uses, by which its process can be found.
    fn long_sleep(&self) -> String {
        let unique = std::os::unix::fs::MetadataExt::ino(&self.root.metadata().unwrap());
        format!("300.{unique}")
    }
}

impl Deref for Sandboxed {
    type Target = World;
    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Sandboxed {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

impl Drop for Sandboxed {
    fn drop(&mut self) {
        if self.place == Place::Podman {
            let clean_up = "unset XJOB_CONFIG; xcheck --all -q | xargs -r xstop --force; xjob gc";
            let _ = self.command("bash").args(["-c", clean_up]).output();
        }
    }
}

/// Makes a test of each of these functions, in a module for each of these places.
macro_rules! in_each_place {
    ([$($module:ident: $place:ident),*] $tests:tt) => {
        $(mod $module {
            crate::sandboxes::in_each_place!($place $tests);
        })*
    };
    ($place:ident [$($test:ident),* $(,)?]) => {
        $(#[test]
        fn $test() {
            super::$test(crate::sandboxes::Place::$place.world());
        })*
    };
}
use in_each_place;
