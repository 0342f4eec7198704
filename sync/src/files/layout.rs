//! Which file a row belongs in. Paths are made of numbers alone, so no name from the server can
//! lead out of the table.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, Schema};
use chrono::{DateTime, Datelike};
use serde::{Deserialize, Serialize};

use crate::destination::REPO_ID;
use crate::keys::{Key, integers, keys, pick};
use crate::{ChangeSet, Result, Scope, TableSpec};

const NUMBERS_IN_A_FILE: i64 = 1000;
const UNSPLIT: &str = "all";
const NO_VALUE: &str = "none";

/// A data file of a table. It shows as its path in the table's folder, without the extension.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) struct FileKey {
    /// None in a table that is not split by repository.
    pub(crate) repository: Option<u64>,
    pub(crate) range: String,
}

impl FileKey {
    /// Whether a layout could have named it so.
    pub(crate) fn has_known_range(&self) -> bool {
        [UNSPLIT, NO_VALUE].contains(&self.range.as_str())
            || self.range.chars().all(|c| c.is_ascii_digit() || c == '-')
    }
}

impl fmt::Display for FileKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.repository.iter().try_for_each(|id| write!(f, "{id}/"))?;
        f.write_str(&self.range)
    }
}

impl From<FileKey> for String {
    fn from(file: FileKey) -> Self {
        file.to_string()
    }
}

impl From<String> for FileKey {
    fn from(name: String) -> Self {
        let (id, range) = name.split_once('/').unwrap_or(("", &name));
        Self { repository: id.parse().ok(), range: range.to_owned() }
    }
}

/// One file's share of a commit.
#[derive(Debug, Default)]
pub(crate) struct FileChanges {
    pub(crate) deletes: HashSet<Key>,
    pub(crate) upserts: Vec<RecordBatch>,
}

/// Shares a commit out among the files that `files` gives for a batch's rows.
pub(crate) fn split<F: Ord>(
    changes: &ChangeSet,
    key: &[&str],
    files: impl Fn(&RecordBatch) -> Result<Vec<F>>,
) -> Result<BTreeMap<F, FileChanges>> {
    let mut shares = BTreeMap::<_, FileChanges>::new();
    for batch in &changes.deletes {
        for (file, key) in files(batch)?.into_iter().zip(keys(batch, key)?) {
            shares.entry(file).or_default().deletes.insert(key);
        }
    }
    for batch in &changes.upserts {
        let mut rows = BTreeMap::<_, Vec<u64>>::new();
        files(batch)?
            .into_iter()
            .zip(0..)
            .for_each(|(file, row)| rows.entry(file).or_default().push(row));
        let is_one = rows.len() == 1;
        for (file, rows) in rows {
            let rows = if is_one { batch.clone() } else { pick(batch, rows)? };
            shares.entry(file).or_default().upserts.push(rows);
        }
    }
    Ok(shares)
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    is_by_repository: bool,
    /// The column whose ranges are the files, and whether it is a time.
    anchor: Option<(String, bool)>,
}

impl Layout {
    pub(crate) fn new(spec: &TableSpec, anchor: Option<&str>, schema: &Schema) -> Self {
        let field = anchor.and_then(|name| schema.field_with_name(name).ok());
        let anchor =
            field.map(|it| (it.name().clone(), matches!(it.data_type(), DataType::Timestamp(..))));
        Self { is_by_repository: spec.is_by_repository, anchor }
    }

    pub(crate) fn anchor(&self) -> Option<&str> {
        self.anchor.as_ref().map(|(name, _)| name.as_str())
    }

    /// Tells whether a file can hold rows of the scope.
    pub(crate) fn filter(&self, scope: &Scope) -> impl Fn(&FileKey) -> bool + use<> {
        let ranges: Option<HashSet<_>> =
            scope.anchors.as_ref().map(|all| all.iter().map(|it| self.range(Some(*it))).collect());
        let repository = scope.repository;
        move |file| {
            repository.is_none_or(|id| file.repository == Some(id))
                && (file.range == NO_VALUE
                    || ranges.as_ref().is_none_or(|it| it.contains(&file.range)))
        }
    }

    /// One for each row.
    pub(crate) fn files(&self, batch: &RecordBatch) -> Result<Vec<FileKey>> {
        let ids = self.is_by_repository.then(|| integers(batch, REPO_ID)).transpose()?;
        let anchors = self.anchor().map(|name| integers(batch, name)).transpose()?;
        let file = |row| {
            let anchor = anchors.as_ref().filter(|it| it.is_valid(row)).map(|it| it.value(row));
            let repository = ids.as_ref().map(|ids| ids.value(row).cast_unsigned());
            FileKey { repository, range: self.range(anchor) }
        };
        Ok((0..batch.num_rows()).map(file).collect())
    }

    fn range(&self, anchor: Option<i64>) -> String {
        let range = match self.anchor {
            None => Some(UNSPLIT.to_owned()),
            Some((_, true)) => (anchor.and_then(DateTime::from_timestamp_micros))
                .map(|time| format!("{:04}-{:02}", time.year(), time.month())),
            Some((_, false)) => anchor.map(|it| format!("{:07}", it - it % NUMBERS_IN_A_FILE)),
        };
        range.unwrap_or_else(|| NO_VALUE.to_owned())
    }
}
