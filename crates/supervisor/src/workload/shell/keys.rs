//! What a person has typed at the shell's prompt and not yet entered. A command from xjob needs an
//! empty line, so the shell sets that text aside, and puts it back afterwards.

#[derive(Default)]
pub struct PendingKeys {
    line_ends: usize,
    is_inside_line: bool,
    /// bash has read the first lines of a command, which it cannot give back.
    pub is_continued: bool,
    /// While the shell holds a line aside: the keys that have come since, which must follow it.
    pub held: Option<Vec<u8>>,
}

impl PendingKeys {
    pub fn press(&mut self, keys: &[u8]) {
        let ends_line = |key: &u8| b"\r\n".contains(key);
        self.line_ends += keys.iter().filter(|key| ends_line(key)).count();
        self.is_inside_line = keys.last().map_or(self.is_inside_line, |key| !ends_line(key));
    }

    /// The shell has read this command.
    pub fn account_for(&mut self, command: &str) {
        self.line_ends = self.line_ends.saturating_sub(command.lines().count());
        self.is_continued = false;
    }

    /// The shell has started on an empty line.
    pub fn forget(&mut self) {
        *self = Self { held: self.held.take(), ..Self::default() };
    }

    /// Whether a whole line may be on its way to the shell. If it has not arrived by the next
    /// call, some command has read it, or it is a part of what stands at the prompt.
    pub fn take_line_ends(&mut self) -> bool {
        let has_line_ends = std::mem::take(&mut self.line_ends) > 0;
        self.is_inside_line |= has_line_ends;
        has_line_ends
    }

    pub fn is_empty(&self) -> bool {
        self.line_ends == 0 && !self.is_inside_line
    }

    pub fn is_inside_line(&self) -> bool {
        self.is_inside_line
    }
}
