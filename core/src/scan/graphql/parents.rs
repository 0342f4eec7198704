//! The walk over the outer list, each of whose rows brings its first page of children.

use super::capabilities::{self, MissingCapability, Reply, RetryPolicy};
use super::edges::{Edges, Extent, Parser};
use super::pager::CursorPager;
use super::query::Queries;
use super::read::first_order;
use super::root::{Root, field};
use super::tree::NodeTree;
use super::{Graph, GraphFields, items};
use crate::decode::{FieldIndex, Key, Page, Projections, RepoRef};
use crate::error::{Cause, QueryFault, Result};
use crate::github::{Answer, FEW_RETRIES, Request};
use crate::scan::Scan;
use crate::scan::boundary::Boundary;
use crate::scan::checkpoint::{Item, ResumePoint};
use crate::scan::page_size::PageSize;
use crate::time::Time;

/// An incremental read usually needs few rows, and GitHub charges for those asked for.
const FIRST_INCREMENTAL_PAGE: usize = 20;
/// A page must hold the node that it joins on, and one more.
pub(super) const SMALLEST_PAGE: usize = 2;
const LARGEST_PAGE: usize = 100;

/// An order that a list is asked for in.
#[derive(Clone, Copy)]
pub(super) struct Sort {
    pub(super) argument: &'static str,
    /// The time that it goes by, if the walk can be stopped or resumed by that.
    pub(super) time: Option<FieldIndex>,
    pub(super) is_ascending: bool,
}

pub(super) struct Parents<'a> {
    fields: GraphFields,
    projections: &'a Projections,
    sort: Sort,
    /// Only the fields that walking needs are asked for.
    is_outline: bool,
    size: PageSize,
    pager: CursorPager,
    /// The cursor that each accepted page was asked for with, and its first time.
    history: Vec<(Option<String>, Option<Time>)>,
    steps_back: usize,
    pub(super) boundary: Boundary,
    /// Where an earlier run stopped, until the walk is past that.
    resumed_at: Option<Boundary>,
    end: End,
    is_resumed: bool,
}

/// What says whether the list has ended where GitHub says that it has.
#[derive(Default)]
struct End {
    /// The least and the most that GitHub has counted, and how many of its edges have come.
    totals: Option<(usize, usize)>,
    count: usize,
    /// The last node of a page that claimed to be the last, while the next is asked for anyway.
    claimed_at: Option<Key>,
    /// Such a claim was false, so no count will confirm a later one.
    was_false: bool,
}

/// The new rows of a page.
#[derive(Default)]
pub(super) struct Step {
    pub(super) trees: Vec<NodeTree>,
    /// What holds the list, if a column comes from there.
    pub(super) holder: Option<Page>,
    /// Each with what people call it.
    pub(super) unreadable: Vec<(String, Item, Cause)>,
}

struct Answered {
    repo: RepoRef,
    holder: Option<Page>,
    edges: Edges,
    shrink_level: u32,
}

impl<'a> Parents<'a> {
    pub(super) fn new(scan: &Scan<'a>, fields: GraphFields, sort: Sort) -> Self {
        Self {
            fields,
            projections: &scan.plan.projections,
            sort,
            is_outline: false,
            size: PageSize::new(fields.graph.list.size.min(scan.plan.per_page)),
            pager: CursorPager::default(),
            history: Vec::new(),
            steps_back: 1,
            boundary: Boundary::by_creation(sort.is_ascending),
            resumed_at: None,
            end: End::default(),
            is_resumed: false,
        }
    }

    /// Makes it ask for the outline of its nodes alone, which may be those of another list.
    pub(super) fn outline(self, projections: &'a Projections, per_page: usize) -> Self {
        Self {
            projections,
            is_outline: true,
            size: PageSize::new(LARGEST_PAGE.min(per_page)),
            ..self
        }
    }

    pub(super) fn resume(mut self, boundary: Option<Time>, cursor: Option<String>) -> Self {
        self.boundary = self.boundary.resumed_at(boundary);
        (self.resumed_at, self.is_resumed) = (boundary.map(|_| self.boundary), cursor.is_some());
        match boundary {
            Some(_) => self.pager.go_to(cursor),
            None => self.pager.after = cursor,
        }
        self
    }

    pub(super) fn is_finished(&self) -> bool {
        self.pager.is_finished
    }

    pub(super) fn cursor(&self) -> Option<String> {
        self.pager.after.clone()
    }

    /// A later run has no ids to join on, so its first page must start before the edge's rows.
    pub(super) fn resume_point(&self) -> Option<ResumePoint> {
        let start = self.history.iter().rev().find(|(_, first)| self.boundary.covers(*first));
        let cursor = start.and_then(|(after, _)| after.clone());
        Some(ResumePoint { cursor, ..ResumePoint::at(self.boundary.time()?) })
    }

    pub(super) async fn next(&mut self, scan: &mut Scan<'_>) -> Result<Step> {
        loop {
            let (answered, is_outline) = match self.fetch_or_outline(scan).await {
                // A stored cursor can have expired.
                Err(error)
                    if error.is_query(QueryFault::StaleCursor)
                        && self.history.is_empty()
                        && self.pager.after.is_some() =>
                {
                    self.pager.go_to(None);
                    continue;
                }
                answered => answered?,
            };
            scan.adopt(answered.repo.clone())?;
            scan.refuse_the_future()?;
            let edges = &answered.edges;
            if edges.page.len() == 0 && self.pager.after.is_none() {
                scan.confirm_empty().await?;
            }
            let times: Vec<_> =
                edges.page.rows().filter_map(|it| it.time(self.sort.time)).collect();
            if self.pager.joins(edges) || self.boundary.covers(times.first().copied()) {
                self.history.push((self.pager.after.clone(), times.first().copied()));
                self.observe(scan, &times);
                let step = self.accept(scan, answered)?;
                if is_outline == self.is_outline {
                    return Ok(step);
                }
                return self.fill(scan, step).await;
            }
            let kept = self.history.len().checked_sub(self.steps_back);
            self.pager.go_to(kept.and_then(|kept| self.history[kept].0.clone()));
            self.history.truncate(kept.unwrap_or(0));
            self.end.was_false |= self.end.claimed_at.take().is_some();
            self.steps_back = self.steps_back.saturating_mul(2);
        }
    }

    fn observe(&mut self, scan: &Scan<'_>, times: &[Time]) {
        // Only a walk that stops early needs the whole list to be in order.
        if self.boundary.is_broken() && self.sort.is_ascending {
            self.boundary = Boundary::by_creation(true);
        }
        self.boundary.observe(times, false);
        if self.boundary.is_broken() && !self.sort.is_ascending {
            scan.must_finish();
        }
    }

    fn accept(&mut self, scan: &Scan<'_>, answered: Answered) -> Result<Step> {
        let Answered { holder, edges, .. } = answered;
        let mut new = self.pager.advance(&edges)?;
        if !new.is_empty() {
            self.steps_back = 1;
        }
        self.check_end(scan, &edges, new.len());
        if let Some(resumed_at) = self.resumed_at {
            let is_read =
                |index: &&usize| resumed_at.covers(edges.page.row(**index).time(self.sort.time));
            new.drain(..new.iter().take_while(is_read).count());
            self.resumed_at = self.resumed_at.filter(|_| new.is_empty());
        }
        Ok(Step { trees: NodeTree::of(edges, new, 0)?, holder, unreadable: Vec::new() })
    }

    /// GitHub has ended lists early and said that they were whole. Unless its count agrees, the
    /// walk asks once more.
    fn check_end(&mut self, scan: &Scan<'_>, edges: &Edges, new: usize) {
        for gap in edges.gaps.iter().filter(|gap| gap.is_of_rows()) {
            let reason = scan.describe(gap, self.fields.graph.list.field, None);
            scan.warn_once("outer", &reason);
            scan.note_partial(reason);
        }
        let end = &mut self.end;
        end.count += new + edges.page.len() - edges.nodes().count();
        if let Some(total) = edges.total {
            let (least, most) = end.totals.unwrap_or((total, total));
            end.totals = Some((least.min(total), most.max(total)));
        }
        let (claimed_at, last) = (end.claimed_at.take(), edges.nodes().next_back().map(|it| it.1));
        end.was_false |= claimed_at.is_some() && new > 0;
        let Some((least, most)) = end.totals.filter(|_| self.pager.is_finished) else { return };
        if (most > end.count || end.was_false) && edges.end.is_some() && last != claimed_at {
            self.pager.go_past(edges.end.clone());
            end.claimed_at = last;
        } else if least > end.count && !self.is_resumed {
            let (count, list) = (end.count, self.fields.graph.list.field);
            scan.warn_of_gap(format_args!("GitHub counts {least} `{list}`, and lists {count}"));
        }
    }

    /// Reads the nodes of an outline in ever smaller groups, which finds the one that failed its page.
    async fn fill(&mut self, scan: &mut Scan<'_>, outline: Step) -> Result<Step> {
        let wanted = outline.trees.iter().map(|tree| self.fields.item(tree));
        let mut size = PageSize::new(self.size.halved(FEW_RETRIES + 1));
        let step = items::read(scan, &self.fields, &mut size, &Vec::from_iter(wanted)).await?;
        let is_explained = !step.unreadable.is_empty()
            || step.trees.iter().any(|tree| tree.gaps().next().is_some());
        if is_explained {
            self.size.restore()
        } else {
            self.size.worked_after(FEW_RETRIES)
        }
        Ok(step)
    }

    /// Also whether it is only the page's outline.
    async fn fetch_or_outline(&mut self, scan: &Scan<'_>) -> Result<(Answered, bool)> {
        if !self.is_outline {
            match self.fetch(scan, false).await {
                Err(error) if error.is_server_failure() && scan.session.may_retry() => {}
                // Only the outline can tell which node that was.
                Ok(it) if it.edges.gaps.iter().any(|gap| gap.extent == Extent::NodeByField) => {}
                answered => {
                    let answered = answered?;
                    self.size.worked_after(answered.shrink_level);
                    scan.note_success();
                    return Ok((answered, false));
                }
            }
        }
        let answered = self.fetch(scan, true).await?;
        self.size.worked_after(answered.shrink_level);
        Ok((answered, true))
    }

    async fn fetch(&self, scan: &Scan<'_>, is_outline: bool) -> Result<Answered> {
        scan.stop_if_spent()?;
        let (graph, session) = (self.fields.graph, scan.session);
        let is_first =
            !is_outline && self.pager.after.is_none() && self.sort.argument == first_order(graph);
        let shared = scan.first_page.lock().take().and_then(|it| it.0).filter(|_| is_first);
        if let Some((data, missing)) = shared {
            let answer = Answer { data: &data, problems: Vec::new(), is_filtered: false };
            if let Ok(answered) = self.decode(scan, &Reply { answer, missing: &missing }, false, 0)
            {
                return Ok(answered);
            }
        }
        let is_top = !self.sort.is_ascending
            && self.sort.time.is_some()
            && self.boundary.furthest().is_none()
            && scan.useful_lower_bound().is_some();
        let build = |queries: &Queries, shrink_level: u32| {
            let most =
                if is_top { (FIRST_INCREMENTAL_PAGE >> shrink_level).max(1) } else { usize::MAX };
            let mut variables = scan.variables(graph, self.size.halvings() + shrink_level);
            variables["first"] = self.size.halved(shrink_level).min(most).max(SMALLEST_PAGE).into();
            variables["after"] = self.pager.after.clone().into();
            (queries.page(self.sort.argument), variables)
        };
        let decode =
            |reply: &Reply<'_>, shrink_level| self.decode(scan, reply, is_outline, shrink_level);
        if self.is_outline {
            let queries = Queries::outline(graph, "cursor ".to_owned(), &self.fields.outline());
            let request = |shrink_level| {
                let (query, variables) = build(&queries, shrink_level);
                Request::graphql(session.api(), &query, &variables).retries(scan.retries)
            };
            let decode = |response, shrink_level| {
                let missing: &[MissingCapability] = &[];
                decode(
                    &Reply { answer: Answer::of(&response, session, false)?, missing },
                    shrink_level,
                )
            };
            return session.send(request, decode).await;
        }
        let retries = if is_outline { scan.retries } else { scan.retries.min(FEW_RETRIES) };
        let build = |queries: &Queries, shrink_level| match is_outline {
            true => build(&queries.outlined(&self.fields.outline()), shrink_level),
            false => build(queries, shrink_level),
        };
        capabilities::ask(scan.context, graph, RetryPolicy::retries(retries), build, decode).await
    }

    fn decode(
        &self,
        scan: &Scan<'_>,
        reply: &Reply<'_>,
        is_outline: bool,
        shrink_level: u32,
    ) -> Result<Answered> {
        let (graph, projections) = (self.fields.graph, self.projections);
        let root = Root::of(scan, graph, &reply.answer)?;
        let list = field(&root.inside, "list");
        if list.is_none() && graph.holder != Graph::REPOSITORY && reply.answer.problems.is_empty() {
            let message = format!("'{}' is no {}", scan.names().0, graph.holder);
            return Err(Cause::Query { fault: QueryFault::NotFound, message });
        }
        let parser = Parser { reply, projections, fields: &self.fields, is_outline };
        let edges = parser.edges(vec!["root".into(), "list".into()], list, 0)?;
        edges.require_permission()?;
        if let Some(count @ 1..) = field(&root.inside, "guard").and_then(|it| it.parse().ok())
            && edges.page.len() == 0
            && self.pager.after.is_none()
        {
            return Err(Cause::Withheld { list: graph.list.field, count });
        }
        Ok(Answered {
            holder: root.page(graph, projections)?,
            repo: root.repo,
            edges,
            shrink_level,
        })
    }
}
