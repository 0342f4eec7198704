//! How often each thing happened, which shows what a pass is worth.

use std::collections::BTreeMap;
use std::fmt;

use super::faults::{FAULTS, QUERY_FAULTS};
use super::kinds::Subject;
use super::quirks::QUIRKS;
use super::repositories::UPHEAVALS;
use super::ways::WAYS;

/// Counts by group and name.
#[derive(Debug, Default)]
pub struct Tally(BTreeMap<(&'static str, &'static str), u64>);

impl Tally {
    /// A zero for all that is declared, so that what never happens stands out.
    pub(super) fn of_nothing(subjects: &[&Subject]) -> Self {
        let names = (subjects.iter())
            .flat_map(|subject| subject.changes.iter().map(|change| (subject.name, change.name)))
            .chain(UPHEAVALS.iter().map(|upheaval| ("between syncs", upheaval.name)))
            .chain(UPHEAVALS.iter().map(|upheaval| ("during a read", upheaval.name)))
            .chain(FAULTS.iter().chain(QUERY_FAULTS).map(|fault| ("fault", fault.name)))
            .chain(subjects.iter().map(|subject| ("kind", subject.name)))
            .chain(subjects.iter().map(|subject| ("wildcard", subject.name)))
            .chain(QUIRKS.iter().map(|quirk| ("quirk", quirk.name)))
            .chain(WAYS.iter().map(|way| ("way", way.name)));
        Self(names.map(|name| (name, 0)).collect())
    }

    pub(super) fn add(&mut self, group: &'static str, name: &'static str, count: u64) {
        *self.0.entry((group, name)).or_default() += count;
    }

    pub(super) fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|((group, name), count)| self.add(group, name, count));
    }

    pub fn count(&self, group: &'static str, name: &'static str) -> u64 {
        self.0.get(&(group, name)).copied().unwrap_or_default()
    }

    pub fn never_happened(&self) -> Vec<(&'static str, &'static str)> {
        self.0.iter().filter(|(_, count)| **count == 0).map(|(name, _)| *name).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|((group, name), n)| writeln!(f, "{n:>9}  {group}: {name}"))
    }
}
