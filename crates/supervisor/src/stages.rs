//! Learning from a shell how each stage of its last pipeline ended.

use crate::Program;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use xjob_common::{JobDir, store};
use xjob_sys::Ignore;

/// Read through `BASH_ENV`, which it then puts back. The trap appends the answer to this same file.
const PRELUDE: &str = r#"printf -v BASH_ENV %q "$XJOB_DIR/stages"
trap "{ builtin echo \"\${PIPESTATUS[*]}\" >>$BASH_ENV || :; } 2>/dev/null" EXIT
BASH_ENV=$XJOB_BASH_ENV
unset XJOB_BASH_ENV
if [[ -z $BASH_ENV ]]; then unset BASH_ENV; elif [[ -r $BASH_ENV ]]; then . "$BASH_ENV"; fi
"#;

/// How the shell comes to append its answer to the job's `stages` file.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum StageReport {
    /// bash is given an exit trap.
    ByTrap,
    /// Its text ends with a line that does it.
    ByLastLine,
}

/// Makes the file, and gives the variables that the shell needs. None, if there is no room for it.
pub fn prepare(dir: &JobDir, program: &Program, how: StageReport) -> Vec<(&'static str, OsString)> {
    let own = program.variable("BASH_ENV").unwrap_or_default();
    let prelude = if how == StageReport::ByTrap { PRELUDE } else { "" };
    match (store::create(&dir.stages(), prelude.as_bytes()), how) {
        // bash expands the value, so the path itself could not be given safely.
        (Ok(_), StageReport::ByTrap) => {
            vec![("BASH_ENV", "$XJOB_DIR/stages".into()), ("XJOB_BASH_ENV", own)]
        }
        _ => Vec::new(),
    }
}

/// Empty unless some stage failed.
pub fn collect(dir: &JobDir) -> Vec<u8> {
    let mut text = String::new();
    let mut read = || File::open(dir.stages())?.take(64 << 10).read_to_string(&mut text);
    read().or_else(|_| read()).ignore("the command's own status holds without it");
    store::remove(&dir.stages()).ignore("it goes with the job");
    parse(text.strip_prefix(PRELUDE).unwrap_or(&text))
}

/// Empty unless some stage failed.
pub fn parse(answer: &str) -> Vec<u8> {
    // The shell joins the statuses with the first character of `IFS`, which may be any.
    let words = answer.trim_end().split(|c: char| !c.is_ascii_digit());
    let statuses: Vec<u8> = words.map_while(|status| status.parse().ok()).collect();
    let hides_failure = statuses.len() > 1 && statuses.iter().any(|&status| status != 0);
    if hides_failure { statuses } else { Vec::new() }
}
