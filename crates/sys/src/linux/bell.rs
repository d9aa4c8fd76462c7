//! Each reader of a FIFO sees a hang-up for the writers that have come and gone since it opened.

use std::io;
use std::os::fd::OwnedFd;

pub type Ear = OwnedFd;

pub fn listen(fifo: OwnedFd) -> io::Result<Ear> {
    Ok(fifo)
}

pub fn ring(fifo: OwnedFd) {
    drop(fifo);
}
