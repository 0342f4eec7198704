//! What is known of a table's rows. It is stored with them, so a field never changes its meaning.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::keys::{Key, hash};
use crate::{Committed, ProblemKind};

pub(crate) type Time = DateTime<Utc>;

/// Where a table's feeds stand. A destination stores it as JSON, and need not look inside.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TableState {
    /// By target.
    pub(crate) feeds: BTreeMap<String, Feed>,
    /// The `repo` that all of a repository's rows have, by its id.
    pub(crate) names: BTreeMap<u64, String>,
    pub(crate) sources: BTreeMap<Source, SourceState>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Feed {
    pub(crate) token: Option<String>,
    /// Version 0.1 has begun a `--full`.
    pub(crate) full: bool,
    /// Those that the target has stood for.
    pub(crate) repositories: BTreeSet<u64>,
    /// By this machine's clock. When time is short, the feed that has waited longest goes first.
    pub(crate) attempted_at: Option<Time>,
    /// What kept the last run from the whole target.
    pub(crate) problem: Option<Trouble>,
}

/// Whose rows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) enum Source {
    Repository(u64),
    /// In lower case.
    Owner(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SourceState {
    pub(crate) rows: u64,
    /// GitHub's time up to which it is caught up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) synced_at: Option<Time>,
    /// When its last complete reading began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) read_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) problem: Option<Trouble>,
    /// The next run reads it from the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reread: Option<Removal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reading: Option<Reading>,
    /// Stored rows that GitHub did not list when it should have.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) missing: BTreeMap<Key, Missing>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Trouble {
    pub(crate) kind: ProblemKind,
    pub(crate) message: String,
}

/// What becomes of a row that GitHub no longer has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Removal {
    AsConfigured,
    Always,
}

/// A reading from the start that is under way, perhaps over several runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// The feed that does it.
    pub(crate) target: String,
    pub(crate) began: Time,
    pub(crate) removal: Removal,
    /// None if no row was stored before it, or if GitHub has withheld some.
    pub(crate) seen: Option<Seen>,
    pub(crate) is_partial: bool,
}

/// The keys that a reading has met, as hashes. A collision only keeps a row that is gone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Seen(HashSet<u64>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Missing {
    pub(crate) removal: Removal,
}

impl TableState {
    /// Takes note of the rows that a commit has added and removed.
    pub fn count(&mut self, committed: &Committed) {
        for (id, growth) in committed.growth.iter().filter(|(_, growth)| **growth != 0) {
            let rows = &mut self.source(&Source::Repository(*id)).rows;
            *rows = rows.saturating_add_signed(*growth);
        }
    }

    /// Instead of [`count`](Self::count), for a table that knows how many rows each repository has.
    pub fn set_rows(&mut self, rows: &BTreeMap<u64, u64>) {
        let known = self.sources.iter_mut().filter(|(source, _)| source.repository().is_some());
        known.for_each(|(_, state)| state.rows = 0);
        rows.iter().for_each(|(id, rows)| self.source(&Source::Repository(*id)).rows = *rows);
    }

    /// How many rows a repository has.
    pub fn rows(&self, repository: u64) -> u64 {
        self.sources.get(&Source::Repository(repository)).map_or(0, |it| it.rows)
    }

    pub(crate) fn source(&mut self, source: &Source) -> &mut SourceState {
        self.sources.entry(source.clone()).or_default()
    }

    pub(crate) fn feed(&mut self, target: &impl fmt::Display) -> &mut Feed {
        self.feeds.entry(target.to_string()).or_default()
    }

    pub(crate) fn name(&self, source: &Source) -> String {
        match source {
            Source::Repository(id) => self.names.get(id).cloned().unwrap_or(id.to_string()),
            Source::Owner(login) => login.clone(),
        }
    }
}

impl SourceState {
    pub(crate) fn has_absent_rows(&self) -> bool {
        !self.missing.is_empty()
    }

    /// GitHub has sent the row with this key.
    pub(crate) fn note_present(&mut self, key: &Key) {
        self.reading.iter_mut().flat_map(|it| &mut it.seen).for_each(|seen| seen.insert(key));
        self.missing.remove(key);
    }

    pub(crate) fn read_again(&mut self, removal: Removal) {
        self.reread = self.reread.max(Some(removal));
    }
}

impl Source {
    pub(crate) fn repository(&self) -> Option<u64> {
        if let Self::Repository(id) = self { Some(*id) } else { None }
    }
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        text.parse().map_or_else(|_| Self::Owner(text.replace('@', "")), Self::Repository)
    }
}

impl From<Source> for String {
    fn from(source: Source) -> Self {
        match source {
            Source::Repository(id) => id.to_string(),
            Source::Owner(login) => format!("@{login}"),
        }
    }
}

impl Seen {
    pub(crate) fn insert(&mut self, key: &Key) {
        self.0.insert(hash(key));
    }

    pub(crate) fn contains(&self, key: &Key) -> bool {
        self.0.contains(&hash(key))
    }
}

impl TryFrom<String> for Seen {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = BASE64_STANDARD.decode(text)?;
        Ok(Self(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()))
    }
}

impl From<Seen> for String {
    fn from(seen: Seen) -> Self {
        BASE64_STANDARD.encode(Vec::from_iter(seen.0.into_iter().flat_map(u64::to_le_bytes)))
    }
}
