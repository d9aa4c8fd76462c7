//! `xjob mcp`.

mod approving;
mod client;
mod harness_rules;
mod lifetime;
mod official_clients;
mod tools;
