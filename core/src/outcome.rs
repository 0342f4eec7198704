//! How far a read got, and what it cost.

use serde::Serialize;

/// How far a read got in a repository or a parent. Only the first two allow stored rows to be
/// removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It was read to the end.
    Complete,
    /// It was not read, as GitHub reported nothing new in it.
    Unchanged,
    /// It was read to the end, but GitHub left something out.
    Partial,
    /// It cannot have such rows, as when a feature is switched off.
    SwitchedOff,
    /// The credential may not read it.
    Refused,
    /// GitHub could not serve it.
    Failed,
    /// The read's options leave it out.
    Excluded,
    /// The read has not got to its end.
    Unfinished,
}

/// The outcome in one repository, or for a kind of owners in the owner.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RepoOutcome {
    /// Survives a rename.
    pub id: u64,
    /// As GitHub spells it now.
    pub name: String,
    /// How far the read got.
    pub outcome: Outcome,
    /// For people: why rows or values are missing.
    pub reason: Option<String>,
    /// How many of its items GitHub would not serve.
    pub unreadable: u64,
}

/// The outcome in the children of one issue, pull request or discussion.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParentOutcome {
    /// The parent's number.
    pub number: i64,
    /// If it is complete, this read's rows for the parent are all that it has.
    pub outcome: Outcome,
    /// For people: why children are missing.
    pub reason: Option<String>,
}

/// What a read has cost and met so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Rows given to the caller.
    pub rows: u64,
    /// Requests sent, retries and redirects included.
    pub requests: u64,
    /// Those that count against a budget.
    pub charged_requests: u64,
    /// What the GraphQL queries among them cost.
    pub points: u64,
    /// Those that repeated a failed one.
    pub retries: u64,
    /// Those that a rate limit refused.
    pub throttled: u64,
    /// Bytes of response bodies, as sent.
    pub wire_bytes: u64,
    /// Time spent on requests.
    pub remote_ms: u64,
    /// Time spent in deliberate pauses.
    pub waited_ms: u64,
    /// Repositories of a wildcard that were passed over with a warning or a note.
    pub skipped: u64,
    /// Items that GitHub listed and would not serve.
    pub unreadable: u64,
}
