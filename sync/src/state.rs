//! What is known of a table's rows. It is stored with them, so a field never changes its meaning.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::{DateTime, Utc};
use pz_github_core::{Access, Entity};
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
    /// That of the last run, unless it was weaker than the one before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) access: Option<Access>,
    /// A run since then had a weaker one.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) was_weaker: bool,
    /// A run has told of `recheck_days`.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) was_advised: bool,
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
    /// Why some of those are not taken for deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) held: Option<Trouble>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) deleted: BTreeMap<Key, Deletion>,
    /// That of the run that caught up to `synced_at`.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) evidence: Evidence,
    /// GitHub has withheld rows or values since the last complete reading.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) has_gap: bool,
    /// Rises whenever rows may have changed, so that an idle run need not look at them.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) revision: u64,
    /// For a kind without a feed: that of the fingerprint at `read_at`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) digest: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) counted: Option<Counted>,
    /// Another offset that the count has shown since, and `read_at` at that time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) suspected: Option<(i64, Option<Time>)>,
    /// The numbers of rows that came with old dates, and so with children that no feed brings. Each
    /// has the revision and the time of that.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) arrived: BTreeMap<i64, (u64, Time)>,
    /// `rows` when each was found to have its parent. None once either table has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rows_with_parents: Option<u64>,
    /// By the parents' kind.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) followed: BTreeMap<String, Followed>,
}

/// How well a copy is known to equal GitHub, the weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Evidence {
    /// GitHub has reported no other change. It does not report all.
    #[default]
    Hinted,
    /// Its count agrees too.
    Counted,
    /// Every row was read.
    Read,
}

/// The last time that GitHub's count agreed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counted {
    pub(crate) github: u64,
    pub(crate) revision: u64,
    /// A run that is killed can store rows without their revision.
    #[serde(default)]
    pub(crate) rows: u64,
    /// How many more GitHub counts than a complete reading gives.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) offset: i64,
}

/// The parents' `revision` and `synced_at` when their children last followed them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Followed(pub(crate) u64, pub(crate) Option<Time>);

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
    /// None if no row was stored before it.
    pub(crate) seen: Option<Seen>,
    pub(crate) is_partial: bool,
    /// Some of it was done with a credential that had just changed.
    #[serde(default)]
    pub(crate) is_doubtful: bool,
}

/// The keys that a reading has met, as hashes. A collision only keeps a row that is gone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Seen(HashSet<u64>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Missing {
    pub(crate) removal: Removal,
    /// The parent whose children it was not among, if that is how it was missed.
    pub(crate) parent: Option<i64>,
    pub(crate) proof: Proof,
}

/// What says that a missing row is gone, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Proof {
    /// Only a partial read, or one with a credential that had changed.
    None,
    /// One complete read, by the run with this id.
    Once(i64),
    Twice,
    Confirmed(Reason),
}

/// The `reason` of `_deletions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reason {
    NotListed,
    NotFound,
    Transferred,
    ForcePush,
    ParentGone,
}

/// A row that is gone from GitHub.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deletion {
    pub(crate) reason: Reason,
    pub(crate) noticed_at: Time,
    pub(crate) revision: u64,
    /// None once the row has left the table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) removal: Option<Removal>,
    /// Its own if it has children, or else its parent's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) number: Option<i64>,
    /// Set while it is worth asking whether the row is back, with how often that was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) node_id: Option<(String, u32)>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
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
        !self.missing.is_empty() || !self.deleted.is_empty()
    }

    /// How many of its rows are gone from GitHub.
    pub(crate) fn kept_rows(&self) -> u64 {
        self.deleted.values().filter(|it| it.removal.is_some()).count() as u64
    }

    /// None where it would claim too much.
    pub(crate) fn evidence(&self) -> Option<Evidence> {
        let is_in_doubt = self.has_gap
            || self.held.is_some()
            || self.reread.is_some()
            || self.reading.is_some()
            || !self.missing.is_empty()
            || self.problem.as_ref().is_some_and(|it| it.kind == ProblemKind::UnreadableItem);
        (self.read_at.is_some() && !is_in_doubt).then_some(self.evidence)
    }

    /// GitHub has sent the row with this key. True if it was taken for deleted.
    pub(crate) fn note_present(&mut self, key: &Key) -> bool {
        self.reading.iter_mut().flat_map(|it| &mut it.seen).for_each(|seen| seen.insert(key));
        self.missing.remove(key);
        self.deleted.remove(key).is_some()
    }

    /// A stored row was not where it should be.
    pub(crate) fn note_missing(&mut self, key: Key, new: Missing) {
        if let Some(known) = self.deleted.get_mut(&key) {
            known.removal = known.removal.max(Some(new.removal));
            return;
        }
        let combine = |old: &mut Missing| {
            old.proof = match (old.proof, new.proof) {
                // A list that is wrongly empty is so for a while, and one run's reads count as one.
                (Proof::Once(a), Proof::Once(b)) if a != b || new.parent.is_some() => Proof::Twice,
                (old, new) => old.max(new),
            };
            (old.removal, old.parent) = (old.removal.max(new.removal), new.parent);
        };
        self.missing.entry(key).and_modify(combine).or_insert(new);
    }

    pub(crate) fn read_again(&mut self, removal: Removal) {
        self.reread = self.reread.max(Some(removal));
    }
}

impl Source {
    /// The entity's owner if its kind is an owner's, and otherwise the repository.
    pub(crate) fn of(entity: &Entity, repository: u64) -> Self {
        match entity.kind().is_of_owner() {
            true => Self::Owner(entity.target().owner().to_owned()),
            false => Self::Repository(repository),
        }
    }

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
