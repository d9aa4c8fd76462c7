//! Shell syntax, classes and rules: text in, verdict out. It knows nothing of jobs, and runs nothing.
//!
//! `syntax` finds the simple commands in bash, PowerShell or cmd text. `programs` says what each
//! would read, write or run. `analysis` places those on the file system, and `verdict`
//! applies modes and rules.

mod analysis;
mod argument;
mod call;
mod harness_rules;
mod mask;
mod names;
mod places;
mod programs;
mod quoting;
mod remember;
mod rules;
pub mod syntax;
mod verdict;
mod windows_paths;

pub use analysis::{Analysis, Class, Part, only_inspects, only_prints_files, readings};
pub use call::{Call, Command, Elsewhere};
pub use harness_rules::{HarnessRule, Subject, objection};
pub use mask::mask_values;
pub use names::plain_name;
pub use places::Places;
pub use programs::aliases::names_of_cmdlet;
pub use quoting::{Quoting, join, quote};
pub use rules::{Prefix, Rule, Rules};
pub use verdict::{Decision, Mode, Policy, Verdict};
