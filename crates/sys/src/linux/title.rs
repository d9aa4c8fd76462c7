//! The command line that `ps` shows, which the kernel reads from this process's own memory.

use std::ffi::c_char;

unsafe extern "C" {
    /// Both glibc and musl point this at the first argument. The others follow it.
    static program_invocation_name: *mut c_char;
}

/// This process must have one thread, since another might be reading the arguments.
pub(super) fn overwrite_arguments(title: &str) {
    let arguments = std::env::args_os().map(|word| word.into_encoded_bytes());
    let known: Vec<u8> = arguments.flat_map(|word| word.into_iter().chain([0])).collect();
    // SAFETY: the kernel lays the arguments out one after another on the stack, which is writable.
    // Each byte is read only if those before it were the arguments' own.
    unsafe {
        let start = program_invocation_name.cast::<u8>();
        if start.is_null() || known.iter().enumerate().any(|(at, &byte)| *start.add(at) != byte) {
            return;
        }
        start.write_bytes(0, known.len());
        start.copy_from(title.as_ptr(), title.len().min(known.len().saturating_sub(1)));
    }
}
