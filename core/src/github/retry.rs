//! Whether to try a failed request again, and after how long. Every case is bounded.

use std::time::Duration;

use super::Request;
use crate::error::{Cause, RefusalKind};
use crate::time::SECOND;

/// Waits of 1, 2, ... 32 s.
pub(crate) const RETRIES: u32 = 6;
/// For a request whose failure leads to another way to the rows.
pub(crate) const FEW_RETRIES: u32 = 2;
/// A server that has never answered is more likely a wrong `url` than an outage.
const FIRST_CONTACT_RETRIES: u32 = 2;
const LIMIT_RETRIES: u32 = 6;
/// GitHub's advice for a secondary limit that names no time.
const UNTIMED_LIMIT: Duration = Duration::from_secs(60);

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Retry {
    Never,
    AtOnce,
    After(Duration),
    /// The connection is paused, and this request waits with the others.
    AfterPause,
}

/// The failures of one request so far.
#[derive(Debug, Default)]
pub(super) struct Failures {
    outages: u32,
    limits: u32,
    unauthorized: u32,
    not_found: u32,
}

impl Failures {
    /// How often the server failed to produce the answer, which a smaller page may cure.
    pub(super) fn shrink_level(&self) -> u32 {
        self.outages
    }

    /// How long a rate limit that `error` reports lasts.
    pub(super) fn limit_duration(&self, error: &Cause) -> Duration {
        error.retry_after().unwrap_or(UNTIMED_LIMIT * 2u32.pow(self.limits))
    }

    pub(super) fn after(&mut self, error: &Cause, request: &Request) -> Retry {
        let backoff = error.retry_after().unwrap_or_default().max(SECOND * 2u32.pow(self.outages));
        let (count, most, retry) = match error {
            _ if error.is_limit() => (&mut self.limits, LIMIT_RETRIES, Retry::AfterPause),
            Cause::Unreachable(_) => {
                (&mut self.outages, FIRST_CONTACT_RETRIES, Retry::After(backoff))
            }
            _ if error.is_transient() => {
                (&mut self.outages, request.retries, Retry::After(backoff))
            }
            // GitHub sends these two by mistake now and then. A 401 may also be a token that
            // expired on the way, or the App's first claims, dated by a wrong local clock.
            _ if error.is(&RefusalKind::Unauthorized) => (&mut self.unauthorized, 1, Retry::AtOnce),
            _ if error.is(&RefusalKind::NotFound) && request.known => {
                (&mut self.not_found, 1, Retry::After(SECOND))
            }
            _ => return Retry::Never,
        };
        if *count >= most {
            return Retry::Never;
        }
        *count += 1;
        retry
    }
}
