//! `xjob mcp`.

mod approving;
mod client;
mod lifetime;
mod official_clients;
mod tools;
