//! Real programs on a terminal, and whether they are seen to wait for it.
#![cfg(test)]

#[cfg(target_os = "linux")]
#[macro_use]
extern crate xjob_test_runner;

#[cfg(target_os = "linux")]
mod linux;

fn main() -> std::process::ExitCode {
    xjob_test_runner::main()
}
