//! Dropping what GitHub has deleted: for `--full`, and for the kinds that are read whole.

use anyhow::{Context, Result};
use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::TimestampMicrosecondType;
use arrow_cast::parse::string_to_datetime;

use super::pending::Pending;
use super::plan::{KindPlan, Read};
use crate::catalog::is_of_owner;
use crate::folder::{OWNER, Place, Shelf};

/// Sends every feed back to its start, and takes up the present columns.
pub(super) fn begin(shelf: &mut Shelf<'_>, plan: &KindPlan<'_>) -> Result<()> {
    for feed in shelf.state.feeds.values_mut() {
        (feed.token, feed.full) = (None, false);
    }
    for read in &plan.reads {
        let feed = shelf.state.feeds.entry(read.target.to_string()).or_default();
        feed.full = plan.kind.cursor.is_some() && !plan.kind.expires;
    }
    // In this order, since old tokens with no record of their keys would drop living rows.
    shelf.save()?;
    shelf.seen.clear()?;
    if shelf.schema.fields() != plan.schema.fields() {
        shelf.reshape(plan.schema.clone())?;
    }
    Ok(())
}

/// The old rows that a read would have delivered, if GitHub still had them.
pub(super) struct Reach<'a> {
    shelf: &'a Shelf<'a>,
    places: Vec<Place>,
    /// Owners share their files.
    owner: Option<&'a str>,
    start_microseconds: Option<i64>,
}

impl<'a> Reach<'a> {
    /// `repositories` were read to the end.
    pub(super) fn new(shelf: &'a Shelf<'a>, read: &'a Read, repositories: &[u64]) -> Result<Self> {
        let owner = is_of_owner(shelf.kind).then_some(read.target.owner.as_str());
        let mut places = if owner.is_some() { shelf.places(None)? } else { Vec::new() };
        for repository in repositories {
            places.extend(shelf.places(Some(*repository))?);
        }
        if shelf.kind.expires {
            places.clear();
        }
        let start = read.spec.options.get("start_date").and_then(|date| date.as_str());
        let start = start.map(|date| string_to_datetime(&chrono::Utc, date.trim())).transpose();
        let start = start.context("write start_date as 2025-01-31, or in RFC 3339")?;
        Ok(Self { shelf, places, owner, start_microseconds: start.map(|it| it.timestamp_micros()) })
    }

    /// Drops the rows that the `--full` has not met.
    pub(super) fn drop_unseen(&self) -> Result<u64> {
        let drop_in = |place| {
            let seen = self.shelf.seen.keys(place)?;
            self.shelf.merge(place, &[], |old, keys| {
                let covered = self.covers(old).into_iter().zip(keys);
                Ok(covered.map(|(is_covered, key)| is_covered && !seen.contains(key)).collect())
            })
        };
        self.places.iter().map(drop_in).sum()
    }

    /// Leaves only the pending rows, with one rename for each file.
    pub(super) fn replace(&self, pending: &mut Pending) -> Result<u64> {
        let replace =
            |place| self.shelf.merge(place, &pending.take(place), |old, _| Ok(self.covers(old)));
        self.places.iter().map(replace).sum()
    }

    fn covers(&self, old: &RecordBatch) -> Vec<bool> {
        let owners = old.column_by_name(OWNER).and_then(|it| it.as_string_opt::<i32>());
        // A read may stop at `start_date` by creation too, so both times must be within it.
        let times = [&self.shelf.kind.cursor, &self.shelf.layout.anchor].into_iter().flatten();
        let times = times.filter_map(|name| {
            old.column_by_name(name)?.as_primitive_opt::<TimestampMicrosecondType>()
        });
        let mut covered = vec![true; old.num_rows()];
        for column in times {
            for (is_covered, time) in covered.iter_mut().zip(column) {
                *is_covered &= time >= self.start_microseconds;
            }
        }
        if let Some((owner, owners)) = self.owner.zip(owners) {
            for (is_covered, name) in covered.iter_mut().zip(owners) {
                *is_covered &= name.is_some_and(|name| name.eq_ignore_ascii_case(owner));
            }
        }
        covered
    }
}
