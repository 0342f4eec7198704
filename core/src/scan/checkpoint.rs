//! Where a feed stands in one repository. Users store this, so a field never changes its meaning.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::git::Id;
use crate::time::Time;

/// Where a feed's last run ended.
#[derive(Debug, Default)]
pub(crate) struct PriorRun {
    /// By repository id.
    pub(crate) checkpoints: BTreeMap<u64, RepoCheckpoint>,
    /// The entity that the token was made for, if it is spelled differently now.
    pub(crate) former_entity: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RepoCheckpoint {
    /// Every change up to this time is delivered.
    #[serde(rename = "through", skip_serializing_if = "Option::is_none")]
    pub(super) high_watermark: Option<Time>,
    /// While GitHub answers these pages with 304, there is nothing to read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) etags: Vec<String>,
    /// The last of those pages is full, so a new row could hide behind it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) ends_full: bool,
    /// When the oldest row that may still change was created.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) unfinished: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sweep: Option<Sweep>,
    /// That sweep goes by creation, in a list that can also be sorted by update.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) by_creation: bool,
    /// The page that `etags` stands for was the whole list, with room to spare.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_one_page: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) changes: Option<ChangeQuery>,
    /// As `etags` and `ends_full`, for the list of the secret types that were named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) named_types: Option<(Vec<String>, bool)>,
    /// The list has a cap. Beyond it, every change up to this time is delivered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) beyond_cap: Option<Time>,
    /// The exceptions to all the above. Each run asks for them again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) unreadable: Vec<Item>,
    /// A wildcard's last visit failed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_failed: bool,
    /// For a log: the rows behind the one with this id were there at `high_watermark`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) settled_id: Option<i64>,
    /// The checkpoint speaks only of the runs of these workflows, if there are any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) workflows: Vec<i64>,
    /// Every commit that this one reaches is delivered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tip: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) target: Option<CommitTarget>,
    /// For a clone: every commit that these reach is delivered. In order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) tips: Vec<Id>,
    #[serde(rename = "passage", skip_serializing_if = "Option::is_none")]
    pub(super) range: Option<CommitRange>,
    /// The GraphQL cursor at which `refresh_open` goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) refresh: Option<String>,
    /// When a wildcard last got to this repository, so that runs that stop early take turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) visited: Option<Time>,
    /// That of the list's signal before that visit, if the visit was complete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) digest: Option<u64>,
    /// That visit found the feature switched off.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_off: bool,
    /// The node ids of the repository's workflows, as of the last visit that brought rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) watched: Vec<String>,
}

/// The request that shows whether anything has changed. Its URL stays while it has an ETag.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ChangeQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) since: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) etag: Option<String>,
}

/// What it takes to ask for one item of a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Item {
    /// What people know it by: its number, id or name.
    pub(super) key: String,
    /// Where GraphQL cannot find it by that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) node_id: Option<String>,
    /// The fields of its GraphQL edge, which only the list has.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub(super) edge: Map<String, Value>,
}

impl Item {
    pub(super) fn new(key: impl ToString) -> Self {
        Self { key: key.to_string(), node_id: None, edge: Map::new() }
    }
}

/// A walk through a sorted list that is under way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Sweep {
    /// The cutoff of the run that began it, which becomes `high_watermark` at its end.
    pub(super) top: Time,
    #[serde(rename = "bookmark")]
    pub(super) resume_point: ResumePoint,
    pub(super) unfinished: Option<Time>,
}

/// Where a walk can be taken up again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ResumePoint {
    /// Every row before this sort value is read.
    #[serde(rename = "edge")]
    pub(super) boundary: Time,
    /// Only a hint of where that is, since rows move. None beyond the list's cap.
    pub(super) offset: Option<usize>,
    /// The same hint for a list that pages by cursor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) cursor: Option<String>,
    /// The key of the last row read, in a list whose rows never move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) last: Option<String>,
}

impl ResumePoint {
    pub(super) fn at(boundary: Time) -> Self {
        Self { boundary, offset: None, cursor: None, last: None }
    }
}

/// The commits between `tip` and `sha`, of which the first `offset` are delivered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct CommitTarget {
    pub(super) sha: String,
    pub(super) offset: usize,
}

/// The way from a feed's tips to these, by date and id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct CommitRange {
    pub(super) tips: Vec<Id>,
    /// The commits up to this one are delivered.
    pub(super) last: Option<(Option<Time>, Id)>,
}

impl RepoCheckpoint {
    /// Whether less is left to read than at `start`. Hints and ETags do not count.
    pub(super) fn is_past(&self, start: &Self) -> bool {
        let edge =
            |checkpoint: &Self| checkpoint.sweep.as_ref().map(|sweep| sweep.resume_point.boundary);
        self.high_watermark != start.high_watermark
            || edge(self) != edge(start)
            || self.beyond_cap != start.beyond_cap
            || self.tip != start.tip
            || self.tips != start.tips
            || (self.range.is_some() && self.range != start.range)
            || self.refresh != start.refresh
            || (self.target.is_some() && self.target != start.target)
    }

    /// Makes the sweeps go down to a row that was created then, and may still change.
    pub(super) fn follow_from(&mut self, created: Option<Time>) {
        let of_sweep = self.sweep.as_mut().map(|sweep| &mut sweep.unfinished);
        for unfinished in of_sweep.into_iter().chain([&mut self.unfinished]) {
            *unfinished = unfinished.iter().copied().chain(created).min();
        }
    }

    pub(super) fn advance_to(&mut self, time: Time) {
        self.high_watermark = self.high_watermark.max(Some(time));
    }
}
