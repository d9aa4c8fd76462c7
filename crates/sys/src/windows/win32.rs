//! The conventions of Win32 calls: results, handles, wide text, events and time limits.

use crate::Ignore;
use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle};
use std::ptr::null;
use std::time::Instant;
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE, WAIT_OBJECT_0, WIN32_ERROR};
use windows_sys::Win32::System::Threading::{
    CreateEventW, GetCurrentProcess, INFINITE, RegisterWaitForSingleObject, ResetEvent, SetEvent,
    UnregisterWaitEx, WT_EXECUTEDEFAULT, WT_EXECUTEONLYONCE, WaitForSingleObject,
};
use windows_sys::core::BOOL;

pub fn check(has_worked: BOOL) -> io::Result<()> {
    if has_worked == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// For the calls that return their error.
pub fn check_code(code: WIN32_ERROR) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code.cast_signed())) }
}

pub fn is(error: &io::Error, codes: &[WIN32_ERROR]) -> bool {
    error.raw_os_error().is_some_and(|code| codes.contains(&code.cast_unsigned()))
}

/// # Safety
///
/// `handle` must be what a call that opens a handle has just returned.
pub unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the caller has opened it, and nothing else owns it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

pub fn raw(handle: &impl AsHandle) -> HANDLE {
    handle.as_handle().as_raw_handle()
}

pub fn this_process() -> HANDLE {
    // SAFETY: it returns a constant.
    unsafe { GetCurrentProcess() }
}

/// With its terminator.
pub fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

pub fn until_nul(text: &[u16]) -> &[u16] {
    text.split(|&unit| unit == 0).next().unwrap_or_default()
}

/// # Safety
///
/// `text` must lead to text that ends with a NUL, and that outlives the result.
pub unsafe fn terminated<'a>(text: *const u16) -> &'a [u16] {
    // SAFETY: every unit up to the terminator can be read.
    unsafe { std::slice::from_raw_parts(text, (0..).take_while(|&at| *text.add(at) != 0).count()) }
}

/// The size of a record, as the calls take it.
pub const fn size<T>() -> u32 {
    size_of::<T>() as u32
}

/// It is rounded up, so that a wait does not end just before its deadline.
pub fn milliseconds_until(deadline: Option<Instant>) -> u32 {
    deadline.map_or(INFINITE, |at| {
        let left = at.saturating_duration_since(Instant::now()).as_micros().div_ceil(1000);
        left.min((INFINITE - 1).into()) as u32
    })
}

/// Whether an event is set, or a process or a thread has ended, by the deadline.
pub fn is_signalled_by(object: &impl AsHandle, deadline: Option<Instant>) -> bool {
    // SAFETY: the handle is open for the whole call.
    unsafe { WaitForSingleObject(raw(object), milliseconds_until(deadline)) == WAIT_OBJECT_0 }
}

pub fn is_signalled(object: &impl AsHandle) -> bool {
    is_signalled_by(object, Some(Instant::now()))
}

/// It stays set until it is reset.
pub struct Event(pub OwnedHandle);

impl Event {
    pub fn new() -> io::Result<Self> {
        // SAFETY: it takes no memory of ours.
        unsafe { own(CreateEventW(null(), 1, 0, null())) }.map(Self)
    }

    pub fn set(&self) {
        // SAFETY: the handle is an open event's.
        check(unsafe { SetEvent(raw(self)) }).ignore("it fails only for a bad handle");
    }

    pub fn reset(&self) {
        // SAFETY: the handle is an open event's.
        check(unsafe { ResetEvent(raw(self)) }).ignore("it fails only for a bad handle");
    }
}

impl AsHandle for Event {
    fn as_handle(&self) -> BorrowedHandle<'_> {
        self.0.as_handle()
    }
}

/// While it lives, the system's thread pool raises a signal in this process for an object.
pub struct Trigger {
    pub object: OwnedHandle,
    registration: usize,
}

impl Trigger {
    /// Without `repeats` it fires once, as it must for an object that stays signalled.
    pub fn new(object: OwnedHandle, signal: crate::Signal, repeats: bool) -> io::Result<Self> {
        unsafe extern "system" fn fire(signal: *mut std::ffi::c_void, _has_timed_out: bool) {
            super::signals::raise(crate::Signal(signal.addr() as u8));
        }
        let (mut registration, signal) =
            (std::ptr::null_mut(), std::ptr::without_provenance(signal.0.into()));
        let flags = if repeats { WT_EXECUTEDEFAULT } else { WT_EXECUTEONLYONCE };
        // SAFETY: the object stays open until the wait is cancelled, and the context is a number.
        check(unsafe {
            let (object, fire) = (raw(&object), Some(fire as _));
            RegisterWaitForSingleObject(&mut registration, object, fire, signal, INFINITE, flags)
        })?;
        Ok(Self { object, registration: registration.expose_provenance() })
    }
}

impl Drop for Trigger {
    fn drop(&mut self) {
        let registration = std::ptr::with_exposed_provenance_mut(self.registration);
        // SAFETY: it is cancelled once. With this event, the call waits for a running callback.
        unsafe { UnregisterWaitEx(registration, INVALID_HANDLE_VALUE) };
    }
}
