//! One page of a connection, from its JSON, with the first pages of the connections inside it.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Connection, Graph, GraphOrder, Middle};
use crate::decode::{Key, Page, Row, Shape, Shapes, Slot, Wanted};
use crate::error::{Fault, Result};
use crate::github::Answer;

/// What walking needs of every edge of one of a graph's connections.
#[derive(Clone, Copy, Debug)]
pub(super) struct Level {
    pub(super) connection: &'static Connection,
    /// Whether its edges are read as parents.
    of_parents: bool,
    pub(super) id: Slot,
    cursor: Option<Slot>,
    /// The connection inside each node.
    list: Option<Slot>,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::scan) struct GraphSlots {
    pub(super) graph: &'static Graph,
    pub(super) outer: Level,
    /// The children and the grandchildren.
    nested: [Option<Level>; 2],
    /// The time that the outer list is sorted by in a sweep.
    pub(super) sort: Option<Slot>,
    /// A parent's own count of its children.
    pub(super) count: Option<Slot>,
}

fn vital(shape: &mut Shape, path: &'static str, on_edge: bool) -> Slot {
    shape.want(Wanted { path, on_edge, is_vital: true })
}

impl GraphSlots {
    /// Comes before any other use of `shapes`.
    pub(in crate::scan) fn new(graph: &'static Graph, shapes: &mut Shapes) -> Self {
        let mut level = |connection: &'static Connection, of_parents: bool, holds_a_list: bool| {
            let shape = if of_parents { &mut shapes.parent } else { &mut shapes.item };
            shape.in_edges = connection.is_paged;
            Level {
                connection,
                of_parents,
                id: vital(shape, connection.id, false),
                cursor: connection.is_paged.then(|| vital(shape, "cursor", true)),
                list: holds_a_list.then(|| shape.slot(["node", "list"])),
            }
        };
        let (has_children, middle) = (graph.children.is_some(), graph.middle());
        let outer = level(&graph.list, has_children, has_children);
        let of_parents = middle == Some(Middle::Parents);
        let nested = [
            graph.children.as_ref().map(|children| level(children, of_parents, middle.is_some())),
            graph.grandchildren.as_ref().map(|(_, connection)| level(connection, false, false)),
        ];
        let shape = if has_children { &mut shapes.parent } else { &mut shapes.item };
        let sort = match graph.order {
            GraphOrder::Fixed => None,
            GraphOrder::Either => Some(vital(shape, "updatedAt", false)),
            GraphOrder::Lookback(_) => Some(vital(shape, "createdAt", false)),
            GraphOrder::History(_) => Some(vital(shape, "committedDate", false)),
            GraphOrder::Newest(field) => Some(vital(shape, field, true)),
        };
        let count = graph.children.and_then(|it| it.counted_by).map(|it| vital(shape, it, false));
        Self { graph, outer, nested, sort, count }
    }

    /// The outer list is at depth 0.
    fn level(&self, depth: usize) -> Level {
        depth.checked_sub(1).and_then(|index| *self.nested.get(index)?).unwrap_or(self.outer)
    }
}

#[derive(Debug)]
pub(super) struct Edges {
    pub(super) page: Page,
    pub(super) level: Level,
    /// The cursor at the end, if there is more.
    pub(super) next: Option<String>,
    pub(super) total: Option<usize>,
    /// Whether GitHub sent null for a node, or for all of them.
    pub(super) has_gap: bool,
    /// For each edge, the first page of the connection inside it.
    pub(super) inner: Vec<Option<Self>>,
}

#[derive(Deserialize)]
pub(super) struct Holder<'a> {
    #[serde(borrow)]
    pub(super) list: Option<&'a RawValue>,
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

/// Reads the connections of one answer.
#[derive(Clone, Copy)]
pub(super) struct Parser<'a> {
    pub(super) answer: &'a Answer<'a>,
    pub(super) shapes: &'a Shapes,
    pub(super) slots: &'a GraphSlots,
}

impl Parser<'_> {
    /// `path` leads to `json` in the answer. A null in place of the list, or of a node that is not
    /// simply gone, is an error and never an absence of rows.
    pub(super) fn edges(
        self,
        mut path: Vec<Value>,
        json: Option<&str>,
        depth: usize,
    ) -> Result<Edges> {
        let (answer, level) = (self.answer, self.slots.level(depth));
        let none = |path: &[Value], has_gap| match answer.problem_at(path) {
            Some(problem) => Err(problem.error()),
            None => Ok(Edges { has_gap, ..self.page(path, "[]", depth)? }),
        };
        let mut json = json.filter(|json| *json != "null");
        for _ in level.connection.way().filter_map(|step| step.key()) {
            let Some(holder) = json else { return none(&path, false) };
            json = serde_json::from_str::<Holder<'_>>(holder)?.list.map(RawValue::get);
            path.push("list".into());
        }
        let json = match json {
            Some(json) if level.connection.is_paged => json,
            Some(json) => return self.page(&path, json, depth),
            None if level.connection.counted_by.is_some() => return none(&path, true),
            None => return Err(answer.null_at(&path)),
        };
        let ConnectionJson { total_count, page_info, edges } = serde_json::from_str(json)?;
        let can_go_on = !page_info.has_next_page || page_info.end_cursor.is_some();
        let edges = edges.filter(|_| can_go_on).ok_or_else(|| answer.null_at(&path))?;
        path.push("edges".into());
        let next = page_info.end_cursor.filter(|_| page_info.has_next_page);
        Ok(Edges { next, total: total_count, ..self.page(&path, edges.get(), depth)? })
    }

    fn page(self, path: &[Value], list: &str, depth: usize) -> Result<Edges> {
        let level = self.slots.level(depth);
        let shape = if level.of_parents { &self.shapes.parent } else { &self.shapes.item };
        let page = Page::parse(list.to_owned(), shape, None)?;
        let (mut inner, mut has_gap) = (Vec::new(), false);
        for (index, row) in page.rows().enumerate() {
            let below = |rest: &[Value]| [path, &[index.into()], rest].concat();
            let is_there = row.has(level.id);
            if !is_there {
                has_gap = true;
                let problem = self.answer.problem_at(&below(&[]));
                if let Some(problem) = problem.filter(|it| it.fault() != Fault::NotFound) {
                    return Err(problem.error());
                }
            }
            if let Some(list) = level.list {
                let path = below(&["node".into(), "list".into()]);
                let edges = is_there.then(|| self.edges(path, row.json(list), depth + 1));
                inner.push(edges.transpose()?);
            }
        }
        Ok(Edges { page, level, next: None, total: None, has_gap, inner })
    }
}

impl Edges {
    /// The index and id of each node that is there.
    pub(super) fn nodes(&self) -> impl DoubleEndedIterator<Item = (usize, Key)> {
        (0..self.page.len()).filter_map(|index| Some((index, self.id(self.page.row(index))?)))
    }

    fn id(&self, row: Row<'_>) -> Option<Key> {
        row.has(self.level.id).then(|| row.key(&[self.level.id]))
    }

    pub(super) fn cursor(&self, index: usize) -> Option<String> {
        self.page.row(index).text(self.level.cursor?).map(Into::into)
    }
}
