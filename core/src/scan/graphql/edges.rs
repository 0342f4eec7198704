//! One page of a connection, from its JSON, with the first pages of the connections inside it.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::capabilities::{MissingCapability, Reply};
use super::{Connection, Graph, GraphOrder, Middle};
use crate::decode::{FieldIndex, Key, Page, Projection, Projections, Row, Wanted};
use crate::error::{Cause, QueryFault, Result};
use crate::github::Problem;

const FILTERED: &str = "GitHub leaves out what SAML single sign-on protects; authorize the token";

/// What walking needs of every edge of one of a graph's connections.
#[derive(Clone, Copy, Debug)]
pub(super) struct Level {
    pub(super) connection: &'static Connection,
    /// Among the graph's lists.
    pub(super) number: usize,
    /// Whether its edges are read as parents.
    of_parents: bool,
    pub(super) id: FieldIndex,
    cursor: Option<FieldIndex>,
    /// The connection inside each node.
    list: Option<FieldIndex>,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::scan) struct GraphFields {
    pub(super) graph: &'static Graph,
    pub(super) outer: Level,
    /// The children and the grandchildren.
    nested: [Option<Level>; 2],
    /// Where a parent has each of the lists beside its children.
    beside: [Option<FieldIndex>; Graph::MAX_BESIDE],
    /// The time that the outer list is sorted by in a sweep.
    pub(super) sort: Option<FieldIndex>,
    /// Of a numbered list, whose `sort` is the time of update.
    pub(super) created: Option<FieldIndex>,
    pub(super) label: FieldIndex,
    /// A parent's own count of its children.
    pub(super) count: Option<FieldIndex>,
    /// Whether a parent is closed, and a child's type.
    pub(super) closing: Option<(FieldIndex, FieldIndex)>,
}

fn required(projection: &mut Projection, path: &'static str, on_edge: bool) -> FieldIndex {
    projection.want(Wanted { path, on_edge, is_required: true })
}

impl GraphFields {
    /// Comes before any other use of `projections`.
    pub(in crate::scan) fn new(graph: &'static Graph, projections: &mut Projections) -> Self {
        let mut level = |connection: &'static Connection, of_parents: bool, holds_a_list: bool| {
            let projection =
                if of_parents { &mut projections.parent } else { &mut projections.item };
            projection.in_edges = connection.is_paged;
            Level {
                connection,
                number: 0,
                of_parents,
                id: required(projection, connection.id, false),
                cursor: connection.is_paged.then(|| required(projection, "cursor", true)),
                list: holds_a_list.then(|| projection.field(["node", "list"])),
            }
        };
        let (has_children, middle) = (graph.children.is_some(), graph.middle());
        let outer = level(&graph.list, has_children, has_children);
        let of_parents = middle == Some(Middle::Parents);
        let nested = [
            graph.children.as_ref().map(|children| level(children, of_parents, middle.is_some())),
            graph.grandchildren.as_ref().map(|(_, connection)| level(connection, false, false)),
        ];
        let projection = if has_children { &mut projections.parent } else { &mut projections.item };
        let beside =
            std::array::from_fn(|at| Some(projection.field(["node", graph.beside.get(at)?.field])));
        let sort = match graph.order {
            GraphOrder::Fixed | GraphOrder::Reacted { .. } => None,
            GraphOrder::Either => Some(required(projection, "updatedAt", false)),
            GraphOrder::Lookback(_) => Some(required(projection, "createdAt", false)),
            GraphOrder::History(_) => Some(required(projection, "committedDate", false)),
            GraphOrder::Newest(field) => Some(required(projection, field, true)),
        };
        let count =
            graph.children.and_then(|it| it.counted_by).map(|it| required(projection, it, false));
        let created = graph.is_numbered().then(|| required(projection, "createdAt", false));
        let label = match middle {
            // The children share this projection, and lack the field.
            Some(Middle::Parents) => projection.field(["node", graph.list.label]),
            _ => required(projection, graph.list.label, false),
        };
        let closing = graph.children.filter(|it| !it.closed_by.is_empty()).map(|_| {
            (
                required(&mut projections.parent, "closed", false),
                required(&mut projections.item, "__typename", false),
            )
        });
        Self { graph, outer, nested, beside, sort, created, label, count, closing }
    }

    /// The fields of a node that walking its list needs.
    pub(super) fn outline(&self) -> Vec<&'static str> {
        let times: &[_] = match self.graph.order {
            GraphOrder::Fixed | GraphOrder::Newest(_) | GraphOrder::Reacted { .. } => &[],
            GraphOrder::Either => &["createdAt", "updatedAt"],
            GraphOrder::Lookback(_) => &["createdAt"],
            GraphOrder::History(_) => &["committedDate"],
        };
        [&["id", self.graph.list.label], times].concat()
    }

    fn level(&self, number: usize) -> Level {
        if let Some(connection) = self.graph.beside_at(number) {
            return Level { connection, number, ..self.level(1) };
        }
        let nested = number.checked_sub(1).and_then(|index| *self.nested.get(index)?);
        Level { number, ..nested.unwrap_or(self.outer) }
    }
}

#[derive(Debug)]
pub(super) struct Edges {
    pub(super) page: Page,
    pub(super) level: Level,
    /// The cursor at the end, if there is more.
    pub(super) next: Option<String>,
    pub(super) total: Option<usize>,
    /// Of the last edge, also if GitHub says that nothing follows.
    pub(super) end: Option<String>,
    pub(super) gaps: Vec<Gap>,
    /// The fields and types from which values are missing in these nodes.
    pub(super) unknown: Vec<String>,
    /// For each edge, the first page of each connection inside it.
    pub(super) inner: Vec<Vec<Self>>,
}

/// Something that is missing from a page.
#[derive(Clone, Debug)]
pub(super) struct Gap {
    pub(super) extent: Extent,
    /// None if no error says why.
    pub(super) problem: Option<Problem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    /// A value of the node with this index.
    Value(usize),
    Node,
    /// A node that is null only because a field that cannot be null has failed.
    NodeByField,
    List,
    /// The nodes that the query could not ask for, or that were filtered out.
    Unasked(&'static str),
}

impl Gap {
    pub(super) fn is_of_rows(&self) -> bool {
        !matches!(self.extent, Extent::Value(_))
    }

    /// Whether asking again another day may fill it.
    pub(super) fn is_failure(&self) -> bool {
        self.problem.as_ref().is_some_and(|it| it.fault() == QueryFault::Failed)
    }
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
    pub(super) reply: &'a Reply<'a>,
    pub(super) projections: &'a Projections,
    pub(super) fields: &'a GraphFields,
    /// The query has asked for no list inside the outer one.
    pub(super) is_outline: bool,
}

impl Parser<'_> {
    /// `path` leads to `json` in the answer. A null in place of the outer list is an error, any
    /// other that stands for rows is a gap, and neither is ever an absence of rows.
    pub(super) fn edges(
        self,
        mut path: Vec<Value>,
        json: Option<&str>,
        depth: usize,
    ) -> Result<Edges> {
        let (answer, level) = (&self.reply.answer, self.fields.level(depth));
        let none = |path: &[Value], is_gap: bool| {
            let problem = answer.problem_at(path).cloned();
            match problem {
                Some(problem) if depth == 0 || problem.path.is_none() => Err(problem.error()),
                _ => {
                    let gap = (is_gap || problem.is_some()).then_some(problem);
                    let gaps = gap.map(|problem| Gap { extent: Extent::List, problem });
                    Ok(Edges { gaps: Vec::from_iter(gaps), ..self.listed(path, "[]", depth)? })
                }
            }
        };
        let mut json = json.filter(|json| *json != "null");
        if level.connection.is_single {
            let node = json.or(answer.problem_at(&path).map(|_| "null"));
            let edge = node.map(|node| format!(r#"{{"node":{node}}}"#)).unwrap_or_default();
            return self.page(&format!("[{edge}]"), depth, |_| path.clone());
        }
        for _ in level.connection.way().filter_map(|step| step.key()) {
            let Some(holder) = json else { return none(&path, false) };
            json = serde_json::from_str::<Holder<'_>>(holder)?.list.map(RawValue::get);
            path.push("list".into());
        }
        let may_be_null = level.connection.counted_by.is_some();
        let json = match json {
            Some(json) if level.connection.is_paged => json,
            Some(json) => return self.listed(&path, json, depth),
            None if may_be_null || answer.problem_at(&path).is_some() => return none(&path, true),
            None => return Err(answer.null_at(&path)),
        };
        let ConnectionJson { total_count, page_info, edges } = serde_json::from_str(json)?;
        let can_go_on = !page_info.has_next_page || page_info.end_cursor.is_some();
        let edges = edges.filter(|_| can_go_on).ok_or_else(|| answer.null_at(&path))?;
        path.push("edges".into());
        let (end, total) = (page_info.end_cursor, total_count);
        let next = end.clone().filter(|_| page_info.has_next_page);
        Ok(Edges { next, end, total, ..self.listed(&path, edges.get(), depth)? })
    }

    /// `path` leads to the edges.
    pub(super) fn listed(self, path: &[Value], list: &str, depth: usize) -> Result<Edges> {
        let is_paged = self.fields.level(depth).connection.is_paged;
        let node = |index: usize| {
            path.iter()
                .cloned()
                .chain([index.into()])
                .chain(is_paged.then(|| "node".into()))
                .collect()
        };
        self.page(list, depth, node)
    }

    /// `place` gives the path that the node with an index has in the answer.
    pub(super) fn page(
        self,
        list: &str,
        depth: usize,
        place: impl Fn(usize) -> Vec<Value>,
    ) -> Result<Edges> {
        let (answer, level) = (&self.reply.answer, self.fields.level(depth));
        let projection =
            if level.of_parents { &self.projections.parent } else { &self.projections.item };
        let page = Page::parse(with_role(list, level.connection.role)?, projection, None)?;
        let lacking = self.reply.missing.iter().flat_map(MissingCapability::names);
        let mut unknown: Vec<_> = lacking.map(|name| (*name).to_owned()).collect();
        let (mut inner, mut gaps, beside) = (Vec::new(), Vec::new(), self.fields.graph.beside);
        for (index, row) in page.rows().enumerate() {
            let (path, is_there) = (place(index), row.has(level.id));
            let mut problems = answer.problems_below(&path);
            if is_there {
                for (problem, field) in problems.filter_map(|(it, rest)| Some((it, rest.first()?)))
                {
                    let is_list = field == "list" || beside.iter().any(|it| field == it.field);
                    if !is_list && problem.fault() != QueryFault::NotFound {
                        unknown.extend(field.as_str().map(str::to_owned));
                        gaps.push(Gap {
                            extent: Extent::Value(index),
                            problem: Some(problem.clone()),
                        });
                    }
                }
            } else {
                let found = problems.next();
                let is_by_field = found.is_some_and(|(_, rest)| !rest.is_empty());
                let extent = if is_by_field { Extent::NodeByField } else { Extent::Node };
                gaps.push(Gap { extent, problem: found.map(|(problem, _)| problem.clone()) });
            }
            if let Some(list) = level.list.filter(|_| !self.is_outline) {
                // A list that the server lacks was not asked for, and so is not even null.
                let beside = (Graph::FIRST_BESIDE..).zip(beside).zip(self.fields.beside);
                let beside = beside.filter_map(|((number, connection), field)| {
                    Some((connection.field, Some(row.json(field?)?), number))
                });
                let lists = [("list", row.json(list), depth + 1)].into_iter().chain(beside);
                let pages = lists.filter(|_| is_there).map(|(alias, json, number)| {
                    self.edges([&path[..], &[alias.into()]].concat(), json, number)
                });
                inner.push(pages.collect::<Result<_>>()?);
            }
        }
        let narrowed = self
            .reply
            .missing
            .iter()
            .find(|it| matches!(it, MissingCapability::Member(_)) && depth > 0);
        let reasons = [narrowed.map(|it| it.warning()), answer.is_filtered.then_some(FILTERED)];
        let unasked = reasons.into_iter().flatten().map(Extent::Unasked);
        gaps.extend(unasked.map(|extent| Gap { extent, problem: None }));
        Ok(Edges { page, level, next: None, end: None, total: None, gaps, unknown, inner })
    }
}

/// Writes a list's role into each of its edges.
fn with_role(edges: &str, role: &str) -> Result<String> {
    if role.is_empty() {
        return Ok(edges.to_owned());
    }
    let start = format!(r#"{{"{}":"{role}","#, Connection::ROLE);
    let edges: Vec<&RawValue> = serde_json::from_str(edges)?;
    let edges = Vec::from_iter(edges.iter().map(|edge| edge.get().replacen('{', &start, 1)));
    Ok(format!("[{}]", edges.join(",")))
}

impl Edges {
    /// A missing permission refuses every row alike, and must not pass for a few hidden ones.
    pub(super) fn require_permission(&self) -> Result<()> {
        let mut refusal = None;
        if self.has_a_row(&mut refusal) { Ok(()) } else { refusal.map_or(Ok(()), Err) }
    }

    /// If not, `refusal` may say why.
    fn has_a_row(&self, refusal: &mut Option<Cause>) -> bool {
        // One member of a union can need a permission of its own, and so can a linked repository.
        let Connection { members, role, .. } = self.level.connection;
        let is_mixed = !members.is_empty() || !role.is_empty();
        let gaps = self
            .gaps
            .iter()
            .filter(|it| it.is_of_rows() && (!is_mixed || it.extent == Extent::List));
        let found = gaps.filter_map(|gap| gap.problem.as_ref()).find(|it| it.is_of_permission());
        *refusal = refusal.take().or(found.map(Problem::error));
        match self.inner.is_empty() {
            true => self.nodes().next().is_some(),
            false => self.inner.iter().flatten().any(|inner| inner.has_a_row(refusal)),
        }
    }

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
