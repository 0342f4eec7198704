//! What a sync did.

use pz_github_core::Stats;
use serde::Serialize;

use crate::{Committed, Problem, ProblemKind};

/// What a sync did, and how it left the copy.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SyncReport {
    /// That of the kind that fared worst.
    pub state: KindState,
    /// Whether it was cancelled.
    pub interrupted: bool,
    /// In the catalogue's order.
    pub kinds: Vec<KindReport>,
    /// Those of all kinds, and those that they shared.
    pub requests: Requests,
    /// Also those that need no attention.
    pub problems: Vec<Problem>,
}

/// What a sync did for one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct KindReport {
    /// The kind's name.
    pub kind: &'static str,
    /// How it left the kind.
    pub state: KindState,
    /// Rows that GitHub sent, whether or not they were news.
    pub rows_read: u64,
    /// Rows with a new key.
    pub added: u64,
    /// Rows with another value than before.
    pub changed: u64,
    /// Rows that it has found to be gone from GitHub, and listed in `_deletions`.
    pub deleted: u64,
    /// Rows that left the table.
    pub removed: u64,
    /// Its own requests.
    pub requests: Requests,
}

/// How far a kind is from GitHub, the farthest last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum KindState {
    /// Nothing needs attention.
    #[default]
    UpToDate,
    /// All that can be read is read, but a [`Problem`] needs attention.
    Incomplete,
    /// There is more to read.
    Behind,
    /// It failed.
    Failed,
}

/// What was spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Requests {
    /// Requests that count against a budget.
    pub charged: u64,
    /// The others, such as those answered with 304.
    pub free: u64,
    /// What the GraphQL queries among them cost.
    pub points: u64,
}

impl KindReport {
    pub(crate) fn count(&mut self, committed: &Committed) {
        self.added += committed.added;
        self.changed += committed.changed;
        self.removed += committed.removed;
    }
}

impl KindState {
    pub(crate) fn of(problems: &[Problem]) -> Self {
        match problems.iter().map(|it| it.problem).max().filter(|it| it.needs_attention()) {
            None => Self::UpToDate,
            Some(ProblemKind::Failed) => Self::Failed,
            Some(ProblemKind::Behind | ProblemKind::Damaged | ProblemKind::Stale) => Self::Behind,
            Some(_) => Self::Incomplete,
        }
    }
}

impl Requests {
    /// Charged and free.
    pub fn total(&self) -> u64 {
        self.charged + self.free
    }

    pub(crate) fn count(&mut self, stats: &Stats) {
        let free = stats.requests.saturating_sub(stats.charged_requests);
        self.add(Self { charged: stats.charged_requests, free, points: stats.points });
    }

    pub(crate) fn add(&mut self, other: Self) {
        (self.charged, self.free, self.points) =
            (self.charged + other.charged, self.free + other.free, self.points + other.points);
    }
}
