//! The marks by which a terminal's shell says where commands begin and end.
//!
//! A mark is `ESC ] 7770 ; SECRET KIND FIELDS SECRET BEL`. The secret is new for each terminal,
//! and marks are taken out of the output, so that nothing printed or replayed can imitate one.

use memchr::memmem;
use xjob_sys::StatusCode;

const LONGEST_MARK: usize = 1 << 20;

pub enum Mark {
    /// A person has entered this text.
    Typed(String),
    /// The same, for text that the shell keeps out of its history.
    TypedPrivately(String),
    /// The shell waits for the next line of a command.
    Continuation,
    /// The shell has set aside the line that was being typed.
    Kept,
    /// The status of each stage of the command's last pipeline.
    Stages(String),
    /// A job's command starts here.
    Start,
    /// The command's output ends here, and its status follows.
    OutputOver,
    Done {
        status: StatusCode,
        cwd: String,
    },
    /// The same, and the shell is about to read a line.
    Prompt {
        status: StatusCode,
        cwd: String,
    },
}

pub enum Piece {
    Output(Vec<u8>),
    Mark(Mark),
}

pub struct Marks {
    opener: Vec<u8>,
    closer: Vec<u8>,
    unread: Vec<u8>,
}

impl Marks {
    pub fn new(secret: &str) -> Self {
        let (opener, closer) = (format!("\x1b]7770;{secret}"), format!("{secret}\x07"));
        Self { opener: opener.into(), closer: closer.into(), unread: Vec::new() }
    }

    pub fn feed(&mut self, raw: &[u8]) {
        self.unread.extend_from_slice(raw);
    }

    /// What may be the start of a mark is held back until more has been fed.
    pub fn next(&mut self) -> Option<Piece> {
        let may_open = |&at: &usize| {
            let rest = &self.unread[at..];
            rest.starts_with(&self.opener) || self.opener.starts_with(rest)
        };
        let start = memchr::memchr_iter(0x1b, &self.unread).find(may_open);
        let output = match start {
            Some(0) => {
                let inside = self.unread.get(self.opener.len()..)?;
                // An interrupt can cut a mark short, and then the next one opens inside it.
                let next = memmem::find(inside, &self.opener);
                let end = memmem::find(&inside[..next.unwrap_or(inside.len())], &self.closer);
                if next.is_none() && end.is_none() && inside.len() < LONGEST_MARK {
                    return None;
                }
                let mark = end.and_then(|end| parse(&String::from_utf8_lossy(&inside[..end])));
                self.unread
                    .drain(..self.opener.len() + end.map_or(0, |end| end + self.closer.len()));
                return Some(mark.map_or(Piece::Output(Vec::new()), Piece::Mark));
            }
            start => start.unwrap_or(self.unread.len()),
        };
        (output > 0).then(|| Piece::Output(self.unread.drain(..output).collect()))
    }
}

fn parse(inside: &str) -> Option<Mark> {
    let (kind, fields) = inside.split_at_checked(1)?;
    // The terminal has put a CR before each line end.
    let fields = fields.replace("\r\n", "\n");
    let ending = || {
        fields
            .split_once(';')
            .and_then(|(status, cwd)| Some((status.parse().ok()?, cwd.to_owned())))
    };
    match kind {
        "T" => Some(Mark::Typed(fields)),
        "U" => Some(Mark::TypedPrivately(fields)),
        "C" => Some(Mark::Continuation),
        "K" => Some(Mark::Kept),
        "Z" => Some(Mark::Stages(fields)),
        "S" => Some(Mark::Start),
        "O" => Some(Mark::OutputOver),
        "D" => ending().map(|(status, cwd)| Mark::Done { status, cwd }),
        "P" => ending().map(|(status, cwd)| Mark::Prompt { status, cwd }),
        _ => None,
    }
}
