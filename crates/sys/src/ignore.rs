//! The one way to drop an error.

pub trait Ignore {
    /// `reason` says why no promise depends on this having worked.
    fn ignore(self, reason: &'static str);
}

impl<T, E> Ignore for Result<T, E> {
    fn ignore(self, _reason: &'static str) {}
}
