//! Moments on the wall clock, as records store them.

use crate::ids::serde_as_text;
use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// The last moment that RFC 3339 can write.
const LATEST_MICROS: u64 = 253_402_300_799_000_000;
const MICROS_IN_A_TENTH: u64 = 100_000;

/// Microseconds since 1970, written as RFC 3339 in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(u64);

impl Timestamp {
    pub fn now() -> Self {
        SystemTime::now().into()
    }

    pub fn from_micros(micros: u64) -> Self {
        Self(micros.min(LATEST_MICROS))
    }

    pub fn from_seconds(seconds: u64) -> Self {
        Self::from_micros(seconds.saturating_mul(1_000_000))
    }

    pub fn from_tenths(tenths: u64) -> Self {
        Self::from_micros(tenths.saturating_mul(MICROS_IN_A_TENTH))
    }

    /// The whole tenths of a second since 1970.
    pub fn tenths(self) -> u64 {
        self.0 / MICROS_IN_A_TENTH
    }

    pub fn micros(self) -> u64 {
        self.0
    }

    pub fn seconds(self) -> u64 {
        self.0 / 1_000_000
    }

    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }

    pub fn distance_to(self, other: Self) -> Duration {
        Duration::from_micros(self.0.abs_diff(other.0))
    }

    pub fn earlier_by(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(span.as_micros().try_into().unwrap_or(u64::MAX)))
    }

    pub fn to_the_second(self) -> impl fmt::Display {
        humantime::format_rfc3339_seconds(self.system_time())
    }

    pub fn to_the_tenth(self) -> String {
        let second = self.to_the_second().to_string();
        format!("{}.{}Z", second.trim_end_matches('Z'), self.tenths() % 10)
    }

    fn system_time(self) -> SystemTime {
        UNIX_EPOCH + Duration::from_micros(self.0)
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        let micros = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        Self::from_micros(micros.try_into().unwrap_or(u64::MAX))
    }
}

impl std::str::FromStr for Timestamp {
    type Err = humantime::TimestampError;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        humantime::parse_rfc3339(text).map(Self::from)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339_micros(self.system_time()).fmt(f)
    }
}

serde_as_text!(Timestamp);

/// When something happened, in an order that a step of the wall clock does not upset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// How many jobs had been made by then. Records of format 1 have 0, and so come first.
    pub jobs_made: u64,
    /// It decides only between moments with no new job between them.
    pub time: Timestamp,
}
