//! A short path to a folder, where there is no `/proc/self/fd`.

use crate::Ignore;
use std::io;
use std::path::{Path, PathBuf};

/// Calls `act` with a short path that leads to `folder`.
pub fn with_folder_alias<T>(
    folder: &Path,
    act: impl FnOnce(&Path) -> io::Result<T>,
) -> io::Result<T> {
    // `$TMPDIR` is long there. In a sticky folder, no other user can replace the link.
    let unguessable = getrandom::u64().map_err(io::Error::other)?;
    let link = PathBuf::from(format!("/tmp/xjob-{unguessable:016x}"));
    std::os::unix::fs::symlink(std::path::absolute(folder)?, &link)?;
    let outcome = act(&link);
    std::fs::remove_file(link).ignore("the link leads only to a private folder");
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::net::{UnixListener, UnixStream};

    #[test]
    fn a_socket_in_a_deep_folder_is_reached_and_no_link_is_left() {
        let root = tempfile::tempdir().unwrap();
        let deep = root.path().join("d".repeat(200));
        std::fs::create_dir(&deep).unwrap();
        let bind = |alias: &Path| Ok((UnixListener::bind(alias.join("s"))?, alias.to_owned()));
        let (_listener, alias) = with_folder_alias(&deep, bind).unwrap();
        assert!(deep.join("s").exists() && !alias.is_symlink());
        with_folder_alias(&deep, |alias| UnixStream::connect(alias.join("s"))).unwrap();
    }
}
