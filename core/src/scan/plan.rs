//! What to read: an entity and its options, resolved.

use std::collections::BTreeMap;
use std::time::Duration;

use super::graphql::GraphFields;
use super::{Children, Graph, List, Method, RepoCheckpoint, RepoSet, Source, Wildcard};
use crate::decode::{ColumnSource, Decoder, FieldIndex, Projection, Projections};
use crate::time::Time;

#[derive(Debug)]
pub(crate) struct ReadPlan {
    /// The kind's name.
    pub(crate) kind: &'static str,
    pub(crate) list: List,
    pub(crate) target: Repositories,
    /// Takes the place of the listing, or of the lookup.
    pub(crate) set: Option<RepoSet>,
    /// Only the children of these, by repository id.
    pub(crate) parents: Option<BTreeMap<u64, Vec<i64>>>,
    pub(crate) projections: Projections,
    pub(crate) fields: ScanFields,
    pub(crate) decoder: Decoder,
    pub(crate) mode: Mode,
    pub(crate) per_page: usize,
    pub(crate) git_ref: Option<String>,
    pub(crate) start_date: Option<Time>,
    /// How long GitHub may take to list a change.
    pub(crate) settle: Duration,
    pub(crate) lookback: Duration,
    pub(crate) max_requests: Option<u64>,
    pub(crate) refresh_open: bool,
    /// For how long a repository with no sign of change can do without a visit.
    pub(crate) recheck_days: u64,
    pub(crate) merges: bool,
    /// File names, names or ids, in lower case. None means all.
    pub(crate) workflows: Vec<String>,
    pub(crate) secret_types: SecretTypes,
    pub(crate) skip_unreadable: bool,
    /// What the kind needs, for advice.
    pub(crate) permission: &'static str,
}

/// GitHub lists the alerts of its default patterns, or those of the types that are named.
#[derive(Debug)]
pub(crate) struct SecretTypes {
    pub(crate) default: bool,
    pub(crate) named: Vec<String>,
}

#[derive(Debug)]
pub(crate) enum Repositories {
    /// The session's repository, or its owner.
    Named,
    Wildcard(Box<Wildcard>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Mode {
    Full,
    Watermark(Bounds),
    Feed,
}

/// Rows with `after < value <= until`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) column: FieldIndex,
    pub(crate) after: Option<Time>,
    pub(crate) until: Option<Time>,
}

/// The values that a scan needs, whichever columns were asked for.
#[derive(Debug)]
pub(crate) struct ScanFields {
    pub(super) key: Vec<FieldIndex>,
    /// The key of a REST list's own items, which may be the rows' parents.
    pub(super) listed: Vec<FieldIndex>,
    pub(super) cursor: Option<FieldIndex>,
    /// What a REST list is sorted by.
    pub(super) sort: Option<FieldIndex>,
    /// Of a pull request.
    pub(super) number: Option<FieldIndex>,
    pub(super) created: Option<FieldIndex>,
    pub(super) exclude_if: Option<FieldIndex>,
    pub(super) owner: Option<FieldIndex>,
    pub(super) workflow: Option<FieldIndex>,
    /// In a REST parent: the children that came with it, and the number of its version.
    pub(super) within: Option<FieldIndex>,
    pub(super) version: Option<FieldIndex>,
    pub(super) finished: Option<(FieldIndex, &'static [&'static str])>,
    /// Set if a parent's children are read as a whole.
    pub(super) parent_number: Option<FieldIndex>,
    /// Set if the children are commits, and the rows their changes.
    pub(super) commit: Option<FieldIndex>,
    pub(super) graph: Option<GraphFields>,
}

impl ScanFields {
    /// Comes before any other use of `projections`.
    pub(crate) fn new(
        projections: &mut Projections,
        list: &List,
        key: impl Iterator<Item = ColumnSource>,
        cursor: Option<ColumnSource>,
    ) -> Self {
        let graph = list.source.graph().map(|graph| GraphFields::new(graph, projections));
        let listed =
            if list.children.is_some() { ColumnSource::Parent } else { ColumnSource::Item };
        let (sort, finished) = match list.source {
            Source::Rest(Method::Lookback { finished }) => (Some(listed("created_at")), finished),
            Source::GraphQl(graph) if graph.finished().is_some() => (None, graph.finished()),
            _ => (cursor, None),
        };
        let (within, version) = match list.children {
            Some(Children::Within(field)) => (Some(field), None),
            Some(Children::Versions { latest, .. }) => (Some(""), Some(latest)),
            Some(Children::Listed { .. }) | None => (None, None),
        };
        let mut field = |source: Option<ColumnSource>| projections.required(source?);
        let is_repositories = matches!(list.source.rest(), Some(Method::Repositories));
        let is_pulls = matches!(list.source.rest(), Some(Method::Pulls));
        let replaces_children = list.source.graph().is_some_and(Graph::replaces_children);
        let key: Vec<_> = key.filter_map(|source| field(Some(source))).collect();
        Self {
            listed: field(list.children.map(|_| listed("id"))).map_or(key.clone(), |id| vec![id]),
            key,
            cursor: field(cursor),
            sort: field(sort),
            number: field(is_pulls.then_some(ColumnSource::Item("number"))),
            created: field(is_pulls.then_some(ColumnSource::Item("created_at"))),
            exclude_if: field(list.exclude_if.map(ColumnSource::Item)),
            owner: field(is_repositories.then_some(ColumnSource::Item("owner.login"))),
            workflow: field(list.has_workflows.then_some(listed("workflow_id"))),
            within: field(within.map(ColumnSource::Parent)),
            version: field(version.map(ColumnSource::Parent)),
            finished: finished
                .and_then(|(path, values)| Some((field(Some(listed(path)))?, values))),
            parent_number: field(replaces_children.then_some(ColumnSource::Parent("number"))),
            commit: field(graph.and(list.source.git()).map(|_| ColumnSource::Item("commit.oid"))),
            graph,
        }
    }
}

impl ReadPlan {
    pub(crate) fn is_feed(&self) -> bool {
        matches!(self.mode, Mode::Feed)
    }

    /// What is read of a REST list's own items.
    pub(super) fn listed_projection(&self) -> &Projection {
        if self.list.children.is_some() { &self.projections.parent } else { &self.projections.item }
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        match self.mode {
            Mode::Watermark(bounds) => Some(bounds),
            _ => None,
        }
    }

    /// Only bounds on the kind's own cursor can spare a request.
    pub(super) fn own_bounds(&self) -> Option<Bounds> {
        self.bounds().filter(|bounds| Some(bounds.column) == self.fields.cursor)
    }

    /// Rows with a cursor up to here are not wanted.
    pub(super) fn lower_bound(&self, checkpoint: &RepoCheckpoint) -> Option<Time> {
        let watermark = self.own_bounds().and_then(|bounds| bounds.after);
        watermark.max(self.start_date.map(Time::just_before)).max(checkpoint.high_watermark)
    }

    /// Every change up to here was listed before a request sent at `sent`. The further second is
    /// the one still open at that time.
    pub(super) fn cutoff(&self, sent: Time) -> Time {
        sent - self.settle - crate::time::SECOND
    }
}
