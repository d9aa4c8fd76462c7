//! A queue with one slot: how fast jobs pass through it, and what a job costs while it waits.

use crate::Result;
use crate::bench::{self, Bench};
use crate::idle;
use crate::queues::Queue;
use crate::race::{Race, verdict};
use std::collections::BTreeSet;
use std::fs::File;
use std::process::Command;
use std::time::{Duration, Instant};

const JOBS: usize = 1000;
/// tsp holds a caller up once it has about 1,000.
const BACKLOG: usize = 900;
/// pueue starts about three jobs a second.
const JOBS_FOR_PUEUE: usize = 30;
const WAITING_JOBS: usize = 50;
const WATCHED: Duration = Duration::from_secs(20);
/// Long enough for a job to start and block.
const SETTLING: Duration = Duration::from_millis(30);

/// xjob's queue, or a peer's.
#[derive(Clone, Copy)]
struct Line<'a> {
    bench: &'a Bench,
    peer: Option<&'a Queue<'a>>,
}

impl Line<'_> {
    fn name(self) -> &'static str {
        self.peer.map_or("xbg --queue", |queue| queue.name)
    }

    /// Returns the job's id.
    fn add(self, words: &[&str]) -> Result<String> {
        let own = || self.bench.tool("xbg", &[&["--queue", "q", "--argv"], words].concat());
        let mut command: Command = self.peer.map_or_else(own, |queue| queue.add(words));
        Ok(bench::run_and_leave(&mut command)?.stdout.trim_end().into())
    }

    fn wait(self, id: &str) -> Result {
        let verb = if self.name() == "pueue" { "wait" } else { "-w" };
        let own = || self.bench.tool("xcheck", &["--wait", id]);
        bench::run_and_leave(&mut self.peer.map_or_else(own, |it| it.command(&[verb, id])))
            .map(drop)
    }

    /// From the first call until the last job has ended. With `is_held`, all wait until the last is added.
    fn pass(self, jobs: usize, is_held: bool) -> Result<Duration> {
        is_held.then(|| self.add(&["cat", "first"])).transpose()?;
        let started = Instant::now();
        let ids = (0..jobs).map(|_| self.add(&["true"])).collect::<Result<Vec<_>>>()?;
        is_held.then(|| File::options().write(true).open(self.bench.file("first"))).transpose()?;
        self.wait(ids.last().ok_or("no job was added")?)?;
        let took = started.elapsed();
        // The jobs' files stay. On ext4, deleting many would slow the next lap's.
        match self.peer {
            None => bench::run(&mut self.bench.tool("xcheck", &["--green"])).map(|_| took),
            Some(queue) => queue.forget_jobs().map(|()| took),
        }
    }

    /// From the end of one job's input until the next job's program has opened its own.
    fn hand_over(self) -> Result<Duration> {
        let open = |name| File::options().write(true).open(self.bench.file(name));
        let (_, next) = (self.add(&["cat", "first"])?, self.add(&["cat", "next"])?);
        let first = open("first")?;
        std::thread::sleep(SETTLING);
        let started = Instant::now();
        drop(first);
        let took = open("next").map(|_| started.elapsed())?;
        self.wait(&next).map(|()| took)
    }
}

pub fn run(bench: &Bench) -> Result {
    ["first", "next"].into_iter().try_for_each(|name| bench.make_fifo(name))?;
    let mut queues = Queue::with_slots(bench, 1)?;
    queues.sort_by_key(|queue| queue.name != "tsp");
    let peers = queues.iter().map(|queue| Line { bench, peer: Some(queue) });
    let (slow, quick): (Vec<_>, Vec<_>) = peers.partition(|line| line.name() == "pueue");
    let own = Line { bench, peer: None };
    let race = |rounds, what: &str, lap: &dyn Fn(Line) -> Result<Duration>, most: Most| {
        let lines = [own].into_iter().chain(quick.iter().copied());
        let race = lines.fold(Race::new(bench, rounds), |race, line| {
            race.enter(format!("{}, {what}", line.name()), move || lap(line))
        });
        match most {
            Most::TimesTsp(ratio) => race.target(Some(ratio)).run(),
            Most::Milliseconds(median) => race.most_ms(median, None).run(),
        }
    };
    race(5, &format!("{JOBS} jobs"), &|line| line.pass(JOBS, false), Most::TimesTsp(2.0))?;
    race(3, &format!("a backlog of {BACKLOG}"), &|it| it.pass(BACKLOG, true), Most::TimesTsp(2.0))?;
    race(101, "to the next job", &|line| line.hand_over(), Most::Milliseconds(3.0))?;
    for line in slow {
        let jobs = format!("{}, {JOBS_FOR_PUEUE} jobs", line.name());
        Race::new(bench, 1).enter(jobs, || line.pass(JOBS_FOR_PUEUE, false)).run()?;
        Race::new(bench, 3)
            .enter(format!("{}, to the next job", line.name()), || line.hand_over())
            .run()?;
    }
    waiting_cost(bench)
}

#[derive(Clone, Copy)]
enum Most {
    TimesTsp(f64),
    Milliseconds(f64),
}

/// Needs Linux.
fn waiting_cost(bench: &Bench) -> Result {
    let start = |flags: &[&str]| -> Result<String> {
        let mut xbg = bench.tool("xbg", &[flags, &["--json", "sleep", "600"]].concat());
        let report: serde_json::Value =
            serde_json::from_str(&bench::run_and_leave(&mut xbg)?.stdout)?;
        Ok(report["supervisor_pid"].to_string())
    };
    start(&["--queue", "q"])?;
    let many = |flags| (0..WAITING_JOBS).map(|_| start(flags)).collect::<Result<BTreeSet<_>>>();
    let kinds = [many(&[])?, many(&["--queue", "q"])?];
    std::thread::sleep(SETTLING);
    let before = idle::sum(&kinds[1], "schedstat", "")?;
    std::thread::sleep(WATCHED);
    let busy_ns = idle::sum(&kinds[1], "schedstat", "")? - before;
    let [idle, pending] = kinds.map(|pids| idle::sum(&pids, "smaps_rollup", "Pss:"));
    let [idle, pending] = [idle?, pending?].map(|kib| kib / WAITING_JOBS as f64);
    let judged = verdict(pending <= idle && busy_ns == 0.0, "no more memory, and no time");
    println!("  {:44} {idle:7.0} KiB PSS", "an idle job");
    println!(
        "  {:44} {pending:7.0} KiB PSS, and {busy_ns} ns of a core in all{judged}",
        "a pending job"
    );
    bench::run(&mut bench.tool("xstop", &["--all"])).map(drop)
}
