//! The short lists of a repository, which lists never show late. A test changes them in place.

use std::collections::BTreeMap;

use super::{Milestone, Signature};
use crate::Time;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub labels: Vec<Label>,
    /// Each with when it was closed.
    pub milestones: Vec<(Milestone, Option<Time>)>,
    pub tags: BTreeMap<String, Tag>,
    /// The bytes of code in each.
    pub languages: BTreeMap<String, u64>,
    /// Custom properties: each a string or a list of strings.
    pub properties: BTreeMap<String, serde_json::Value>,
    /// By the start of the day.
    pub views: BTreeMap<Time, u64>,
    pub clones: BTreeMap<Time, u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Label {
    pub name: String,
    pub description: Option<String>,
    pub archived_at: Option<Time>,
}

#[derive(Clone, Debug)]
pub struct Tag {
    /// The commit's.
    pub sha: String,
    /// The tagger and the message.
    pub annotation: Option<(Signature, String)>,
}
