//! Reading PowerShell text that is one call with nothing to expand. Any other text is refused.

use regex::Regex;

/// The words, with quotes removed.
pub fn plain_words(text: &str) -> Option<Vec<String>> {
    // PowerShell ends a string at a typographic quote too.
    const WORD: &str =
        r#"'(?:[^'\u{2018}-\u{201b}]|'')*'|"[^"\u{201c}-\u{201e}$`]*"|[\p{L}\p{N}_./\\:=+-]+"#;
    let text = text.trim_matches([' ', '\t', '\r', '\n']);
    let text = text.strip_suffix(" 2>&1").unwrap_or(text);
    let text = match text.strip_prefix('&') {
        Some(call) => call.trim_start_matches(' '),
        // Without the call operator, a quoted word is only printed.
        None if text.starts_with(['\'', '"']) => return None,
        None => text,
    };
    let call = Regex::new(&format!(r"^(?:{WORD})(?:[ \t]+(?:{WORD}))*[ \t]*$")).ok()?;
    let word = Regex::new(WORD).ok()?;
    call.is_match(text).then(|| word.find_iter(text).map(|it| unquoted(it.as_str())).collect())
}

fn unquoted(word: &str) -> String {
    let inside = |quote: char| word.strip_prefix(quote)?.strip_suffix(quote);
    match inside('\'') {
        Some(text) => text.replace("''", "'"),
        None => inside('"').unwrap_or(word).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::plain_words;

    #[test]
    fn a_plain_call_gives_its_words() {
        for (text, words) in [
            (" xlog last --tail=5 2>&1\r\n", &["xlog", "last", "--tail=5"][..]),
            (r"& 'C:\it''s here\xrun.exe' 'a; $b'", &[r"C:\it's here\xrun.exe", "a; $b"]),
            (r#".\xrun "a 'b' c\" ''"#, &[r".\xrun", r"a 'b' c\", ""]),
        ] {
            assert_eq!(plain_words(text).unwrap_or_default(), words, "{text}");
        }
    }

    #[test]
    fn what_could_run_more_is_not_plain() {
        for text in [
            "",
            "'xrun' a",
            "xlog; rm a",
            "xlog\nrm a",
            "xlog\rrm a",
            "xlog | rm",
            "xlog > a",
            "xlog (rm a)",
            "xlog $a",
            "xlog \"$(rm a)\"",
            r"xlog 'a\'; rm a; '\'",
            "xlog 'a\u{2019}; rm a; \u{2018}'",
            "xlog \"a\u{201d}; rm a; \u{201c}\"",
            "xlog --% a",
            "xlog 'open",
        ] {
            assert_eq!(plain_words(text), None, "{text}");
        }
    }
}
