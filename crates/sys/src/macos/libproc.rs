//! Safe forms of the calls that describe other processes: libproc's, and `sysctl`.

use crate::Pid;
use libc::{c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr;

// From the kernel's `proc_info.h`, where libc lacks them.
const LIST_THREADS: c_int = 6;
const UNIQUE_IDENTIFIERS: c_int = 17;
pub const VNODE_INFO: c_int = 1;
pub const SOCKET_INFO: c_int = 3;
pub const PIPE_INFO: c_int = 6;
const SOCKET_INFO_LEN: usize = 792;
const ALSO_A_ZOMBIE: u64 = 1;

/// Room for what is started or opened between asking for a list's length and for the list.
const SPARE: usize = 64;

/// The kernel's `proc_uniqidentifierinfo`.
#[repr(C)]
struct Identifiers {
    _program: [u8; 16],
    serial: u64,
    _others: [u64; 4],
}

/// # Safety
///
/// Any bytes must be a valid `T`.
unsafe fn record<T>(pid: Pid, flavour: c_int, argument: u64) -> Option<T> {
    let (mut value, size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as c_int);
    // SAFETY: at most `size` bytes are written, over zeroes, and the caller vouches for any bytes.
    unsafe {
        let len =
            libc::proc_pidinfo(pid.into(), flavour, argument, value.as_mut_ptr().cast(), size);
        (len == size).then(|| value.assume_init())
    }
}

/// Unlike the longer record, it is given for other users' processes too.
pub fn summary(pid: Pid) -> Option<libc::proc_bsdshortinfo> {
    // SAFETY: it holds only integers.
    unsafe { record(pid, libc::PROC_PIDT_SHORTBSDINFO, ALSO_A_ZOMBIE) }
}

/// It rises with each process of a boot, whatever is done to the clock.
pub fn serial_number(pid: Pid) -> Option<u64> {
    // SAFETY: it holds only integers.
    unsafe { record::<Identifiers>(pid, UNIQUE_IDENTIFIERS, ALSO_A_ZOMBIE) }.map(|it| it.serial)
}

pub fn task(pid: Pid) -> Option<libc::proc_taskinfo> {
    // SAFETY: it holds only integers.
    unsafe { record(pid, libc::PROC_PIDTASKINFO, 0) }
}

pub fn first_thread(pid: Pid) -> Option<libc::proc_threadinfo> {
    // SAFETY: both hold only integers.
    unsafe { record(pid, libc::PROC_PIDTHREADINFO, record::<u64>(pid, LIST_THREADS, 0)?) }
}

pub fn all_pids() -> Vec<Pid> {
    // SAFETY: with no buffer, it only counts.
    let count = unsafe { libc::proc_listallpids(ptr::null_mut(), 0) };
    let mut pids = vec![0; length(count) + SPARE];
    // SAFETY: it writes integers, within the size given.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size(&pids)) };
    pids.into_iter().take(length(count)).filter_map(|pid: i32| pid.try_into().ok()).collect()
}

/// The descriptors of a process's sockets.
pub fn sockets(pid: Pid) -> Vec<c_int> {
    let if_socket =
        |[number, kind]: [c_int; 2]| (kind == libc::PROX_FDTYPE_SOCKET).then_some(number);
    descriptors(pid).into_iter().filter_map(if_socket).collect()
}

/// Each descriptor with its type. There are none for a process that cannot be inspected.
pub fn descriptors(pid: Pid) -> Vec<[c_int; 2]> {
    /// A `proc_fdinfo`: a descriptor and its type.
    type Entry = [c_int; 2];
    let list = |buffer: *mut c_void, size| {
        // SAFETY: below, the buffer is null, which only counts, or has room for `size` bytes.
        let len = unsafe { libc::proc_pidinfo(pid.into(), libc::PROC_PIDLISTFDS, 0, buffer, size) };
        length(len) / size_of::<Entry>()
    };
    let mut entries = vec![Entry::default(); list(ptr::null_mut(), 0) + SPARE];
    let count = list(entries.as_mut_ptr().cast(), size(&entries));
    entries.truncate(count);
    entries
}

/// The bytes of a `socket_fdinfo`.
pub fn socket(pid: Pid, descriptor: c_int) -> Option<Vec<u8>> {
    descriptor_info(pid, descriptor, SOCKET_INFO).filter(|bytes| bytes.len() == SOCKET_INFO_LEN)
}

/// The bytes of the record that `flavour` names. It fails for a descriptor of another type.
pub fn descriptor_info(pid: Pid, descriptor: c_int, flavour: c_int) -> Option<Vec<u8>> {
    let mut bytes = vec![0u8; SOCKET_INFO_LEN];
    let (size, buffer) = (size(&bytes), bytes.as_mut_ptr().cast());
    // SAFETY: it writes bytes, within the size given.
    let len = unsafe { libc::proc_pidfdinfo(pid.into(), descriptor, flavour, buffer, size) };
    bytes.truncate(length(len));
    Some(bytes).filter(|bytes| !bytes.is_empty())
}

/// Empty for another user's process.
pub fn arguments(pid: Pid) -> Vec<u8> {
    let most = sysctl(&mut [libc::CTL_KERN, libc::KERN_ARGMAX], size_of::<u32>());
    // Given too little room, the kernel returns the end of the block and not its start.
    let most = most.first_chunk().map_or(0, |&bytes| u32::from_ne_bytes(bytes));
    sysctl(&mut [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.into()], most as usize)
}

fn sysctl(name: &mut [c_int], mut len: usize) -> Vec<u8> {
    let mut bytes = vec![0u8; len];
    let (depth, buffer) = (name.len() as u32, bytes.as_mut_ptr().cast());
    // SAFETY: it reads `depth` integers, and writes at most `len` bytes.
    let status =
        unsafe { libc::sysctl(name.as_mut_ptr(), depth, buffer, &mut len, ptr::null_mut(), 0) };
    bytes.truncate(if status == 0 { len } else { 0 });
    bytes
}

pub fn boot_id() -> Option<String> {
    let mut id: [c_char; 64] = [0; _];
    let (name, mut len) = (c"kern.bootsessionuuid".as_ptr(), id.len());
    // SAFETY: the name ends with a NUL, and at most `len` bytes are written.
    let status =
        unsafe { libc::sysctlbyname(name, id.as_mut_ptr().cast(), &mut len, ptr::null_mut(), 0) };
    (status == 0).then(|| text(&id))
}

/// From a field that ends with a NUL unless it is full.
pub fn text(field: &[c_char]) -> String {
    let bytes = field.iter().map(|&unit| unit as u8).take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()
}

/// A failure is an empty list.
fn length(returned: c_int) -> usize {
    returned.try_into().unwrap_or(0)
}

fn size<T>(buffer: &[T]) -> c_int {
    size_of_val(buffer).try_into().unwrap_or(c_int::MAX)
}
