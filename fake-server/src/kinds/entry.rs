//! What the table says about a kind.

use serde_json::Value;

use super::Row;
use super::stored::New;
use crate::{Owner, Repo, RepoMut, Store};

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(super) rows: Rows,
    /// `None` if it has a handler of its own, or is only in GraphQL.
    pub(super) endpoint: Option<Endpoint>,
}

#[derive(Clone, Copy)]
pub(super) enum Rows {
    OfRepo {
        truth: fn(&Repo) -> Vec<Row>,
        add: fn(&mut RepoMut),
    },
    OfOwner(fn(&Store, &Owner) -> Vec<Row>),
    /// In [`Lists`](super::Lists). `key` and `marker` are JSON pointers.
    Stored {
        key: &'static str,
        marker: &'static str,
        new: fn(&New) -> Value,
    },
}

/// A plain REST list.
#[derive(Clone, Copy)]
pub(crate) struct Endpoint {
    /// Where that is not the kind's name.
    pub path: Option<&'static str>,
    /// As an App's is named.
    pub permission: &'static str,
    pub paging: Paging,
    /// The refusal for a caller without push access, if that is needed.
    pub push_refusal: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) enum Paging {
    None,
    Numbered,
    /// Numbered, in this member of an object that also has `total_count`.
    Wrapped(&'static str),
    /// The same, the last row first.
    NewestFirst(&'static str),
    /// Numbered, in `seats`, with `total_seats`.
    Seats,
    /// By cursor alone, in the order that `sort` and `direction` ask for.
    Sorted,
    /// By cursor alone, from the time that `phrase` asks for.
    AuditLog,
    /// The rows of the day that is asked for, in `usageItems`.
    Usage,
    /// Links to files with the rows of the day that is asked for.
    Files,
}

impl Entry {
    pub(super) const fn of_repo(truth: fn(&Repo) -> Vec<Row>, add: fn(&mut RepoMut)) -> Self {
        Self { rows: Rows::OfRepo { truth, add }, endpoint: None }
    }

    pub(super) const fn of_owner(truth: fn(&Store, &Owner) -> Vec<Row>) -> Self {
        Self { rows: Rows::OfOwner(truth), endpoint: None }
    }

    /// `new` makes a row with a value in every field.
    pub(super) const fn stored(
        key: &'static str,
        marker: &'static str,
        new: fn(&New) -> Value,
    ) -> Self {
        Self { rows: Rows::Stored { key, marker, new }, endpoint: None }
    }

    pub(super) const fn served(self, permission: &'static str, paging: Paging) -> Self {
        Self {
            endpoint: Some(Endpoint { path: None, permission, paging, push_refusal: None }),
            ..self
        }
    }

    pub(super) const fn at(mut self, path: &'static str) -> Self {
        if let Some(endpoint) = &mut self.endpoint {
            endpoint.path = Some(path);
        }
        self
    }

    pub(super) const fn to_pushers(mut self, refusal: &'static str) -> Self {
        if let Some(endpoint) = &mut self.endpoint {
            endpoint.push_refusal = Some(refusal);
        }
        self
    }
}
