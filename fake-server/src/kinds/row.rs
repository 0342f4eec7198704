//! The truth about one row.

use std::collections::BTreeMap;

use crate::{Issue, Time};

/// What a complete read must deliver for one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The last column of the kind's key, so a child's may be unique only under its parent.
    pub key: String,
    /// What [`RepoMut`](crate::RepoMut) takes to change it: the number of an issue, a pull, a
    /// discussion or an alert, or else the id. 0 if it has only a name or a sha.
    pub handle: u64,
    /// The number of its pull, issue or discussion, or the id of its deployment or run.
    pub parent: Option<u64>,
    /// For a commit, the author's date.
    pub created_at: Time,
    /// For a commit, the committer's date. The parent's, for the kinds that come again with it.
    pub updated_at: Time,
    /// The value of one further column, such as a body or a title. Empty stands for null. Unless a
    /// test sets it, a text ends in ` v1`, then ` v2` after a change.
    pub marker: String,
}

impl Row {
    pub(super) fn new<'a>(
        id: u64,
        created_at: Time,
        updated_at: Time,
        marker: impl Into<Option<&'a String>>,
    ) -> Self {
        let marker = marker.into().cloned().unwrap_or_default();
        Self { key: id.to_string(), handle: id, parent: None, created_at, updated_at, marker }
    }

    /// For a row that has no times.
    pub(super) fn plain(id: u64, marker: impl ToString) -> Self {
        Self::new(id, 0, 0, &marker.to_string())
    }

    pub(super) fn named(name: impl ToString, marker: impl ToString) -> Self {
        Self::plain(0, marker).keyed(name)
    }

    pub(super) fn entries(map: &BTreeMap<impl ToString, impl ToString>) -> Vec<Self> {
        map.iter().map(|(name, value)| Self::named(name.to_string(), value.to_string())).collect()
    }

    /// Under an issue or pull, with which it comes again.
    pub(super) fn of(self, parent: &Issue) -> Self {
        Self { updated_at: parent.updated_at, ..self.under(parent.number) }
    }

    pub(super) fn under(self, parent: u64) -> Self {
        Self { parent: Some(parent), ..self }
    }

    pub(super) fn keyed(self, key: impl ToString) -> Self {
        Self { key: key.to_string(), ..self }
    }
}
