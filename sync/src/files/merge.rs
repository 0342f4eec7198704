//! One file's old rows and its changes, merged by key a batch at a time.

use std::collections::{BTreeMap, HashMap};

use arrow_array::cast::AsArray;
use arrow_array::{Array, BooleanArray, RecordBatch, StringArray, TimestampMicrosecondArray};
use arrow_select::zip::zip;
use chrono::{DateTime, Utc};

use super::FileChanges;
use crate::destination::{REPO, REPO_ID, SYNCED_AT};
use crate::keys::{Key, column, integers, keys, retain, with_column};
use crate::{Error, Result};

/// What a merge did. If nothing, the old file can stay.
#[derive(Debug, Default)]
pub(crate) struct Merged {
    pub(crate) added: u64,
    pub(crate) changed: u64,
    pub(crate) removed: u64,
    is_renamed: bool,
}

impl Merged {
    pub(crate) fn is_different(&self) -> bool {
        self.added + self.changed + self.removed > 0 || self.is_renamed
    }
}

/// Gives `write` the file's next rows. `renames` has the new `repo` of ids, and the time of that change.
pub(crate) fn merge(
    key: &[&str],
    old: impl Iterator<Item = Result<RecordBatch>>,
    changes: &FileChanges,
    renames: (&BTreeMap<u64, String>, DateTime<Utc>),
    mut write: impl FnMut(RecordBatch) -> Result<()>,
) -> Result<Merged> {
    let mut new = Unwritten::of(&changes.upserts, key)?;
    let (mut merged, mut is_renamed) = (Merged::default(), false);
    let mut write = |batch: RecordBatch| match renames.0.is_empty() {
        true => write(batch),
        false => write(renamed(&batch, renames, &mut is_renamed)?),
    };
    for batch in old {
        let batch = batch?;
        let mut stays = |(row, key)| {
            if changes.deletes.contains(&key) {
                merged.removed += 1;
                return false;
            }
            let is_changed = new.meet(&key, &batch, row) == Some(false);
            merged.changed += u64::from(is_changed);
            !is_changed
        };
        write(retain(&batch, keys(&batch, key)?.into_iter().enumerate().map(&mut stays))?)?;
    }
    let added = (new.places.len() as u64).saturating_sub(merged.changed);
    new.rows().try_for_each(|batch| write(batch?))?;
    Ok(Merged { added, is_renamed, ..merged })
}

/// New rows, less those that turn out to be stored already. Of two with one key, the later stands.
pub(crate) struct Unwritten<'a> {
    batches: &'a [RecordBatch],
    /// The batch and the row.
    places: HashMap<Key, (usize, usize)>,
}

impl<'a> Unwritten<'a> {
    pub(crate) fn of(batches: &'a [RecordBatch], key: &[&str]) -> Result<Self> {
        let mut places = HashMap::with_capacity(batches.iter().map(RecordBatch::num_rows).sum());
        for (index, batch) in batches.iter().enumerate() {
            let keys = keys(batch, key)?.into_iter().enumerate();
            places.extend(keys.map(|(row, key)| (key, (index, row))));
        }
        Ok(Self { batches, places })
    }

    /// Whether a stored row equals the new one with its key, if there is one.
    pub(crate) fn meet(&mut self, key: &Key, stored: &RecordBatch, row: usize) -> Option<bool> {
        let &(index, at) = self.places.get(key)?;
        Some(is_same(stored, row, &self.batches[index], at) && self.places.remove(key).is_some())
    }

    pub(crate) fn rows(self) -> impl Iterator<Item = Result<RecordBatch>> {
        let mut is_left = Vec::from_iter(self.batches.iter().map(|it| vec![false; it.num_rows()]));
        self.places.into_values().for_each(|(index, row)| is_left[index][row] = true);
        self.batches.iter().zip(is_left).map(|(batch, is_left)| retain(batch, is_left))
    }
}

fn is_same(old: &RecordBatch, row: usize, new: &RecordBatch, at: usize) -> bool {
    let columns = old.schema_ref().fields().iter().zip(old.columns().iter().zip(new.columns()));
    let mut compared = columns.filter(|(field, _)| field.name() != SYNCED_AT);
    compared.all(|(_, (old, new))| *old.slice(row, 1) == *new.slice(at, 1))
}

fn renamed(
    batch: &RecordBatch,
    (names, time): (&BTreeMap<u64, String>, DateTime<Utc>),
    is_any: &mut bool,
) -> Result<RecordBatch> {
    let old = || Ok::<_, Error>(column(batch, REPO)?.as_string_opt::<i32>().into_iter().flatten());
    let ids = integers(batch, REPO_ID)?;
    let name = |(id, old)| names.get(&i64::cast_unsigned(id)).map(String::as_str).or(old);
    let new: StringArray = ids.values().iter().copied().zip(old()?).map(name).collect();
    let differs: BooleanArray = new.iter().zip(old()?).map(|(new, old)| Some(new != old)).collect();
    *is_any |= differs.true_count() > 0;
    let batch = with_column(batch, REPO, &new)?;
    let Some(times) = batch.column_by_name(SYNCED_AT) else { return Ok(batch) };
    let now = TimestampMicrosecondArray::from(vec![time.timestamp_micros(); batch.num_rows()]);
    with_column(
        &batch,
        SYNCED_AT,
        &zip(&differs, &arrow_cast::cast(&now, times.data_type())?, times)?,
    )
}
