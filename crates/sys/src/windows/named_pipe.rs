//! Named pipes that are opened for overlapped calls, and so can be used without blocking.

use super::security::{Access, Private};
use super::win32::{self, Event, check, is, raw, wide};
use std::cell::UnsafeCell;
use std::fs::OpenOptions;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, BorrowedHandle, OwnedHandle};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use windows_sys::Win32::Foundation::{
    ERROR_BROKEN_PIPE, ERROR_IO_INCOMPLETE, ERROR_IO_PENDING, ERROR_NO_DATA, ERROR_PIPE_CONNECTED,
    ERROR_PIPE_NOT_CONNECTED, WIN32_ERROR,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX, PIPE_ACCESS_INBOUND,
    PIPE_ACCESS_OUTBOUND, ReadFile, SECURITY_IDENTIFICATION, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{
    ConnectNamedPipe, CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
    PeekNamedPipe,
};
use windows_sys::core::BOOL;

pub const PREFIX: &str = r"\\.\pipe\xjob-";
/// The system takes the memory only while a pipe holds that much.
const CAPACITY: u32 = 256 << 10;
/// Each write has a cost of its own, and a client that is suspended is sent many of one byte.
const CAPACITY_BOTH_WAYS: u32 = 4 << 10;
/// It is copied, so it is bounded.
const LARGEST_WRITE: usize = 64 << 10;
const OTHER_END_HAS_GONE: [WIN32_ERROR; 3] =
    [ERROR_BROKEN_PIPE, ERROR_NO_DATA, ERROR_PIPE_NOT_CONNECTED];

/// Which way the bytes go, for the end that makes the pipe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    Both,
}

/// Nobody can take it beforehand.
pub fn new_name() -> io::Result<String> {
    let random = || getrandom::u64().map_err(|error| io::Error::other(error.to_string()));
    Ok(format!("{PREFIX}{:016x}{:016x}", random()?, random()?))
}

/// Makes an instance for one client. With `is_first`, it fails if the name is in use.
pub fn create(name: &str, way: Direction, is_first: bool, of: &Private) -> io::Result<OwnedHandle> {
    let (access, capacity) = match way {
        Direction::In => (PIPE_ACCESS_INBOUND, CAPACITY),
        Direction::Out => (PIPE_ACCESS_OUTBOUND, CAPACITY),
        Direction::Both => (PIPE_ACCESS_DUPLEX, CAPACITY_BOTH_WAYS),
    };
    let first = if is_first { FILE_FLAG_FIRST_PIPE_INSTANCE } else { 0 };
    // SAFETY: the name ends with a NUL, and the attributes outlive the call.
    unsafe {
        win32::own(CreateNamedPipeW(
            wide(name).as_ptr(),
            access | first | FILE_FLAG_OVERLAPPED,
            PIPE_REJECT_REMOTE_CLIENTS,
            PIPE_UNLIMITED_INSTANCES,
            capacity,
            capacity,
            0,
            of.attributes(),
        ))
    }
}

/// Opens the other end of a pipe that was made for `way`. Its maker cannot then act as this user.
pub fn open(name: &str, way: Direction, is_overlapped: bool) -> io::Result<OwnedHandle> {
    use windows_sys::Win32::Foundation::{GENERIC_READ, GENERIC_WRITE};
    use windows_sys::Win32::Storage::FileSystem::{FILE_READ_ATTRIBUTES, FILE_WRITE_ATTRIBUTES};
    // Programs ask for a stream's state and set its mode, as an anonymous pipe lets them.
    let rights = match way {
        Direction::In => GENERIC_WRITE | FILE_READ_ATTRIBUTES,
        Direction::Out => GENERIC_READ | FILE_WRITE_ATTRIBUTES,
        Direction::Both => GENERIC_READ | GENERIC_WRITE,
    };
    let mut options = OpenOptions::new();
    options.access_mode(rights).security_qos_flags(SECURITY_IDENTIFICATION);
    options.custom_flags(if is_overlapped { FILE_FLAG_OVERLAPPED } else { 0 });
    options.open(name).map(Into::into)
}

/// Anyone may make a pipe with the name of one that has gone.
pub fn check_is_own(pipe: &impl AsHandle) -> io::Result<()> {
    let is_own = Access::of(pipe)?.is_own;
    is_own.then_some(()).ok_or_else(|| io::ErrorKind::ConnectionRefused.into())
}

/// A new pipe's two ends. Other programs expect the second not to be overlapped.
pub fn pair(way: Direction, is_overlapped: bool) -> io::Result<(End, OwnedHandle)> {
    let name = new_name()?;
    let near = create(&name, way, true, &Private::object()?)?;
    Ok((near.into(), open(&name, way, is_overlapped)?))
}

/// How many bytes can be read now. It fails once there are none and the other end has gone.
pub fn peek(pipe: &impl AsHandle) -> io::Result<u32> {
    let (mut waiting, none) = (0, null_mut());
    // SAFETY: it writes only the count, to a live local.
    check(unsafe { PeekNamedPipe(raw(pipe), null_mut(), 0, none, &mut waiting, none) })?;
    Ok(waiting)
}

/// An overlapped call. The system uses its record and its bytes until it is over, so dropping it
/// cancels it and waits for that.
pub struct Operation {
    file: usize,
    record: Box<UnsafeCell<OVERLAPPED>>,
    bytes: Vec<u8>,
    /// Several calls may share one.
    pub event: Arc<Event>,
    is_under_way: bool,
}

// SAFETY: the record's pointers are handles, which any thread may use.
unsafe impl Send for Operation {}

impl Operation {
    /// # Safety
    ///
    /// `file` must stay open for as long as the result lives.
    unsafe fn start(
        file: BorrowedHandle,
        event: Arc<Event>,
        bytes: Vec<u8>,
        call: impl FnOnce(&mut [u8], *mut OVERLAPPED) -> BOOL,
    ) -> io::Result<Self> {
        let record = Box::new(OVERLAPPED { hEvent: raw(&*event), ..OVERLAPPED::default() }.into());
        let file = raw(&file).expose_provenance();
        let mut it = Self { file, record, bytes, event, is_under_way: false };
        match check(call(&mut it.bytes, it.record.get())) {
            Err(error) if !is(&error, &[ERROR_IO_PENDING]) => return Err(error),
            _ => it.is_under_way = true,
        }
        Ok(it)
    }

    /// It is over when the pipe has bytes, or its other end has gone. It takes none of them.
    ///
    /// # Safety
    ///
    /// `pipe` must stay open for as long as the result lives.
    pub unsafe fn await_bytes(pipe: BorrowedHandle, event: Arc<Event>) -> io::Result<Self> {
        // SAFETY: nothing is read, and the record outlives the call.
        unsafe {
            Self::start(pipe, event, vec![0], |none, record| {
                ReadFile(raw(&pipe), none.as_mut_ptr(), 0, null_mut(), record)
            })
        }
    }

    /// How many bytes it has moved, once it is over.
    pub fn outcome(&self, waits: bool) -> Option<io::Result<usize>> {
        let (file, mut moved) = (std::ptr::with_exposed_provenance_mut(self.file), 0);
        // SAFETY: the file is open, and the record is that of a call on it.
        match check(unsafe {
            GetOverlappedResult(file, self.record.get(), &mut moved, waits.into())
        }) {
            Err(error) if is(&error, &[ERROR_IO_INCOMPLETE]) => None,
            result => Some(result.map(|()| moved as usize)),
        }
    }
}

impl Drop for Operation {
    fn drop(&mut self) {
        if self.is_under_way && self.outcome(false).is_none() {
            let file = std::ptr::with_exposed_provenance_mut(self.file);
            // SAFETY: the file is open, and the record is that of a call on it.
            unsafe { CancelIoEx(file, self.record.get()) };
            // A shared event may be set already, so only the record tells.
            while self.outcome(false).is_none() {
                std::thread::yield_now();
            }
        }
    }
}

/// An instance that waits for its client.
pub struct Instance {
    /// It comes first, so that it is over before the pipe closes.
    connecting: Option<Operation>,
    pub connected: Arc<Event>,
    pipe: OwnedHandle,
}

impl Instance {
    pub fn listen(pipe: OwnedHandle) -> io::Result<Self> {
        let connected = Arc::new(Event::new()?);
        // SAFETY: the pipe is kept beside the call, and is dropped after it.
        let started = unsafe {
            Operation::start(pipe.as_handle(), connected.clone(), Vec::new(), |_, record| {
                ConnectNamedPipe(raw(&pipe), record)
            })
        };
        let connecting = match started {
            // The client came first, and may have left again.
            Err(error) if is(&error, &[ERROR_PIPE_CONNECTED, ERROR_NO_DATA]) => None,
            started => Some(started?),
        };
        connecting.is_none().then(|| connected.set());
        Ok(Self { connecting, connected, pipe })
    }

    pub fn into_pipe(self) -> OwnedHandle {
        drop(self.connecting);
        self.pipe
    }
}

/// One end of a pipe.
pub struct End {
    /// It comes first, so that its call is over before the pipe closes.
    sending: Mutex<Sending>,
    pipe: OwnedHandle,
    blocks: AtomicBool,
}

#[derive(Default)]
struct Sending {
    /// A write that found the pipe full.
    held_up: Option<Operation>,
    /// How many bytes have gone without the writer having been told.
    uncounted: usize,
}

impl From<OwnedHandle> for End {
    fn from(pipe: OwnedHandle) -> Self {
        Self { sending: Mutex::default(), pipe, blocks: true.into() }
    }
}

impl From<End> for OwnedHandle {
    fn from(end: End) -> Self {
        drop(end.sending);
        end.pipe
    }
}

impl AsHandle for End {
    fn as_handle(&self) -> BorrowedHandle<'_> {
        self.pipe.as_handle()
    }
}

impl End {
    pub fn stop_blocking(&self) {
        self.blocks.store(false, Ordering::Relaxed);
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        let blocks = self.blocks.load(Ordering::Relaxed).into();
        Ok(Self { blocks, ..self.pipe.try_clone()?.into() })
    }

    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.read_some(buffer) {
            Err(error) if is(&error, &OTHER_END_HAS_GONE) => Ok(0),
            read => read,
        }
    }

    fn read_some(&self, buffer: &mut [u8]) -> io::Result<usize> {
        let (length, pipe) = (buffer.len().min(CAPACITY as usize) as u32, self.as_handle());
        loop {
            if !self.blocks.load(Ordering::Relaxed) && peek(self)? == 0 {
                return Err(io::ErrorKind::WouldBlock.into());
            }
            // SAFETY: the pipe and the buffer outlive the call, which is over when this block is.
            let read = unsafe {
                Operation::start(pipe, Event::new()?.into(), Vec::new(), |_, record| {
                    ReadFile(raw(&pipe), buffer.as_mut_ptr(), length, null_mut(), record)
                })?
                .outcome(true)
            };
            // A write of no bytes ends a read too, and must not pass for the end of the pipe.
            match read.transpose()? {
                Some(read) if read > 0 || length == 0 => return Ok(read),
                _ => {}
            }
        }
    }

    /// Bytes count as written only once they are in the pipe, so that closing it loses none. After
    /// `WouldBlock`, the next write must begin with the same bytes, since those are on their way.
    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        let (mut sending, pipe) = (self.sending(), self.as_handle());
        if sending.uncounted == 0 && !bytes.is_empty() {
            let write = match sending.held_up.take() {
                Some(write) => write,
                None => {
                    let bytes = bytes[..bytes.len().min(LARGEST_WRITE)].to_vec();
                    // SAFETY: the pipe outlives the call, which has its own copy of the bytes.
                    unsafe {
                        Operation::start(pipe, Event::new()?.into(), bytes, |bytes, record| {
                            let length = bytes.len() as u32;
                            WriteFile(raw(&pipe), bytes.as_ptr(), length, null_mut(), record)
                        })?
                    }
                }
            };
            let Some(outcome) = write.outcome(self.blocks.load(Ordering::Relaxed)) else {
                sending.held_up = Some(write);
                return Err(io::ErrorKind::WouldBlock.into());
            };
            sending.uncounted = outcome?;
        }
        let counted = sending.uncounted.min(bytes.len());
        sending.uncounted -= counted;
        Ok(counted)
    }

    /// The event of a write that has found the pipe full.
    pub fn room(&self) -> Option<Arc<Event>> {
        self.sending().held_up.as_ref().map(|write| write.event.clone())
    }

    fn sending(&self) -> MutexGuard<'_, Sending> {
        self.sending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
