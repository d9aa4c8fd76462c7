//! `xrun`: run a command, wait a while, and show what matters of its output.

use crate::console::Console;
use crate::options::{PreviewFlags, Shared, StartOptions, help, load_run_settings};
use crate::printer::{Printer, Style};
use crate::tool::{self, Tool};
use clap::{Command, CommandFactory, Parser};
use std::ffi::OsString;
use std::process::ExitCode;
use xjob_common::Result;
use xjob_common::state::exit_status;
use xjob_common::units::Delay;
use xjob_ops::run::{self, Delivery, Ran, Waiting};
use xjob_ops::start::{judge, prepare, resolve};
use xjob_report::{JobState, Report};
use xjob_sys::StatusCode;
use xjob_sys::descriptors::are_one_file;
use xjob_sys::signals::Held;
use xjob_sys::stdio::Streams;
use xjob_sys::{Signal, process};

const EXAMPLES: &str =
    "  xrun cargo test                 # an agent gets a preview, and 75 if still running at 15s
  xrun pg_dump app > app.sql      # a person, a script, a pipe or a file gets every byte
  xrun 'make && make test'        # one operand is shell text
  xrun -t 10m --bg-after 1m make  # hand off after a minute, kill after ten
  xrun --wake 'Listening' ./serve # return at that line, and leave it running";

const STATUSES: &str = "Exit status: the command's own; 75 still running; 124 timed out; 125 xrun \
failed;\n76, 77 needs approval, denied; 126, 127 cannot run, not found; 143 stopped;\n78 skipped, since an --after job failed; 1 --fail-on matched or --wake did not.
DUR: 90s, 2m, 1h30m, 500ms, never. SIZE: 10k, 1MiB, 4G. RE: as in grep -E.";

/// Run a command, wait a while, and show what matters of its output
#[derive(Parser, Default)]
#[command(name = "xrun", version, args_override_self = true)]
#[command(help_template = tool::HELP, before_help = EXAMPLES, after_help = STATUSES)]
pub(crate) struct Xrun {
    /// Defaults: agent (hand off at 15s), stream (every byte) or blocking (kill at 120s)
    #[arg(short, long, value_name = "NAME")]
    profile: Option<String>,
    /// Return 75 after this long, and leave the job running
    #[arg(long, value_name = "DUR")]
    bg_after: Option<Delay>,
    #[command(flatten)]
    preview: PreviewFlags,
    #[command(flatten)]
    start: StartOptions,
    #[command(flatten)]
    shared: Shared,
}

pub fn main() -> ExitCode {
    tool::main::<Xrun>(tool::arguments_unless_detached())
}

impl Tool for Xrun {
    const NAME: &'static str = "xrun";

    fn without_parser(arguments: &[OsString]) -> Option<Self> {
        let start =
            StartOptions::of_operands(arguments).or_else(|| StartOptions::as_shell(arguments));
        Some(Self { start: start?, ..Self::default() })
    }

    fn documented() -> Command {
        help::in_groups(Self::command())
    }

    fn abridged() -> Option<Command> {
        Some(help::everyday(Self::documented()))
    }

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn run(self, console: &mut Console) -> Result<StatusCode> {
        let caller = self.shared.brief_caller()?.or_in(self.start.cwd())?;
        let (profile, is_shell) = (self.profile.as_deref(), self.start.text.is_some());
        let settings = load_run_settings(&caller, profile, is_shell, console)?;
        let streams = settings.stream() && !console.is_json && !self.preview.is_given();
        let ((mut request, asking), own) =
            (self.start.into_request::<Self>(console)?, Streams::STANDARD);
        let has_pty = request.recipe.has_pty();
        let can_split = request.recipe.can_split();
        request.recipe.split |= streams && can_split && !are_one_file(own.output, own.errors);
        let preview = self.preview.over(&settings);
        let waiting = Waiting {
            delivery: if streams { Delivery::Stream(own) } else { Delivery::Preview(&preview) },
            bg_after: self.bg_after.unwrap_or(settings.bg_after()),
            bg_on_input: settings.bg_on_input(),
            release: None,
            on_pending: (streams && own.errors.is_terminal()).then_some(&tell_person),
        };

        let prepared = prepare(
            judge(resolve(&caller, &settings, request)?, asking)?,
            waiting.attendance(has_pty),
        )?;
        let (signals, mut printer) =
            (hold_signals(streams && has_pty), Printer::new(console, Style::default()));
        let ran = run::run(&caller, prepared, waiting, signals, &mut |source, item| {
            printer.take(source, item)
        })?;

        report(console, &ran, streams);
        if settings.mention_events() && xjob_ops::events::are_waiting(&caller) {
            console.notice("background jobs have unread events; `xcheck --events` shows them");
        }
        ran.leaving.into_iter().for_each(run::Leaving::reap);
        ran.interrupted_by.map_or(Ok(ran.shown.exit_status), |signal| signal.die())
    }
}

/// Or else a person could not tell a job that waits from one that hangs.
fn tell_person(report: &Report) {
    Console::new(Xrun::NAME, false).notice(report.sentence().text);
}

/// From here on there may be a job to stop, so these signals must not simply end the call.
fn hold_signals(is_attached: bool) -> Held {
    let mut signals = vec![Signal::INTERRUPT, Signal::TERMINATE, Signal::HANG_UP];
    // At a prompt, Ctrl-Z hands off. A script is suspended as a whole, and goes on after `fg`.
    signals.extend((!process::shares_group_with_parent()).then_some(Signal::SUSPEND));
    // An attached caller has a terminal to restore first.
    signals.extend(is_attached.then_some(Signal::QUIT));
    signals.retain(|signal| !signal.is_ignored());
    Held::new(&signals)
}

fn report(console: &mut Console, ran: &Ran, streams: bool) {
    let (shown, report) = (&ran.shown, &ran.shown.report);
    console.show(shown);
    if ran.is_reused {
        console.notice(format_args!("reused job {}", report.label()));
    }
    // A streamed command speaks for itself, as it would without xrun.
    let is_plain = match report.state {
        JobState::Exited if report.launch_error.is_some() => false,
        JobState::Exited => report.exit_code == Some(0) || streams && report.exit_code.is_some(),
        JobState::Stopped => shown.exit_status == exit_status::OUTPUT_CLOSED,
        _ => false,
    };
    console.explain(shown, !is_plain);
}
