//! The time that a run has left.

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    started: Instant,
    allowed: Option<Duration>,
}

impl Deadline {
    pub(crate) fn start(allowed: Option<Duration>) -> Self {
        Self { started: Instant::now(), allowed }
    }

    pub(crate) fn left(&self) -> Option<Duration> {
        Some(self.allowed?.saturating_sub(self.started.elapsed()))
    }

    pub(crate) fn has_passed(&self) -> bool {
        self.left().is_some_and(|left| left.is_zero())
    }
}
