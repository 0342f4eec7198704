//! One file's old rows and its changes, merged by key a batch at a time.

use std::collections::{BTreeMap, HashMap};

use arrow_array::cast::AsArray;
use arrow_array::{Array, BooleanArray, RecordBatch, StringArray, TimestampMicrosecondArray};
use arrow_select::zip::zip;
use chrono::{DateTime, Utc};

use super::FileChanges;
use crate::destination::{REPO, REPO_ID, SYNCED_AT};
use crate::keys::{column, integers, keys, retain, with_column};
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
    // The batch and the row of the last upsert with each key, while it is still to be written.
    let mut new = HashMap::new();
    for (index, batch) in changes.upserts.iter().enumerate() {
        new.extend(keys(batch, key)?.into_iter().enumerate().map(|(row, key)| (key, (index, row))));
    }
    let (mut merged, mut is_renamed) = (Merged::default(), false);
    let mut write = |batch: RecordBatch| match renames.0.is_empty() {
        true => write(batch),
        false => write(renamed(&batch, renames, &mut is_renamed)?),
    };
    for batch in old {
        let batch = batch?;
        let mut stays = |(row, key)| match new.get(&key) {
            _ if changes.deletes.contains(&key) => {
                merged.removed += 1;
                false
            }
            Some(&(index, at)) if !is_same(&batch, row, &changes.upserts[index], at) => {
                merged.changed += 1;
                false
            }
            _ => {
                new.remove(&key);
                true
            }
        };
        write(retain(&batch, keys(&batch, key)?.into_iter().enumerate().map(&mut stays))?)?;
    }
    let mut is_written: Vec<_> =
        changes.upserts.iter().map(|it| vec![false; it.num_rows()]).collect();
    new.values().for_each(|(index, row)| is_written[*index][*row] = true);
    for (batch, is_written) in changes.upserts.iter().zip(is_written) {
        write(retain(batch, is_written)?)?;
    }
    Ok(Merged { added: (new.len() as u64).saturating_sub(merged.changed), is_renamed, ..merged })
}

pub(crate) fn is_same(old: &RecordBatch, row: usize, new: &RecordBatch, at: usize) -> bool {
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
