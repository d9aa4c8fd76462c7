//! `xcheck`: list jobs, read their new output, and wait for them.

mod events;
mod green;
mod listing;

use crate::console::Console;
use crate::options::{GateOptions, PreviewFlags, Shared, load_settings};
use crate::printer::{Printer, Style};
use crate::tool::{self, Tool};
use clap::Parser;
use listing::ListOptions;
use serde_json::json;
use std::process::ExitCode;
use xjob_common::recipe::Conditions;
use xjob_common::units::Delay;
use xjob_common::{Error, JobRef, Result};
use xjob_ops::Caller;
use xjob_ops::check::{CheckRequest, Trouble, USUAL_CONDITION_WAIT, WaitRequest, check};
use xjob_ops::events::{EventRequest, Waiting};
use xjob_ops::show::Shown;
use xjob_report::JobState;
use xjob_settings::Settings;
use xjob_sys::StatusCode;

const EXAMPLES: &str =
    "  xcheck                             # this project's running and recent jobs
  xcheck web                         # its new output and its status
  xcheck build --wait --max-wait 5m  # block until it ends
  xcheck watch --wake 'compiled'     # block until new output matches
  xcheck last --follow               # stream it, then exit with its status
  xcheck --events --watch            # block until some background job has news
  xcheck --green                     # 0 if nothing has failed or is still running";

const STATUSES: &str = "JOB is an id, a name or `last`. DUR: 90s, 2m, never. RE: as in grep -E.
Exit status: the job's own; 75 still running; 124 timed out; 125 lost, or xcheck failed;
143 stopped; 78 skipped; 0 --wake matched; 1 --fail-on matched or --wake did not. A listing exits 0.";

const WAITS: [&str; 6] = ["wait", "any", "fail_fast", "follow", "watch", "max_wait"];
const CONDITIONS: [&str; 5] = ["wake", "fail_on", "wake_port", "wake_url", "wake_cmd"];
const NO_ADDRESS: StatusCode = 1;

/// List jobs, read their new output, and wait for them
#[derive(Parser)]
#[command(name = "xcheck", version, args_override_self = true)]
#[command(help_template = tool::HELP, before_help = EXAMPLES, after_help = STATUSES)]
pub(crate) struct Xcheck {
    /// The jobs to read; a wait without any is for the owner's running jobs
    #[arg(value_name = "JOB")]
    jobs: Vec<JobRef>,
    /// Block until the jobs have ended
    #[arg(short, long)]
    wait: bool,
    /// Block until the first of them has
    #[arg(long)]
    any: bool,
    /// Block until they have ended, or one has failed; the others run on
    #[arg(long, conflicts_with_all = ["any", "watch", "events"])]
    fail_fast: bool,
    /// Stream the output until they have ended
    #[arg(short, long, conflicts_with_all = ["preview", "excerpt"])]
    follow: bool,
    /// Block until there is news: an end, or an unread event
    #[arg(long, conflicts_with_all = ["follow", "wait"], conflicts_with_all = CONDITIONS)]
    watch: bool,
    /// Print the owner's unread events; with --watch or --follow, wait for more
    #[arg(long, group = "mode", conflicts_with = "jobs")]
    events: bool,
    /// Exit 0 if the owner has no open failure, 1 if it has, 75 while a job runs
    #[arg(long, group = "mode", conflicts_with_all = ["jobs", "follow", "watch", "any"])]
    green: bool,
    /// With --green, also exit 1 if a file has changed since the tests last passed
    #[arg(long, requires = "green")]
    fresh: bool,
    /// Close the failures of these jobs, or all
    #[arg(long, group = "mode", conflicts_with_all = WAITS, conflicts_with_all = CONDITIONS)]
    ack: bool,
    /// Print only the first local URL that the job printed; 1 if none, or if it has ended
    #[arg(long, group = "mode", requires = "jobs", conflicts_with_all = ["follow", "watch"])]
    url: bool,
    /// Print only its assigned port, or else the one it listens on; 1 if none, or if it has ended
    #[arg(long, group = "mode", requires = "jobs", conflicts_with_all = ["follow", "watch"])]
    port: bool,
    #[command(flatten)]
    wake: Conditions,
    /// Match and follow output that has been read, too
    #[arg(long)]
    from_start: bool,
    /// Return 75 after this long; the job runs on [default: 100s for an agent; else 60s with --wake]
    #[arg(long, value_name = "DUR")]
    max_wait: Option<Delay>,
    #[arg(short, long, hide = true, num_args = 0..=1)]
    timeout: Option<Option<String>>,
    /// Leave the output unread
    #[arg(long)]
    peek: bool,
    #[command(flatten)]
    preview: PreviewFlags,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    list: ListOptions,
}

pub fn main() -> ExitCode {
    tool::main::<Xcheck>(tool::own_arguments())
}

impl Tool for Xcheck {
    const NAME: &'static str = "xcheck";

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn run(self, console: &mut Console) -> Result<StatusCode> {
        if self.timeout.is_some() {
            return Err(Error::usage("xcheck kills nothing; bound its wait with --max-wait DUR"));
        }
        let caller = self.shared.caller()?;
        let wait = self.wait_request(&caller)?;
        let lists =
            self.jobs.is_empty() && wait.is_none() && !(self.events || self.green || self.ack);
        if lists {
            listing::print(&caller, &self.list, console)
        } else if self.list.is_given() {
            Err(Error::usage(
                "--all, --repo, --everywhere, --running, --failed and -q are only for a plain listing",
            ))
        } else if self.ack {
            green::acknowledge(&caller, &self.jobs, console)
        } else {
            let settings = load_settings(&caller, console)?;
            let preview = self.preview.over(&settings);
            let Self { jobs, peek, from_start, .. } = &self;
            let request = CheckRequest {
                jobs: jobs.clone(),
                wait,
                preview,
                peek: *peek,
                from_start: *from_start,
                asking: GateOptions::default().asking(console),
            };
            self.answer(caller, &settings, &request, console)
        }
    }
}

impl Xcheck {
    fn wait_request(&self, caller: &Caller) -> Result<Option<WaitRequest>> {
        let conditions = self.wake.clone();
        if self.jobs.is_empty() && !conditions.is_empty() {
            return Err(Error::usage("a wake condition needs a JOB: an id, a name or `last`"));
        }
        let Self { wait, any, fail_fast, follow, watch, max_wait, .. } = *self;
        let waits = wait
            || any
            || fail_fast
            || follow
            || watch
            || max_wait.is_some()
            || !conditions.is_empty();
        if !waits {
            return Ok(None);
        }
        // These go by who is calling, as a run's do, so that a script's wait is never cut short.
        let settings = caller.run_settings(None)?;
        // A stream of events has no end to wait for.
        let usual = settings.max_wait().filter(|_| !(self.events && follow));
        let trouble = match max_wait {
            _ if !settings.bg_on_input() || self.green => Trouble::Ignored,
            Some(_) => Trouble::New,
            None => Trouble::Any,
        };
        Ok(Some(WaitRequest {
            conditions,
            any,
            fail_fast,
            max_wait: max_wait.or(usual),
            follow,
            watch,
            trouble,
        }))
    }

    fn answer(
        &self,
        mut caller: Caller,
        settings: &Settings,
        request: &CheckRequest,
        console: &mut Console,
    ) -> Result<StatusCode> {
        let silently = |caller| check(caller, settings, request, &[], &mut |_, _| Ok(()));
        let max_wait = request.wait.as_ref().and_then(|wait| wait.max_wait);
        if self.events {
            let waiting = match request.wait {
                _ if self.follow => Waiting::Follow,
                Some(_) => Waiting::Watch,
                None => Waiting::No,
            };
            if self.follow && self.peek {
                return Err(Error::usage(
                    "--peek would repeat each event for ever; drop it or --follow",
                ));
            }
            let max_wait = max_wait.unwrap_or(Delay::Never);
            let request = EventRequest {
                waiting,
                most: usize::MAX,
                max_wait,
                preview: request.preview.clone(),
                peek: self.peek,
            };
            events::print(&caller, &request, console)
        } else if self.green {
            if request.wait.is_some() {
                let deadline = max_wait.unwrap_or(USUAL_CONDITION_WAIT).deadline();
                silently(&caller)?;
                xjob_ops::green::await_servers(&caller, deadline)?;
            }
            green::print(&caller, self.fresh, console)
        } else if self.url {
            Ok(print_urls(&silently(&caller)?.jobs, console))
        } else if self.port {
            Ok(print_ports(&silently(&caller)?.jobs, console))
        } else {
            caller.is_brief = !console.is_json;
            self.read(&caller, settings, request, console)
        }
    }

    fn read(
        &self,
        caller: &Caller,
        settings: &Settings,
        request: &CheckRequest,
        console: &mut Console,
    ) -> Result<StatusCode> {
        let names_jobs = self.jobs.len() != 1;
        // A plain wait is often run for its status alone, with nobody reading.
        let alarms = Vec::from_iter(self.follow.then_some(Console::READER_LEFT));
        let mut printer = Printer::new(console, Style { ids: names_jobs, ..Style::default() });
        let checked = check(caller, settings, request, &alarms, &mut |source, item| {
            printer.take(source, item)
        })?;
        if checked.jobs.is_empty() && checked.unreadable.is_empty() {
            console.notice("this owner has no running job");
        }
        for shown in &checked.jobs {
            let output = shown.report.output.as_deref().unwrap_or_default();
            let has_heading = names_jobs && !console.is_json && !output.is_empty();
            if has_heading {
                console.line(format_args!("==> {} <==", shown.report.label()));
            }
            console.show(shown);
            if has_heading && !output.ends_with('\n') {
                console.print("\n");
            }
            if console.flush() {
                console.explain(shown, true);
            }
        }
        checked.unreadable.iter().for_each(|error| console.error(error));
        Ok(checked.exit_status)
    }
}

fn print_urls(jobs: &[Shown], console: &mut Console) -> StatusCode {
    let mut status = 0;
    for Shown { report, .. } in jobs {
        let is_up = report.state == JobState::Running || !report.ports.is_empty();
        let (job, url) = (report.label(), report.urls.first().filter(|_| is_up));
        match url {
            _ if console.is_json => console.json(&json!({ "id": report.id, "url": url })),
            Some(url) => console.line(url),
            None if is_up => console.notice(format_args!("job {job} has printed no local URL")),
            None => console.notice(format_args!("job {job} serves no URL: {}", report.brief())),
        }
        status = if url.is_none() { NO_ADDRESS } else { status };
    }
    status
}

fn print_ports(jobs: &[Shown], console: &mut Console) -> StatusCode {
    let mut status = 0;
    for Shown { report, .. } in jobs {
        match report.port() {
            port if console.is_json => console.json(&json!({ "id": report.id, "port": port })),
            Some(port) => console.line(port),
            None => console.notice(format_args!(
                "job {} has no port: {}",
                report.label(),
                report.brief()
            )),
        }
        status = if report.port().is_none() { NO_ADDRESS } else { status };
    }
    status
}
