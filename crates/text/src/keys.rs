//! Keys by name, and the bytes that a terminal sends for them.

const NAMED: [(&str, &str); 26] = [
    ("enter return", "\r"),
    ("tab", "\t"),
    ("space", " "),
    ("esc escape", "\x1b"),
    ("backspace", "\x7f"),
    ("shift-tab", "\x1b[Z"),
    ("up", "\x1b[A"),
    ("down", "\x1b[B"),
    ("right", "\x1b[C"),
    ("left", "\x1b[D"),
    ("home", "\x1b[H"),
    ("end", "\x1b[F"),
    ("insert", "\x1b[2~"),
    ("delete del", "\x1b[3~"),
    ("page-up pageup pgup", "\x1b[5~"),
    ("page-down pagedown pgdn", "\x1b[6~"),
    ("f1", "\x1bOP"),
    ("f2", "\x1bOQ"),
    ("f3", "\x1bOR"),
    ("f4", "\x1bOS"),
    ("f5", "\x1b[15~"),
    ("f6", "\x1b[17~"),
    ("f7", "\x1b[18~"),
    ("f8", "\x1b[19~"),
    ("f9", "\x1b[20~"),
    ("f10", "\x1b[21~"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Named(&'static str),
    Plain(char),
    Control(u8),
    Alt(char),
}

impl Key {
    pub const ENTER: Self = Self::Named("\r");

    /// It means something to a program that has no terminal, too.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Named("\r" | "\t" | " ") | Self::Plain(_))
    }

    /// Home and End count, since they change with the arrows.
    pub fn is_arrow(self) -> bool {
        matches!(self, Self::Named(text) if matches!(text.as_bytes(), [0x1b, b'[', b'A'..=b'H']))
    }

    pub fn bytes(self, has_application_arrows: bool) -> Vec<u8> {
        match self {
            Self::Named(text) if has_application_arrows && self.is_arrow() => {
                text.replace('[', "O").into()
            }
            Self::Named(text) => text.into(),
            Self::Plain(key) => key.to_string().into(),
            Self::Control(key) => vec![key & 0x1f],
            Self::Alt(key) => format!("\x1b{key}").into(),
        }
    }
}

impl std::str::FromStr for Key {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.to_ascii_lowercase().replace(['+', '_'], "-");
        let after = |prefixes: &[&str]| {
            prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)?.parse::<char>().ok())
        };
        let named = NAMED.iter().find(|(names, _)| names.split(' ').any(|known| known == name));
        let control = after(&["ctrl-", "c-", "^"])
            .and_then(|key| u8::try_from(key).ok())
            .filter(|key| (b'@'..=b'z').contains(key));
        (text.parse().ok().map(Self::Plain))
            .or(named.map(|(_, bytes)| Self::Named(bytes)))
            .or(control.map(Self::Control))
            .or(after(&["alt-", "m-"]).map(Self::Alt))
            .ok_or("expected one character, or a key such as enter, tab, esc, up, page-down, f5, ctrl-c or alt-b")
    }
}
