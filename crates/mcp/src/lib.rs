//! The tools over the Model Context Protocol.
//!
//! The `server` only speaks the protocol. It gives each call to a `worker`, which is this program run
//! again, so that a call can be cancelled by a signal and leaves nothing behind in the server. Each worker
//! is started ahead of its call, where there is time for that.

mod arguments;
mod catalogue;
mod exchange;
mod lenience;
mod server;
mod worker;

pub use server::serve;
pub use worker::work;
