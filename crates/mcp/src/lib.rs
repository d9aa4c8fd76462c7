//! The tools over the Model Context Protocol.
//!
//! Starting a job forks, which a process with threads must not do. So the `server` only speaks the
//! protocol, and gives each call to a `worker`: this program run again, with one thread.

mod arguments;
mod catalogue;
mod exchange;
mod server;
mod worker;

pub use server::serve;
pub use worker::work;

use xjob_ops::Report;
use xjob_ops::gate::requests::Question;

/// The words that the other tools use too.
#[derive(Clone, Copy)]
pub struct Wording {
    pub state: fn(&Report) -> String,
    pub cause_of_waking: fn(&Report) -> Option<String>,
    pub question: fn(&Question) -> Vec<String>,
}
