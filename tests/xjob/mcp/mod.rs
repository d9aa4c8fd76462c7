//! `xjob mcp`.

mod approving;
pub mod client;
mod harness_rules;
mod lifetime;
mod official_clients;
mod real_clients;
mod stacks;
mod tools;
