//! The table in which a host merges its syncs.

use std::collections::{BTreeMap, BTreeSet};

use crate::simulation::history::parent_of;
use crate::simulation::{Delivery, Fact, Key};

#[derive(Default)]
pub(super) struct Table {
    pub(super) rows: BTreeMap<Key, Fact>,
}

impl Table {
    pub(super) fn merge(&mut self, delivery: &Delivery) {
        self.merge_part(delivery, delivery.rows.len(), delivery.states.len());
    }

    /// Merges by key, but the rows of a completed parent replace all its earlier ones.
    pub(super) fn merge_part(&mut self, delivery: &Delivery, rows: usize, states: usize) {
        let completed: BTreeSet<_> =
            delivery.completed().take_while(|it| it.state < states).map(|it| it.parent).collect();
        self.rows.retain(|key, _| parent_of(key).is_none_or(|parent| !completed.contains(&parent)));
        self.rows.extend(delivery.rows[..rows].iter().cloned());
    }
}
