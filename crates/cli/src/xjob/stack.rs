//! `xjob up` and `xjob down`.

use crate::console::Console;
use crate::options::{GateOptions, PreviewFlags, load_settings};
use crate::printer::table;
use crate::xlog::merged::follow_merged;
use crate::xstop;
use clap::{Args, ValueHint};
use std::path::PathBuf;
use xjob_common::Result;
use xjob_common::state::exit_status;
use xjob_common::units::Delay;
use xjob_ops::log::merge::Ending;
use xjob_ops::stack::{self, Rising, UpRequest};
use xjob_ops::{Alarm, Caller};
use xjob_report::Report;
use xjob_settings::Settings;
use xjob_sys::Signal;
use xjob_sys::StatusCode;
use xjob_sys::poll::Pollable;
use xjob_sys::signals::{Held, Inbox};

const USUAL_WAIT: Delay = Delay::seconds(120);

#[derive(Args)]
pub struct Selection {
    /// Jobs of the stack [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Read this Procfile, and not the [jobs] of .xjob.toml
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    procfile: Option<PathBuf>,
}

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 each job is ready; 75 not yet; a failed job's own; 125 xjob \
failed;\n76, 77 needs approval, denied."
)]
pub struct Up {
    #[command(flatten)]
    selection: Selection,
    /// Return 75 after this long; the jobs run on [default: 2m; 100s for an agent]
    #[arg(long, value_name = "DUR")]
    max_wait: Option<Delay>,
    /// Then merge their logs until Ctrl-C, which stops them
    #[arg(short, long)]
    follow: bool,
    #[command(flatten)]
    preview: PreviewFlags,
    #[command(flatten)]
    gate: GateOptions,
}

impl Up {
    pub fn run(self, caller: &Caller, console: &mut Console) -> Result<StatusCode> {
        let settings = load_settings(caller, console)?;
        let max_wait =
            self.max_wait.or(caller.run_settings(None)?.max_wait()).unwrap_or(USUAL_WAIT);
        let Selection { names, procfile } = self.selection;
        let request =
            UpRequest { names, procfile, asking: self.gate.asking(console), wrapped: false };
        let judged = stack::judge(caller, &settings, &request)?;

        // From here on there may be jobs to stop, so these signals must not simply end the call.
        let mut signals = vec![Signal::INTERRUPT, Signal::TERMINATE, Signal::HANG_UP];
        signals.retain(|signal| self.follow && !signal.is_ignored());
        let held = (!signals.is_empty()).then(|| Held::new(&signals));
        let (rising, mut signals) = (judged.start()?, held.map(Held::catch).transpose()?);
        let preview = self.preview.over(&settings);
        let up =
            rising.wait(max_wait, &preview, &alarms(&signals), &mut |it| console.notice(it))?;
        if let Some(signal) = caught(&mut signals).filter(|_| up.failed.is_none()) {
            stop_all(caller, &rising, console);
            signal.die();
        }
        report(&up, self.follow, console);
        match self.follow && up.failed.is_none() {
            true => follow(caller, &rising, signals, console),
            false => Ok(up.exit_status),
        }
    }
}

fn alarms(signals: &Option<Inbox>) -> Vec<Alarm<'_>> {
    signals.iter().map(|signals| Alarm::Readable(signals.source())).collect()
}

fn caught(signals: &mut Option<Inbox>) -> Option<Signal> {
    signals.as_mut()?.take().first().copied()
}

fn report(up: &stack::Up, will_follow: bool, console: &mut Console) {
    for (position, shown) in up.jobs.iter().enumerate() {
        let is_told = up.failed.map_or(shown.exit_status != 0 && !will_follow, |it| it == position);
        if console.is_json || is_told || shown.exit_status == 0 {
            console.show(shown);
        }
        if is_told {
            console.explain(shown, true);
        }
    }
    if up.failed.is_some() && !console.is_json {
        up.stopped.iter().flat_map(|it| it.sentences()).for_each(|line| console.notice(line));
    } else if up.exit_status == 0 && !console.is_json {
        let heading = ["ID", "NAME", "STATUS", "ADDRESS"].map(String::from).to_vec();
        let rows = up.jobs.iter().map(|shown| row(&shown.report));
        table(console, &Vec::from_iter([heading].into_iter().chain(rows)));
    } else if !will_follow {
        console
            .notice("the stack is not ready yet; `xjob up` waits again, and `xjob down` stops it");
    }
}

fn row(report: &Report) -> Vec<String> {
    let ports = report.port_variables();
    let address: Vec<String> = report.urls.first().cloned().into_iter().chain(ports).collect();
    vec![
        report.id.to_string(),
        report.name.as_ref().map(ToString::to_string).unwrap_or_default(),
        report.brief(),
        if report.ended_at.is_none() { address.join(" ") } else { String::new() },
    ]
}

fn follow(
    caller: &Caller,
    rising: &Rising,
    mut signals: Option<Inbox>,
    console: &mut Console,
) -> Result<StatusCode> {
    let followed = follow_merged(caller, rising.jobs().to_vec(), console, &alarms(&signals));
    // With nobody to read their logs, nobody would stop them either.
    let status = stop_all(caller, rising, console);
    if let Some(signal) = caught(&mut signals) {
        signal.die();
    }
    Ok(match followed? {
        merged if merged.ending != Ending::Complete => exit_status::OUTPUT_CLOSED,
        merged if !merged.unreadable.is_empty() => exit_status::OWN_FAILURE,
        _ => status,
    })
}

/// Returns the status of the first job that had failed, or else that of the stop.
fn stop_all(caller: &Caller, rising: &Rising, console: &mut Console) -> StatusCode {
    let mut jobs = rising.jobs().to_vec();
    let statuses = jobs.iter_mut().map(|job| match job.refresh() {
        Ok(()) if job.is_running() => 0,
        Ok(()) => job.status().exit_status(),
        Err(_) => exit_status::OWN_FAILURE,
    });
    let failure = statuses.collect::<Vec<_>>().into_iter().find(|&status| status != 0);
    let running = jobs.iter().filter(|job| job.may_have_processes());
    let stopped = xstop::report(&stack::stop_in_order(caller, running), &[], console);
    console.flush();
    failure.unwrap_or(stopped)
}

#[derive(Args)]
pub struct Down {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    gate: GateOptions,
}

impl Down {
    pub fn run(self, caller: &Caller, console: &mut Console) -> Result<StatusCode> {
        let settings = Settings::despite_errors(caller.project_root().ok());
        let (Selection { names, procfile }, asking) = (self.selection, self.gate.asking(console));
        let down = stack::down(caller, &settings, asking, &names, procfile.as_deref())?;
        if let Some(error) = &down.unread {
            console.notice(format_args!("going by what `xjob up` has started, since {error}"));
        }
        if down.stopped.is_empty() && down.errors.is_empty() {
            console.notice("no such job of the stack is running");
        }
        Ok(xstop::report(&down.stopped, &down.errors, console))
    }
}
