//! What a read has delivered since the last commit.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use arrow_array::{BooleanArray, RecordBatch, TimestampMicrosecondArray, UInt64Array};
use arrow_select::take::take;
use arrow_select::zip::zip;
use chrono::{TimeDelta, Utc};
use pz_github_core::{Outcome, Rows};

use super::plan::Read;
use super::reading;
use crate::destination::SYNCED_AT;
use crate::keys::{Key, column, conform, integers, keys, with_column};
use crate::state::{Missing, Proof, Reason, Removal, Source, Time};
use crate::store::Store;
use crate::{ChangeSet, Result};

pub(super) const MAX_BYTES: usize = 16 << 20;
/// Most batches of an organization have a few rows. Their many small, aligned buffers take several
/// times the memory that Arrow reports.
const LEAST_BYTES_OF_A_BATCH: usize = 128 << 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Reading goes on for this many times as long as the last commit took.
const READING_PER_COMMIT: u32 = 10;

/// The keys of each parent's children, by its number.
type Children = HashMap<i64, HashSet<Key>>;

pub(super) struct WriteBuffer {
    /// What a parent's complete children prove of a row that is not among them.
    proof: Proof,
    start: Option<Time>,
    settle: TimeDelta,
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
    /// The numbers of rows with children that should be stored already, by key.
    old: HashMap<Key, i64>,
    /// The numbers of those that were taken for deleted.
    returned: Vec<i64>,
    /// Commits that a force push has left behind.
    rewritten: HashSet<String>,
}

impl WriteBuffer {
    pub(super) fn new(read: &Read, proof: Proof) -> Self {
        let (changes, renames, open) = Default::default();
        let (start, settle) = (read.options.start(), read.settle());
        Self { proof, start, settle, changes, renames, open, bytes: 0, next_commit: None }
    }

    pub(super) fn add(&mut self, store: &mut Store, source: Source, rows: &Rows) -> Result<()> {
        let (state, batch) = (store.state.source(&source), &rows.batch);
        let is_by_parent = store.kind.parent_column().is_some() || !rows.parents.is_empty();
        let parent_column = store.parents.as_ref().map(|it| it.column).filter(|_| is_by_parent);
        let number_column = store.number_column.filter(|_| state.synced_at.is_some());
        let is_watched =
            state.reading.as_ref().is_some_and(|it| it.seen.is_some()) || state.has_absent_rows();
        let needs_keys = is_watched || parent_column.or(number_column).is_some();
        let keys = if needs_keys { keys(batch, store.spec.key)? } else { Vec::new() };
        let is_back = Vec::from_iter(keys.iter().map(|key| is_watched && state.note_present(key)));
        state.rows_with_parents.take_if(|_| batch.num_rows() > 0);
        state.revision += u64::from(store.kind.counted_from().is_some() && batch.num_rows() > 0);

        let changes = self.changes.entry(source.clone()).or_default();
        if let Some((number, created)) = number_column.zip(store.kind.counted_from()) {
            // Its children's feeds are ahead of it if it has missed a night.
            let known_until = state.synced_at.max(store.children_synced_at.get(&source).copied());
            let known_until = known_until.map(|it| (it - self.settle).timestamp_micros());
            let (numbers, created) = (integers(batch, number)?, integers(batch, created)?);
            for (row, (number, created)) in numbers.values().iter().zip(&created).enumerate() {
                changes.returned.extend(is_back[row].then_some(number));
                changes.old.extend((created < known_until).then(|| (keys[row].clone(), *number)));
            }
        }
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
        if batch.num_rows() > 0 {
            changes.rows.push(batch.clone());
            self.bytes += memory(batch);
        }
        Ok(())
    }

    pub(super) fn note_rewrite(&mut self, source: Source, commits: &[String]) {
        self.changes.entry(source).or_default().rewritten.extend(commits.iter().cloned());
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
        let mut arrivals = Vec::new();
        let schema = store.table.schema().unwrap_or_else(|| arrow_schema::Schema::empty().into());
        for (source, mut changes) in std::mem::take(&mut self.changes) {
            note_arrivals(store, &source, &mut changes, &mut arrivals)?;
            if store.state.source(&source).rows > 0 {
                self.note_lost_children(store, &source, &changes.complete)?;
                note_lost_commits(store, &source, &changes.rewritten)?;
                keep_values(store, &source, &mut changes)?;
            }
            for batch in changes.rows {
                let times = TimestampMicrosecondArray::from(vec![now; batch.num_rows()]);
                all.upserts.push(with_column(&conform(&batch, &schema)?, SYNCED_AT, &times)?);
            }
        }
        // Once their rows are stored, nothing else tells that they were new.
        if !arrivals.is_empty() {
            let mut early = store.table.state().clone();
            for source in arrivals {
                let (now, before) = (store.state.source(&source), early.source(&source));
                (before.arrived, before.revision) = (now.arrived.clone(), now.revision);
            }
            store.table.commit(ChangeSet::default(), &mut early)?;
        }
        store.commit(all)?;
        let pause = (started.elapsed() * READING_PER_COMMIT).min(LONGEST_PAUSE);
        (self.bytes, self.next_commit) = (0, Some(Instant::now() + pause));
        Ok(())
    }

    fn note_lost_children(
        &self,
        store: &mut Store,
        source: &Source,
        complete: &Children,
    ) -> Result<()> {
        let Some(name) =
            store.parents.as_ref().map(|it| it.column).filter(|_| !complete.is_empty())
        else {
            return Ok(());
        };
        // Comments are chosen by their own time, and other children by their parent's.
        let (removal, cursor) = match store.kind.parent_column() {
            Some(_) => (Removal::Always, None),
            None => (Removal::AsConfigured, store.kind.cursor().filter(|_| self.start.is_some())),
        };
        let (columns, mut lost) = (Vec::from_iter([name].into_iter().chain(cursor)), Vec::new());
        store.scan(source, Some(complete.keys().copied().collect()), &columns, |batch, keys| {
            for (row, (number, key)) in
                integers(&batch, name)?.values().iter().zip(keys).enumerate()
            {
                let is_lost = complete.get(number).is_some_and(|it| !it.contains(&key))
                    && reading::is_from(&batch, row, cursor.as_slice(), self.start);
                lost.extend(is_lost.then_some((key, Some(*number))));
            }
            Ok(())
        })?;
        let state = store.state.source(source);
        for (key, parent) in lost {
            state.note_missing(key, Missing { removal, parent, proof: self.proof });
        }
        Ok(())
    }
}

/// What a batch counts for against [`MAX_BYTES`].
pub(super) fn memory(batch: &RecordBatch) -> usize {
    batch.get_array_memory_size().max(LEAST_BYTES_OF_A_BATCH)
}

fn note_lost_commits(store: &mut Store, source: &Source, commits: &HashSet<String>) -> Result<()> {
    if commits.is_empty() {
        return Ok(());
    }
    let (removal, proof) = (Removal::AsConfigured, Proof::Confirmed(Reason::ForcePush));
    for (key, _) in store.texts(source, None, "sha", |_, sha| commits.contains(sha))? {
        store.state.source(source).note_missing(key, Missing { removal, parent: None, proof });
    }
    Ok(())
}

/// A row that is new to the copy and has an old date was transferred here, or is no longer hidden.
fn note_arrivals(
    store: &mut Store,
    source: &Source,
    changes: &mut Changes,
    sources: &mut Vec<Source>,
) -> Result<()> {
    if !changes.old.is_empty() {
        let is_anchor = store.spec.anchor == store.number_column;
        let anchors = is_anchor.then(|| changes.old.values().copied().collect());
        store.scan_numbers(source, anchors, [], |key, []| _ = changes.old.remove(&key))?;
    }
    let state = store.state.source(source);
    let mut numbers = changes.old.values().chain(&changes.returned).peekable();
    if numbers.peek().is_some() {
        let mark = (state.revision, state.synced_at.unwrap_or_default());
        state.arrived.extend(numbers.map(|number| (*number, mark)));
        sources.push(source.clone());
    }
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
