//! Non-blocking Unix sockets at paths of any length.

use crate::platform;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use std::fs::Permissions;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

/// The shortest `sun_path` among the supported systems, less its terminator.
const LONGEST_PATH: usize = 103;

pub struct Listener(UnixListener);

/// One end of a connection. Reads and writes never block.
pub struct Stream(UnixStream);

impl Listener {
    /// Only this user may connect.
    pub fn at(path: &Path) -> io::Result<Self> {
        let listener = with_short_path(path, |path| UnixListener::bind(path))?;
        // A socket's mode comes from the umask; there is no way to ask for one.
        std::fs::set_permissions(path, Permissions::from_mode(0o600))?;
        listener.set_nonblocking(true)?;
        Ok(Self(listener))
    }

    /// For one that another process has made at this path, and passed on.
    pub fn receive(handle: crate::command::Handle, _path: &Path) -> io::Result<Self> {
        Ok(handle.open())
    }

    /// `None` for a caller that is neither this user nor root.
    pub fn accept(&mut self) -> io::Result<Option<Stream>> {
        let (stream, _) = self.0.accept()?;
        stream.set_nonblocking(true)?;
        let user = platform::peer_user(&stream)?;
        Ok([0, crate::process::user_id()].contains(&user).then_some(Stream(stream)))
    }
}

impl Stream {
    /// Never blocks, even when the listener is suspended and its queue is full.
    pub fn connect(path: &Path) -> io::Result<Self> {
        with_short_path(path, |path| {
            crate::faults::before_descriptor()?;
            let socket = rustix::net::socket(AddressFamily::UNIX, SocketType::STREAM, None)?;
            rustix::io::fcntl_setfd(&socket, rustix::io::FdFlags::CLOEXEC)?;
            crate::descriptors::set_nonblocking(&socket)?;
            rustix::net::connect(&socket, &SocketAddrUnix::new(path)?)?;
            Ok(socket.into())
        })
    }

    pub fn pair() -> io::Result<(Self, Self)> {
        let (first, second) = UnixStream::pair()?;
        first.set_nonblocking(true)?;
        second.set_nonblocking(true)?;
        Ok((Self(first), Self(second)))
    }
}

// The standard library would use `recv` and `send`, which a sandbox without a network may forbid.
impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(rustix::io::read(&self.0, buffer)?)
    }
}

impl Write for &Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(rustix::io::write(&self.0, bytes)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

macro_rules! is_a_descriptor {
    ($($socket:ty),*) => {$(
        impl AsFd for $socket {
            fn as_fd(&self) -> BorrowedFd<'_> {
                self.0.as_fd()
            }
        }

        impl From<OwnedFd> for $socket {
            fn from(descriptor: OwnedFd) -> Self {
                Self(descriptor.into())
            }
        }

        impl From<$socket> for OwnedFd {
            fn from(socket: $socket) -> Self {
                socket.0.into()
            }
        }
    )*};
}
is_a_descriptor!(Listener, Stream);

fn with_short_path<T>(path: &Path, act: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.as_os_str().len() > LONGEST_PATH => {
            platform::with_folder_alias(folder, |alias| act(&alias.join(name)))
        }
        _ => act(path),
    }
}
