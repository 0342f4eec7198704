//! GitHub's time, read from its `Date` headers: the local clock may be wrong.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::time::Time;

#[derive(Debug)]
pub(crate) struct Clock {
    started: Instant,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    last: Option<(Time, Instant)>,
    /// GitHub's time at which the steady time was zero.
    origin: Option<Time>,
    /// How much more time has passed than the local clock has seen.
    gained: Duration,
}

impl Clock {
    pub(super) fn start() -> Self {
        Self { started: Instant::now(), state: Mutex::default() }
    }

    /// In whole seconds, and never ahead of GitHub once it has answered.
    pub(crate) fn now(&self) -> Time {
        self.state.lock().last.map_or_else(Time::local_now, |(time, at)| {
            time + Duration::from_secs(at.elapsed().as_secs())
        })
    }

    /// The time since the start, for measuring. It is finer than `Date` and never goes back, but it
    /// catches up when GitHub's clock gets ahead, as after this machine has slept.
    pub(super) fn steady(&self) -> Duration {
        self.started.elapsed() + self.state.lock().gained
    }

    pub(super) fn set(&self, time: Time) {
        let (steady, mut state) = (self.steady(), self.state.lock());
        let origin = *state.origin.get_or_insert(time - steady);
        state.gained += time.since(origin).saturating_sub(steady);
        state.last = Some((time, Instant::now()));
    }

    /// A host that keeps its own time ends a wait at once, and is believed.
    pub(super) fn advance_to(&self, time: Time, steady: Duration) {
        let behind = steady.saturating_sub(self.steady());
        self.state.lock().gained += behind;
        if time > self.now() {
            self.state.lock().last = Some((time, Instant::now()));
        }
    }
}
