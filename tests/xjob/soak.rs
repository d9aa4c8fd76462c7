//! Callers race one another with random calls. `SOAK_SECONDS` makes it long, and `SOAK_SEED` varies it.

use crate::support::{Ran, Value, World, eventually, seq};
use rustix::process::{Pid, Signal, kill_process};
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const CALLERS: u64 = 4;
const FEWEST_CALLS: u32 = 80;
/// Beyond this many unstopped jobs, a caller stops the oldest instead of starting another.
const MOST_JOBS: usize = 24;

const NUMBERS: &str = "seq 20000; exit 3";
/// It fails if it has a descriptor that its caller had not.
const DESCRIPTORS: &str = "test $(ls /proc/self/fd | wc -l) -le $OPEN";
const STARTS: [(&str, &str); 12] = [
    ("xrun", NUMBERS),
    ("xbg --split", NUMBERS),
    ("xbg", DESCRIPTORS),
    ("xrun", DESCRIPTORS),
    ("xbg --wake ready", "setsid sleep 300 & echo ready; sleep 300"),
    ("xbg --grace 10ms", "trap \"\" TERM; sleep 300"),
    ("xbg --stdin open", "cat"),
    ("xbg --tty", "cat"),
    ("xrun --timeout 30ms", "sleep 300"),
    ("xrun", "sleep 300 & exit 3"),
    ("xrun --bg-after 20ms", "xbg sleep 300; sleep 300"),
    ("xbg --name web --replace", "while echo tick; do sleep 0.01; done"),
];

struct Soak {
    world: World,
    /// It outlives the soak, and every kind of client calls on it.
    anchor: String,
    unstopped: Mutex<Vec<String>>,
    ends: Mutex<HashMap<String, [Value; 3]>>,
    counts: Mutex<BTreeMap<&'static str, u64>>,
}

/// A xorshift generator.
pub struct Random(u64);

pub fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(0, |value| value.parse().unwrap())
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % limit
    }
}

#[test]
fn racing_callers_leave_no_process_waiter_or_descriptor() {
    let until = Instant::now() + Duration::from_secs(setting("SOAK_SECONDS"));
    let world = World::new();
    let anchor = world.bg("--owner anchor --stdin open 'cat >/dev/null'");
    let supervisor = world.report(&anchor)["supervisor_pid"].clone();
    let descriptors = || fs::read_dir(format!("/proc/{supervisor}/fd")).unwrap().count();
    let at_first = descriptors();
    let (unstopped, ends, counts) = Default::default();
    let soak = &Soak { world, anchor, unstopped, ends, counts };

    std::thread::scope(|scope| {
        for caller in 1..=CALLERS {
            let mut random = Random::new(setting("SOAK_SEED") * CALLERS + caller);
            scope.spawn(move || {
                (0..FEWEST_CALLS).for_each(|_| soak.act(&mut random));
                while Instant::now() < until {
                    soak.act(&mut random);
                }
            });
        }
    });

    eventually("the oldest supervisor has no more descriptors", || descriptors() <= at_first);
    soak.world.sh(&format!("xstop --all && xstop {}", soak.anchor)).ok();
    soak.world.assert_nothing_is_left();
    let table = || fs::read_dir("/proc").unwrap().flatten();
    eventually("no supervisor is left", || {
        !table().any(|process| soak.world.owns(&process.path()))
    });
    soak.call("xcheck --json --all");
    soak.world.sh("xcheck --running --quiet").ok().prints("");
    if setting("SOAK_SECONDS") > 0 {
        println!("{:?}", soak.counts.lock().unwrap());
    }
}

impl Soak {
    fn act(&self, random: &mut Random) {
        let jobs = self.unstopped.lock().unwrap().clone();
        let job = jobs.get(random.below(jobs.len().max(1))).map_or("last", String::as_str);
        let or_anchor = if random.below(3) == 0 { &self.anchor } else { job };
        let (kind, text) = match random.below(20) {
            0..7 if jobs.len() > MOST_JOBS => return self.stop(&jobs[0]),
            0..7 => return self.start(STARTS[random.below(STARTS.len())]),
            7..10 if job != "last" => return self.stop(job),
            10 => return self.kill_supervisor(job),
            11 | 12 => ("check", format!("xcheck --json {or_anchor}")),
            13 => ("wait", format!("xcheck --json --wake ready --max-wait 20ms {or_anchor}")),
            14 => ("send", format!("xsend --json {or_anchor} hello")),
            15 => ("search", "xlog --json --count --grep ready".into()),
            16 => return self.read(job),
            17 => ("collection", "xjob gc --json --keep-for 0".into()),
            18 => ("events", "xcheck --json --events; xcheck --json --green".into()),
            _ => ("listing", "xcheck --json".into()),
        };
        self.count(kind);
        self.call(&text);
    }

    fn count(&self, kind: &'static str) {
        *self.counts.lock().unwrap().entry(kind).or_default() += 1;
    }

    fn call(&self, text: &str) -> Vec<Value> {
        self.judge(text, &self.world.sh(text))
    }

    /// Returns the job reports among what was printed.
    fn judge(&self, text: &str, ran: &Ran) -> Vec<Value> {
        assert_eq!((ran.stderr.as_str(), ran.signal), ("", None), "{text}");
        let mut objects = ran.json_lines();
        for error in objects.iter().filter_map(|object| object.get("error")) {
            // A job may take no input, or may have been collected, but never under its starter.
            let is_fair = error["kind"] == "unknown_job" && !text.starts_with("OPEN=")
                || text.starts_with("xsend");
            assert!(is_fair, "{text}: {error}");
        }
        objects.retain(|object| object.get("supervisor_pid").is_some());
        objects.iter().for_each(|report| self.judge_report(report));
        objects
    }

    fn judge_report(&self, report: &Value) {
        if report["state"] == "running" {
            return;
        }
        let end = ["state", "exit_code", "signal"].map(|field| report[field].clone());
        let id = report["id"].as_str().unwrap().to_owned();
        let first = self.ends.lock().unwrap().entry(id).or_insert(end.clone()).clone();
        assert_eq!(first, end, "an end changed: {report}");
        match report["command"].as_str().filter(|_| report["state"] == "exited") {
            Some(DESCRIPTORS) => assert_eq!(report["exit_code"], 0, "{report}"),
            Some(NUMBERS) => {
                assert_eq!(report["exit_code"], 3, "{report}");
                assert_eq!(report["total_bytes"], seq(1..=20_000).len(), "{report}");
            }
            _ => {}
        }
    }

    fn start(&self, (tool, command): (&str, &str)) {
        self.count("start");
        for report in
            self.call(&format!("OPEN=$(ls /proc/self/fd | wc -l) {tool} --json '{command}'"))
        {
            self.unstopped.lock().unwrap().push(report["id"].as_str().unwrap().into());
        }
    }

    /// Whoever waits for the job must return too.
    fn stop(&self, job: &str) {
        self.count("stop");
        let wait = format!("xcheck --json --wait {job}");
        let waiter = self.world.spawn(&wait);
        for report in self.call(&format!("xstop --json {job}")) {
            assert!(
                report["state"] != "running" && report["survivors"] == Value::Array(vec![]),
                "{report}"
            );
        }
        self.judge(&wait, &waiter.finish());
        self.unstopped.lock().unwrap().retain(|other| other != job);
    }

    fn read(&self, job: &str) {
        self.count("read");
        let ran = self.world.sh(&format!("xlog --raw {job}"));
        if ran.stdout.starts_with("1\n") {
            assert!(seq(1..=20_000).starts_with(&ran.stdout), "the log of {job} is garbled");
        }
    }

    fn kill_supervisor(&self, job: &str) {
        for report in self.call(&format!("xcheck --json --peek {job}")) {
            let Some(pid) = report["supervisor_pid"].as_i64() else { continue };
            if report["state"] == "running" && self.world.owns(format!("/proc/{pid}").as_ref()) {
                self.count("killed supervisor");
                let _ = kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL);
            }
        }
    }
}
