//! Measures xjob beside the tools that people use instead. `docs/performance.md` has the method.
//!
//! To add a row, write a module with a `run` function and list it in `ROWS`.

// Its peers and its measurements are those of Unix.
#![cfg_attr(not(unix), no_main)]
#![cfg(unix)]

mod bench;
mod capture;
mod corpus;
mod crowd;
mod digest;
mod growth;
mod idle;
mod kept;
mod masking;
mod mcp;
mod memory;
mod preview;
mod queues;
mod race;
mod reading;
mod remote;
mod sandbox;
mod search;
mod start;
mod turns;
mod verdict;
mod wake;

use bench::Bench;
use clap::Parser;
use clap::builder::PossibleValuesParser;
use std::path::PathBuf;
use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Row = fn(&Bench) -> Result;

const ROWS: &[(&str, Row)] = &[
    ("start", start::run_foreground),
    ("background", start::run_background),
    ("mcp", mcp::run),
    ("verdict", verdict::run),
    ("sandbox", sandbox::run),
    ("wake", wake::run),
    ("capture", capture::run_plain),
    ("capture-shapes", capture::run_shapes),
    ("masking", masking::run),
    ("memory", memory::run),
    ("preview", preview::run),
    ("digest", digest::run),
    ("search", search::run_plain),
    ("search-colour", search::run_coloured),
    ("reading", reading::run),
    ("idle", idle::run),
    ("crowd", crowd::run),
    ("queue", turns::run),
    ("ssh", remote::run_ssh),
    ("slurm", remote::run_slurm),
    ("kept", kept::run),
    ("growth", growth::run),
];

/// Measures xjob beside its peers, taking turns in one run
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench compare --")]
struct Options {
    /// The rows to measure [default: all]
    #[arg(value_parser = PossibleValuesParser::new(ROWS.iter().map(|row| row.0)))]
    rows: Vec<String>,
    /// The size of the log to capture and search, in MiB
    #[arg(long, value_name = "MIB", default_value_t = 1024)]
    #[arg(value_parser = clap::value_parser!(u64).range(4..4096))]
    size: u64,
    /// Timed runs of each command [default: the row's own number]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// The folder of the xjob programs to measure [default: those just built]
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
    /// Where to make the scratch folder, which grows to five times --size
    #[arg(long, value_name = "DIR", default_value = env!("CARGO_TARGET_TMPDIR"))]
    scratch: PathBuf,
    /// Given by `cargo bench`, but not by `cargo test --all-targets`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    // `cargo test` may pass a test filter, which is not a row.
    if !std::env::args_os().any(|argument| argument == "--bench") {
        eprintln!("compare: measures only under `cargo bench`, or with --bench");
        return ExitCode::SUCCESS;
    }
    match measure(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("compare: {error}");
            ExitCode::FAILURE
        }
    }
}

fn measure(options: &Options) -> Result {
    let bench = Bench::new(options)?;
    for (name, run) in ROWS {
        if options.rows.is_empty() || options.rows.iter().any(|chosen| chosen == name) {
            println!("\n{name}");
            let outcome = run(&bench).map_err(|error| format!("{name}: {error}"));
            bench.forget_jobs()?;
            outcome?;
        }
    }
    Ok(())
}
