//! One page of a connection, from its JSON.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Graph, GraphOrder};
use crate::decode::{Key, Page, Row, Shape, Shapes, Slot, Wanted};
use crate::error::{Fault, Result};
use crate::github::Answer;

/// What walking needs of every edge.
#[derive(Clone, Copy, Debug)]
pub(super) struct EdgeSlots {
    pub(super) id: Slot,
    cursor: Slot,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::scan) struct GraphSlots {
    pub(super) graph: &'static Graph,
    pub(super) outer: EdgeSlots,
    /// The time that the outer list is sorted by in a sweep.
    pub(super) sort: Option<Slot>,
    /// A parent's connection, and the edges in it.
    pub(super) children: Option<(Slot, EdgeSlots)>,
}

impl GraphSlots {
    /// Comes before any other use of `shapes`.
    pub(in crate::scan) fn new(graph: &'static Graph, shapes: &mut Shapes) -> Self {
        let vital =
            |shape: &mut Shape, path, on_edge| shape.want(Wanted { path, on_edge, is_vital: true });
        let edges = |shape: &mut Shape| {
            shape.in_edges = true;
            EdgeSlots { id: vital(shape, "{*}.id", false), cursor: vital(shape, "cursor", true) }
        };
        let inner = graph.children.map(|_| edges(&mut shapes.item));
        let shape = if inner.is_some() { &mut shapes.parent } else { &mut shapes.item };
        let outer = edges(shape);
        let sort = match graph.order {
            GraphOrder::Fixed => None,
            GraphOrder::Either => Some(vital(shape, "updatedAt", false)),
            GraphOrder::Lookback(_) => Some(vital(shape, "createdAt", false)),
        };
        Self {
            graph,
            outer,
            sort,
            children: inner.map(|inner| (shape.slot(["node", "list"]), inner)),
        }
    }
}

#[derive(Debug)]
pub(super) struct Edges {
    pub(super) page: Page,
    slots: EdgeSlots,
    /// The cursor at the end, if there is more.
    pub(super) next: Option<String>,
    pub(super) total: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConnectionJson<'a> {
    total_count: Option<usize>,
    page_info: PageInfo,
    #[serde(borrow)]
    edges: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl Edges {
    /// `path` leads to `json` in the answer. A null in place of the list, or of a node that is not
    /// simply gone, is an error and never an absence of rows.
    pub(super) fn parse(
        answer: &Answer<'_>,
        path: &[Value],
        json: Option<&str>,
        shape: &Shape,
        slots: EdgeSlots,
    ) -> Result<Self> {
        let connection: Option<ConnectionJson<'_>> =
            json.map(serde_json::from_str).transpose()?.flatten();
        let Some(ConnectionJson { total_count, page_info, edges: Some(edges) }) = connection else {
            return Err(answer.null_at(path));
        };
        if page_info.has_next_page && page_info.end_cursor.is_none() {
            return Err(answer.null_at(path));
        }
        let page = Page::parse(edges.get().to_owned(), shape, None)?;
        for (index, _) in page.rows().enumerate().filter(|(_, row)| !row.has(slots.id)) {
            let problem = answer.problem_at(&[path, &["edges".into(), index.into()]].concat());
            if let Some(problem) = problem.filter(|problem| problem.fault() != Fault::NotFound) {
                return Err(problem.error());
            }
        }
        let next = page_info.end_cursor.filter(|_| page_info.has_next_page);
        Ok(Self { page, slots, next, total: total_count })
    }

    /// The index and id of each node that is there.
    pub(super) fn nodes(&self) -> impl DoubleEndedIterator<Item = (usize, Key)> {
        (0..self.page.len()).filter_map(|index| Some((index, self.id(self.page.row(index))?)))
    }

    fn id(&self, row: Row<'_>) -> Option<Key> {
        row.has(self.slots.id).then(|| row.key(&[self.slots.id]))
    }

    pub(super) fn cursor(&self, index: usize) -> Option<String> {
        self.page.row(index).text(self.slots.cursor).map(Into::into)
    }
}
