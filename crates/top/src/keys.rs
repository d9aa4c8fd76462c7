//! From typed bytes to keys. crossterm's reader cannot share a poll with signals and tasks.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Char(char),
    Enter,
    Escape,
    Backspace,
    Interrupt,
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
}

pub fn parse(typed: &str) -> Vec<Key> {
    let (mut keys, mut chars) = (Vec::new(), typed.chars().peekable());
    while let Some(c) = chars.next() {
        keys.extend(match c {
            '\x1b' if chars.next_if(|next| matches!(next, '[' | 'O')).is_some() => {
                let is_parameter = |c: &char| (' '..='?').contains(c);
                let number: String = std::iter::from_fn(|| chars.next_if(is_parameter)).collect();
                chars.next().and_then(|last| of_sequence(&number, last))
            }
            '\x1b' => Some(Key::Escape),
            '\r' | '\n' => Some(Key::Enter),
            '\x7f' | '\x08' => Some(Key::Backspace),
            '\x03' => Some(Key::Interrupt),
            _ => (!c.is_control()).then_some(Key::Char(c)),
        });
    }
    keys
}

fn of_sequence(number: &str, last: char) -> Option<Key> {
    Some(match (number, last) {
        (_, 'A') => Key::Up,
        (_, 'B') => Key::Down,
        (_, 'C') => Key::Right,
        (_, 'D') => Key::Left,
        (_, 'H') | ("1" | "7", '~') => Key::Home,
        (_, 'F') | ("4" | "8", '~') => Key::End,
        ("5", '~') => Key::PageUp,
        ("6", '~') => Key::PageDown,
        _ => return None,
    })
}
