//! Shapes: templates for lines, which cost nothing to prepare as a regex would.
//!
//! `{}` stands for any text, `{n}` for digits and `{w}` for text without a space. A shape must fit
//! the whole line. `{}` and `{w}` take as little as they can.

const MOST_PARTS: usize = 6;

/// What the holes of a shape stood for, in order.
pub type Parts<'l> = [&'l str; MOST_PARTS];

#[derive(Clone, Copy)]
enum Token<'s> {
    Any,
    Number,
    Word,
    Literal(&'s str),
    End,
}

/// The shape's first token, and the rest of it.
fn split(shape: &str) -> (Token<'_>, &str) {
    match shape.as_bytes() {
        [] => (Token::End, shape),
        [b'{', b'}', ..] => (Token::Any, &shape[2..]),
        [b'{', b'n', b'}', ..] => (Token::Number, &shape[3..]),
        [b'{', b'w', b'}', ..] => (Token::Word, &shape[3..]),
        [_, rest @ ..] => {
            let len = rest.iter().position(|&byte| byte == b'{').map_or(shape.len(), |at| at + 1);
            (Token::Literal(&shape[..len]), &shape[len..])
        }
    }
}

#[inline]
pub fn fits(line: &str, shape: &str) -> bool {
    parts(line, shape).is_some()
}

/// `shapes` has one on each line.
pub fn fits_any(line: &str, shapes: &str) -> bool {
    each(shapes).any(|shape| fits(line, shape))
}

/// A table, since a shift of this width costs several times as much.
static BITS: [u128; 128] = {
    let (mut bits, mut byte) = ([0; 128], 0);
    while byte < 128 {
        (bits[byte], byte) = (1 << byte, byte + 1);
    }
    bits
};

/// Which bytes some text has, by their low seven bits. Few lines have all that a shape needs.
#[derive(Clone, Copy)]
pub struct Bytes(u128);

impl Bytes {
    pub fn of(text: &str) -> Self {
        Self(text.bytes().fold(0, |bits, byte| bits | BITS[usize::from(byte & 127)]))
    }

    pub fn needed_by(mut shape: &str) -> Self {
        let mut bits = 0;
        loop {
            match split(shape) {
                (Token::End, _) => return Self(bits),
                (Token::Literal(text), rest) => (bits, shape) = (bits | Self::of(text).0, rest),
                (_, rest) => shape = rest,
            }
        }
    }

    pub fn include(self, needed: Self) -> bool {
        needed.0 & !self.0 == 0
    }
}

/// Shapes that are tried on many lines.
pub struct Shapes(Vec<(Bytes, &'static str)>);

impl Shapes {
    /// `shapes` has one on each line.
    pub fn new(shapes: &'static str) -> Self {
        Self(each(shapes).map(|shape| (Bytes::needed_by(shape), shape)).collect())
    }

    /// By the first that fits. `bytes` are the line's.
    pub fn parts<'l>(&self, line: &'l str, bytes: Bytes) -> Option<Parts<'l>> {
        self.0.iter().filter(|it| bytes.include(it.0)).find_map(|it| parts(line, it.1))
    }

    pub fn fit(&self, line: &str, bytes: Bytes) -> bool {
        self.parts(line, bytes).is_some()
    }
}

fn each(shapes: &str) -> impl Iterator<Item = &str> {
    shapes.split('\n').map(str::trim_ascii).filter(|shape| !shape.is_empty())
}

#[inline]
pub fn parts<'l>(line: &'l str, shape: &str) -> Option<Parts<'l>> {
    let (text, wanted) = (line.as_bytes(), shape.as_bytes());
    let may_fit = (wanted.first() == Some(&b'{') || wanted.first() == text.first())
        && (wanted.last() == Some(&b'}') || wanted.last() == text.last());
    if may_fit { take_apart(line, shape) } else { None }
}

/// Only the latest `{}` is ever stretched, which keeps the work in step with the line's length.
fn take_apart<'l>(line: &'l str, mut shape: &str) -> Option<Parts<'l>> {
    let (mut found, mut count, mut at) = ([""; MOST_PARTS], 0, 0);
    let mut stretchy: Option<(&str, usize, usize, usize)> = None;
    loop {
        let (rest, (token, after)) = (&line[at..], split(shape));
        let len = match token {
            Token::End if rest.is_empty() => return Some(found),
            Token::End => None,
            Token::Literal(text) => rest.starts_with(text).then_some(text.len()),
            Token::Number => Some(rest.bytes().take_while(u8::is_ascii_digit).count()),
            Token::Word => word_len(rest, split(after).0),
            Token::Any => {
                let len = distance(rest, after)?;
                stretchy = Some((after, count, at, at + len));
                Some(len)
            }
        };
        match len.filter(|&len| len > 0 || matches!(token, Token::Any)) {
            Some(len) => {
                if !matches!(token, Token::Literal(_)) {
                    *found.get_mut(count)? = &rest[..len];
                    count += 1;
                }
                (at, shape) = (at + len, after);
            }
            None => {
                let (after, slot, start, end) = stretchy.as_mut()?;
                *end += line[*end..].chars().next()?.len_utf8();
                *end += distance(&line[*end..], after)?;
                found[*slot] = &line[*start..*end];
                (at, shape, count) = (*end, after, *slot + 1);
            }
        }
    }
}

/// How far into the text the shape could begin at the earliest.
fn distance(text: &str, shape: &str) -> Option<usize> {
    match split(shape) {
        (Token::End, _) => Some(text.len()),
        (Token::Literal(last), "") => text.strip_suffix(last).map(str::len),
        (Token::Literal(next), _) => find(text, next),
        _ => Some(0),
    }
}

fn word_len(text: &str, next: Token) -> Option<usize> {
    let whole = text.bytes().take_while(|byte| !byte.is_ascii_whitespace()).count();
    let Token::Literal(next) = next else { return Some(whole) };
    // The colon of a Windows drive is a part of its path.
    let has_drive =
        matches!(text.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    (if has_drive { 3 } else { 1 }..=whole).find(|&len| starts_with(&text.as_bytes()[len..], next))
}

/// Lines and literals are short, so a searcher would cost more to build than it saves.
fn find(text: &str, literal: &str) -> Option<usize> {
    let text = text.as_bytes();
    let (skip, rare) = literal.bytes().enumerate().find(|it| it.1 != b' ').unwrap_or((0, b' '));
    memchr::memchr_iter(rare, text.get(skip..)?).find(|&at| starts_with(&text[at..], literal))
}

fn starts_with(text: &[u8], literal: &str) -> bool {
    text.first() == literal.as_bytes().first() && text.starts_with(literal.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holes<'l>(line: &'l str, shape: &str) -> Option<Vec<&'l str>> {
        parts(line, shape).map(|parts| parts[..shape.matches('{').count()].to_vec())
    }

    #[test]
    fn holes_take_as_little_as_fits() {
        assert_eq!(holes("a:b:12: c: d", "{}:{n}: {}").unwrap(), ["a:b", "12", "c: d"]);
        assert_eq!(holes("a.b.py:3", "{w}.py:{n}").unwrap(), ["a.b", "3"]);
        assert_eq!(holes("Ran 1 test in é", "Ran {n} test{} in {w}").unwrap(), ["1", "", "é"]);
        assert_eq!(holes("x ok y ok", "{} ok").unwrap(), ["x ok y"]);
    }

    #[test]
    fn the_whole_line_must_fit() {
        for (line, shape) in
            [("ok then", "ok"), ("a b:1", "{w}:{n}"), (":", "{w}:"), ("n=", "n={n}"), ("", "a{}")]
        {
            assert!(!fits(line, shape), "{line} {shape}");
        }
    }
}
