//! Signal names, and signals delivered through an inbox that can be polled.

use serde::{Deserialize, Serialize};
use std::fmt;

pub use crate::system::signals::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Signal(pub(crate) u8);

impl Signal {
    pub(crate) const fn from_kernel(number: i32) -> Self {
        Self(number as u8)
    }

    pub fn number(self) -> i32 {
        self.0.into()
    }

    /// What a shell reports for a process that this signal ended.
    pub fn shell_status(self) -> crate::StatusCode {
        self.0.saturating_add(128).into()
    }
}

impl std::str::FromStr for Signal {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let upper = text.to_ascii_uppercase();
        let name = format!("SIG{}", upper.trim_start_matches("SIG"));
        Self::sendable()
            .find(|signal| signal.name() == Some(&name) || text.parse() == Ok(signal.0))
            .ok_or(Self::EXPECTED)
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write!(f, "signal {}", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signal_is_read_by_name_in_any_case_or_by_number() {
        for text in ["TERM", "sigterm", "15"] {
            assert_eq!(text.parse(), Ok(Signal::TERMINATE));
        }
        for text in ["0", "-9", "65", "NOPE", ""] {
            assert!(text.parse::<Signal>().is_err(), "{text}");
        }
    }
}
