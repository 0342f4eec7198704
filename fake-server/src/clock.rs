//! The server's own time, which it shows in whole seconds as GitHub does.

use std::time::Duration;

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, SecondsFormat, Utc};

/// Seconds since 1970, UTC.
pub type Time = i64;

pub const HOUR: Time = 3600;
pub const DAY: Time = 24 * HOUR;

/// Milliseconds since 1970, UTC.
pub(crate) type Millis = i64;

pub(crate) fn millis(duration: Duration) -> Millis {
    duration.as_millis().try_into().unwrap_or(Millis::MAX)
}

/// Follows real time, or stands still until it is moved. Every sort can be set and advanced.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    manual: bool,
    skips: bool,
    offset: Millis,
}

impl Clock {
    /// The server sleeps through [`ServerTime`](crate::ServerTime).
    pub fn real() -> Self {
        Self::default()
    }

    /// Follows real time, and jumps ahead by [`ServerTime`](crate::ServerTime). It suits a client
    /// whose waits are real, which would never see a limit end on a manual clock.
    pub fn skipping() -> Self {
        Self { skips: true, ..Self::default() }
    }

    /// Only a test and [`ServerTime`](crate::ServerTime) move it.
    pub fn manual(start: Time) -> Self {
        Self { manual: true, skips: true, offset: start * 1000 }
    }

    pub fn now(&self) -> Time {
        self.now_millis().div_euclid(1000)
    }

    pub fn set(&mut self, time: Time) {
        self.advance(time - self.now());
    }

    pub fn advance(&mut self, seconds: Time) {
        self.offset = self.offset.saturating_add(seconds.saturating_mul(1000));
    }

    pub(crate) fn now_millis(&self) -> Millis {
        if self.manual { self.offset } else { Utc::now().timestamp_millis() + self.offset }
    }

    pub(crate) fn skips_server_time(&self) -> bool {
        self.skips
    }

    /// Never goes back, so that requests which overlap share their time.
    pub(crate) fn skip_to(&mut self, time: Millis) {
        self.offset += (time - self.now_millis()).max(0);
    }
}

/// Reads RFC 3339, or a bare date as its midnight.
pub fn parse_time(text: &str) -> Option<Time> {
    match DateTime::parse_from_rfc3339(text) {
        Ok(time) => Some(time.timestamp()),
        Err(_) => {
            Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN).and_utc().timestamp())
        }
    }
}

/// Writes a time as GitHub does: `2026-01-15T00:00:00Z`.
pub fn format_time(time: Time) -> String {
    utc(time).to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// Writes a time as git keeps it: `2026-01-15T05:30:00+05:30`.
pub(crate) fn format_local_time(time: Time, utc_offset: i32) -> String {
    let local =
        |offset| utc(time).with_timezone(&offset).to_rfc3339_opts(SecondsFormat::Secs, true);
    FixedOffset::east_opt(utc_offset).map_or_else(|| format_time(time), local)
}

pub(crate) fn http_date(time: Time) -> String {
    utc(time).format("%a, %d %b %Y %H:%M:%S GMT").to_string()
}

fn utc(time: Time) -> DateTime<Utc> {
    DateTime::from_timestamp(time, 0).unwrap_or_default()
}
