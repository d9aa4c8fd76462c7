//! Keeping assigned values out of the decision log.

/// Replaces what follows each `NAME=`, `--name=` or `$env:NAME =`, up to the end of its word, by `***`.
pub fn mask_values(text: &str) -> String {
    let (mut masked, mut quote) = (String::new(), None);
    let mut chars = text.chars().peekable();
    let (mut is_in_comment, mut is_escaped) = (false, false);
    while let Some(c) = chars.next() {
        let starts_word = || masked.chars().next_back().is_none_or(char::is_whitespace);
        is_in_comment = is_in_comment && c != '\n' || c == '#' && quote.is_none() && starts_word();
        let is_in_powershell = c == '=' && ends_with_exported_variable(&masked);
        let is_assignment = is_in_powershell
            || c == '='
                && masked.ends_with(|last: char| last.is_alphanumeric() || "_+".contains(last));
        masked.push(c);
        if quote.is_none_or(|open| open == c) && "'\"".contains(c) && !is_in_comment && !is_escaped
        {
            quote = if quote.is_some() { None } else { Some(c) };
        }
        is_escaped = c == '\\' && !is_escaped && quote != Some('\'');
        if !is_assignment {
            continue;
        }
        while is_in_powershell && let Some(space) = chars.next_if_eq(&' ') {
            masked.push(space);
        }
        // A stray quote, as in a heredoc's prose, must not make the value's own look like its end.
        let mut ahead = chars.clone();
        if quote.is_some()
            && ahead.next() == quote
            && ahead.next().is_some_and(|next| !next.is_whitespace())
        {
            quote = None;
        }
        masked.push_str("***");
        // Inside quotes, the value may go on to their end.
        let (mut inner, mut depth) = (None, 0usize);
        while let Some(&c) = chars.peek() {
            let ends_word =
                quote.is_none() && depth == 0 && (c.is_whitespace() || ";&|<>)".contains(c));
            if inner.is_none() && (ends_word || quote == Some(c)) {
                break;
            }
            match (chars.next(), inner) {
                (Some('\\'), _) if inner != Some('\'') => drop(chars.next()),
                (_, Some(open)) => inner = Some(open).filter(|&open| open != c),
                (Some('\'' | '"' | '`'), None) if quote.is_none() => inner = Some(c),
                (Some('('), None) => depth += 1,
                (Some(')'), None) => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
    }
    masked
}

/// PowerShell allows spaces around the `=` after `$env:NAME`.
fn ends_with_exported_variable(text: &str) -> bool {
    let drive =
        text.trim_end_matches(' ').trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    drive.get(drive.len().saturating_sub(5)..).is_some_and(|it| it.eq_ignore_ascii_case("$env:"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_masked_however_they_are_quoted() {
        for (text, masked) in [
            ("A=1 B='x y' make C=\"a;b\"; ls", "A=*** B=*** make C=***; ls"),
            ("env 'A=x y' curl --token=$(cat a b) é", "env 'A=***' curl --token=*** é"),
            ("$Env:KEY = 'x y'; make", "$Env:KEY = ***; make"),
            ("test a == b", "test a == b"),
            ("# don't\nA='x y' make", "# don't\nA=*** make"),
            ("echo don\\'t; env 'A=x y' b", "echo don\\'t; env 'A=***' b"),
            ("cat <<E\ndon't\nE\nA='x y' make", "cat <<E\ndon't\nE\nA=*** make"),
        ] {
            assert_eq!(super::mask_values(text), masked);
        }
    }
}
