//! Where a kind's feeds stand.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    /// By target.
    pub(crate) feeds: BTreeMap<String, Feed>,
    /// The `repo` that all of a repository's rows have, by its id.
    pub(crate) names: BTreeMap<u64, String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Feed {
    pub(crate) token: Option<String>,
    /// A `--full` is under way, and has yet to drop what it did not see.
    pub(crate) full: bool,
    /// Those that the target has stood for.
    pub(crate) repositories: BTreeSet<u64>,
}
