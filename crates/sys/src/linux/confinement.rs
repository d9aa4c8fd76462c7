//! What a process calls to confine itself: Landlock for files, and seccomp for sockets. Each
//! restriction also holds for its descendants, and cannot be undone.
//!
//! [`Handover`] carries data through the program that builds a sandbox.

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetStatus, Scope,
};
use rustix::fs::{MemfdFlags, memfd_create};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{FromRawFd, IntoRawFd, RawFd};
use std::path::PathBuf;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// What may be done to a path and to everything below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Listing folders, without reading their files.
    List,
    /// Reading and executing, without connecting to sockets.
    Read,
    /// Everything except making devices.
    Write,
}

impl Access {
    fn rights(self, abi: ABI) -> BitFlags<AccessFs> {
        match self {
            Self::List => AccessFs::ReadDir.into(),
            Self::Read => AccessFs::from_read(abi) & !AccessFs::ResolveUnix,
            Self::Write => AccessFs::from_all(abi) & !(AccessFs::MakeChar | AccessFs::MakeBlock),
        }
    }
}

/// Whether the kernel has all of this version of Landlock's interface.
pub fn has_landlock(abi: u8) -> bool {
    ruleset(ABI::from(i32::from(abi))).is_ok()
}

/// Refuses all file access except `grants`. A path that cannot be opened grants nothing.
pub fn restrict_files(
    abi: u8,
    grants: impl IntoIterator<Item = (PathBuf, Access)>,
) -> io::Result<()> {
    let abi = ABI::from(i32::from(abi));
    let mut rules = ruleset(abi).map_err(io::Error::other)?;
    for (path, access) in grants {
        let rights = access.rights(abi);
        let rights = if path.is_dir() { rights } else { rights & AccessFs::from_file(abi) };
        if let Ok(opened) = PathFd::new(&path) {
            rules = rules.add_rule(PathBeneath::new(opened, rights)).map_err(io::Error::other)?;
        }
    }
    match rules.restrict_self().map_err(io::Error::other)?.ruleset {
        RulesetStatus::FullyEnforced => Ok(()),
        _ => Err(io::Error::other("the kernel did not enforce Landlock's rules")),
    }
}

/// Landlock skips what the kernel lacks unless it is told to fail.
fn ruleset(abi: ABI) -> Result<RulesetCreated, landlock::RulesetError> {
    let rules = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(abi))?;
    let scopes = Scope::from_all(abi);
    if scopes.is_empty() { rules } else { rules.scope(scopes)? }.create()
}

/// Refuses connections to abstract sockets that were made outside. On a kernel that cannot do
/// this, it does nothing and succeeds.
pub fn scope_abstract_sockets() -> io::Result<()> {
    Ruleset::default()
        .scope(Scope::AbstractUnixSocket)
        .and_then(|rules| rules.create()?.restrict_self())
        .map(drop)
        .map_err(io::Error::other)
}

/// A kind of socket that a process can be stopped from making.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sockets {
    Unix,
    /// Every family except Unix sockets.
    Network,
}

/// Makes the creation of these kinds of socket fail with "permission denied".
pub fn refuse_sockets(kinds: &[Sockets]) -> io::Result<()> {
    // A call with no rules would be refused whatever its arguments.
    if kinds.is_empty() {
        return Ok(());
    }
    let filter = socket_filter(kinds).map_err(io::Error::other)?;
    seccompiler::apply_filter(&filter).map_err(io::Error::other)
}

fn socket_filter(kinds: &[Sockets]) -> Result<BpfProgram, Failure> {
    let rule = |kind: &Sockets| {
        let comparison = match kind {
            Sockets::Unix => SeccompCmpOp::Eq,
            Sockets::Network => SeccompCmpOp::Ne,
        };
        let family = libc::AF_UNIX as u64;
        SeccompRule::new(vec![SeccompCondition::new(
            0,
            SeccompCmpArgLen::Dword,
            comparison,
            family,
        )?])
    };
    let sockets = kinds.iter().map(rule).collect::<Result<Vec<_>, _>>()?;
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
    Ok(filter.try_into()?)
}

/// Names a file in memory that a process leaves open for the program that replaces it. The file has
/// no path, and no limit on its size as an argument has.
#[derive(Debug, Serialize, Deserialize)]
pub struct Handover(RawFd);

impl Handover {
    /// Every program that this process starts from now on inherits the file.
    pub fn new(bytes: &[u8]) -> io::Result<Self> {
        let mut file = File::from(memfd_create(c"xjob", MemfdFlags::empty())?);
        file.write_all(bytes)?;
        file.rewind()?;
        Ok(Self(file.into_raw_fd()))
    }

    /// Reads the file and closes it, so that no later program inherits it.
    pub fn take(self) -> io::Result<Vec<u8>> {
        // SAFETY: asking for a descriptor's flags is harmless, whatever its number.
        if self.0 <= 2 || unsafe { libc::fcntl(self.0, libc::F_GETFD) } != 0 {
            return Err(io::Error::other("an inherited file is missing"));
        }
        // SAFETY: the descriptor is open and is not a standard stream. No Rust value owns it, since
        // everything else that this program opens is close-on-exec.
        let mut file = unsafe { File::from_raw_fd(self.0) };
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map(|_| bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::fd::AsRawFd;

    #[test]
    fn a_handover_gives_back_its_bytes() {
        let bytes = b"word\0".repeat(100_000);
        assert_eq!(Handover::new(&bytes).unwrap().take().unwrap(), bytes);
    }

    #[test]
    fn a_handover_takes_no_descriptor_that_something_else_owns() {
        let own = File::open("/dev/null").unwrap();
        for descriptor in [-1, 0, 2, own.as_raw_fd(), RawFd::MAX] {
            assert!(Handover(descriptor).take().is_err(), "{descriptor}");
        }
    }
}
