//! Landlock for files, and seccomp for the sockets that it does not cover.

use super::JobFiles;
use crate::Layout;
use serde::{Deserialize, Serialize};
use std::io;
use std::path::{Path, PathBuf};
use xjob_sys::Ignore;
use xjob_sys::confinement::{self, Access, Sockets};

/// Before this, any readable file can be truncated.
const LOWEST_ABI: u8 = 3;
const GUARDS_UNIX_SOCKETS: u8 = 9;
/// A job's own terminal is reached as its stdin. Others' must not be reached at all.
const DEVICES: [&str; 7] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/shm"];

#[derive(Serialize, Deserialize)]
pub struct Rules {
    abi: u8,
    has_network: bool,
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
    pub temporary: Option<PathBuf>,
}

pub fn usable_abi(highest: Option<u8>) -> Result<u8, String> {
    let works = |&abi: &u8| confinement::has_landlock(abi);
    let highest = highest.unwrap_or(GUARDS_UNIX_SOCKETS).min(GUARDS_UNIX_SOCKETS);
    (LOWEST_ABI..=highest)
        .rev()
        .find(works)
        .ok_or_else(|| "Landlock needs Linux 6.2 or later, with it enabled".into())
}

/// An abstract socket has no path to hide. Where the kernel cannot do this, the docs say so.
pub fn scope_sockets() {
    confinement::scope_abstract_sockets().ignore("older kernels lack this, and the docs say so");
}

impl Rules {
    pub(super) fn new(abi: u8, layout: &Layout, has_network: bool, files: JobFiles) -> Self {
        let mut readable = files.read;
        readable.extend(layout.mounts.iter().map(|mount| mount.path.clone()));
        let writable = layout
            .writable()
            .cloned()
            .chain(layout.shared_git_data())
            .chain(files.written)
            .chain(files.temporary.clone())
            .collect();
        let hidden = layout.hidden.iter().cloned().chain(["/dev".into()]).collect();
        Self { abi, has_network, readable, writable, hidden, temporary: files.temporary }
    }

    pub fn enforce(&self) -> io::Result<()> {
        self.temporary.iter().try_for_each(|folder| xjob_common::store::create_folder(folder))?;
        confinement::restrict_files(self.abi, self.grants())?;
        confinement::refuse_sockets(&self.refused_sockets())?;
        xjob_sys::process::drop_capabilities()
    }

    fn grants(&self) -> Vec<(PathBuf, Access)> {
        // A rule holds for all below it, so folders can be listed everywhere or not above a hidden one.
        let mut grants = vec![("/".into(), Access::List)];
        let mut readable = Vec::new();
        self.readable
            .iter()
            .map(PathBuf::as_path)
            .chain([Path::new("/")])
            .for_each(|root| self.unhidden(root, &mut readable));
        grants.extend(readable.into_iter().map(|path| (path, Access::Read)));
        let own_terminal =
            std::fs::read_link("/proc/self/fd/0").ok().filter(|path| path.starts_with("/dev/pts"));
        let devices = DEVICES.map(PathBuf::from).into_iter().chain(own_terminal);
        grants
            .extend(self.writable.iter().cloned().chain(devices).map(|path| (path, Access::Write)));
        grants
    }

    /// The fewest paths that cover `path` but nothing hidden below it. Landlock can only allow.
    fn unhidden(&self, path: &Path, found: &mut Vec<PathBuf>) {
        if !self.hidden.iter().any(|hidden| hidden.starts_with(path) && hidden != path) {
            return found.push(path.to_owned());
        }
        for entry in std::fs::read_dir(path).into_iter().flatten().flatten() {
            // A link's target is allowed, or not, in its own place.
            if entry.file_type().is_ok_and(|kind| !kind.is_symlink())
                && !self.hidden.contains(&entry.path())
            {
                self.unhidden(&entry.path(), found);
            }
        }
    }

    fn refused_sockets(&self) -> Vec<Sockets> {
        let unix = (self.abi < GUARDS_UNIX_SOCKETS).then_some(Sockets::Unix);
        unix.into_iter().chain((!self.has_network).then_some(Sockets::Network)).collect()
    }
}
