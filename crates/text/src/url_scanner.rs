//! Finds local URLs in raw output that may be split anywhere.

use crate::clean;
use crate::escape::ESC;
use crate::urls::{LocalUrl, is_host_byte, is_local_name};
use memchr::{memchr, memmem, memrchr3};

const MOST_URLS: usize = 16;
const SEPARATOR: &[u8] = b"://";
/// The most raw bytes, colours included, before and after the separator.
const LONGEST_SCHEME: usize = 64;
const LONGEST_REST: usize = 2048;
const LONGEST_URL: usize = LONGEST_SCHEME + SEPARATOR.len() + LONGEST_REST;

#[derive(Default)]
pub struct UrlScanner {
    found: Vec<LocalUrl>,
    taken: usize,
    /// The last word fed, which the next bytes may continue.
    last_word: Vec<u8>,
    /// The URL with which the output ends for now.
    unfinished: Option<LocalUrl>,
    /// Raw starts of URLs, through the byte after the port, that are known to bring nothing new.
    dismissed: Vec<Vec<u8>>,
}

impl UrlScanner {
    pub fn feed(&mut self, raw: &[u8]) {
        if self.found.len() >= MOST_URLS {
            return;
        }
        let mut word = std::mem::take(&mut self.last_word);
        let is_continued = !word.is_empty();
        word.extend_from_slice(&raw[..raw.len().min(LONGEST_URL)]);
        let is_all_joined = raw.len() <= LONGEST_URL;
        if is_continued || is_all_joined {
            self.scan(&word);
        }
        if !is_all_joined {
            self.scan(raw);
            word.clear();
            word.extend_from_slice(&raw[raw.len() - LONGEST_URL..]);
        }
        word.drain(..last_word_start(&word).max(word.len().saturating_sub(LONGEST_URL)));
        self.last_word = word;
    }

    /// Whether [`flush`](Self::flush) would find a URL.
    pub fn has_unfinished(&self) -> bool {
        self.unfinished.as_ref().is_some_and(|url| self.is_new(url))
    }

    /// Accepts a URL at the very end of what was fed. If its line goes on, it is read again.
    pub fn flush(&mut self) {
        if let Some(url) = self.unfinished.take() {
            self.accept(url);
        }
    }

    /// The URLs found since the last call: the first of each scheme, host and port.
    pub fn take(&mut self) -> Vec<LocalUrl> {
        let start = std::mem::replace(&mut self.taken, self.found.len());
        self.found[start..].to_vec()
    }

    fn is_new(&self, url: &LocalUrl) -> bool {
        self.found.len() < MOST_URLS && !self.found.iter().any(|known| known.has_origin_of(url))
    }

    fn accept(&mut self, url: LocalUrl) {
        if self.is_new(&url) {
            self.found.push(url);
        }
    }

    fn scan(&mut self, raw: &[u8]) {
        self.unfinished = None;
        for at in memmem::find_iter(raw, SEPARATOR) {
            let after = &raw[at + SEPARATOR.len()..];
            let from_scheme = &raw[at.saturating_sub("ttp".len())..];
            if self.dismissed.iter().any(|start| from_scheme.starts_with(start))
                || is_plainly_remote(after)
            {
                continue;
            }
            let Some(scheme) = scheme_at_end(&raw[..at]) else { continue };
            let (word, is_ended) = first_word(after);
            let url = url_in(scheme, &word, is_ended);
            if !is_ended {
                self.unfinished = self.unfinished.take().or(url);
            } else if let Some(url) = url {
                self.accept(url);
                self.dismiss(from_scheme, from_scheme.len() - after.len());
            }
        }
    }

    /// A server's log names one origin on every line, and need not be parsed every time.
    fn dismiss(&mut self, from_scheme: &[u8], host_start: usize) {
        let mut after = from_scheme.iter().skip(host_start).take(LONGEST_REST);
        let end = after.position(|byte| b"/?#\"' \r\n".contains(byte));
        // A scheme with colour in it cannot be told from its last bytes.
        let is_plain = from_scheme.starts_with(b"ttp") || from_scheme.starts_with(b"tps");
        if let Some(end) = end.filter(|_| is_plain) {
            self.dismissed.truncate(MOST_URLS - 1);
            self.dismissed.insert(0, from_scheme[..=host_start + end].to_vec());
        }
    }
}

/// Only the last word is kept between writes, so nothing may be read across these bytes, even
/// inside an escape sequence.
fn last_word_start(raw: &[u8]) -> usize {
    memrchr3(b'\n', b'\r', b' ', raw).map_or(0, |at| at + 1)
}

/// Settles most URLs without copying them.
fn is_plainly_remote(after_separator: &[u8]) -> bool {
    let mut bytes = after_separator.iter().take(LONGEST_REST);
    let Some(end) = bytes.position(|&byte| !is_host_byte(byte)) else { return false };
    match (&after_separator[..end], after_separator[end]) {
        (_, ESC) | ([], b'[') | ([b'1', b'2', b'7', b'.', ..] | [b'0', b'.', ..], _) => false,
        ([.., b'.'], _) => false,
        (host, _) => !is_local_name(host),
    }
}

fn scheme_at_end(before: &[u8]) -> Option<&'static str> {
    let ending = |text: &[u8]| {
        ["http", "https"].into_iter().find(|scheme| {
            text[text.len().saturating_sub(scheme.len())..].eq_ignore_ascii_case(scheme.as_bytes())
        })
    };
    let near = &before[before.len().saturating_sub(LONGEST_SCHEME)..];
    let near = &near[last_word_start(near)..];
    ending(near).or_else(|| memchr(ESC, near).and_then(|_| ending(clean(near).as_bytes())))
}

/// The text up to the first byte that no URL holds, without colours, and whether that byte came.
fn first_word(raw: &[u8]) -> (String, bool) {
    let mut rest = &raw[..raw.len().min(LONGEST_REST)];
    let mut word = String::new();
    while let Some(&byte) = rest.first() {
        let mut len = 1;
        if byte == ESC {
            let is_parameter = |byte: &&u8| matches!(byte, b'0'..=b'9' | b':' | b';');
            let parameters = rest.iter().skip(2).take_while(is_parameter).count();
            // Beside colours, `grep` erases the line's end and `tput` resets the character set.
            // Any other sequence ends the URL at once, before a URL inside it can be found.
            len = match (rest.get(1), parameters, rest.get(2 + parameters)) {
                (Some(b'['), _, Some(b'm' | b'K')) | (Some(b'('), 0, Some(b'B')) => parameters + 3,
                (None, ..) | (Some(b'['), _, None) | (Some(b'('), 0, None) => break,
                _ => return (word, true),
            };
        } else if byte.is_ascii_graphic() && !b"\"'`<>\\|".contains(&byte) {
            word.push(byte.into());
        } else {
            return (word, true);
        }
        rest = &rest[len..];
    }
    let is_too_long = raw.len() >= LONGEST_REST;
    if is_too_long {
        // Half a path leads nowhere, but the server is still worth knowing.
        word.truncate(word.find('/').map_or(0, |at| at + 1));
    }
    (word, is_too_long)
}

/// The URL that starts a word, without the punctuation of the sentence around it.
fn url_in(scheme: &str, word: &str, is_ended: bool) -> Option<LocalUrl> {
    let authority = word.split(['/', '?', '#']).next()?;
    if authority.contains('@') || !is_ended && authority.ends_with(':') {
        return None;
    }
    let mut depth = 0;
    let is_past_end = |(at, byte): (usize, u8)| {
        depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
        depth < 0 || at < authority.len() && b",;(".contains(&byte)
    };
    let end = word.bytes().enumerate().position(is_past_end).unwrap_or(word.len());
    let text = word[..end].trim_end_matches(['.', ',', ';', ':', '!', '?', '*']);
    format!("{scheme}://{text}").parse().ok()
}
