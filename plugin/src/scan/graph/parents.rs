//! The walk over the outer list, each of whose rows brings its first page of children.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::edges::{Edges, Parser};
use super::family::Family;
use super::query::{Queries, SIZES};
use super::trail::Trail;
use super::{Graph, GraphSlots, Guard, dialect};
use crate::decode::{Page, Subject};
use crate::error::{Error, Fault, Result};
use crate::github::Answer;
use crate::scan::Scan;
use crate::scan::page_size::PageSize;
use crate::scan::position::Bookmark;
use crate::time::Time;

/// An incremental read usually needs few rows, and GitHub charges for those asked for.
const FIRST_INCREMENTAL_PAGE: usize = 20;
/// A page must hold the node that it joins on, and one more.
pub(super) const SMALLEST_PAGE: usize = 2;

pub(super) struct Parents {
    slots: GraphSlots,
    order: &'static str,
    /// Whether the order is newest first by `slots.sort`.
    is_sweep: bool,
    size: PageSize,
    trail: Trail,
    /// The cursor that each accepted page was asked for with, and its first time.
    history: Vec<(Option<String>, Option<Time>)>,
    steps_back: usize,
    pub(super) edge: Option<Time>,
    /// An earlier run has read the rows before this.
    resumed_at: Option<Time>,
}

/// The new rows of a page.
pub(super) struct Step {
    pub(super) families: Vec<Family>,
    /// What holds the list, if a column comes from there.
    pub(super) holder: Option<Page>,
}

struct Answered {
    subject: Subject,
    holder: Option<Page>,
    edges: Edges,
    strain: u32,
}

#[derive(Deserialize)]
struct Data<'a> {
    #[serde(borrow)]
    root: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Root<'a> {
    #[serde(default)]
    id: u64,
    full_name: String,
    #[serde(default)]
    guard: Value,
    #[serde(borrow)]
    list: Option<&'a RawValue>,
}

impl Parents {
    pub(super) fn new(
        scan: &Scan<'_>,
        slots: GraphSlots,
        order: &'static str,
        is_sweep: bool,
    ) -> Self {
        let size = PageSize::new(slots.graph.list.size.min(scan.job.per_page));
        let (trail, history) = Default::default();
        Self {
            slots,
            order,
            is_sweep,
            size,
            trail,
            history,
            steps_back: 1,
            edge: None,
            resumed_at: None,
        }
    }

    pub(super) fn resume(mut self, edge: Option<Time>, cursor: Option<String>) -> Self {
        (self.edge, self.resumed_at) = (edge, edge);
        match edge {
            Some(_) => self.trail.go_to(cursor),
            None => self.trail.after = cursor,
        }
        self
    }

    pub(super) fn is_finished(&self) -> bool {
        self.trail.is_finished
    }

    pub(super) fn cursor(&self) -> Option<String> {
        self.trail.after.clone()
    }

    /// A later run has no ids to join on, so its first page must start before the edge's rows.
    pub(super) fn bookmark(&self) -> Option<Bookmark> {
        let start = self.history.iter().rev().find(|(_, first)| *first > self.edge);
        Some(Bookmark {
            edge: self.edge?,
            offset: None,
            cursor: start.and_then(|(after, _)| after.clone()),
        })
    }

    pub(super) async fn next(&mut self, scan: &mut Scan<'_>) -> Result<Step> {
        loop {
            let answered = match self.fetch(scan).await {
                // A stored cursor can have expired.
                Err(error)
                    if error.is_query(Fault::StaleCursor)
                        && self.history.is_empty()
                        && self.trail.after.is_some() =>
                {
                    self.trail.go_to(None);
                    continue;
                }
                answered => answered?,
            };
            self.size.worked_after(answered.strain);
            scan.adopt(answered.subject.clone())?;
            scan.refuse_the_future()?;
            let edges = &answered.edges;
            let times = edges.page.rows().filter_map(|row| row.time(self.slots.sort));
            let times: Vec<_> = times.filter(|_| self.is_sweep).collect();
            if !times.is_sorted_by(|earlier, later| earlier >= later) {
                return Err(Error::OutOfOrder);
            }
            if self.trail.joins(edges)
                || (self.edge.is_some() && times.first().copied() > self.edge)
            {
                self.history.push((self.trail.after.clone(), times.first().copied()));
                self.edge = self.edge.into_iter().chain(times).min();
                return self.accept(answered);
            }
            let kept = self.history.len().checked_sub(self.steps_back);
            self.trail.go_to(kept.and_then(|kept| self.history[kept].0.clone()));
            self.history.truncate(kept.unwrap_or(0));
            self.steps_back = self.steps_back.saturating_mul(2);
        }
    }

    fn accept(&mut self, answered: Answered) -> Result<Step> {
        let Answered { holder, edges, .. } = answered;
        let mut new = self.trail.advance(&edges)?;
        if !new.is_empty() {
            self.steps_back = 1;
        }
        new.retain(|index| {
            self.resumed_at.is_none()
                || edges.page.row(*index).time(self.slots.sort) <= self.resumed_at
        });
        Ok(Step { families: Family::of(edges, new)?, holder })
    }

    async fn fetch(&self, scan: &Scan<'_>) -> Result<Answered> {
        scan.stop_if_spent()?;
        let is_top = self.is_sweep && self.edge.is_none() && scan.useful_floor().is_some();
        let (owner, name) = scan.names();
        let build = |queries: &Queries, strain: u32| {
            let most = if is_top { (FIRST_INCREMENTAL_PAGE >> strain).max(1) } else { usize::MAX };
            let first = self.size.halved(strain).min(most).max(SMALLEST_PAGE);
            let mut variables = json!({"owner": owner, "first": first, "after": self.trail.after});
            if let Some(name) = name {
                variables["name"] = name.into();
            }
            if let Some(children) = self.slots.graph.children {
                // Once few parents are left, it is their children that are too heavy.
                let most = children.size.min(scan.job.per_page).min(4 * self.size.halved(strain));
                variables[SIZES[0]] = most.max(SMALLEST_PAGE).into();
            }
            scan.size_grandchildren(self.slots.graph, strain, &mut variables);
            (queries.page(self.order), variables)
        };
        dialect::ask(scan.reading, self.slots.graph, build, |answer, strain| {
            self.decode(scan, answer, strain)
        })
        .await
    }

    fn decode(&self, scan: &Scan<'_>, answer: &Answer<'_>, strain: u32) -> Result<Answered> {
        let (owner, _) = scan.names();
        let not_found = |message| Error::Query { fault: Fault::NotFound, message };
        let Data { root } = serde_json::from_str(answer.data)?;
        let is_owner = self.slots.graph.holder != Graph::REPOSITORY && answer.problems.is_empty();
        let root = root.ok_or_else(|| match is_owner {
            true => not_found(format!("there is no owner '{owner}'")),
            false => answer.null_at(&["root".into()]),
        })?;
        let Root { id, full_name, guard, list } = serde_json::from_str(root.get())?;
        if list.is_none() && is_owner {
            return Err(not_found(format!("'{owner}' is no {}", self.slots.graph.holder)));
        }
        let (graph, shapes) = (self.slots.graph, &scan.job.shapes);
        if matches!(graph.guard, Some(Guard::Switch(_))) && guard == false {
            return Err(Error::SwitchedOff(graph.list.field));
        }
        let parser = Parser { answer, shapes, slots: &self.slots };
        let edges = parser.edges(vec!["root".into(), "list".into()], list.map(RawValue::get), 0)?;
        if let Some(count @ 1..) = guard.as_u64()
            && edges.page.len() == 0
            && self.trail.after.is_none()
        {
            return Err(Error::Withheld { list: graph.list.field, count });
        }
        let has_holder_columns = graph.children.is_none() && !shapes.parent.wanted.is_empty();
        let holder =
            has_holder_columns.then(|| Page::parse(format!("[{root}]"), &shapes.parent, None));
        scan.warn_of_problems(answer);
        let subject = Subject { id, full_name };
        Ok(Answered { subject, holder: holder.transpose()?, edges, strain })
    }
}

impl Scan<'_> {
    pub(super) fn size_grandchildren(&self, graph: &Graph, strain: u32, variables: &mut Value) {
        if let Some((_, connection)) = graph.grandchildren {
            let most = connection.size.min(self.job.per_page) >> strain;
            variables[SIZES[1]] = most.max(SMALLEST_PAGE).into();
        }
    }
}
