//! What to read: a read spec, resolved.

use std::time::Duration;

use super::graph::GraphSlots;
use super::{Children, Graph, List, Method, Position, Wildcard};
use crate::decode::{Decoder, Shape, Shapes, Slot, Source};
use crate::time::Time;

#[derive(Debug)]
pub(crate) struct Job {
    pub(crate) list: List,
    pub(crate) target: Target,
    pub(crate) shapes: Shapes,
    pub(crate) slots: Slots,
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
pub(crate) enum Target {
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
    pub(crate) column: Slot,
    pub(crate) after: Option<Time>,
    pub(crate) until: Option<Time>,
}

/// The values that a scan needs, whichever columns were asked for.
#[derive(Debug)]
pub(crate) struct Slots {
    pub(super) key: Vec<Slot>,
    /// The key of a REST list's own items, which may be the rows' parents.
    pub(super) listed: Vec<Slot>,
    pub(super) cursor: Option<Slot>,
    /// What a REST list is sorted by.
    pub(super) sort: Option<Slot>,
    /// Of a pull request.
    pub(super) number: Option<Slot>,
    pub(super) created: Option<Slot>,
    pub(super) foreign: Option<Slot>,
    pub(super) owner: Option<Slot>,
    pub(super) workflow: Option<Slot>,
    /// In a REST parent: the children that came with it, and the number of its version.
    pub(super) within: Option<Slot>,
    pub(super) version: Option<Slot>,
    pub(super) finished: Option<(Slot, &'static [&'static str])>,
    /// Set if a parent's children are read as a whole.
    pub(super) parent_number: Option<Slot>,
    /// Set if the children are commits, and the rows their changes.
    pub(super) commit: Option<Slot>,
    pub(super) graph: Option<GraphSlots>,
}

impl Slots {
    /// Comes before any other use of `shapes`.
    pub(crate) fn new(
        shapes: &mut Shapes,
        list: &List,
        key: impl Iterator<Item = Source>,
        cursor: Option<Source>,
    ) -> Self {
        let graph = list.method.graph().map(|graph| GraphSlots::new(graph, shapes));
        let listed = if list.children.is_some() { Source::Parent } else { Source::Item };
        let (sort, finished) = match list.method {
            Method::Lookback { finished } => (Some(listed("created_at")), finished),
            Method::Graph(graph) if graph.finished().is_some() => (None, graph.finished()),
            _ => (cursor, None),
        };
        let (within, version) = match list.children {
            Some(Children::Within(field)) => (Some(field), None),
            Some(Children::Versions { latest, .. }) => (Some(""), Some(latest)),
            Some(Children::Listed { .. }) | None => (None, None),
        };
        let mut slot = |source: Option<Source>| shapes.vital(source?);
        let is_repositories = matches!(list.method, Method::Repositories);
        let is_pulls = matches!(list.method, Method::Pulls);
        let replaces_children = list.method.graph().is_some_and(Graph::replaces_children);
        let key: Vec<_> = key.filter_map(|source| slot(Some(source))).collect();
        Self {
            listed: slot(list.children.map(|_| listed("id"))).map_or(key.clone(), |id| vec![id]),
            key,
            cursor: slot(cursor),
            sort: slot(sort),
            number: slot(is_pulls.then_some(Source::Item("number"))),
            created: slot(is_pulls.then_some(Source::Item("created_at"))),
            foreign: slot(list.foreign.map(Source::Item)),
            owner: slot(is_repositories.then_some(Source::Item("owner.login"))),
            workflow: slot(list.has_workflows.then_some(listed("workflow_id"))),
            within: slot(within.map(Source::Parent)),
            version: slot(version.map(Source::Parent)),
            finished: finished.and_then(|(path, values)| Some((slot(Some(listed(path)))?, values))),
            parent_number: slot(replaces_children.then_some(Source::Parent("number"))),
            commit: slot(graph.and(list.method.git()).map(|_| Source::Item("commit.oid"))),
            graph,
        }
    }
}

impl Job {
    pub(crate) fn is_feed(&self) -> bool {
        matches!(self.mode, Mode::Feed)
    }

    /// What is read of a REST list's own items.
    pub(super) fn listed_shape(&self) -> &Shape {
        if self.list.children.is_some() { &self.shapes.parent } else { &self.shapes.item }
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        match self.mode {
            Mode::Watermark(bounds) => Some(bounds),
            _ => None,
        }
    }

    /// Only bounds on the kind's own cursor can spare a request.
    pub(super) fn own_bounds(&self) -> Option<Bounds> {
        self.bounds().filter(|bounds| Some(bounds.column) == self.slots.cursor)
    }

    /// Rows with a cursor up to here are not wanted.
    pub(super) fn floor(&self, position: &Position) -> Option<Time> {
        let watermark = self.own_bounds().and_then(|bounds| bounds.after);
        watermark.max(self.start_date.map(Time::just_before)).max(position.through)
    }

    /// Every change up to here was listed before a request sent at `sent`. The further second is
    /// the one still open at that time.
    pub(super) fn ceiling(&self, sent: Time) -> Time {
        sent - self.settle - crate::time::SECOND
    }
}
