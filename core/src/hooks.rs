//! What a caller can see of a client's work, and how it can pace it.

use std::future::ready;
use std::pin::Pin;
use std::time::Duration;

use chrono::{DateTime, Utc};

use crate::{Error, Stats};

/// A hook's answer, which may come later.
pub type Deferred<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Callbacks, all optional. They run on the client's thread and must not block.
#[expect(unused_variables, reason = "the defaults keep the parameters' names for the docs")]
pub trait Hooks: Send + Sync {
    /// A line for the user, about the work that `context` names.
    fn log(&self, level: Level, context: &str, message: &str) {}

    /// The read with this [label](crate::ReadOptions::label) has moved on.
    fn progress(&self, label: &str, stats: &Stats) {}

    /// GitHub has said what is left of a budget.
    fn rate_limit(&self, limit: &RateLimit) {}

    /// A request waits for the answer. False cancels its read.
    fn before_request(&self, id: u64) -> Deferred<bool> {
        Box::pin(ready(true))
    }

    /// Follows each [`before_request`](Self::before_request). Only a transient failure is given.
    fn after_request(&self, id: u64, failure: Option<&Error>) {}

    /// The client wants to pause, and waits for the answer.
    fn wait(&self, duration: Duration, reason: &str) -> Deferred<Wait> {
        Box::pin(ready(Wait::Sleep))
    }
}

impl Hooks for () {}

/// How much a log line matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// A normal event.
    Info,
    /// Worth showing, although nothing is wrong.
    Note,
    /// Something is missing or slow.
    Warning,
}

/// The answer to [`Hooks::wait`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wait {
    /// The client sleeps for the rest of the time.
    Sleep,
    /// The time has passed.
    Over,
    /// The read is cancelled.
    Cancel,
}

/// What is left of one of GitHub's hourly budgets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RateLimit {
    /// GitHub's name for it, such as `core` or `graphql`.
    pub resource: String,
    /// Its size.
    pub limit: u64,
    /// What is left.
    pub remaining: u64,
    /// When it fills again.
    pub reset: DateTime<Utc>,
}
