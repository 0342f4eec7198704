//! The declaration of a GraphQL list.

use heck::ToSnakeCase;
use serde_json::Value;

use crate::decode::path::{self, Step};
use crate::scan::Feature;
use crate::scan::list::Finished;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Graph {
    /// The type that has the list: `Repository`, or a type or interface of owners.
    pub(crate) holder: &'static str,
    pub(crate) list: Connection,
    pub(crate) order: GraphOrder,
    /// If set, these are the rows, and those of `list` their parents.
    pub(crate) children: Option<Connection>,
    /// If set, these are rows, and the children what their `Middle` says.
    pub(crate) grandchildren: Option<(Middle, Connection)>,
    /// Further lists of each parent, whose nodes are rows as its children are.
    pub(crate) beside: &'static [Connection],
    pub(crate) guard: Option<Guard>,
    pub(crate) feature: Option<Feature>,
}

/// What the children are, where they have children themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Middle {
    /// Rows too, of the same type as their own children.
    Rows,
    /// The rows' parents, in place of the outer list's nodes.
    Parents,
    /// Only the way to the rows.
    Intermediate,
}

/// A field of the holder that tells an empty list from one that GitHub does not show.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Guard {
    /// Whether the feature is switched on.
    Switch(&'static str),
    /// How many rows there are.
    Count(&'static str),
    /// An object without which there is no list, and what its absence means.
    Present(&'static str, &'static str),
    /// The account's role, since only an admin is shown the rows. An App has none.
    Admin,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum GraphOrder {
    /// The one that the connection's own arguments give. Changes do not move a row in it.
    Fixed,
    /// By creation for a first read. After it, only what has changed is asked for.
    Either,
    /// Newest-created first, back to the lookback and to the oldest parent whose newest child is
    /// not finished.
    Lookback(Finished),
    /// The connection's own, which is newest first by this field of its edges. Rows do not change.
    Newest(&'static str),
    /// That of `git log`, back to the lookback and to the oldest commit with an unfinished row.
    History(Finished),
    /// None: the parents are those that have reactions by REST's counts. `pulls` serves where REST
    /// has no counts for those.
    Reacted { pulls: &'static Graph },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Connection {
    /// The path from the holder to what has the field. A null on the way means no rows.
    pub(crate) via: &'static str,
    pub(crate) field: &'static str,
    /// The type of its nodes.
    pub(crate) node: &'static str,
    /// The largest page that is likely to come within GitHub's ten seconds.
    pub(crate) size: usize,
    pub(crate) arguments: &'static str,
    /// The path of what tells a node from the others of its list.
    pub(crate) id: &'static str,
    /// The field that people know a node by.
    pub(crate) label: &'static str,
    /// If not, it is a plain list and comes whole.
    pub(crate) is_paged: bool,
    /// The field is one node or null, and stands for a list of at most one.
    pub(crate) is_single: bool,
    /// What its rows have at [`Self::ROLE`], where a parent has several lists.
    pub(crate) role: &'static str,
    /// For a union: the argument that chooses among its members, which `totalCount` ignores.
    pub(crate) chooser: Option<&'static str>,
    /// For a union: the members to ask for.
    pub(crate) members: &'static [&'static [&'static str]],
    pub(crate) restricted: Option<Restricted>,
    /// Where GitHub ends the list, which only `totalCount` shows.
    pub(crate) cap: Option<usize>,
    /// How many of these lists one answer can have before GitHub cuts some short.
    pub(crate) per_answer: usize,
    /// For a list whose count says nothing: members of which a closed parent has one.
    pub(crate) closed_by: &'static [&'static str],
    pub(crate) rest_fallback: Option<RestFallback>,
    /// A field of the parent that counts better than `totalCount`. The list may then be null.
    pub(crate) counted_by: Option<&'static str>,
    /// People reorder it, so a row can move onto a page that was read.
    pub(crate) is_reordered: bool,
}

/// Where REST has the nodes of a list that GraphQL gives as null.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RestFallback {
    /// Under the repository, around the parent's number.
    pub(crate) path: (&'static str, &'static str),
    /// From REST's item to the node.
    pub(crate) node: fn(&Value) -> Value,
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
    /// The field of an edge that GitHub does not send, and that gets its list's role.
    pub(crate) const ROLE: &str = "$";

    pub(crate) const fn new(field: &'static str, node: &'static str, size: usize) -> Self {
        Self {
            via: "",
            field,
            node,
            size,
            arguments: "",
            id: "{*}.id",
            label: "id",
            is_paged: true,
            is_single: false,
            role: "",
            chooser: None,
            members: &[],
            restricted: None,
            cap: None,
            per_answer: usize::MAX,
            closed_by: &[],
            rest_fallback: None,
            counted_by: None,
            is_reordered: false,
        }
    }

    pub(super) fn way(&self) -> impl Iterator<Item = Step> {
        path::steps(self.via)
    }

    /// What people call a node.
    pub(super) fn noun(&self) -> String {
        self.node.to_snake_case().replace('_', " ")
    }

    pub(crate) const fn known_by(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    pub(crate) const fn in_role(self, role: &'static str) -> Self {
        Self { role, ..self }
    }

    pub(crate) const fn arguments(self, arguments: &'static str) -> Self {
        Self { arguments, ..self }
    }
}

impl Graph {
    pub(crate) const REPOSITORY: &str = "Repository";
    pub(super) const MAX_BESIDE: usize = 3;
    /// Lists are numbered: the outer one, the children, then the grandchildren or those beside.
    pub(super) const FIRST_BESIDE: usize = 2;

    pub(crate) const fn new(holder: &'static str, list: Connection, order: GraphOrder) -> Self {
        Self {
            holder,
            list,
            order,
            children: None,
            grandchildren: None,
            beside: &[],
            guard: None,
            feature: None,
        }
    }

    pub(crate) const fn needs(self, feature: Feature) -> Self {
        Self { feature: Some(feature), ..self }
    }

    /// Makes the rows the children of this list, with `parents` of it in a query.
    pub(crate) const fn with(self, parents: usize, children: Connection) -> Self {
        assert!(parents <= children.per_answer, "GitHub would cut some of these lists short");
        Self { list: Connection { size: parents, ..self.list }, children: Some(children), ..self }
    }

    pub(crate) const fn then(self, middle: Middle, grandchildren: Connection) -> Self {
        Self { grandchildren: Some((middle, grandchildren)), ..self }
    }

    pub(crate) const fn beside(self, beside: &'static [Connection]) -> Self {
        assert!(self.grandchildren.is_none() && beside.len() <= Self::MAX_BESIDE);
        // Each list makes a tree of its own, so no tree could say that its parent is complete.
        assert!(matches!(self.order, GraphOrder::Fixed), "such lists are only read whole");
        Self { beside, ..self }
    }

    /// The list with this number, if it lies beside the children.
    pub(super) fn beside_at(&self, list: usize) -> Option<&'static Connection> {
        self.beside.get(list.checked_sub(Self::FIRST_BESIDE)?)
    }

    /// The number of the list whose nodes hold this one.
    pub(super) fn above(&self, list: usize) -> usize {
        if self.beside.is_empty() { list - 1 } else { 0 }
    }

    pub(crate) const fn guarded_by(self, guard: Guard) -> Self {
        Self { guard: Some(guard), ..self }
    }

    /// The connections inside the list, from the outside in.
    pub(crate) fn nested(&self) -> impl DoubleEndedIterator<Item = &Connection> {
        self.children.iter().chain(self.grandchildren.as_ref().map(|(_, connection)| connection))
    }

    pub(super) fn middle(&self) -> Option<Middle> {
        self.grandchildren.map(|(middle, _)| middle)
    }

    /// Set if a sweep looks back.
    pub(in crate::scan) fn finished(&self) -> Option<Finished> {
        match self.order {
            GraphOrder::Lookback(finished) | GraphOrder::History(finished) => Some(finished),
            _ => None,
        }
    }

    /// Whether a repository has a field that finds one of the list's nodes by its number.
    pub(crate) fn is_numbered(&self) -> bool {
        matches!(self.order, GraphOrder::Either)
    }

    /// Whether a change to a parent brings all its children again.
    pub(crate) fn replaces_children(&self) -> bool {
        self.children.is_some() && matches!(self.order, GraphOrder::Either)
    }
}
