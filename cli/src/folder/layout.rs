//! Which file a row belongs in. Paths are made of numbers alone, so no name from the server can
//! lead out of the folder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, Int64Array, RecordBatch, UInt64Array};
use arrow_schema::DataType;
use arrow_select::take::take_record_batch;
use chrono::{DateTime, Datelike};
use serde_json::Value;

pub(super) const REPO: &str = "repo";
const REPO_ID: &str = "repo_id";
pub(crate) const OWNER: &str = "owner";

const NUMBERS_IN_A_FILE: i64 = 1000;
const UNSPLIT: &str = "all";
const NO_VALUE: &str = "none";

/// A data file of a kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    /// None for a kind that belongs to owners.
    pub(super) repository: Option<u64>,
    pub(super) range: String,
}

impl Place {
    pub(super) fn path(&self, extension: &str) -> PathBuf {
        let folder = self.repository.map(|id| id.to_string()).unwrap_or_default();
        PathBuf::from(folder).join(format!("{}.{extension}", self.range))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The column whose ranges are the files.
    pub(crate) anchor: Option<String>,
}

impl Layout {
    pub(crate) fn split(&self, batch: &RecordBatch) -> Result<Vec<(Place, RecordBatch)>> {
        let repositories = batch.column_by_name(REPO_ID).map(|it| integers(it)).transpose()?;
        let anchor = self.anchor.as_ref().and_then(|name| batch.column_by_name(name));
        let is_time = anchor.is_some_and(|it| matches!(it.data_type(), DataType::Timestamp(..)));
        let anchors = anchor.map(|it| integers(it)).transpose()?;
        let mut rows = BTreeMap::<_, Vec<u64>>::new();
        for row in 0..batch.num_rows() {
            let range = match &anchors {
                None => UNSPLIT.to_owned(),
                Some(values) if values.is_null(row) => NO_VALUE.to_owned(),
                Some(values) if is_time => month(values.value(row)),
                Some(values) => first_number(values.value(row)),
            };
            let repository = repositories.as_ref().map(|ids| ids.value(row).cast_unsigned());
            rows.entry(Place { repository, range }).or_default().push(row as u64);
        }
        let take = |(place, rows)| Ok((place, take_record_batch(batch, &UInt64Array::from(rows))?));
        rows.into_iter().map(take).collect()
    }

    /// Where the children of the parent with these values are.
    pub(crate) fn of_parent(&self, columns: &[String], values: &[Value]) -> Result<Place> {
        let value = |name: &str| values.get(columns.iter().position(|it| it == name)?)?.as_i64();
        let number = self.anchor.as_deref().map(value);
        ensure!(number != Some(None), "this kind's files are not split by parent");
        let range = number.flatten().map_or_else(|| UNSPLIT.to_owned(), first_number);
        Ok(Place { repository: value(REPO_ID).map(i64::cast_unsigned), range })
    }
}

fn integers(column: &dyn Array) -> Result<Int64Array> {
    Ok(arrow_cast::cast(column, &DataType::Int64)?.as_primitive::<Int64Type>().clone())
}

fn first_number(number: i64) -> String {
    format!("{:07}", number - number % NUMBERS_IN_A_FILE)
}

fn month(microseconds: i64) -> String {
    let time = DateTime::from_timestamp_micros(microseconds);
    time.map_or_else(|| NO_VALUE.to_owned(), |it| format!("{:04}-{:02}", it.year(), it.month()))
}
