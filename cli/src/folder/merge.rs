//! One file's old rows and its new ones, merged by key a batch at a time.

use std::collections::HashMap;

use anyhow::Result;
use arrow_array::{BooleanArray, RecordBatch, UInt64Array};
use arrow_select::filter::filter_record_batch;
use arrow_select::take::take_record_batch;

use super::{Key, keys};

pub(super) struct Merge<'a> {
    key: &'a [String],
    new: RecordBatch,
    /// The last row of `new` that has each key.
    rows: HashMap<Key, u64>,
    replaced: usize,
    is_edited: bool,
    pub(super) dropped: u64,
}

impl<'a> Merge<'a> {
    pub(super) fn new(key: &'a [String], new: RecordBatch) -> Result<Self> {
        let rows = keys(&new, key)?.into_iter().zip(0..).collect();
        Ok(Self { key, new, rows, replaced: 0, is_edited: false, dropped: 0 })
    }

    /// The old rows that stay: those that no new row replaces, and that are not stale.
    pub(super) fn sift(
        &mut self,
        old: &RecordBatch,
        stale: impl Fn(&RecordBatch, &[Key]) -> Result<Vec<bool>>,
    ) -> Result<RecordBatch> {
        let keys = keys(old, self.key)?;
        let (mut stays, mut before, mut after) = (Vec::new(), Vec::new(), Vec::new());
        for ((row, key), is_stale) in (0..).zip(&keys).zip(stale(old, &keys)?) {
            let replacement = self.rows.get(key);
            if let Some(replacement) = replacement {
                before.push(row);
                after.push(*replacement);
            }
            self.dropped += u64::from(is_stale && replacement.is_none());
            stays.push(!is_stale && replacement.is_none());
        }
        self.replaced += before.len();
        self.is_edited =
            self.is_edited || pick(old, before)?.columns() != pick(&self.new, after)?.columns();
        Ok(filter_record_batch(old, &BooleanArray::from(stays))?)
    }

    /// After all old rows are sifted: the new ones, unless the file would stay as it is.
    pub(super) fn additions(&self) -> Result<Option<RecordBatch>> {
        if !self.is_edited && self.dropped == 0 && self.replaced == self.rows.len() {
            return Ok(None);
        }
        let mut rows: Vec<_> = self.rows.values().copied().collect();
        rows.sort_unstable();
        pick(&self.new, rows).map(Some)
    }
}

fn pick(batch: &RecordBatch, rows: Vec<u64>) -> Result<RecordBatch> {
    Ok(take_record_batch(batch, &UInt64Array::from(rows))?)
}
