//! The documents that cross the table as JSON. Each may gain fields, so start from `default()`.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What a plugin is and offers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Description {
    /// The connector's name.
    pub name: String,
    /// The plugin's version, which is not the ABI's.
    pub version: String,
    /// What it supports, in pz's names, such as `ColumnPruning`.
    pub capabilities: Vec<String>,
    /// A JSON Schema of the connection's options.
    pub connection_options: Value,
    /// A JSON Schema of a read's options.
    pub read_options: Value,
    /// The read options that only a wildcard takes.
    pub wildcard_options: Vec<String>,
    /// What can be read.
    pub kinds: Vec<KindInfo>,
}

/// One kind of row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct KindInfo {
    /// The name that ends an entity.
    pub name: String,
    /// What a row is.
    pub summary: String,
    /// Where the rows come from.
    pub source: String,
    /// The columns that identify a row.
    pub key: Vec<String>,
    /// The columns that identify a row's parent; empty for a kind without one.
    pub parent_key: Vec<String>,
    /// The column that incremental reads follow.
    pub cursor: Option<String>,
    /// An integer or timestamp column that never changes in a row, and that a parent's children
    /// share. A host can split its storage by it.
    pub anchor: Option<String>,
    /// Whether an anonymous read is refused.
    pub needs_credential: bool,
    /// The read options that apply.
    pub options: Vec<String>,
    /// Whether the service removes old rows by itself, so that absence is no deletion.
    pub expires: bool,
    /// The permission that reading needs.
    pub permission: String,
    /// What a full read costs.
    pub cost: String,
    /// Every column, in order.
    pub columns: Vec<ColumnInfo>,
    /// A name for a table or a folder of its rows.
    pub table: String,
    /// Whether a host should read it when no kinds are named.
    pub is_default: bool,
}

/// One column of a kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ColumnInfo {
    /// The column's name.
    pub name: String,
    /// `int32`, `int64`, `boolean`, `text`, `json` (also text) or `timestamp`.
    #[serde(rename = "type")]
    pub data_type: String,
    /// The path of its value in the service's item; none for a value from elsewhere.
    pub path: Option<String>,
    /// How the value is made, where it is not simply the one at `path`.
    pub note: Option<String>,
    /// Whether a read has it only when asked.
    pub opt_in: bool,
}

/// The verdict on a connection's options.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Validation {
    /// Every problem that stops them from being used.
    pub errors: Vec<String>,
    /// What works, but is probably not meant.
    pub warnings: Vec<String>,
}

/// The result of trying a connection.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Check {
    /// Whether it works.
    pub ok: bool,
    /// Who is signed in, or why it does not work.
    pub message: String,
}

/// What to read. A partition is a read spec too, and holds no secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadSpec {
    /// The host's name for the read. It is also the entity, unless an option gives another.
    pub name: String,
    /// The read's options.
    pub options: Map<String, Value>,
    /// The column that the bounds apply to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    /// Read only rows after this value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower_bound: Option<String>,
    /// Read rows at `lower_bound` too.
    pub lower_inclusive: bool,
    /// Read only rows up to and including this value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upper_bound: Option<String>,
    /// The token that the feed's last run gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prior_token: Option<String>,
    /// Deliver only these columns of the schema, in this order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<Vec<String>>,
    /// The most rows in a batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch_rows: Option<u64>,
    /// About the most bytes in a batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch_bytes: Option<u64>,
    /// End after this many rows, and fetch nothing beyond them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<u64>,
    /// Set by `plan`, and private to the plugin: which part of the read this is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition: Option<Value>,
}

impl ReadSpec {
    /// A plain read of `name`.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Sets one option.
    #[must_use]
    pub fn option(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.options.insert(name.into(), value.into());
        self
    }
}

/// How a read behaves, known without a request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReadShape {
    /// The kind that the entity names.
    pub kind: String,
    /// Whether the plugin keeps the position, in a token.
    pub feed: bool,
}

/// Where a feed stands, after the batches taken so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReadState {
    /// Store it once those batches are stored, and pass it to the next run. None without a feed.
    pub token: Option<String>,
    /// Whether the read has ended with nothing left to read.
    pub caught_up: bool,
    /// The parents whose children became complete with the last call of `next_batch`, childless
    /// ones too. Each is the values of the kind's `parent_key`. The rows that this read gave for
    /// such a parent replace all earlier ones.
    pub completed_parents: Vec<Vec<Value>>,
    /// The other parents that the last call of `next_batch` finished with. Children that are
    /// stored for them must stay.
    pub incomplete_parents: Vec<IncompleteParent>,
    /// Columns of the last batch in which a null may stand for a value that the service withheld.
    /// It should not overwrite a stored one.
    pub unknown_columns: Vec<String>,
    /// Once the read has ended or failed: every part that a wildcard found, or the one that the entity
    /// names if the read had to look it up.
    pub parts: Vec<Part>,
}

/// A parent of which some children may be missing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct IncompleteParent {
    /// The values of the kind's `parent_key`.
    pub key: Vec<Value>,
    /// `partial`, `refused` or `failed`.
    pub outcome: PartOutcome,
    /// Why, for people.
    pub reason: String,
}

/// One of the things that a wildcard stands for, such as a repository.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Part {
    /// Survives a rename.
    pub id: u64,
    /// As the service spells it now.
    pub name: String,
    /// How far the read got in it.
    pub outcome: PartOutcome,
    /// For people: why rows or values of it are missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// How far a read got in a [`Part`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", from = "String")]
#[non_exhaustive]
pub enum PartOutcome {
    /// It was read to the end.
    Complete,
    /// It was not read, as the service reported nothing new in it.
    Unchanged,
    /// The read's options leave it out.
    Excluded,
    /// The service refused it.
    Refused,
    /// The read ended first. An outcome that the host does not know counts as this.
    #[default]
    Unfinished,
    /// It was read to the end, but the service left something out.
    Partial,
    /// It cannot have such rows, as when a feature is switched off.
    SwitchedOff,
    /// The service could not serve it.
    Failed,
}

// `serde(other)` must come last, and moving a variant would change its number.
impl From<String> for PartOutcome {
    fn from(name: String) -> Self {
        match name.as_str() {
            "complete" => Self::Complete,
            "unchanged" => Self::Unchanged,
            "excluded" => Self::Excluded,
            "refused" => Self::Refused,
            "partial" => Self::Partial,
            "switched_off" => Self::SwitchedOff,
            "failed" => Self::Failed,
            _ => Self::Unfinished,
        }
    }
}

/// What a read has cost so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Stats {
    /// Rows given to the host.
    pub rows: u64,
    /// Requests sent, retries and redirects included.
    pub requests: u64,
    /// Those that the service counts against a quota.
    pub charged_requests: u64,
    /// What GraphQL queries among them cost, in the points of their own quota.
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
    /// Parts of a wildcard that were passed over with a warning.
    pub skipped: u64,
    /// Parts whose outcome is `partial`.
    pub partial: u64,
    /// Parts whose outcome is `switched_off`.
    pub switched_off: u64,
    /// Parts whose outcome is `refused`.
    pub refused: u64,
    /// Parts whose outcome is `failed`.
    pub failed: u64,
    /// Parents of which some children may be missing.
    pub incomplete_parents: u64,
    /// Items that the service listed and would not serve.
    pub unreadable: u64,
}

/// A read has moved on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Progress {
    /// The read spec's `name`.
    pub name: String,
    /// Its totals.
    pub stats: Stats,
}

/// What is left of one quota.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Budget {
    /// The service's name for the quota.
    pub resource: String,
    /// Its size.
    pub limit: u64,
    /// What is left.
    pub remaining: u64,
    /// When it fills again, by the service's clock.
    pub reset_unix_ms: i64,
}
