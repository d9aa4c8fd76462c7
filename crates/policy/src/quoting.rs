//! Writing words so that a shell reads them back unchanged.

const RESERVED: [&str; 17] = [
    "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if", "in",
    "select", "then", "time", "until", "while",
];

/// PowerShell reads these as syntax at the start of a statement, in any letter case.
pub(crate) const POWERSHELL_KEYWORDS: &str = "begin break catch class clean configuration continue data define do \
    dynamicparam else elseif end enum exit filter finally for foreach from function if in inlinescript parallel param \
    process return sequence switch throw trap try until using var while workflow";

/// PowerShell takes the typographic quotes for the plain one.
pub(crate) const SINGLE_QUOTES: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];

/// PowerShell takes each of these for a parameter's dash.
pub(crate) const DASHES: [char; 4] = ['-', '\u{2013}', '\u{2014}', '\u{2015}'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Posix,
    /// It expands a word such as `=ls`.
    Zsh,
    /// It expands `%self`, and reads a backslash inside single quotes.
    Fish,
    /// It reads a bare word as a number, an array or a parameter, so `word` always quotes.
    PowerShell,
}

impl Quoting {
    /// A plain word stays bare, so that it is easy to read and can be an alias.
    pub fn word(self, word: &[u8]) -> Vec<u8> {
        if self == Self::PowerShell {
            return powershell_literal(word);
        }
        let is_plain = |c: char| c.is_alphanumeric() || "%+,-./:=@_".contains(c);
        let is_expanded = self != Self::Posix && matches!(word.first(), Some(b'=' | b'%'));
        match str::from_utf8(word) {
            Ok(text) if !text.is_empty() && text.chars().all(is_plain) && !is_expanded => {
                word.into()
            }
            _ => self.quoted(word),
        }
    }

    fn quoted(self, word: &[u8]) -> Vec<u8> {
        let escaped = word.iter().flat_map(|byte| match (byte, self) {
            (b'\'', _) => br"'\''",
            (b'\\', Self::Fish) => br"\\".as_slice(),
            _ => std::slice::from_ref(byte),
        });
        b"'".iter().chain(escaped).chain(b"'").copied().collect()
    }

    /// A program and its arguments. The first word must not pass for an assignment or a keyword.
    pub fn command<'w>(self, words: impl IntoIterator<Item = &'w [u8]>) -> Vec<u8> {
        if self == Self::PowerShell {
            return powershell_command(words);
        }
        let quote = |(position, word): (usize, &[u8])| {
            let is_syntax = word.contains(&b'=') || RESERVED.iter().any(|it| it.as_bytes() == word);
            if position == 0 && is_syntax { self.quoted(word) } else { self.word(word) }
        };
        words.into_iter().enumerate().map(quote).collect::<Vec<_>>().join(&b' ')
    }
}

fn powershell_literal(word: &[u8]) -> Vec<u8> {
    let mut literal = vec![b'\''];
    for chunk in word.utf8_chunks() {
        for c in chunk.valid().chars() {
            let times = if SINGLE_QUOTES.contains(&c) { 2 } else { 1 };
            literal.extend(c.to_string().repeat(times).bytes());
        }
        literal.extend(chunk.invalid());
    }
    literal.push(b'\'');
    literal
}

/// A name or an option stays bare, since a cmdlet would take a quoted `-Force` for a value.
fn powershell_command<'w>(words: impl IntoIterator<Item = &'w [u8]>) -> Vec<u8> {
    let is_name = |word: &[u8]| {
        word.first().is_some_and(u8::is_ascii_alphabetic)
            && word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
    };
    let is_keyword = |word: &[u8]| {
        POWERSHELL_KEYWORDS.split(' ').any(|keyword| keyword.as_bytes().eq_ignore_ascii_case(word))
    };
    let quote = |(position, word): (usize, &[u8])| {
        let undashed = word.strip_prefix(b"--").or(word.strip_prefix(b"-")).unwrap_or(word);
        match position {
            0 if is_name(word) && !is_keyword(word) => word.to_vec(),
            0 => [b"& ", &powershell_literal(word)[..]].concat(),
            _ if is_name(undashed) => word.to_vec(),
            _ => powershell_literal(word),
        }
    };
    words.into_iter().enumerate().map(quote).collect::<Vec<_>>().join(&b' ')
}

/// One word as a POSIX shell would read it back.
pub fn quote(word: &str) -> String {
    String::from_utf8_lossy(&Quoting::Posix.word(word.as_bytes())).into_owned()
}

/// A program and its arguments as a POSIX shell would read them back.
pub fn join<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    String::from_utf8_lossy(&Quoting::Posix.command(words.into_iter().map(str::as_bytes)))
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_shell_would_change_is_quoted() {
        assert_eq!(
            join(["git", "--format=%h", "café", "", "it's", "a b"]),
            r"git --format=%h café '' 'it'\''s' 'a b'"
        );
        assert_eq!(join(["A=1", "B=2", "time"]), "'A=1' B=2 time");
        assert_eq!(join(["time", "ls"]), "'time' ls");
    }

    #[test]
    fn each_shell_has_its_own_dangers() {
        assert_eq!(Quoting::Zsh.word(b"=ls"), b"'=ls'");
        assert_eq!(Quoting::Fish.word(br"a\"), br"'a\\'");
        assert_eq!(Quoting::Posix.word(br"a\"), br"'a\'");
        assert_eq!(Quoting::Posix.word(b"caf\xe9"), b"'caf\xe9'");
    }

    #[test]
    fn powershell_gets_literals_with_every_kind_of_quote_doubled() {
        let word = |text: &str| String::from_utf8(Quoting::PowerShell.word(text.as_bytes()));
        assert_eq!(word("plain").unwrap(), "'plain'");
        assert_eq!(word("it's \u{2019}$x`").unwrap(), "'it''s \u{2019}\u{2019}$x`'");
        let command = |words: &[&str]| {
            String::from_utf8(Quoting::PowerShell.command(words.iter().map(|it| it.as_bytes())))
        };
        assert_eq!(command(&["git", "log", "-n", "1kb", ""]).unwrap(), "git log -n '1kb' ''");
        assert_eq!(command(&[r"C:\a b\x.exe", "-a.b"]).unwrap(), r"& 'C:\a b\x.exe' '-a.b'");
        assert_eq!(command(&["Exit", "--"]).unwrap(), "& 'Exit' '--'");
    }
}
