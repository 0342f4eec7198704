//! GitHub's time, read from its `Date` headers: the local clock may be wrong.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::time::Time;

#[derive(Debug, Default)]
pub(crate) struct Clock(Mutex<Option<(Time, Instant)>>);

impl Clock {
    /// In whole seconds, and never ahead of GitHub once it has answered.
    pub(crate) fn now(&self) -> Time {
        self.0.lock().map_or_else(Time::local_now, |(time, at)| {
            time + Duration::from_secs(at.elapsed().as_secs())
        })
    }

    pub(super) fn set(&self, time: Time) {
        *self.0.lock() = Some((time, Instant::now()));
    }

    /// A host that keeps its own time ends a wait at once, and is believed.
    pub(super) fn advance_to(&self, time: Time) {
        if time > self.now() {
            self.set(time);
        }
    }
}
