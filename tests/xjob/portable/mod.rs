//! The promises that hold alike on every system. These tests call the programs with no shell
//! between, and their jobs are this test program itself.

pub mod actor;
mod ordering;
mod powershell;
mod running;
mod site;
mod stopping;
mod tools;
#[cfg(windows)]
mod windows;
