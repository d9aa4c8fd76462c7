//! What a job on another machine costs, with the tests' engines on this one.

use crate::Result;
use crate::bench::{self, Bench};
use crate::capture::check_copy;
use crate::corpus::Style;
use crate::race::{Race, verdict};
use std::fs;
use std::io::PipeWriter;
use std::process::Command;
use std::time::{Duration, Instant};

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engines");

/// Its script is no child of this process, which waits for all its children after each lap.
struct Engine<'a> {
    bench: &'a Bench,
    name: &'static str,
    /// The script takes the engine down when this closes.
    line: Option<PipeWriter>,
}

impl<'a> Engine<'a> {
    fn start(bench: &'a Bench, name: &'static str) -> Result<Self> {
        let (reader, writer) = std::io::pipe()?;
        let start =
            format!("exec flock -o {name}.lock '{SCRIPTS}/{name}' up {name} <&3 2>{name}.log");
        let text =
            format!("exec 3<&0; read -r _ < <({start}) || {{ cat {name}.log >&2; exit 1; }}");
        bench::run_and_leave(bench.shell(&text).stdin(reader))?;
        Ok(Self { bench, name, line: Some(writer) })
    }

    fn with_clients(&self, mut command: Command) -> Command {
        let usual = std::env::var("PATH").unwrap_or_default();
        let clients = self.bench.file(self.name).join("bin");
        command.env("PATH", format!("{}:{usual}", clients.display()));
        command
    }

    fn tool(&self, name: &str, arguments: &[&str]) -> Command {
        self.with_clients(self.bench.tool(name, arguments))
    }

    fn shell(&self, text: &str) -> Command {
        self.with_clients(self.bench.shell(text))
    }
}

impl Drop for Engine<'_> {
    fn drop(&mut self) {
        self.line = None;
        drop(bench::run(&mut self.bench.shell(&format!("flock {}.lock true", self.name))));
    }
}

pub fn run_ssh(bench: &Bench) -> Result {
    if bench.peer("ssh", &[]).is_none() {
        return Ok(());
    }
    let engine = Engine::start(bench, "sshd")?;
    std::os::unix::fs::symlink(
        bench.tool("xjob", &[]).get_program(),
        bench.file("sshd/home/bin/xjob"),
    )?;
    let start = |label: &str, target| {
        let mut xrun = engine.tool("xrun", &["--on", "ssh:direct", "true"]);
        let mut ssh = bench.command(&bench.file("sshd/bin/ssh"), &["direct", "true"]);
        Race::new(bench, 41)
            .enter(format!("xrun --on ssh:HOST true{label}"), move || {
                Ok(bench::run(&mut xrun)?.took)
            })
            .enter("ssh HOST true", move || Ok(bench::run(&mut ssh)?.took))
            .target(target)
            .run()
    };
    start("", Some(1.3))?;

    let corpus = bench.file(bench.corpus(Style::Plain)?);
    let cat = format!("cat '{}'", corpus.display());
    let mut xrun = engine.tool("xrun", &["--on", "ssh:direct", "--bg-after", "never", &cat]);
    let mut ssh = engine.shell(&format!("ssh direct \"{cat}\" >copy"));
    Race::new(bench, 7)
        .enter(format!("xrun --on ssh:HOST cat, {}", bench.size()), || {
            let took = bench::run(&mut xrun)?.took;
            check_copy(&corpus, &bench.last_log()?)?;
            bench.forget_jobs()?;
            Ok(took)
        })
        .enter("ssh HOST cat > file", || {
            let took = bench::run(&mut ssh)?.took;
            check_copy(&corpus, &bench.file("copy"))?;
            fs::remove_file(bench.file("copy"))?;
            Ok(took)
        })
        .target(Some(1.3))
        .run()?;

    let share = "echo ControlPath shared >>sshd/ssh_config";
    bench::run_and_leave(&mut engine.shell(&format!("{share}; ssh -fNM direct >&- 2>&-")))?;
    let shared = start(", shared", None);
    bench::run(&mut engine.shell("ssh -O exit direct"))?;
    shared
}

pub fn run_slurm(bench: &Bench) -> Result {
    const JOBS: usize = 100;
    const WATCHED: Duration = Duration::from_secs(30);
    if bench.peer("sbatch", &[]).is_none() {
        return Ok(());
    }
    let engine = Engine::start(bench, "slurm")?;
    for _ in 0..JOBS {
        bench::run_and_leave(&mut engine.tool("xbg", &["--on=slurm", "--on-arg=--hold", "true"]))?;
    }
    let calls = || fs::read_to_string(bench.file("slurm/calls")).map(|it| it.lines().count());
    let (before, began) = (calls()?, Instant::now());
    std::thread::sleep(WATCHED);
    let rate = (calls()? - before) as f64 / began.elapsed().as_secs_f64();
    let listing = bench::run(&mut engine.tool("xcheck", &["--running", "--json"]))?.stdout;
    let took = bench::run(&mut engine.tool("xstop", &["--all"]))?.took;
    if listing.matches("JobHeldUser").count() != JOBS {
        return Err("not every job knew why it was waiting".into());
    }
    println!("  {JOBS} waiting jobs ask {rate:.2} times a second{}", verdict(rate <= 1.0, "1"));
    println!("  stopping them all takes {:.1} s", took.as_secs_f64());
    Ok(())
}
