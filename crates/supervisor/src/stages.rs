//! Learning from bash how each stage of its last pipeline ended, without changing its text.

use crate::Program;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use xjob_common::{JobDir, store};

/// Read through `BASH_ENV`, which it then puts back. The trap appends the answer to this same file.
const PRELUDE: &str = r#"printf -v BASH_ENV %q "$XJOB_DIR/stages"
trap "{ builtin echo \"\${PIPESTATUS[*]}\" >>$BASH_ENV || :; } 2>/dev/null" EXIT
BASH_ENV=$XJOB_BASH_ENV
unset XJOB_BASH_ENV
if [[ -z $BASH_ENV ]]; then unset BASH_ENV; elif [[ -r $BASH_ENV ]]; then . "$BASH_ENV"; fi
"#;

/// The variables that make bash report. None, if there is no room for the file.
pub fn prepare(dir: &JobDir, program: &Program) -> Vec<(&'static str, OsString)> {
    let own = program.variable("BASH_ENV").unwrap_or_default();
    match store::create(&dir.stages(), PRELUDE.as_bytes()) {
        // bash expands the value, so the path itself could not be given safely.
        Ok(_) => vec![("BASH_ENV", "$XJOB_DIR/stages".into()), ("XJOB_BASH_ENV", own)],
        Err(_) => Vec::new(),
    }
}

/// Empty unless some stage failed.
pub fn collect(dir: &JobDir) -> Vec<u8> {
    let mut text = String::new();
    let _ = File::open(dir.stages()).and_then(|file| file.take(64 << 10).read_to_string(&mut text));
    let _ = store::remove(&dir.stages());
    let answer = text.strip_prefix(PRELUDE).unwrap_or_default().split_whitespace();
    let statuses: Vec<u8> = answer.map_while(|status| status.parse().ok()).collect();
    let hides_failure = statuses.len() > 1 && statuses.iter().any(|&status| status != 0);
    if hides_failure { statuses } else { Vec::new() }
}
