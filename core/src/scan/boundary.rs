//! How far a walk through a sorted list has come, in a list whose order may be wrong.

use std::time::Duration;

use crate::time::Time;

/// Lists by creation go by id, and the times of neighbours can be the wrong way round.
pub(super) const USUAL_JITTER: Duration = Duration::from_secs(30);
const MAX_JITTER: Duration = Duration::from_hours(1);

#[derive(Clone, Copy, Debug)]
pub(super) struct Boundary {
    is_ascending: bool,
    /// Any disorder in a list by update means that it is sorted by another time than it shows.
    is_by_update: bool,
    /// How far out of place a row may be.
    jitter: Duration,
    /// The furthest time of any row.
    furthest: Option<Time>,
    /// The furthest of a row that had another behind it, and so was seen to be in its place.
    confirmed: Option<Time>,
    is_broken: bool,
}

impl Boundary {
    pub(super) fn by_update(is_ascending: bool) -> Self {
        let (jitter, furthest, confirmed) = Default::default();
        Self { is_ascending, is_by_update: true, jitter, furthest, confirmed, is_broken: false }
    }

    /// Only a descending walk stops early, so only it must expect what it has not seen.
    pub(super) fn by_creation(is_ascending: bool) -> Self {
        let jitter = if is_ascending { Duration::ZERO } else { USUAL_JITTER };
        Self { jitter, is_by_update: false, ..Self::by_update(is_ascending) }
    }

    pub(super) fn resumed_at(self, time: Option<Time>) -> Self {
        Self { furthest: time, confirmed: time, is_broken: false, ..self }
    }

    /// Every row before this is read, give or take the jitter. None once the order has failed.
    pub(super) fn time(&self) -> Option<Time> {
        self.confirmed.filter(|_| !self.is_broken)
    }

    pub(super) fn furthest(&self) -> Option<Time> {
        self.furthest
    }

    pub(super) fn is_broken(&self) -> bool {
        self.is_broken
    }

    pub(super) fn distrust(&mut self) {
        self.is_broken = true;
    }

    /// How far `time` lies beyond `other` in the list's order.
    pub(super) fn lead(&self, time: Time, other: Time) -> Duration {
        if self.is_ascending { time.since(other) } else { other.since(time) }
    }

    /// Whether a row with this time lies in the part of the list that was read.
    pub(super) fn covers(&self, time: Option<Time>) -> bool {
        self.time()
            .zip(time)
            .is_some_and(|(boundary, time)| self.lead(boundary, time) > self.jitter)
    }

    /// Whether every unread row of a descending list is at or below `bottom`.
    pub(super) fn has_reached(&self, bottom: Option<Time>) -> bool {
        self.time().is_some_and(|boundary| Some(boundary + self.jitter) <= bottom)
    }

    /// Takes the times of a page. `follows` says that it starts right behind the page before.
    pub(super) fn observe(&mut self, times: &[Time], follows: bool) {
        let mut furthest = self.furthest.filter(|_| follows);
        for (index, time) in times.iter().copied().enumerate() {
            let disorder = furthest.map_or(Duration::ZERO, |it| self.lead(it, time));
            if disorder > self.jitter {
                self.is_broken |= self.is_by_update || disorder > MAX_JITTER;
                self.jitter = 2 * disorder;
            }
            furthest = self.further(furthest, time);
            if index + 1 < times.len() || times.len() == 1 {
                self.confirmed = self.further(self.confirmed, time);
            }
            self.furthest = self.further(self.furthest, time);
        }
    }

    fn further(&self, one: Option<Time>, other: Time) -> Option<Time> {
        one.filter(|one| self.lead(other, *one).is_zero()).or(Some(other))
    }
}
