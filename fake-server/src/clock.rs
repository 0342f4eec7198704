//! The server's own time, in whole seconds as on GitHub.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, SecondsFormat, Utc};

/// Seconds since 1970, UTC.
pub type Time = i64;

pub const HOUR: Time = 3600;
pub const DAY: Time = 24 * HOUR;

/// Follows real time, or stands still until it is moved. Either sort can be set and advanced.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    manual: bool,
    offset: Time,
}

impl Clock {
    pub fn real() -> Self {
        Self::default()
    }

    pub fn manual(start: Time) -> Self {
        Self { manual: true, offset: start }
    }

    pub fn now(&self) -> Time {
        if self.manual { self.offset } else { Utc::now().timestamp() + self.offset }
    }

    pub fn set(&mut self, time: Time) {
        self.advance(time - self.now());
    }

    pub fn advance(&mut self, seconds: Time) {
        self.offset += seconds;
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
