//! Reading a file that a person wrote, in whatever editor.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use xjob_common::units::Size;
use xjob_common::{Context, Error, ErrorKind, Result};
use xjob_sys::poll::Source;

/// The file, or `stdin` for `-`, without a byte order mark, and with Unix line ends.
pub(super) fn read(
    path: &Path,
    what: &str,
    limit: usize,
    stdin: Option<Source>,
) -> Result<Vec<u8>> {
    let read = || {
        let source: Box<dyn Read> = match stdin.filter(|_| path == "-") {
            Some(stdin) => Box::new(stdin),
            None => Box::new(File::open(path)?),
        };
        let mut bytes = Vec::new();
        source.take(limit as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let path = path.display();
    let bytes = read().context(ErrorKind::Usage, || format!("cannot read the {what} {path}"))?;
    if bytes.len() > limit {
        let limit = Size(limit as u64);
        return Err(Error::usage(format!("the {what} {path} is larger than {limit}; shorten it")));
    }
    // Bytes that are no text in any encoding are a shell's to make sense of.
    let decoded = xjob_text::decode_file(&bytes);
    let bytes = if decoded.is_malformed { &bytes } else { decoded.text.as_bytes() };
    if bytes.contains(&b'\r') && !bytes.contains(&b'\n') && bytes.ends_with(b"\r") {
        return Err(Error::usage(format!(
            "the lines of the {what} {path} end in CR alone; save it with LF or CRLF"
        )));
    }
    let lines = || bytes.split_inclusive(|&byte| byte == b'\n');
    // Only if the first line ends that way: elsewhere a CR may be meant, as in a heredoc.
    if !lines().next().is_some_and(|first| first.ends_with(b"\r\n")) {
        return Ok(bytes.to_vec());
    }
    let unix = |line| match <[u8]>::strip_suffix(line, b"\r\n") {
        Some(text) => [text, b"\n"],
        None => [line, b""],
    };
    Ok(lines().flat_map(unix).flatten().copied().collect())
}
