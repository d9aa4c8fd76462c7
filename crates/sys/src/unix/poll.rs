//! Anything that has a descriptor can be waited on.

use crate::poll::{Pollable, Source};
use std::os::fd::{AsFd, BorrowedFd};

pub type Awaitable<'a> = BorrowedFd<'a>;

impl AsFd for Source<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0
    }
}

impl<T: AsFd> Pollable for T {
    fn source(&self) -> Source<'_> {
        Source(self.as_fd())
    }
}
