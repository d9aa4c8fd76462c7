//! The four promises in awkward circumstances: a call comes back, no output is lost silently, a
//! stop leaves nothing, and the status is true.

mod closed_streams;
mod coming_back;
mod green;
mod litter;
mod output;
mod stops;
mod surroundings;
mod terminals;
mod true_status;

use crate::support::{Ran, Value, World, eventually, needs, needs_that};
use std::fs;

/// Makes descriptor 9 a pipe whose reader has gone.
const UNREAD_9: &str = "exec 9> >(:); wait $!";

/// It shows the owner nothing, so the job's end stays unread.
#[track_caller]
fn await_end(world: &World, job: &str) {
    eventually("the job has ended", || world.report(job)["state"] != "running");
}

/// It moves no read position.
#[track_caller]
fn await_logged(world: &World, job: &str, text: &str) {
    let log = || world.sh(&format!("xlog {job}")).stdout;
    eventually(&format!("the job has printed {text:?}"), || log().contains(text));
}

/// Runs a job, and returns once its supervisor has nothing more to write.
#[track_caller]
fn finished(world: &World, arguments: &str) -> String {
    let id = world.run(arguments);
    world.await_supervisor(&id);
    id
}

#[track_caller]
fn assert_fails(ran: &Ran) {
    assert_ne!(ran.status, 0, "--- stdout\n{}\n--- stderr\n{}", ran.stdout, ran.stderr);
}

#[track_caller]
fn needs_bubblewrap() {
    needs_that("bwrap --unshare-pid --unshare-net --ro-bind / / --proc /proc true");
}

/// Gives the assignment that makes a call's wall clock an hour fast. It also makes removing a
/// folder slow, as on a busy disk, so that other calls can overlap with that.
#[track_caller]
fn clock_an_hour_ahead(world: &World) -> &'static str {
    const CLOCK: &str = r#"
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <time.h>
        #include <unistd.h>
        int clock_gettime(clockid_t clock, struct timespec *now) {
            int (*real)(clockid_t, struct timespec *) = dlsym(RTLD_NEXT, "clock_gettime");
            int result = real(clock, now);
            now->tv_sec += clock == CLOCK_REALTIME ? 60 * 60 : 0;
            return result;
        }
        int unlinkat(int folder, const char *name, int flags) {
            int (*real)(int, const char *, int) = dlsym(RTLD_NEXT, "unlinkat");
            usleep(20000);
            return real(folder, name, flags);
        }"#;
    needs("cc");
    world.write("../clock.c", CLOCK);
    world.spawn("cc -shared -fPIC -o ~/clock.so ~/clock.c -ldl").with_patience().finish().ok();
    let ahead = "LD_PRELOAD=~/clock.so";
    let report = world.sh(&format!("{ahead} xrun --json true")).ok().json();
    let lead = format!("echo $(($(date +%s -d {}) - $(date +%s)))", report["started_at"]);
    assert!(world.sh(&lead).text().parse::<i64>().unwrap() > 3000, "the clock was not changed");
    await_exit_of_supervisor(&report);
    ahead
}

/// It tidies the job directory after it has let go of its job.
#[track_caller]
fn await_exit_of_supervisor(report: &Value) {
    let pid = report["supervisor_pid"].as_u64().unwrap() as u32;
    eventually("the supervisor has exited", || Process::find(pid).is_none_or(|it| it.is_dead()));
}

/// A row of the machine's process table.
#[derive(Debug)]
struct Process {
    pid: u32,
    parent: u32,
    state: char,
    command_line: String,
}

impl Process {
    fn find(pid: u32) -> Option<Self> {
        let status = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let mut fields = status.rsplit_once(") ")?.1.split(' ');
        let (state, parent) = (fields.next()?.chars().next()?, fields.next()?.parse().ok()?);
        let words = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
        let command_line = String::from_utf8_lossy(&words).replace('\0', " ");
        Some(Self { pid, parent, state, command_line })
    }

    fn all() -> impl Iterator<Item = Self> {
        let entries = fs::read_dir("/proc").unwrap().flatten();
        entries.filter_map(|entry| Self::find(entry.file_name().to_str()?.parse().ok()?))
    }

    fn children_of(parent: u32) -> impl Iterator<Item = Self> {
        Self::all().filter(move |process| process.parent == parent)
    }

    /// It has exited, and waits for its parent to notice.
    fn is_dead(&self) -> bool {
        self.state == 'Z'
    }

    fn is_suspended(&self) -> bool {
        self.state == 'T'
    }
}

#[track_caller]
fn await_suspension(pid: u32) {
    eventually("it is suspended", || Process::find(pid).is_some_and(|it| it.is_suspended()));
}
