//! All that a sync knows of a table at one version. It is written just before the commit that
//! names it, so the rows and the state change together, and the log need not be replayed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::TableState;
use crate::columns::Columns;

/// Delta's tools leave a folder alone whose name starts with `_`.
pub(super) const PRIVATE: &str = "_pz-github/";
pub(super) const SNAPSHOT_PREFIX: &str = "_pz-github/state-";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Snapshot {
    pub(super) columns: Option<Columns>,
    /// The column by which a repository's rows are in order.
    pub(super) anchor: Option<String>,
    /// Delta's action of that name, as last committed by anyone.
    pub(super) metadata: Value,
    /// In order. Each has the rows from its start up to that of the next.
    pub(super) files: Vec<DataFile>,
    pub(super) state: TableState,
}

/// A row's repository or 0, and its anchor or else the hash of its key.
pub(super) type Position = (u64, i64);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct DataFile {
    pub(super) name: String,
    pub(super) size: u64,
    /// In milliseconds.
    pub(super) written_at: i64,
    pub(super) start: Position,
    /// By repository, or all under 0.
    pub(super) rows: BTreeMap<u64, u64>,
    /// As Delta wants them.
    pub(super) stats: String,
}

impl Snapshot {
    /// The index of the file that has or gets a row. It is 0 while there is no file.
    pub(super) fn file_at(&self, position: Position) -> usize {
        self.files.partition_point(|file| file.start <= position).saturating_sub(1)
    }

    pub(super) fn rows(&self) -> BTreeMap<u64, u64> {
        let mut rows = BTreeMap::new();
        for (id, count) in self.files.iter().flat_map(|file| &file.rows) {
            *rows.entry(*id).or_default() += count;
        }
        rows
    }
}

/// A name that no other writer chooses, for a file of the commit with this version.
pub(super) fn new_name(prefix: &str, version: u64, extension: &str) -> String {
    format!("{prefix}{version:010}-{:016x}.{extension}", random())
}

/// The version in such a name. None for any other name, and so for one that leads elsewhere.
pub(super) fn version_in(name: &str, prefix: &str) -> Option<u64> {
    let (version, rest) = name.strip_prefix(prefix)?.split_once('-')?;
    let (id, extension) = rest.split_once('.')?;
    let is_ours = id.len() == 16 && u64::from_str_radix(id, 16).is_ok();
    version.parse().ok().filter(|_| is_ours && ["json", "parquet"].contains(&extension))
}

/// The standard library seeds each hasher from the system.
pub(super) fn random() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())
}
