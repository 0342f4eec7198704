//! Points in time. They come from servers and users, so the arithmetic saturates.

use std::fmt;
use std::time::Duration;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, Utc};
use serde::{Deserialize, Serialize};

pub(crate) const SECOND: Duration = Duration::from_secs(1);
pub(crate) const DAY: Duration = Duration::from_hours(24);
const MICROS_PER_SECOND: i64 = 1_000_000;

/// Microseconds since 1970, in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Time(i64);

impl Time {
    pub(crate) const EPOCH: Self = Self(0);
    /// The least that two times can differ by.
    pub(crate) const TICK: Duration = Duration::from_micros(1);

    pub(crate) fn from_seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(MICROS_PER_SECOND))
    }

    pub(crate) fn local_now() -> Self {
        Self::from_seconds(Utc::now().timestamp())
    }

    pub(crate) fn from_rfc3339(text: &str) -> Option<Self> {
        DateTime::parse_from_rfc3339(text).ok().map(|time| Self(time.timestamp_micros()))
    }

    pub(crate) fn from_http_date(text: &str) -> Option<Self> {
        DateTime::parse_from_rfc2822(text).ok().map(|time| Self(time.timestamp_micros()))
    }

    /// A date, or a date and a time, as people and pz write them. Without an offset it is UTC.
    pub(crate) fn from_typed(text: &str) -> Option<Self> {
        let text = text.trim();
        let utc = |time: NaiveDateTime| time.and_utc();
        (text.parse::<DateTime<Utc>>().ok())
            .or_else(|| text.replacen(' ', "T", 1).parse().ok().map(utc))
            .or_else(|| text.parse().ok().map(|day: NaiveDate| utc(day.and_time(NaiveTime::MIN))))
            // `31-01-25` would otherwise be a day in the year 31.
            .filter(|_| text.find('-') == Some(4))
            .map(|time| Self(time.timestamp_micros()))
    }

    pub(crate) fn micros(self) -> i64 {
        self.0
    }

    pub(crate) fn seconds(self) -> i64 {
        self.0.div_euclid(MICROS_PER_SECOND)
    }

    pub(crate) fn whole_seconds(self) -> Self {
        Self::from_seconds(self.seconds())
    }

    /// In UTC.
    pub(crate) fn start_of_day(self) -> Self {
        Self(self.0.saturating_sub(self.0.rem_euclid(micros(DAY))))
    }

    /// Turns an inclusive lower bound into an exclusive one.
    pub(crate) fn just_before(self) -> Self {
        Self(self.0.saturating_sub(1))
    }

    /// Zero if `earlier` is not earlier.
    pub(crate) fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }
}

/// A date, or a date and a time, as people write them. Without an offset it is UTC.
pub fn parse_time(text: &str) -> Option<DateTime<Utc>> {
    Time::from_typed(text).map(Into::into)
}

impl From<DateTime<Utc>> for Time {
    fn from(time: DateTime<Utc>) -> Self {
        Self(time.timestamp_micros())
    }
}

impl From<Time> for DateTime<Utc> {
    fn from(time: Time) -> Self {
        Self::from_timestamp_micros(time.0).unwrap_or(Self::MAX_UTC)
    }
}

fn micros(duration: Duration) -> i64 {
    duration.as_micros().try_into().unwrap_or(i64::MAX)
}

impl std::ops::Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(micros(duration)))
    }
}

impl std::ops::Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(micros(duration)))
    }
}

/// In whole seconds, as GitHub's parameters take it.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = DateTime::from_timestamp(self.seconds(), 0).unwrap_or(DateTime::<Utc>::MAX_UTC);
        f.write_str(&time.to_rfc3339_opts(SecondsFormat::Secs, true))
    }
}

#[cfg(test)]
mod tests {
    use super::Time;

    #[test]
    fn typed_times_are_read_in_every_usual_form() {
        for text in [
            "2025-01-31",
            " 2025-01-31\n",
            "2025-01-31T00:00:00",
            "2025-01-31T00:00:00.000000",
            "2025-01-31 00:00:00",
            "2025-01-31T00:00:00Z",
            "2025-01-31 00:00:00 UTC",
            "2025-01-31T05:30:00+05:30",
            "2025-01-30T16:00:00-0800",
        ] {
            assert_eq!(Time::from_typed(text), Some(Time::from_seconds(1_738_281_600)), "{text}");
        }
    }

    #[test]
    fn ambiguous_dates_are_refused() {
        for text in ["01/02/2025", "31-01-25", "2025-02-30", "20250131", "yesterday", ""] {
            assert_eq!(Time::from_typed(text), None, "{text}");
        }
    }
}
