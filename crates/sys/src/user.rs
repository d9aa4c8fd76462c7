//! Finding the user's home.

use std::path::PathBuf;

/// Call it before anything else that may ask the system about the user.
pub fn prepare_lookup() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    keep_to_files_if_static();
}

#[allow(clippy::disallowed_methods)]
pub fn home() -> Option<PathBuf> {
    prepare_lookup();
    std::env::home_dir()
}

/// With no `HOME`, glibc would load a library for each source of users, and that crashes a static program.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn keep_to_files_if_static() {
    use std::ffi::{c_char, c_int};
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, sources: *const c_char) -> c_int;
    }
    static ONCE: std::sync::Once = std::sync::Once::new();
    if std::env::var_os("HOME").is_none_or(|home| home.is_empty()) {
        // SAFETY: the strings end in NUL, and no lookup is under way, since each comes after this.
        ONCE.call_once(|| unsafe {
            // Only a program with no loader has no address for one.
            if libc::getauxval(libc::AT_BASE) == 0 {
                __nss_configure_lookup(c"passwd".as_ptr(), c"files".as_ptr());
            }
        });
    }
}
