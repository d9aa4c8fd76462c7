//! Landlock for files, and seccomp for the sockets that it does not cover.

use super::JobFiles;
use crate::Layout;
use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

/// Before this, any readable file can be truncated.
const LOWEST_ABI: u8 = 3;
const GUARDS_UNIX_SOCKETS: u8 = 9;
/// A job's own terminal is reached as its stdin. Others' must not be reached at all.
const DEVICES: [&str; 7] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/shm"];

type Failure = Box<dyn std::error::Error + Send + Sync>;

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
    let works = |&abi: &u8| ruleset(abi).is_ok();
    let highest = highest.unwrap_or(GUARDS_UNIX_SOCKETS).min(GUARDS_UNIX_SOCKETS);
    (LOWEST_ABI..=highest)
        .rev()
        .find(works)
        .ok_or_else(|| "Landlock needs Linux 6.2 or later, with it enabled".into())
}

/// Landlock skips what the kernel lacks unless it is told to fail.
fn ruleset(abi: u8) -> Result<landlock::RulesetCreated, Failure> {
    let abi = ABI::from(i32::from(abi));
    let rules = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(abi))?;
    let scopes = Scope::from_all(abi);
    Ok(if scopes.is_empty() { rules } else { rules.scope(scopes)? }.create()?)
}

/// An abstract socket has no path to hide. Where the kernel cannot do this, the docs say so.
pub fn scope_sockets() {
    let _ = Ruleset::default()
        .scope(Scope::AbstractUnixSocket)
        .and_then(|rules| rules.create()?.restrict_self());
}

impl Rules {
    pub(super) fn new(abi: u8, layout: &Layout, has_network: bool, files: JobFiles) -> Self {
        let mut readable = files.read;
        readable.extend(layout.mounts.iter().map(|mount| mount.path.clone()));
        let writable = layout
            .writable()
            .cloned()
            .chain(files.written)
            .chain(files.temporary.clone())
            .collect();
        let hidden = layout.hidden.iter().cloned().chain(["/dev".into()]).collect();
        Self { abi, has_network, readable, writable, hidden, temporary: files.temporary }
    }

    pub fn enforce(&self) -> io::Result<()> {
        self.temporary.iter().try_for_each(|folder| xjob_common::store::create_folder(folder))?;
        self.restrict_files().and_then(|()| self.restrict_calls()).map_err(io::Error::other)?;
        xjob_sys::process::drop_capabilities()
    }

    fn restrict_files(&self) -> Result<(), Failure> {
        let abi = ABI::from(i32::from(self.abi));
        let read = AccessFs::from_read(abi) & !AccessFs::ResolveUnix;
        let write = AccessFs::from_all(abi) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
        // A rule holds for all below it, so folders can be listed everywhere or not above a hidden one.
        let mut grants: Vec<(PathBuf, BitFlags<AccessFs>)> =
            vec![("/".into(), AccessFs::ReadDir.into())];
        let mut readable = Vec::new();
        self.readable
            .iter()
            .map(PathBuf::as_path)
            .chain([Path::new("/")])
            .for_each(|root| self.unhidden(root, &mut readable));
        grants.extend(readable.into_iter().map(|path| (path, read)));
        let own_terminal =
            std::fs::read_link("/proc/self/fd/0").ok().filter(|path| path.starts_with("/dev/pts"));
        let devices = DEVICES.map(PathBuf::from).into_iter().chain(own_terminal);
        grants.extend(self.writable.iter().cloned().chain(devices).map(|path| (path, write)));

        let mut rules = ruleset(self.abi)?;
        for (path, access) in grants {
            let access = if path.is_dir() { access } else { access & AccessFs::from_file(abi) };
            if let Ok(opened) = PathFd::new(&path) {
                rules = rules.add_rule(PathBeneath::new(opened, access))?;
            }
        }
        match rules.restrict_self()?.ruleset {
            RulesetStatus::FullyEnforced => Ok(()),
            _ => Err("the kernel did not enforce Landlock's rules".into()),
        }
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

    fn restrict_calls(&self) -> Result<(), Failure> {
        let family = |comparison| {
            SeccompRule::new(vec![SeccompCondition::new(
                0,
                SeccompCmpArgLen::Dword,
                comparison,
                libc::AF_UNIX as u64,
            )?])
        };
        let mut sockets = Vec::new();
        sockets.extend(
            (self.abi < GUARDS_UNIX_SOCKETS).then(|| family(SeccompCmpOp::Eq)).transpose()?,
        );
        sockets.extend((!self.has_network).then(|| family(SeccompCmpOp::Ne)).transpose()?);
        if sockets.is_empty() {
            return Ok(());
        }
        // io_uring can make a socket without the call. x32 has each call under a second number.
        const X32: i64 = 0x4000_0000;
        let calls = [(libc::SYS_socket, sockets), (libc::SYS_io_uring_setup, Vec::new())];
        let calls: BTreeMap<_, _> = calls
            .into_iter()
            .flat_map(|(call, rules)| [(call, rules.clone()), (call | X32, rules)])
            .collect();
        let refusal = SeccompAction::Errno(libc::EACCES.cast_unsigned());
        let filter = SeccompFilter::new(
            calls,
            SeccompAction::Allow,
            refusal,
            std::env::consts::ARCH.try_into()?,
        )?;
        Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
    }
}
