//! What to read: a read spec, resolved.

use std::time::Duration;

use super::{List, Method};
use crate::decode::{Decoder, Shape, Slot};
use crate::time::Time;

#[derive(Debug)]
pub(crate) struct Job {
    pub(crate) list: List,
    pub(crate) shape: Shape,
    pub(crate) slots: Slots,
    pub(crate) decoder: Decoder,
    pub(crate) mode: Mode,
    pub(crate) per_page: usize,
    pub(crate) git_ref: Option<String>,
    pub(crate) start_date: Option<Time>,
    /// How long GitHub may take to list a change.
    pub(crate) settle: Duration,
    pub(crate) lookback: Duration,
    pub(crate) max_requests: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Mode {
    Full,
    Watermark(Bounds),
    Feed,
}

/// Rows with `after < value <= until`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) column: Slot,
    pub(crate) after: Option<Time>,
    pub(crate) until: Option<Time>,
}

/// The values that a scan needs, whichever columns were asked for.
#[derive(Debug)]
pub(crate) struct Slots {
    pub(super) key: Vec<Slot>,
    pub(super) cursor: Slot,
    /// What the list is sorted by.
    pub(super) sort: Slot,
    pub(super) foreign: Option<Slot>,
    pub(super) finished: Option<(Slot, &'static str)>,
}

impl Slots {
    pub(crate) fn new(
        shape: &mut Shape,
        list: &List,
        key: impl Iterator<Item = &'static str>,
        cursor: &'static str,
    ) -> Self {
        let (sort, finished) = match list.method {
            Method::Lookback { finished } => ("created_at", finished),
            _ => (cursor, None),
        };
        Self {
            key: key.map(|path| shape.slot(path)).collect(),
            cursor: shape.slot(cursor),
            sort: shape.slot(sort),
            foreign: list.foreign.map(|path| shape.slot(path)),
            finished: finished.map(|(path, value)| (shape.slot(path), value)),
        }
    }
}

impl Job {
    pub(crate) fn is_feed(&self) -> bool {
        matches!(self.mode, Mode::Feed)
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        match self.mode {
            Mode::Watermark(bounds) => Some(bounds),
            _ => None,
        }
    }

    /// Only bounds on the kind's own cursor can spare a request.
    pub(super) fn own_bounds(&self) -> Option<Bounds> {
        self.bounds().filter(|bounds| bounds.column == self.slots.cursor)
    }

    /// Every change up to here was listed before a request sent at `sent`. The further second is
    /// the one still open at that time.
    pub(super) fn ceiling(&self, sent: Time) -> Time {
        sent - self.settle - crate::time::SECOND
    }
}
