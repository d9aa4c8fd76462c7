//! What holds of every digest, which the fuzzer checks too.

use crate::memory::Memory;
use xjob_digest::{Digest, Ending, Layout, Request, Role};
use xjob_text::Offset;

pub fn digest_from(log: &Memory, unread_from: u64, ending: Ending) -> Option<Digest> {
    let request =
        Request { span: log.span(), unread_from: Offset(unread_from), ending, patterns: &[] };
    Digest::of(log, &request).ok().flatten()
}

pub fn text_of(digest: &Digest, log: &Memory, size: u64) -> String {
    let layout = Layout { size, cwd: "/shop", read_lines: "xlog ID --lines", comparison: None };
    digest.show(log, &layout).map(|it| it.text).unwrap_or_else(|error| panic!("{error}"))
}

pub fn check(log: &Memory, unread_from: u64, ending: Ending, size: u64) {
    let Some(digest) = digest_from(log, unread_from, ending) else { return };
    let text = text_of(&digest, log, size);
    assert!(text.len() as u64 <= size, "{} bytes are over {size}", text.len());
    let last_line = log.bytes.iter().filter(|&&byte| byte == b'\n').count() as u64 + 1;
    for (_, diagnostic) in digest.diagnostics() {
        let (first, last) = (diagnostic.log_lines.start().0, diagnostic.log_lines.end().0);
        assert!(1 <= first && first <= last && last <= last_line, "lines {first} to {last}");
    }
    let grouped: usize = digest.groups().iter().map(|group| group.members.len()).sum();
    assert_eq!(grouped, digest.diagnostics().count());
    if !digest.is_complete() {
        return;
    }
    assert_ne!(ending, Ending::Cut);
    assert!(ending != Ending::Failed || digest.diagnostics().next().is_some());
    for run in &digest.runs {
        let errors = run.diagnostics.iter().filter(|it| it.is_error());
        let found: Vec<_> =
            errors.filter(|it| it.test.is_some() || run.role == Role::Checks).collect();
        let names: std::collections::HashSet<_> = found.iter().map(|it| &it.test).collect();
        let Some(failed) = run.failed().map(|it| it as usize) else { continue };
        // Node also counts the tests that hold a failing one.
        let agrees = failed == found.len()
            || run.role == Role::Tests && failed == names.len()
            || run.tool == "node --test" && failed >= names.len();
        assert!(agrees, "{} counts {failed}, and {} were found", run.tool, found.len());
    }
}
