//! The declaration of a GraphQL list.

use crate::scan::list::Finished;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Graph {
    /// The type that has the list: `Repository`, or a type or interface of owners.
    pub(crate) holder: &'static str,
    pub(crate) list: Connection,
    pub(crate) order: GraphOrder,
    /// If set, these are the rows, and those of `list` their parents.
    pub(crate) children: Option<Connection>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum GraphOrder {
    /// The one that the connection's own arguments give. Changes do not move a row in it.
    Fixed,
    /// By update or by creation, as the read needs.
    Either,
    /// Newest-created first, back to the lookback and to the oldest parent whose newest child is
    /// not finished.
    Lookback(Finished),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Connection {
    pub(crate) field: &'static str,
    /// The type of its nodes.
    pub(crate) node: &'static str,
    /// The largest page that is likely to come within GitHub's ten seconds.
    pub(crate) size: usize,
    pub(crate) arguments: &'static str,
    /// For a union: the members to ask for, as `itemTypes`.
    pub(crate) members: &'static [&'static [&'static str]],
    pub(crate) restricted: Option<Restricted>,
    /// GitHub ends the list early, and only `totalCount` shows it.
    pub(crate) is_capped: bool,
}

/// A member that needs a further permission, and is left out without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Restricted {
    pub(crate) member: &'static str,
    /// A word in the path or the message of GitHub's refusal.
    pub(crate) sign: &'static str,
    pub(crate) warning: &'static str,
}

impl Connection {
    pub(crate) const fn new(field: &'static str, node: &'static str, size: usize) -> Self {
        Self { field, node, size, arguments: "", members: &[], restricted: None, is_capped: false }
    }

    pub(crate) const fn arguments(self, arguments: &'static str) -> Self {
        Self { arguments, ..self }
    }
}

impl Graph {
    pub(crate) const REPOSITORY: &str = "Repository";

    pub(crate) const fn new(holder: &'static str, list: Connection, order: GraphOrder) -> Self {
        Self { holder, list, order, children: None }
    }

    /// Makes the rows the children of this list, with `parents` of it in a query.
    pub(crate) const fn with(self, parents: usize, children: Connection) -> Self {
        Self { list: Connection { size: parents, ..self.list }, children: Some(children), ..self }
    }

    /// Whether a change to a parent brings all its children again.
    pub(crate) fn replaces_children(&self) -> bool {
        self.children.is_some() && matches!(self.order, GraphOrder::Either)
    }
}
