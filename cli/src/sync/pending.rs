//! What a read has delivered since the last commit, sorted by the file that it changes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use arrow_array::RecordBatch;
use serde_json::Value;

use crate::folder::{Key, Place, Shelf, key_of, keys};

const MOST_BYTES: usize = 24 << 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Reading goes on for this many times as long as the last commit took.
const READING_PER_COMMIT: u32 = 10;

#[derive(Default)]
pub(super) struct Pending {
    changes: BTreeMap<Place, Change>,
    /// The children so far of each parent that is not complete. They may span commits.
    open_parents: HashMap<Key, HashSet<Key>>,
    bytes: usize,
    next_commit: Option<Instant>,
}

#[derive(Default)]
struct Change {
    rows: Vec<RecordBatch>,
    /// All the children that each of these parents has now.
    families: HashMap<Key, HashSet<Key>>,
    /// A null in one of these columns keeps the stored value.
    unknown: BTreeSet<String>,
}

impl Pending {
    pub(super) fn add(
        &mut self,
        shelf: &Shelf<'_>,
        batch: &RecordBatch,
        unknown: &[String],
    ) -> Result<()> {
        let (key, parent_key) = (&shelf.kind.key, &shelf.kind.parent_key);
        if !parent_key.is_empty() {
            for (parent, child) in keys(batch, parent_key)?.into_iter().zip(keys(batch, key)?) {
                self.open_parents.entry(parent).or_default().insert(child);
            }
        }
        for (place, rows) in shelf.layout.split(batch)? {
            self.bytes += rows.get_array_memory_size();
            let change = self.changes.entry(place).or_default();
            change.rows.push(rows);
            change.unknown.extend(unknown.iter().cloned());
        }
        Ok(())
    }

    pub(super) fn complete(&mut self, shelf: &Shelf<'_>, parents: &[Vec<Value>]) -> Result<()> {
        for values in parents {
            let (place, parent) =
                (shelf.layout.of_parent(&shelf.kind.parent_key, values)?, key_of(values));
            let children = self.open_parents.remove(&parent).unwrap_or_default();
            self.changes.entry(place).or_default().families.insert(parent, children);
        }
        Ok(())
    }

    /// Its stored children stay.
    pub(super) fn leave_incomplete(&mut self, parent: &[Value]) {
        self.open_parents.remove(&key_of(parent));
    }

    pub(super) fn is_due(&self) -> bool {
        self.bytes > MOST_BYTES || self.next_commit.is_none_or(|due| Instant::now() >= due)
    }

    /// Writes the changes and then the shelf's state. Returns how many rows were dropped.
    pub(super) fn commit(&mut self, shelf: &Shelf<'_>, notes_keys: bool) -> Result<u64> {
        let (started, mut dropped) = (Instant::now(), 0);
        for (place, Change { mut rows, families, unknown }) in std::mem::take(&mut self.changes) {
            if !unknown.is_empty() {
                rows = vec![shelf.keep_values(&place, &rows, &unknown)?];
            }
            if notes_keys {
                rows.iter()
                    .try_for_each(|it| shelf.seen.add(&place, &keys(it, &shelf.kind.key)?))?;
            }
            dropped += shelf.merge(&place, &rows, |old, old_keys| {
                let is_orphan = |(parent, child): (Key, &Key)| {
                    families.get(&parent).is_some_and(|children| !children.contains(child))
                };
                Ok(keys(old, &shelf.kind.parent_key)?
                    .into_iter()
                    .zip(old_keys)
                    .map(is_orphan)
                    .collect())
            })?;
        }
        shelf.save()?;
        let pause = (started.elapsed() * READING_PER_COMMIT).min(LONGEST_PAUSE);
        (self.bytes, self.next_commit) = (0, Some(Instant::now() + pause));
        Ok(dropped)
    }

    /// Takes the rows that wait for a file.
    pub(super) fn take(&mut self, place: &Place) -> Vec<RecordBatch> {
        self.changes.remove(place).unwrap_or_default().rows
    }
}
