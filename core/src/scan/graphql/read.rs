//! The passes over a GraphQL list that make up a read.

use super::follow_up::{self, MAX_PARENTS};
use super::parents::{Parents, Sort, Step};
use super::tree::NodeTree;
use super::{Graph, GraphFields, GraphOrder, items, outcome, reacted, shrink};
use crate::decode::Projections;
use crate::error::{Cause, Result};
use crate::scan::changed::{self, Change, Changed};
use crate::scan::checkpoint::{ChangeQuery, Item, ResumePoint};
use crate::scan::page_size::PageSize;
use crate::scan::rest::OLD_COMMITS_IN_A_ROW;
use crate::scan::{Feature, Scan};
use crate::time::Time;

const OLDEST_FIRST: &str = "orderBy:{field:CREATED_AT,direction:ASC}";
const NEWEST_FIRST: &str = "orderBy:{field:CREATED_AT,direction:DESC}";
const LAST_UPDATED_FIRST: &str = "orderBy:{field:UPDATED_AT,direction:DESC}";
const OPEN: &str = "orderBy:{field:CREATED_AT,direction:ASC} states:[OPEN]";

/// Parents wait this many pages at most for others to share a follow-up with. Until then they
/// take memory, and a feed's position cannot pass them.
const MAX_POOLED_PAGES: u32 = 10;

/// Where a pass gets its parents, which also says how it keeps a feed's position.
enum ParentSource<'a> {
    Everything(Parents<'a>),
    /// From the newest down to the lower bound, or all in order of creation.
    Sweep(Parents<'a>),
    Refresh(Parents<'a>),
    Changes(Box<Changed<'a>>, PageSize),
    /// Those that the caller has chosen, or the open ones if their list fails.
    Numbers(Vec<i64>, PageSize),
    NodeIds(Vec<String>, PageSize),
    /// One that the feed's last run could not read.
    Retry(Item),
}

pub(in crate::scan) async fn read(scan: &mut Scan<'_>, fields: GraphFields) -> Result<()> {
    if let Some(numbers) = scan.chosen_parents() {
        let source = ParentSource::Numbers(numbers, page_size(scan, fields));
        return Pass::new(fields).run(source, scan).await;
    }
    for item in scan.earlier_unreadable().await? {
        scan.ignore_checkpoint();
        Pass::new(fields).run(ParentSource::Retry(item), scan).await?;
        scan.reset_lower_bound();
    }
    let sort = match fields.graph.order {
        GraphOrder::Either => return numbered(scan, fields).await,
        GraphOrder::Fixed => {
            let parents = Parents::new(scan, fields, unsorted(""));
            return Pass::new(fields).run(ParentSource::Everything(parents), scan).await;
        }
        GraphOrder::Reacted { pulls } => {
            let ids = Vec::from_iter(reacted::subjects(scan, pulls).await?);
            let source = ParentSource::NodeIds(ids, page_size(scan, fields));
            return Pass::new(fields).run(source, scan).await;
        }
        GraphOrder::Lookback(_) => {
            Sort { argument: NEWEST_FIRST, time: fields.sort, is_ascending: false }
        }
        GraphOrder::Newest(_) => Sort { argument: "", time: fields.sort, is_ascending: false },
        // History is not sorted by time, but what a cursor's commit reaches never changes.
        GraphOrder::History(_) => unsorted(""),
    };
    for begun in scan.sweeps().await? {
        let mut pass = Pass { unfinished: scan.begin_sweep(), ..Pass::new(fields) };
        pass.run(sweep(scan, fields, sort, begun), scan).await?;
    }
    Ok(())
}

/// That of a read from the start.
pub(super) fn first_order(graph: &Graph) -> &'static str {
    match graph.order {
        GraphOrder::Either => OLDEST_FIRST,
        GraphOrder::Lookback(_) => NEWEST_FIRST,
        _ => "",
    }
}

fn unsorted(argument: &'static str) -> Sort {
    Sort { argument, time: None, is_ascending: true }
}

fn sweep<'a>(
    scan: &Scan<'a>,
    fields: GraphFields,
    sort: Sort,
    begun: Option<ResumePoint>,
) -> ParentSource<'a> {
    let (boundary, cursor) = begun.map_or((None, None), |it| (Some(it.boundary), it.cursor));
    ParentSource::Sweep(
        Parents::new(scan, fields, sort).resume(boundary.filter(|_| sort.time.is_some()), cursor),
    )
}

/// Issues, pull requests and discussions.
async fn numbered(scan: &mut Scan<'_>, fields: GraphFields) -> Result<()> {
    let begun = scan.begun_first_read().await?;
    let is_first = begun.is_none() && (scan.is_first_read() || !scan.is_incremental());
    let mut is_done = false;
    if is_first || begun.is_some() {
        scan.checkpoint.by_creation |= is_first;
        let sort = match scan.checkpoint.by_creation {
            true => Sort { argument: OLDEST_FIRST, time: fields.created, is_ascending: true },
            false => Sort { argument: LAST_UPDATED_FIRST, time: fields.sort, is_ascending: false },
        };
        let mut pass = Pass::new(fields);
        match pass.run(sweep(scan, fields, sort, begun), scan).await {
            Ok(()) => is_done = is_first,
            Err(error) => {
                pass.give_up_on_list(scan, error).await?;
                (scan.checkpoint.sweep, scan.checkpoint.by_creation) = (None, false);
            }
        }
        scan.reset_lower_bound();
    }
    if !is_done {
        let changed = match Changed::by_filter(scan).await? {
            Some(changed) => changed,
            None => {
                let all = update_times(scan, fields.graph).await?;
                Changed::among(scan, all)
            }
        };
        if !changed.is_unchanged() {
            // GraphQL may have another time for a parent than the list that names it.
            scan.ignore_checkpoint();
            let source = ParentSource::Changes(Box::new(changed), page_size(scan, fields));
            Pass::new(fields).run(source, scan).await?;
        }
    }
    if scan.plan.refresh_open { refresh(scan, fields).await } else { Ok(()) }
}

async fn refresh(scan: &mut Scan<'_>, fields: GraphFields) -> Result<()> {
    scan.identify().await?;
    scan.begin_refresh();
    let parents = Parents::new(scan, fields, unsorted(OPEN));
    let source = ParentSource::Refresh(parents.resume(None, scan.checkpoint.refresh.clone()));
    let mut pass = Pass::new(fields);
    let Err(error) = pass.run(source, scan).await else { return Ok(()) };
    if scan.plan.list.feature == Some(Feature::Discussions) {
        return Err(error);
    }
    pass.give_up_on_list(scan, error).await?;
    scan.checkpoint.refresh = None;
    scan.must_finish();
    let numbers = changed::open_numbers(scan).await?;
    Pass::new(fields).run(ParentSource::Numbers(numbers, page_size(scan, fields)), scan).await
}

fn page_size(scan: &Scan<'_>, fields: GraphFields) -> PageSize {
    PageSize::new(fields.graph.list.size.min(scan.plan.per_page))
}

/// When each node of a list was last updated, with its label, which must be a number.
pub(in crate::scan) async fn update_times(
    scan: &mut Scan<'_>,
    graph: &'static Graph,
) -> Result<Vec<Change>> {
    let mut times = Vec::new();
    let take = |fields: &GraphFields, tree: &NodeTree| {
        times.extend(tree.node().time(fields.sort).zip(tree.node().integer(fields.label)));
    };
    outline(scan, graph, take).await?;
    Ok(times)
}

/// Hands over each node of a list, with only the fields that walking it needs.
pub(super) async fn outline(
    scan: &mut Scan<'_>,
    graph: &'static Graph,
    mut take: impl FnMut(&GraphFields, &NodeTree),
) -> Result<()> {
    let mut projections = Projections::default();
    let fields = GraphFields::new(graph, &mut projections);
    let mut parents = Parents::new(scan, fields, unsorted(OLDEST_FIRST))
        .outline(&projections, scan.plan.per_page);
    while !parents.is_finished() {
        parents.next(scan).await?.trees.iter().for_each(|tree| take(&fields, tree));
    }
    Ok(())
}

struct Pass {
    fields: GraphFields,
    /// Parents that need a follow-up, and for how many pages the first has waited.
    pool: Vec<NodeTree>,
    pooled_pages: u32,
    /// GitHub has failed the list's next page through all retries.
    is_stuck: bool,
    unfinished: Option<Time>,
    newest_update: Option<Time>,
    /// In history: the date of the last commit, and how many up to it were too old.
    last_date: Option<Time>,
    old_in_a_row: usize,
}

impl Pass {
    fn new(fields: GraphFields) -> Self {
        Self {
            fields,
            pool: Vec::new(),
            pooled_pages: 0,
            is_stuck: false,
            unfinished: None,
            newest_update: None,
            last_date: None,
            old_in_a_row: 0,
        }
    }

    fn is_of_history(&self) -> bool {
        matches!(self.fields.graph.order, GraphOrder::History(_))
    }

    /// Whether the sweep has come far enough with these new rows, and where it would go on.
    fn progress(
        &mut self,
        scan: &Scan<'_>,
        parents: &Parents<'_>,
        trees: &[NodeTree],
    ) -> (bool, Option<ResumePoint>) {
        let bottom = scan.sweep_bottom().filter(|_| !self.fields.graph.is_numbered());
        if !self.is_of_history() {
            return (parents.boundary.has_reached(bottom), parents.resume_point());
        }
        for date in trees.iter().filter_map(|tree| tree.node().time(self.fields.sort)) {
            self.old_in_a_row = if Some(date) <= bottom { self.old_in_a_row + 1 } else { 0 };
            self.last_date = Some(date);
        }
        // A later run counts from its resume point, so it must not start among the old commits.
        let boundary = self.last_date.filter(|_| self.old_in_a_row == 0);
        let resume_point = boundary
            .map(|boundary| ResumePoint { cursor: parents.cursor(), ..ResumePoint::at(boundary) });
        (self.old_in_a_row >= OLD_COMMITS_IN_A_ROW, resume_point)
    }

    /// The next parents, whether they are the last, and a sweep's resume point behind them.
    async fn next<'a>(
        &mut self,
        source: &mut ParentSource<'a>,
        scan: &mut Scan<'a>,
    ) -> Result<(Step, bool, Option<ResumePoint>)> {
        Ok(match source {
            ParentSource::Everything(parents) | ParentSource::Refresh(parents) => {
                (parents.next(scan).await?, parents.is_finished(), None)
            }
            ParentSource::Sweep(parents) => {
                let step = parents.next(scan).await?;
                let (is_far_enough, resume_point) = self.progress(scan, parents, &step.trees);
                (step, is_far_enough || parents.is_finished(), resume_point)
            }
            ParentSource::Changes(changed, size) => {
                scan.stop_if_spent()?;
                let changes = changed.take(scan, size.halved(0)).await?;
                let numbers = changes.into_iter().map(|(_, number)| number);
                (self.by_number(scan, size, numbers).await?, changed.is_finished(), None)
            }
            ParentSource::Numbers(numbers, size) => {
                let next = numbers.split_off(numbers.len().saturating_sub(size.halved(0)));
                (self.by_number(scan, size, next).await?, numbers.is_empty(), None)
            }
            ParentSource::NodeIds(ids, size) => {
                let next = ids.split_off(ids.len().saturating_sub(size.halved(0)));
                let item = |id: String| Item { node_id: Some(id.clone()), ..Item::new(id) };
                let wanted = Vec::from_iter(next.into_iter().map(item));
                (items::read(scan, &self.fields, size, &wanted).await?, ids.is_empty(), None)
            }
            ParentSource::Retry(item) => {
                let (size, wanted) = (&mut PageSize::new(1), std::slice::from_ref(item));
                (items::read(scan, &self.fields, size, wanted).await?, true, None)
            }
        })
    }

    async fn by_number(
        &self,
        scan: &mut Scan<'_>,
        size: &mut PageSize,
        numbers: impl IntoIterator<Item = i64>,
    ) -> Result<Step> {
        let mut wanted: Vec<_> = numbers.into_iter().map(Item::new).collect();
        wanted.retain(|item| !scan.has_failed_before(&item.key));
        items::read(scan, &self.fields, size, &wanted).await
    }

    /// A node that fails even its page's outline can be got around only by number. Gives back any
    /// other error.
    async fn give_up_on_list(self, scan: &mut Scan<'_>, error: Cause) -> Result<()> {
        if !self.is_stuck || shrink::confirm_service(scan, self.fields.graph, 0).await.is_err() {
            return Err(error);
        }
        scan.warn_once("numbers", format_args!("{error}; asking for the rest by number"));
        for tree in &self.pool {
            scan.seen.remove(&tree.node().key(&[self.fields.outer.id]));
        }
        Ok(())
    }

    async fn run<'a>(&mut self, mut source: ParentSource<'a>, scan: &mut Scan<'a>) -> Result<()> {
        let fields = self.fields;
        loop {
            let next = self.next(&mut source, scan).await;
            self.is_stuck = next.as_ref().is_err_and(|error| {
                let was_retried = scan.session.may_retry() && !matches!(error, Cause::OutOfTime(_));
                error.is_server_failure() && was_retried && !scan.is_failing()
            });
            let (mut step, is_last, resume_point) = next?;
            if fields.graph.replaces_children() {
                step.trees.retain(|tree| scan.admit_parent(tree.node(), fields.outer.id));
            }
            self.pool.extend(step.trees.extract_if(.., |tree| !tree.is_complete()));
            self.pooled_pages = if self.pool.is_empty() { 0 } else { self.pooled_pages + 1 };
            let is_due = is_last
                || self.pool.len() >= MAX_PARENTS
                || self.pooled_pages >= MAX_POOLED_PAGES
                || scan.is_spent();
            outcome::check(scan, &fields, &mut step.trees).await?;
            if is_due && !self.pool.is_empty() {
                self.follow(scan, &step.trees);
                outcome::deliver(scan, &fields, std::mem::take(&mut step)).await?;
                step.trees = std::mem::take(&mut self.pool);
                follow_up::complete(scan, &fields, &mut step.trees).await?;
                outcome::check(scan, &fields, &mut step.trees).await?;
                self.pooled_pages = 0;
            }
            self.follow(scan, &step.trees);
            match &source {
                _ if !self.pool.is_empty() => {}
                ParentSource::Everything(_)
                | ParentSource::Numbers(..)
                | ParentSource::NodeIds(..) => {}
                ParentSource::Sweep(_) => {
                    scan.mark_sweep(resume_point, self.unfinished, is_last);
                    let high_watermark =
                        scan.checkpoint.high_watermark.filter(|_| fields.graph.is_numbered());
                    scan.checkpoint.changes =
                        high_watermark.map(|it| ChangeQuery::after(self.newest_update, it));
                }
                ParentSource::Refresh(parents) => {
                    scan.checkpoint.refresh = parents.cursor().filter(|_| !is_last);
                }
                ParentSource::Changes(changed, _) => changed.mark(scan),
                ParentSource::Retry(item) => {
                    scan.forget_unreadable(item);
                    scan.checkpoint.follow_from(self.unfinished);
                }
            }
            outcome::deliver(scan, &fields, step).await?;
            if is_last {
                return Ok(());
            }
        }
    }

    /// Notes the oldest parent that may gain children later, and the newest update.
    fn follow(&mut self, scan: &Scan<'_>, trees: &[NodeTree]) {
        if !scan.plan.list.source.looks_back() {
            let times = trees.iter().filter_map(|tree| tree.node().time(self.fields.sort));
            self.newest_update = self.newest_update.max(times.max());
            return;
        }
        let may_change = trees.iter().filter(|tree| {
            let mut rows = tree.rows(self.fields.graph.middle());
            if self.is_of_history() {
                return rows.any(|row| scan.may_change(row));
            }
            let newest =
                rows.max_by_key(|row| (row.time(scan.plan.fields.cursor), scan.may_change(*row)));
            newest.is_none_or(|row| scan.may_change(row))
        });
        let created = may_change.filter_map(|tree| tree.node().time(self.fields.sort));
        self.unfinished = self.unfinished.into_iter().chain(created).min();
    }
}
