//! Durations and sizes, as people write them.

use crate::ids::serde_as_text;
use std::fmt;
use std::str::FromStr;
use std::time::{Duration, Instant};

/// A length of time that may be endless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delay {
    After(Duration),
    Never,
}

impl Delay {
    pub const ZERO: Self = Self::seconds(0);

    pub const fn seconds(seconds: u64) -> Self {
        Self::After(Duration::from_secs(seconds))
    }

    pub fn duration(self) -> Option<Duration> {
        match self {
            Self::After(duration) => Some(duration),
            Self::Never => None,
        }
    }

    pub fn after(self, start: Instant) -> Option<Instant> {
        start.checked_add(self.duration()?)
    }

    pub fn deadline(self) -> Option<Instant> {
        self.after(Instant::now())
    }
}

impl FromStr for Delay {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("never") {
            return Ok(Self::Never);
        }
        let duration = match text.parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            // In lower case, so that `2M` is two minutes and not two months.
            Err(_) => humantime::parse_duration(&text.to_ascii_lowercase()).ok(),
        };
        duration.map(Self::After).ok_or("expected a duration such as 90s, 1h30m, 500ms or never")
    }
}

impl fmt::Display for Delay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::After(duration) => humantime::format_duration(duration).fmt(f),
            Self::Never => f.write_str("never"),
        }
    }
}

serde_as_text!(Delay);

/// A duration rounded for a listing or a notice.
pub fn rough_duration(duration: Duration) -> String {
    match duration.as_secs() {
        0 => format!("{}ms", duration.as_millis()),
        1..10 => format!("{:.1}s", duration.as_secs_f64()),
        seconds @ 10..60 => format!("{seconds}s"),
        seconds @ 60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds @ 3600..86400 => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
        seconds => format!("{}d{:02}h", seconds / 86400, seconds % 86400 / 3600),
    }
}

/// A number of bytes. Every unit is a power of 1024.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub struct Size(pub u64);

const UNITS: [&str; 5] = ["", "k", "m", "g", "t"];

impl Size {
    /// What this user may still write to the file system that holds `path`.
    pub fn free_at(path: &std::path::Path) -> std::io::Result<Self> {
        fs2::available_space(path).map(Self)
    }

    /// A size, or one of the names that previews have for one.
    pub fn of_preview(text: &str) -> Result<Self, &'static str> {
        match text.trim().to_ascii_lowercase().as_str() {
            "small" => Ok(Self(5 << 10)),
            "medium" => Ok(Self(10 << 10)),
            "large" => Ok(Self(20 << 10)),
            size => size.parse().map_err(|_| "expected small, medium, large or a size such as 30k"),
        }
    }
}

impl FromStr for Size {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected a size such as 4096, 10k, 1MiB or 4G";
        let text = text.trim().to_ascii_lowercase();
        let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let unit = &text[digits.len()..];
        let letter = match unit.strip_suffix("ib") {
            Some("") => return Err(EXPECTED),
            Some(letter) => letter,
            None => unit.strip_suffix('b').unwrap_or(unit),
        };
        let power = UNITS.iter().position(|known| *known == letter).ok_or(EXPECTED)?;
        let bytes =
            digits.trim().parse::<f64>().map_err(|_| EXPECTED)? * (1u64 << (10 * power)) as f64;
        if (0.0..u64::MAX as f64).contains(&bytes) { Ok(Self(bytes as u64)) } else { Err(EXPECTED) }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = (self.0.max(1).ilog2() as usize / 10).min(UNITS.len() - 1);
        match power {
            0 => write!(f, "{} B", self.0),
            _ => {
                let amount = self.0 as f64 / (1u64 << (10 * power)) as f64;
                write!(f, "{amount:.1} {}iB", UNITS[power].to_ascii_uppercase())
            }
        }
    }
}

pub fn parse_positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("expected a number above 0")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_in_every_documented_form() {
        let forms = [("90s", 90_000), ("2M", 120_000), ("1h30m", 5_400_000), ("500ms", 500)];
        for (text, millis) in forms.into_iter().chain([("1.5s", 1500), ("3", 3000), ("0.2", 200)]) {
            assert_eq!(text.parse(), Ok(Delay::After(Duration::from_millis(millis))), "{text}");
        }
        assert_eq!("Never".parse(), Ok(Delay::Never));
        for text in ["", "-1", "soon", "nan", "inf", "1e99"] {
            assert!(text.parse::<Delay>().is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_are_powers_of_1024_in_any_case() {
        let forms =
            [("7", 7), ("10k", 10240), ("10KB", 10240), ("1MiB", 1 << 20), ("4 g", 4 << 30)];
        for (text, bytes) in forms.into_iter().chain([("1.5k", 1536), ("12b", 12)]) {
            assert_eq!(text.parse(), Ok(Size(bytes)), "{text}");
        }
        for text in ["", "k", "-1", "1ib", "1x", "99999999999t"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }
}
