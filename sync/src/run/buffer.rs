//! What a read has delivered since the last commit.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use arrow_array::{BooleanArray, RecordBatch, TimestampMicrosecondArray, UInt64Array};
use arrow_select::take::take;
use arrow_select::zip::zip;
use chrono::Utc;
use pz_github_core::{Outcome, Rows};

use super::reading;
use crate::destination::SYNCED_AT;
use crate::keys::{Key, column, conform, integers, keys, with_column};
use crate::state::{Missing, Removal, Source};
use crate::store::Store;
use crate::{ChangeSet, Result};

const MAX_BYTES: usize = 24 << 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Reading goes on for this many times as long as the last commit took.
const READING_PER_COMMIT: u32 = 10;

/// The keys of each parent's children, by its number.
type Children = HashMap<i64, HashSet<Key>>;

#[derive(Default)]
pub(super) struct WriteBuffer {
    changes: BTreeMap<Source, Changes>,
    renames: BTreeMap<u64, String>,
    /// Of the parents that are not complete. They may span commits.
    open: HashMap<Source, Children>,
    bytes: usize,
    next_commit: Option<Instant>,
}

#[derive(Default)]
struct Changes {
    rows: Vec<RecordBatch>,
    /// All the children that each of these parents has now.
    complete: Children,
    /// A null in one of these columns keeps the stored value.
    unknown: BTreeSet<&'static str>,
}

impl WriteBuffer {
    pub(super) fn add(&mut self, store: &mut Store, source: Source, rows: &Rows) -> Result<()> {
        let (parent_column, batch) = (store.kind.parent_column(), &rows.batch);
        let state = store.state.source(&source);
        let is_watched =
            state.reading.as_ref().is_some_and(|it| it.seen.is_some()) || state.has_absent_rows();
        let keys = if is_watched || parent_column.is_some() {
            keys(batch, store.spec.key)?
        } else {
            Vec::new()
        };
        keys.iter().filter(|_| is_watched).for_each(|key| state.note_present(key));

        let changes = self.changes.entry(source.clone()).or_default();
        if let Some(name) = parent_column {
            let open = self.open.entry(source).or_default();
            for (number, key) in integers(batch, name)?.values().iter().zip(keys) {
                open.entry(*number).or_default().insert(key);
            }
            for parent in &rows.parents {
                let children = open.remove(&parent.number).unwrap_or_default();
                match parent.outcome {
                    Outcome::Complete => drop(changes.complete.insert(parent.number, children)),
                    _ => reading::note_gap(state),
                }
            }
        }
        changes.unknown.extend(&rows.unknown_columns);
        changes.rows.extend(Some(batch.clone()).filter(|batch| batch.num_rows() > 0));
        self.bytes += batch.get_array_memory_size();
        Ok(())
    }

    /// Takes note of what GitHub calls a repository now.
    pub(super) fn name(&mut self, store: &mut Store, id: u64, name: &str) {
        if store.state.names.get(&id).is_none_or(|known| known != name) {
            let was_named = store.state.names.insert(id, name.to_owned()).is_some();
            if was_named || store.state.rows(id) > 0 {
                self.renames.insert(id, name.to_owned());
            }
        }
    }

    /// The first rows are committed at once, so that a destination that cannot take them fails early.
    pub(super) fn is_due(&self) -> bool {
        let has_rows = || self.changes.values().any(|changes| !changes.rows.is_empty());
        self.bytes > MAX_BYTES
            || self.next_commit.map_or_else(has_rows, |due| Instant::now() >= due)
    }

    pub(super) fn commit(&mut self, store: &mut Store) -> Result<()> {
        let (started, now) = (Instant::now(), Utc::now().timestamp_micros());
        let mut all =
            ChangeSet { renames: std::mem::take(&mut self.renames), ..ChangeSet::default() };
        let schema = store.table.schema().unwrap_or_else(|| arrow_schema::Schema::empty().into());
        for (source, mut changes) in std::mem::take(&mut self.changes) {
            if store.state.source(&source).rows > 0 {
                note_lost_children(store, &source, &changes.complete)?;
                keep_values(store, &source, &mut changes)?;
            }
            for batch in changes.rows {
                let times = TimestampMicrosecondArray::from(vec![now; batch.num_rows()]);
                all.upserts.push(with_column(&conform(&batch, &schema)?, SYNCED_AT, &times)?);
            }
        }
        store.commit(all)?;
        let pause = (started.elapsed() * READING_PER_COMMIT).min(LONGEST_PAUSE);
        (self.bytes, self.next_commit) = (0, Some(Instant::now() + pause));
        Ok(())
    }
}

fn note_lost_children(store: &mut Store, source: &Source, complete: &Children) -> Result<()> {
    let Some(name) = store.kind.parent_column().filter(|_| !complete.is_empty()) else {
        return Ok(());
    };
    let mut lost = Vec::new();
    store.scan(source, Some(complete.keys().copied().collect()), &[name], |batch, keys| {
        let is_lost =
            |(number, key): &(&i64, Key)| complete.get(number).is_some_and(|it| !it.contains(key));
        lost.extend(
            integers(&batch, name)?.values().iter().zip(keys).filter(is_lost).map(|(_, key)| key),
        );
        Ok(())
    })?;
    let missing = lost.into_iter().map(|key| (key, Missing { removal: Removal::Always }));
    store.state.source(source).missing.extend(missing);
    Ok(())
}

/// Puts the stored value wherever GitHub may have withheld one.
fn keep_values(store: &Store, source: &Source, changes: &mut Changes) -> Result<()> {
    let columns: Vec<_> = changes.unknown.iter().copied().collect();
    if columns.is_empty() {
        return Ok(());
    }
    let mut anchors = store.spec.anchor.map(|_| BTreeSet::new());
    let mut new_keys = Vec::new();
    for batch in &changes.rows {
        new_keys.push(keys(batch, store.spec.key)?);
        if let Some((anchors, name)) = anchors.as_mut().zip(store.spec.anchor) {
            anchors.extend(integers(batch, name)?.iter().flatten());
        }
    }
    store.scan(source, anchors, &columns, |old, old_keys| {
        let places: HashMap<_, _> = old_keys.into_iter().zip(0u64..).collect();
        for (new, keys) in changes.rows.iter_mut().zip(&new_keys) {
            let rows: UInt64Array = keys.iter().map(|key| places.get(key).copied()).collect();
            for name in columns.iter().filter(|_| rows.iter().any(|row| row.is_some())) {
                let (stored, sent) = (take(column(&old, name)?, &rows, None)?, column(new, name)?);
                let is_null: BooleanArray =
                    (0..sent.len()).map(|row| Some(sent.is_null(row))).collect();
                *new = with_column(new, name, &zip(&is_null, &stored, sent)?)?;
            }
        }
        Ok(())
    })
}
