//! `xbg`: start a command in the background, and print its id.

use crate::console::Console;
use crate::options::{PreviewFlags, Shared, StartOptions, help, load_settings};
use crate::tool::{self, Tool};
use clap::{Command, CommandFactory, Parser};
use std::ffi::OsString;
use std::process::ExitCode;
use xjob_common::Result;
use xjob_common::units::Delay;
use xjob_ops::check::USUAL_CONDITION_WAIT;
use xjob_ops::run::Background;
use xjob_ops::show::Shown;
use xjob_ops::start::{judge, prepare, resolve};
use xjob_sys::StatusCode;
use xjob_sys::descriptors::write_fully;
use xjob_sys::stdio::Streams;

const EXAMPLES: &str =
    "  id=$(xbg cargo build --release)                   # then: xcheck $id --wait
  xbg -n web --expect-quiet --wake-url npm run dev  # return once its URL opens
  xbg -n web --replace --wake Listening ./serve     # restart it
  xbg --tie $$ --wake-cmd pg_isready postgres       # it ends with this shell";

const STATUSES: &str = "Exit status: 0 started, or --wake matched; 75 no match by --max-wait; 1 \
--fail-on matched,\nor it exited 0 first; its own if it failed first; 125 xbg failed; 126, 127 \
cannot run, not found;\n76, 77 needs approval, denied; 78 skipped, since an --after job failed.
DUR: 90s, 2m, 1h30m, 500ms, never. SIZE: 10k, 1MiB, 4G. RE: as in grep -E.";

/// Start a command in the background, and print its id
#[derive(Parser, Default)]
#[command(name = "xbg", version, args_override_self = true)]
#[command(help_template = tool::HELP, before_help = EXAMPLES, after_help = STATUSES)]
pub(crate) struct Xbg {
    #[command(flatten)]
    start: StartOptions,
    /// Wait this long for a wake condition, then return 75 [default: 60s]
    #[arg(long, value_name = "DUR")]
    max_wait: Option<Delay>,
    /// Return at once, and leave the wake conditions armed
    #[arg(long, conflicts_with = "max_wait")]
    no_wait: bool,
    #[command(flatten)]
    preview: PreviewFlags,
    #[command(flatten)]
    shared: Shared,
}

pub fn main() -> ExitCode {
    tool::main::<Xbg>(tool::arguments_unless_detached())
}

impl Tool for Xbg {
    const NAME: &'static str = "xbg";

    fn without_parser(arguments: &[OsString]) -> Option<Self> {
        Some(Self { start: StartOptions::of_operands(arguments)?, ..Self::default() })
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
        let settings = load_settings(&caller, console)?;
        let (request, asking) = self.start.into_request::<Self>(console)?;
        let waits = !self.no_wait && request.recipe.conditions.wants_wake();
        let prepared = prepare(
            judge(resolve(&caller, &settings, request)?, asking)?,
            Background::attendance(waits),
        )?;
        let job = Background::start(&caller, prepared, waits)?;
        if let Some(id) = job.id().filter(|_| !console.is_json) {
            // Before the wait, so that a caller who gives up still knows what to stop.
            console.line(id);
            if !console.flush() {
                console.notice(format_args!("its job is {id}"));
            } else if job.is_reused() {
                console.notice(format_args!("reused job {id}"));
            }
        }

        let max_wait = self.max_wait.unwrap_or(USUAL_CONDITION_WAIT);
        let shown = job.finish(&caller, max_wait, &self.preview.over(&settings), &[])?;
        Ok(report(&shown, console))
    }
}

/// Returns the exit status.
pub(crate) fn report(shown: &Shown, console: &mut Console) -> StatusCode {
    if console.is_json {
        console.show(shown);
    } else if print_beside_id(shown.report.output.as_deref().unwrap_or_default()) {
        shown.mark_read();
    }
    console.explain(shown, shown.exit_status != 0);
    shown.exit_status
}

/// Stdout has only the id, so a preview goes to stderr. Returns whether it has arrived.
fn print_beside_id(preview: &str) -> bool {
    let line_end = if preview.ends_with('\n') || preview.is_empty() { "" } else { "\n" };
    write_fully(Streams::STANDARD.errors, format!("{preview}{line_end}").as_bytes()).is_ok()
}
