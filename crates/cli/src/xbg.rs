//! `xbg`: start a command in the background, and print its id.

use crate::console::Console;
use crate::options::{PreviewFlags, Shared, StartOptions, load_settings};
use crate::status;
use crate::tool::{self, Tool};
use clap::Parser;
use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
use xjob_common::Result;
use xjob_common::units::Delay;
use xjob_ops::check::USUAL_CONDITION_WAIT;
use xjob_ops::run::Background;
use xjob_sys::descriptors::write_fully;

const EXAMPLES: &str =
    "  id=$(xbg cargo build --release)                   # then: xcheck $id --wait
  xbg -n web --expect-quiet --wake-url npm run dev  # return once its URL opens
  xbg -n web --replace --wake Listening ./serve     # restart it
  xbg --tie $$ --wake-cmd pg_isready postgres       # it ends with this shell";

const STATUSES: &str = "Exit status: 0 started, or --wake matched; 75 no match by --max-wait; 1 \
--fail-on matched,\nor it exited 0 first; its own if it failed first; 125 xbg failed; 126, 127 \
cannot run, not found;\n76, 77 needs approval, denied.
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
    tool::main::<Xbg>(tool::own_arguments())
}

impl Tool for Xbg {
    const NAME: &'static str = "xbg";

    fn without_parser(arguments: &[OsString]) -> Option<Self> {
        Some(Self { start: StartOptions::of_operands(arguments)?, ..Self::default() })
    }

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn run(self, console: &mut Console) -> Result<u8> {
        let caller = self.shared.brief_caller()?.or_in(self.start.cwd.as_deref());
        let settings = load_settings(&caller, console)?;
        let request = self.start.into_request(console)?;
        let job = Background::start(&caller, &settings, &request, !self.no_wait)?;
        if let Some(id) = job.id().filter(|_| !console.is_json) {
            // Before the wait, so that a caller who gives up still knows what to stop.
            // A failure to write shows at the last flush.
            let _ = console.line(id).and_then(|()| console.flush());
            if job.is_reused {
                console.notice(format_args!("reused job {id}"));
            }
        }
        let max_wait = self.max_wait.unwrap_or(USUAL_CONDITION_WAIT);
        let shown = job.finish(&caller, max_wait, self.preview.over(&settings), &[])?;
        let delivered = match &shown.report.output {
            _ if console.is_json => status::print(console, &shown),
            Some(preview) if preview.ends_with('\n') || preview.is_empty() => {
                write_fully(io::stderr(), preview.as_bytes())
            }
            Some(preview) => write_fully(io::stderr(), format!("{preview}\n").as_bytes()),
            None => Ok(()),
        };
        if delivered.is_ok() {
            shown.mark_read();
        }
        status::tell(console, &shown, shown.exit_status != 0);
        Ok(shown.exit_status)
    }
}
