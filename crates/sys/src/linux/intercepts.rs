//! In test builds, these stand in for the C library's own functions. So a [fault](crate::faults) can
//! strike every such call that the standard library makes, wherever in xjob that is.

use crate::faults::strikes;
use libc::{EAGAIN, EIO, EMFILE, c_char, c_int, c_uint, c_void, off64_t, size_t, ssize_t};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

type Opaque = *mut c_void;

/// Sets `errno`, and gives what the function returns after a failure.
fn fail<T>(error: c_int, result: T) -> T {
    // SAFETY: the C library gives each thread a valid place for it.
    unsafe { *libc::__errno_location() = error };
    result
}

/// A read of a pipe or a socket has no disk under it that could fail.
fn strikes_file(descriptor: c_int) -> bool {
    let mut status = MaybeUninit::<libc::stat>::zeroed();
    // SAFETY: `fstat` writes only to `status`, for which all zeroes is a valid value too.
    let kind = unsafe {
        libc::fstat(descriptor, status.as_mut_ptr());
        status.assume_init().st_mode & libc::S_IFMT
    };
    kind == libc::S_IFREG && strikes("read")
}

macro_rules! intercept {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty, if $is_struck:expr => $failure:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            type Real = unsafe extern "C" fn($($type),*) -> $result;
            static REAL: OnceLock<Real> = OnceLock::new();
            if crate::faults::is_planned() && $is_struck {
                return $failure;
            }
            let name = concat!(stringify!($name), "\0").as_ptr().cast();
            // SAFETY: the C library's function of this name has this signature, and gets the
            // caller's own arguments.
            unsafe {
                let find = || std::mem::transmute::<Opaque, Real>(libc::dlsym(libc::RTLD_NEXT, name));
                REAL.get_or_init(find)($($argument),*)
            }
        }
    )*};
}

intercept! {
    fn read(file: c_int, to: Opaque, size: size_t) -> ssize_t,
        if strikes_file(file) => fail(EIO, -1);
    fn pread64(file: c_int, to: Opaque, size: size_t, at: off64_t) -> ssize_t,
        if strikes_file(file) => fail(EIO, -1);
    fn statx(folder: c_int, path: *const c_char, flags: c_int, mask: c_uint, to: Opaque) -> c_int,
        if !path.is_null() && strikes("read") => fail(EIO, -1);

    fn open64(path: *const c_char, flags: c_int, mode: c_uint) -> c_int,
        if strikes("descriptor") => fail(EMFILE, -1);
    fn opendir(path: *const c_char) -> Opaque,
        if strikes("descriptor") => fail(EMFILE, std::ptr::null_mut());
    fn pipe2(ends: Opaque, flags: c_int) -> c_int,
        if strikes("descriptor") => fail(EMFILE, -1);
    fn socket(family: c_int, kind: c_int, protocol: c_int) -> c_int,
        if strikes("descriptor") => fail(EMFILE, -1);
    fn socketpair(family: c_int, kind: c_int, protocol: c_int, ends: Opaque) -> c_int,
        if strikes("descriptor") => fail(EMFILE, -1);
    fn accept4(listener: c_int, address: Opaque, length: Opaque, flags: c_int) -> c_int,
        if strikes("descriptor") => fail(EMFILE, -1);

    fn fork() -> c_int,
        if strikes("spawn") => fail(EAGAIN, -1);
    fn posix_spawnp(pid: Opaque, file: Opaque, actions: Opaque, options: Opaque, words: Opaque, variables: Opaque) -> c_int,
        if strikes("spawn") => EAGAIN;
    fn pthread_create(thread: Opaque, options: Opaque, start: Opaque, argument: Opaque) -> c_int,
        if strikes("spawn") => EAGAIN;
}
