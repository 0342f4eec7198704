//! What a place must be able to do in order to hold a copy.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use chrono::{DateTime, Utc};
use pz_github_core::Kind;

use crate::{Result, SyncConfig, TableState};

pub(crate) const REPO: &str = "repo";
pub(crate) const REPO_ID: &str = "repo_id";
pub(crate) const NODE_ID: &str = "node_id";
pub(crate) const OWNER: &str = "owner";
/// The zone of every timestamp column.
pub(crate) const UTC: &str = "+00:00";
/// It moves only when another value of its row does.
pub(crate) const SYNCED_AT: &str = "_synced_at";

/// Holds a table for each kind, and the configuration. It shows as its address, without a secret.
/// Nothing is written before [`lock`](Self::lock).
pub trait Destination: Display + Send + Sync {
    /// That of the last sync. None if it is new or empty, and an error if it holds something else.
    fn config(&self) -> Result<Option<SyncConfig>>;

    /// Whether other machines can write to it. Such a one remembers no `url` and no local path.
    fn is_shared(&self) -> bool {
        false
    }

    /// Makes this a writer, and may be called again. A second writer gets a
    /// [conflict](crate::Error::Conflict), here or when it commits. A killed one blocks nobody.
    fn lock(&self) -> Result<()>;

    /// Replaces the configuration in one step.
    fn save_config(&self, config: &SyncConfig) -> Result<()>;

    /// The [names](TableSpec::name) of the tables that it has or should have.
    fn tables(&self) -> Result<Vec<String>>;

    /// Opens a table, which need not exist yet.
    fn table(&self, spec: &TableSpec) -> Result<Box<dyn Table>>;
}

/// Environment variables by name, from which a destination takes its credentials.
pub type Variables = BTreeMap<String, String>;

/// Rows in batches.
pub type Batches<'a> = Box<dyn Iterator<Item = Result<RecordBatch>> + 'a>;

/// One current row per key, and the state that says how current.
pub trait Table: Send {
    /// None until it is created.
    fn schema(&self) -> Option<SchemaRef>;

    /// As last committed, with the true number of rows of each repository.
    fn state(&self) -> &TableState;

    /// Rows that were committed and are no longer there. The next commit forgets them, so its state
    /// must have them read again.
    fn losses(&self) -> Vec<Loss> {
        Vec::new()
    }

    /// What has failed since it was opened, without harm to its rows.
    fn warning(&self) -> Option<&str> {
        None
    }

    /// It will not be used for a while, and may free what it can get back by itself.
    fn release(&mut self) {}

    /// These columns of the rows in the scope, in this order.
    fn scan(&self, scope: &Scope, columns: &[&str]) -> Result<Batches<'_>>;

    /// Applies the changes, [counts](TableState::count) them in `state`, and stores that. Whatever
    /// fails, the stored state is never ahead of the stored rows. A row that would stay as it is
    /// is not written.
    fn commit(&mut self, changes: ChangeSet, state: &mut TableState) -> Result<Committed>;

    /// Creates the table, or gives it these columns. New ones are null, and the values of those
    /// that it loses are removed.
    fn evolve(&mut self, schema: SchemaRef) -> Result<()>;
}

/// What identifies a table and its rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TableSpec {
    /// Letters, digits, `_` and `-`.
    pub name: String,
    /// None for the tables that describe the copy.
    pub kind: Option<&'static Kind>,
    /// Whether `repo_id` is a further part of the key, which storage can be split by.
    pub is_by_repository: bool,
    /// A null in one of these columns is a value like any other.
    pub key: &'static [&'static str],
    /// An integer or timestamp column that never changes in a row.
    pub anchor: Option<&'static str>,
}

impl TableSpec {
    /// That of a kind.
    pub fn of(kind: &'static Kind) -> Self {
        Self {
            name: kind.table_name(),
            kind: Some(kind),
            is_by_repository: !kind.is_of_owner(),
            key: kind.key(),
            anchor: kind.anchor(),
        }
    }

    /// By its [name](Self::name).
    pub(crate) fn named(name: &str) -> Option<Self> {
        Kind::all().map(Self::of).chain(crate::metadata::specs()).find(|spec| spec.name == name)
    }

    /// The columns that tell its rows apart.
    pub(crate) fn identity(&self) -> Vec<&'static str> {
        Self { anchor: None, ..self.clone() }.locator()
    }

    /// The columns that it takes to find a row, each once.
    pub fn locator(&self) -> Vec<&'static str> {
        let others = self.is_by_repository.then_some(REPO_ID).into_iter().chain(self.anchor);
        others.filter(|name| !self.key.contains(name)).chain(self.key.iter().copied()).collect()
    }
}

/// A table's name where SQL is to name it without quotes.
pub(crate) fn plain_name(name: &str) -> String {
    name.replace('-', "_")
}

/// Some of a table's rows. The default is all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scope {
    /// Only those with this `repo_id`.
    pub repository: Option<u64>,
    /// Those with other values in the anchor column may be left out. A time is in microseconds.
    pub anchors: Option<BTreeSet<i64>>,
}

impl Scope {
    /// The rows of one repository.
    pub fn of(repository: u64) -> Self {
        Self { repository: Some(repository), anchors: None }
    }
}

/// What one commit changes, in this order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChangeSet {
    /// Rows to remove, each in the columns of [`TableSpec::locator`].
    pub deletes: Vec<RecordBatch>,
    /// Rows in the table's columns. Of two with one key, the later stands. One that differs from
    /// the stored row only in `_synced_at` leaves that as it is.
    pub upserts: Vec<RecordBatch>,
    /// The new `repo` of all rows with a `repo_id`.
    pub renames: BTreeMap<u64, String>,
    /// The `_synced_at` of a renamed row.
    pub time: DateTime<Utc>,
}

/// What a commit did to the rows. Renames do not count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Committed {
    /// Rows with a new key.
    pub added: u64,
    /// Rows with another value than before.
    pub changed: u64,
    /// Rows that are gone.
    pub removed: u64,
    /// Added less removed, for each repository.
    pub growth: BTreeMap<u64, i64>,
}

impl Committed {
    /// Counts the changes in one repository, or in a table that has none.
    pub fn add(&mut self, repository: Option<u64>, added: u64, changed: u64, removed: u64) {
        (self.added, self.changed, self.removed) =
            (self.added + added, self.changed + changed, self.removed + removed);
        if let Some(id) = repository {
            *self.growth.entry(id).or_default() += added.cast_signed() - removed.cast_signed();
        }
    }
}

/// Rows that a table has lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    /// Whose. None if they may be anyone's.
    pub repository: Option<u64>,
    /// For people, such as `lake/issues/7/0000000.parquet is missing`.
    pub description: String,
}
