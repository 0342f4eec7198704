//! What the connection knows of its rate limits, so that nothing is sent while one applies.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::clock::Clock;
use super::message::RateLimitHeaders;
use super::pace::{self, Delay, Pace};
use crate::error::{Cause, Result};
use crate::time::{SECOND, Time};

/// The budget that a request is charged to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Quota {
    /// None for the token's, the address's or the App's own.
    pub(super) installation: Option<u64>,
    pub(super) is_graphql: bool,
}

/// Why a request cannot be sent now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hold {
    Until(Time, &'static str),
    /// The requests in flight may use up what is left.
    InFlight,
    /// The last minute has had as much as GitHub allows.
    Pace(Duration),
}

#[derive(Debug)]
pub(super) struct Limits {
    reserve: u64,
    state: Mutex<State>,
    /// Signalled when a request has ended.
    pub(super) finished: Notify,
}

#[derive(Debug, Default)]
struct State {
    /// A secondary limit, which covers every quota.
    paused_until: Option<Time>,
    budgets: HashMap<Quota, QuotaState>,
    pace: Pace,
    /// Whether the server has reported a budget that goes with secondary limits.
    is_paced: bool,
}

#[derive(Debug, Default)]
struct QuotaState {
    rate_limit: Option<RateLimitHeaders>,
    paused_until: Option<Time>,
    in_flight: u64,
}

/// A request that counts against its quota until this is dropped.
pub(super) struct InFlight<'a> {
    limits: &'a Limits,
    clock: &'a Clock,
    quota: Quota,
    started: Duration,
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        let mut state = self.limits.state.lock();
        state.budgets.entry(self.quota).or_default().in_flight -= 1;
        state.pace.end(self.quota.is_graphql, self.started, self.clock.steady());
        self.limits.finished.notify_waiters();
    }
}

impl Limits {
    pub(super) fn new(reserve: u64) -> Self {
        Self { reserve, state: Mutex::default(), finished: Notify::new() }
    }

    pub(super) fn hold(&self, quota: Quota, now: Time) -> Result<Option<Hold>> {
        let mut state = self.state.lock();
        if let Some(until) = state.paused_until.filter(|until| *until > now) {
            return Ok(Some(Hold::Until(until, "a secondary rate limit applies")));
        }
        let budget = state.budgets.entry(quota).or_default();
        const USED_UP: &str = "the rate limit is used up";
        if let Some(until) = budget.paused_until.filter(|until| *until > now) {
            return Ok(Some(Hold::Until(until, USED_UP)));
        }
        let Some(RateLimitHeaders { limit, remaining, reset }) = budget.rate_limit else {
            return Ok(None);
        };
        let until = reset + SECOND;
        if let Some(limit) = limit.filter(|limit| (1..=self.reserve).contains(limit)) {
            return Err(Cause::ReserveTooLarge { limit });
        }
        Ok(match remaining {
            _ if until <= now => None,
            0 => Some(Hold::Until(until, USED_UP)),
            _ if remaining <= self.reserve => {
                Some(Hold::Until(until, "the rate limit is down to 'reserve_requests'"))
            }
            _ => (remaining - self.reserve <= budget.in_flight).then_some(Hold::InFlight),
        })
    }

    pub(super) fn pace(&self, quota: Quota, clock: &Clock) -> Option<Hold> {
        let mut state = self.state.lock();
        state.is_paced.then(|| state.pace.delay(quota.is_graphql, clock.steady()))?.map(|delay| {
            match delay {
                Delay::Answer => Hold::InFlight,
                Delay::Pause(pause) => Hold::Pace(pause),
            }
        })
    }

    pub(super) fn start<'a>(&'a self, quota: Quota, clock: &'a Clock) -> InFlight<'a> {
        let mut state = self.state.lock();
        state.budgets.entry(quota).or_default().in_flight += 1;
        state.pace.start(quota.is_graphql);
        InFlight { limits: self, clock, quota, started: clock.steady() }
    }

    /// Responses can overtake each other, so the lowest count of the newest window stands.
    pub(super) fn observe(&self, quota: Quota, reported: RateLimitHeaders) {
        let mut state = self.state.lock();
        state.is_paced |= reported.limit.is_some_and(pace::suits);
        let known = &mut state.budgets.entry(quota).or_default().rate_limit;
        let lateness = |of: &RateLimitHeaders| (of.reset, std::cmp::Reverse(of.remaining));
        if known.is_none_or(|known| lateness(&reported) > lateness(&known)) {
            *known = Some(reported);
        }
    }

    /// Pauses one quota, or with `None` all of them.
    pub(super) fn pause(&self, quota: Option<Quota>, until: Time) {
        let mut state = self.state.lock();
        let paused_until = match quota {
            Some(quota) => &mut state.budgets.entry(quota).or_default().paused_until,
            None => &mut state.paused_until,
        };
        *paused_until = Some(until).max(*paused_until);
    }
}
