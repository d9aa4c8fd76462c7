//! Non-blocking Unix sockets at paths of any length.

use crate::platform;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

/// The shortest `sun_path` among the supported systems, less its terminator.
const LONGEST_PATH: usize = 103;

pub fn listen(path: &Path) -> io::Result<UnixListener> {
    let listener = with_short_path(path, |path| UnixListener::bind(path))?;
    // A socket's mode comes from the umask; there is no way to ask for one.
    std::fs::set_permissions(path, Permissions::from_mode(0o600))?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

/// Never blocks, even when the listener is suspended and its queue is full.
pub fn connect(path: &Path) -> io::Result<UnixStream> {
    with_short_path(path, |path| {
        let socket = rustix::net::socket(AddressFamily::UNIX, SocketType::STREAM, None)?;
        rustix::io::fcntl_setfd(&socket, rustix::io::FdFlags::CLOEXEC)?;
        crate::descriptors::set_nonblocking(&socket)?;
        rustix::net::connect(&socket, &SocketAddrUnix::new(path)?)?;
        Ok(socket.into())
    })
}

/// Whether the other end runs as this user, or as root.
pub fn peer_is_trusted(stream: &UnixStream) -> bool {
    platform::peer_user(stream).is_ok_and(|user| user == 0 || user == crate::process::user_id())
}

fn with_short_path<T>(path: &Path, act: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.as_os_str().len() > LONGEST_PATH => {
            platform::with_folder_alias(folder, |alias| act(&alias.join(name)))
        }
        _ => act(path),
    }
}
