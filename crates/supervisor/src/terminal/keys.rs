//! Whether keys that a person has pressed may still be waiting at the shell's prompt.

#[derive(Default)]
pub struct PendingKeys {
    line_ends: usize,
    is_inside_line: bool,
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
    }

    pub fn any(&self) -> bool {
        self.line_ends > 0 || self.is_inside_line
    }
}
