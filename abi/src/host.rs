//! What a host can do for a plugin.

use std::fmt;
use std::time::Duration;

use crate::{Budget, Error, Progress};

/// A host's callbacks, all optional.
///
/// They run on any thread, must not block, and never run once the connection is closed. From
/// inside one, a host may resume a ticket or cancel, but must not read or close.
#[expect(unused_variables, reason = "the defaults keep the parameters' names for the docs")]
pub trait Host: Send + Sync {
    /// A line for the user.
    fn log(&self, level: LogLevel, message: &str) {}

    /// A read has moved on.
    fn progress(&self, progress: &Progress) {}

    /// The service reported what is left of a quota.
    fn budget(&self, budget: &Budget) {}

    /// A request is about to be sent, and waits for `ticket`. `request` is unique on the
    /// connection, and `label` is a short fixed name.
    fn gate(&self, request: u64, label: &str, ticket: Ticket) {
        ticket.resume(Resume::Now);
    }

    /// Follows each [`gate`](Self::gate) once: the request has ended, or was given up, perhaps
    /// before its ticket was resumed. `failure` is set only for a transient one.
    fn gate_done(&self, request: u64, failure: Option<&Error>) {}

    /// The plugin wants to pause for `duration`, and waits for `ticket`.
    fn wait(&self, duration: Duration, reason: &str, ticket: Ticket) {
        ticket.resume(Resume::WhenDue);
    }
}

/// How much a log line matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[repr(u32)]
pub enum LogLevel {
    /// For finding faults.
    Debug = 1,
    /// Normal events.
    Info = 2,
    /// The user should see it.
    Warning = 3,
}

impl LogLevel {
    pub(crate) fn from_number(number: u32) -> Self {
        match number {
            ..=1 => Self::Debug,
            2 => Self::Info,
            _ => Self::Warning,
        }
    }
}

/// The host's answer to a ticket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Resume {
    /// Fail the call that waits, as cancelled.
    Cancel = 0,
    /// Go on. After a wait, this says that the time has passed.
    Now = 1,
    /// Go on when the wait is over, by the plugin's own timer. At a gate, the same as now.
    WhenDue = 2,
}

impl Resume {
    pub(crate) fn from_number(number: u32) -> Self {
        match number {
            1 => Self::Now,
            2 => Self::WhenDue,
            _ => Self::Cancel,
        }
    }
}

/// Paused work. It may be resumed from any thread and at any time, also after the connection is
/// closed. Dropping it answers [`Resume::Cancel`].
pub struct Ticket(Option<Box<dyn FnOnce(Resume) + Send + Sync>>);

impl Ticket {
    /// A ticket that passes the host's answer to `answer`.
    pub fn new(answer: impl FnOnce(Resume) + Send + Sync + 'static) -> Self {
        Self(Some(Box::new(answer)))
    }

    /// Answers the ticket.
    pub fn resume(mut self, how: Resume) {
        self.answer(how);
    }

    fn answer(&mut self, how: Resume) {
        if let Some(answer) = self.0.take() {
            answer(how);
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.answer(Resume::Cancel);
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ticket").finish_non_exhaustive()
    }
}
