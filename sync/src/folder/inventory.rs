//! The data files that a table should have, so that a lost one shows without reading any rows.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::{data_file, disk};
use crate::error::{Context, Error, Result};
use crate::files::FileKey;
use crate::packed::Packed;

/// It has no rows. It fixes the columns and the layout, and lets a query of an empty table succeed.
pub(super) const SCHEMA_FILE: &str = "schema.parquet";

/// Rows, bytes, and the time of the last change in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry(pub(super) u64, pub(super) u64, pub(super) u64);

#[derive(Default)]
pub(super) struct Inventory {
    pub(super) files: Packed<BTreeMap<FileKey, Entry>>,
    /// Files that are not what was written, with what is wrong, and whether they are still there.
    pub(super) lost: Vec<(FileKey, String, bool)>,
}

/// How the journal says that the file is about to be removed.
pub(super) fn removal(file: &FileKey) -> String {
    format!("-{file}")
}

pub(super) fn path(table: &Path, file: &FileKey) -> PathBuf {
    table.join(format!("{file}.parquet"))
}

pub(super) fn entry(path: &Path, rows: u64) -> Result<Entry> {
    let metadata = fs::metadata(path).or_cannot("read", path.display())?;
    let time = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Ok(Entry(rows, metadata.len(), time.unwrap_or_default().as_micros() as u64))
}

impl Inventory {
    /// Compares the folder with what was recorded, if anything was. A commit that did not end may
    /// have changed the files that are `in_doubt`, and removed those that are there as [`removal`].
    pub(super) fn take(
        table: &Path,
        recorded: Option<BTreeMap<FileKey, Entry>>,
        in_doubt: &BTreeSet<String>,
    ) -> Result<Self> {
        let (is_recorded, mut recorded) = (recorded.is_some(), recorded.unwrap_or_default());
        let mut inventory = Self::default();
        for file in list(table)? {
            let (path, expected) = (path(table, &file), recorded.remove(&file));
            let is_free = !is_recorded || in_doubt.contains(&file.to_string());
            match check(&path, expected, is_free) {
                Ok(entry) => drop(inventory.files.insert(file, entry)),
                Err(Error::Damaged(description)) => inventory.lost.push((file, description, true)),
                // A writer has just removed it.
                Err(_) if !path.exists() => {}
                Err(error) => return Err(error),
            }
        }
        for file in recorded.into_keys().filter(|file| !in_doubt.contains(&removal(file))) {
            let description = format!("{} is missing", path(table, &file).display());
            inventory.lost.push((file, description, false));
        }
        Ok(inventory)
    }

    /// A lost file stays in it until a commit has taken note of the loss.
    pub(super) fn to_record(&self) -> BTreeMap<FileKey, Entry> {
        let lost = self.lost.iter().map(|(file, ..)| (file.clone(), Entry(0, 0, 0)));
        lost.chain(self.files.iter().map(|(file, entry)| (file.clone(), *entry))).collect()
    }

    /// With None, all.
    pub(super) fn files_of(&self, repository: Option<u64>) -> impl Iterator<Item = &FileKey> {
        let from =
            self.files.range(FileKey { repository, range: String::new() }..).map(|(file, _)| file);
        from.take_while(move |file| repository.is_none() || file.repository == repository)
    }

    pub(super) fn rows(&self) -> BTreeMap<u64, u64> {
        let mut rows = BTreeMap::new();
        for (id, entry) in self.files.iter().filter_map(|(file, it)| Some((file.repository?, it))) {
            *rows.entry(id).or_default() += entry.0;
        }
        rows
    }
}

/// Only a file with another size or time than expected is opened, as all are after a copy.
fn check(path: &Path, expected: Option<Entry>, is_free: bool) -> Result<Entry> {
    let found = entry(path, expected.map_or(0, |it| it.0))?;
    if Some(found) == expected {
        return Ok(found);
    }
    let rows = data_file::open(path)?.metadata().file_metadata().num_rows().cast_unsigned();
    match is_free || expected.is_some_and(|it| (it.0, it.1) == (rows, found.1)) {
        true => Ok(Entry(rows, found.1, found.2)),
        false => Err(Error::Damaged(format!(
            "{} is not the file that the last sync wrote",
            path.display()
        ))),
    }
}

fn list(table: &Path) -> Result<Vec<FileKey>> {
    let file = |repository, name: &str| {
        let range = name.strip_suffix(".parquet").filter(|_| !name.starts_with('.'))?;
        Some(FileKey { repository, range: range.to_owned() })
    };
    let mut files = Vec::new();
    for name in disk::entries(table)? {
        match name.parse() {
            Ok(id) => files.extend(
                disk::entries(&table.join(name))?.iter().filter_map(|it| file(Some(id), it)),
            ),
            Err(_) => files.extend(file(None, &name).filter(FileKey::has_known_range)),
        }
    }
    Ok(files)
}
