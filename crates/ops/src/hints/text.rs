//! Output that its clean text does not do justice to.

use xjob_common::JobId;
use xjob_common::log::Log;
use xjob_report::{Hint, HintKind};
use xjob_text::{Offset, Raw, Span};

/// `preview` is what the caller is shown of `span`.
pub(crate) fn about(id: JobId, log: &Log, span: Span, preview: &str) -> Option<Hint> {
    let mut raw = Vec::new();
    let ending = Offset(span.end.0.saturating_sub(super::EVIDENCE)).max(span.start)..span.end;
    let read = xjob_text::read_raw(log, ending, &mut |piece| {
        if let Raw::Bytes { bytes, .. } = piece {
            raw.extend_from_slice(bytes);
        }
        Ok(())
    });
    // Binary data has NULs, and the preview names it as that.
    let lines = read
        .ok()
        .filter(|()| !raw.contains(&0))
        .map(|()| raw.split_inclusive(|&byte| byte == b'\n'))?;
    let is_cut = span.end - span.start > super::EVIDENCE;
    let is_malformed = |line: &[u8]| str::from_utf8(line).is_err_and(|it| it.error_len().is_some());
    if preview.contains(char::REPLACEMENT_CHARACTER) && lines.skip(is_cut.into()).any(is_malformed)
    {
        let message = format!(
            "some of its output is not UTF-8; run it with --encoding NAME, or take the bytes from `xlog {id} --raw`"
        );
        return Some(Hint { kind: HintKind::Encoding, message });
    }
    xjob_text::hides_records(&raw).then(|| Hint {
        kind: HintKind::Overwritten,
        message: format!(
            "some lines end in CR alone, so the next one hides them; `xlog {id} --raw | tr '\\r' '\\n'` shows them all"
        ),
    })
}
