//! Connections that never block, over named pipes. A file holds a pipe's random name.

use super::named_pipe::{self, Direction, End, Instance};
use super::poll::Awaitable;
use super::security::Private;
use super::win32::{self, is, wide};
use crate::poll::{Pollable, Source, is_due};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::io::OwnedHandle;
use std::path::Path;
use std::time::{Duration, Instant};
use windows_sys::Win32::Foundation::ERROR_PIPE_BUSY;
use windows_sys::Win32::System::Pipes::WaitNamedPipeW;

/// A pipe has no queue of callers, so each waits for the one before it to be accepted.
const LONGEST_TURN: Duration = Duration::from_secs(3);

/// It has one instance of its pipe that has not been accepted yet.
pub struct Listener {
    name: String,
    instance: Instance,
}

/// One end of a connection. Reads and writes never block.
pub struct Stream(End);

impl Listener {
    /// Only this user may connect.
    pub fn at(path: &Path) -> io::Result<Self> {
        let name = named_pipe::new_name()?;
        let pipe = named_pipe::create(&name, Direction::Both, true, &Private::channel()?)?;
        crate::files::open_private(File::options().write(true), path)?
            .write_all(name.as_bytes())?;
        Ok(Self { name, instance: Instance::listen(pipe)? })
    }

    /// For one that another process has made at this path, and passed on.
    pub fn receive(handle: crate::command::Handle, path: &Path) -> io::Result<Self> {
        Ok(Self { name: name_at(path)?, instance: Instance::listen(handle.open())? })
    }

    /// The system has refused other users already.
    pub fn accept(&mut self) -> io::Result<Option<Stream>> {
        let Self { name, instance } = self;
        if !win32::is_signalled(&*instance.connected) {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        // The next instance is made first, or the name could lapse in between.
        let next = named_pipe::create(name, Direction::Both, false, &Private::channel()?)?;
        Ok(Some(std::mem::replace(instance, Instance::listen(next)?).into_pipe().into()))
    }
}

/// A name of any other kind could lead to another machine.
fn name_at(path: &Path) -> io::Result<String> {
    let name = String::from_utf8_lossy(&crate::files::read(path)?).into_owned();
    let is_random = |end: &str| end.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_ours = name.strip_prefix(named_pipe::PREFIX).is_some_and(is_random);
    is_ours.then_some(name).ok_or_else(|| io::ErrorKind::ConnectionRefused.into())
}

impl Pollable for Listener {
    fn source(&self) -> Source<'_> {
        self.instance.connected.source()
    }
}

impl From<Listener> for OwnedHandle {
    fn from(listener: Listener) -> Self {
        listener.instance.into_pipe()
    }
}

impl Stream {
    /// It waits only while another caller is being accepted, and gives up on a suspended listener.
    pub fn connect(path: &Path) -> io::Result<Self> {
        let (name, deadline) = (name_at(path)?, Instant::now() + LONGEST_TURN);
        loop {
            match named_pipe::open(&name, Direction::Both, true) {
                Err(error) if is(&error, &[ERROR_PIPE_BUSY]) && !is_due(Some(deadline)) => {
                    let limit = win32::milliseconds_until(Some(deadline)).max(1);
                    // SAFETY: the name ends with a NUL. The next try tells how it went.
                    unsafe { WaitNamedPipeW(wide(&name).as_ptr(), limit) };
                }
                pipe => {
                    return pipe.and_then(|it| named_pipe::check_is_own(&it).map(|()| it.into()));
                }
            }
        }
    }

    pub fn pair() -> io::Result<(Self, Self)> {
        let (near, far) = named_pipe::pair(Direction::Both, true)?;
        Ok((OwnedHandle::from(near).into(), far.into()))
    }
}

impl From<OwnedHandle> for Stream {
    fn from(pipe: OwnedHandle) -> Self {
        let end = End::from(pipe);
        end.stop_blocking();
        Self(end)
    }
}

impl From<Stream> for OwnedHandle {
    fn from(stream: Stream) -> Self {
        stream.0.into()
    }
}

impl Pollable for Stream {
    fn source(&self) -> Source<'_> {
        Source(Awaitable::Pipe(&self.0))
    }
}

impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for &Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
