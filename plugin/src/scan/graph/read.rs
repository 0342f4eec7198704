//! The passes over a GraphQL list that make up a read.

use super::family::Family;
use super::follow_up::{self, MOST_PARENTS};
use super::parents::{Parents, Sort, Step};
use super::{Graph, GraphOrder, GraphSlots, items, outcome, shrink};
use crate::decode::Shapes;
use crate::error::{Error, Result};
use crate::scan::changed::{self, Change, Changed};
use crate::scan::page_size::PageSize;
use crate::scan::position::{Bookmark, ChangeQuery, Item};
use crate::scan::rest::OLD_COMMITS_IN_A_ROW;
use crate::scan::{Feature, Scan};
use crate::time::Time;

const OLDEST_FIRST: &str = "orderBy:{field:CREATED_AT,direction:ASC}";
const NEWEST_FIRST: &str = "orderBy:{field:CREATED_AT,direction:DESC}";
const LAST_UPDATED_FIRST: &str = "orderBy:{field:UPDATED_AT,direction:DESC}";
const OPEN: &str = "orderBy:{field:CREATED_AT,direction:ASC} states:[OPEN]";

/// Parents wait this many pages at most for others to share a follow-up with. Until then they
/// take memory, and a feed's position cannot pass them.
const MOST_POOLED_PAGES: u32 = 10;

/// Where a pass gets its parents, which also says how it keeps a feed's position.
enum Source<'a> {
    Everything(Parents<'a>),
    /// From the newest down to the floor, or all in order of creation.
    Sweep(Parents<'a>),
    Refresh(Parents<'a>),
    Changes(Box<Changed<'a>>, PageSize),
    /// The open ones, if their list fails.
    Numbers(Vec<i64>, PageSize),
    /// One that the feed's last run could not read.
    Retry(Item),
}

pub(in crate::scan) async fn read(scan: &mut Scan<'_>, slots: GraphSlots) -> Result<()> {
    for item in scan.earlier_unreadable().await? {
        scan.ignore_position();
        Pass::new(slots).run(Source::Retry(item), scan).await?;
        scan.reset_floor();
    }
    let sort = match slots.graph.order {
        GraphOrder::Either => return numbered(scan, slots).await,
        GraphOrder::Fixed => {
            let parents = Parents::new(scan, slots, unsorted(""));
            return Pass::new(slots).run(Source::Everything(parents), scan).await;
        }
        GraphOrder::Lookback(_) => {
            Sort { argument: NEWEST_FIRST, time: slots.sort, is_ascending: false }
        }
        GraphOrder::Newest(_) => Sort { argument: "", time: slots.sort, is_ascending: false },
        // History is not sorted by time, but what a cursor's commit reaches never changes.
        GraphOrder::History(_) => unsorted(""),
    };
    for begun in scan.sweeps().await? {
        let mut pass = Pass { unfinished: scan.begin_sweep(), ..Pass::new(slots) };
        pass.run(sweep(scan, slots, sort, begun), scan).await?;
    }
    Ok(())
}

fn unsorted(argument: &'static str) -> Sort {
    Sort { argument, time: None, is_ascending: true }
}

fn sweep<'a>(
    scan: &Scan<'a>,
    slots: GraphSlots,
    sort: Sort,
    begun: Option<Bookmark>,
) -> Source<'a> {
    let (edge, cursor) = begun.map_or((None, None), |it| (Some(it.edge), it.cursor));
    Source::Sweep(
        Parents::new(scan, slots, sort).resume(edge.filter(|_| sort.time.is_some()), cursor),
    )
}

/// Issues, pull requests and discussions.
async fn numbered(scan: &mut Scan<'_>, slots: GraphSlots) -> Result<()> {
    let begun = scan.begun_first_read().await?;
    let is_first = begun.is_none() && (scan.is_first_read() || !scan.is_incremental());
    let mut is_done = false;
    if is_first || begun.is_some() {
        scan.position.by_creation |= is_first;
        let sort = match scan.position.by_creation {
            true => Sort { argument: OLDEST_FIRST, time: slots.created, is_ascending: true },
            false => Sort { argument: LAST_UPDATED_FIRST, time: slots.sort, is_ascending: false },
        };
        let mut pass = Pass::new(slots);
        match pass.run(sweep(scan, slots, sort, begun), scan).await {
            Ok(()) => is_done = is_first,
            Err(error) => {
                pass.give_up_on_list(scan, error).await?;
                (scan.position.sweep, scan.position.by_creation) = (None, false);
            }
        }
        scan.reset_floor();
    }
    if !is_done {
        let changed = match Changed::by_filter(scan).await? {
            Some(changed) => changed,
            None => {
                let all = update_times(scan, slots.graph).await?;
                Changed::among(scan, all)
            }
        };
        if !changed.is_unchanged() {
            // GraphQL may have another time for a parent than the list that names it.
            scan.ignore_position();
            let source = Source::Changes(Box::new(changed), page_size(scan, slots));
            Pass::new(slots).run(source, scan).await?;
        }
    }
    if scan.job.refresh_open { refresh(scan, slots).await } else { Ok(()) }
}

async fn refresh(scan: &mut Scan<'_>, slots: GraphSlots) -> Result<()> {
    scan.identify().await?;
    scan.begin_refresh();
    let parents = Parents::new(scan, slots, unsorted(OPEN));
    let source = Source::Refresh(parents.resume(None, scan.position.refresh.clone()));
    let mut pass = Pass::new(slots);
    let Err(error) = pass.run(source, scan).await else { return Ok(()) };
    if scan.job.list.feature == Some(Feature::Discussions) {
        return Err(error);
    }
    pass.give_up_on_list(scan, error).await?;
    scan.position.refresh = None;
    scan.must_finish();
    let numbers = changed::open_numbers(scan).await?;
    Pass::new(slots).run(Source::Numbers(numbers, page_size(scan, slots)), scan).await
}

fn page_size(scan: &Scan<'_>, slots: GraphSlots) -> PageSize {
    PageSize::new(slots.graph.list.size.min(scan.job.per_page))
}

/// When each node of a list was last updated, with its label, which must be a number.
pub(in crate::scan) async fn update_times(
    scan: &mut Scan<'_>,
    graph: &'static Graph,
) -> Result<Vec<Change>> {
    let mut shapes = Shapes::default();
    let slots = GraphSlots::new(graph, &mut shapes);
    let mut parents =
        Parents::new(scan, slots, unsorted(OLDEST_FIRST)).outline(&shapes, scan.job.per_page);
    let mut times = Vec::new();
    while !parents.is_finished() {
        for family in parents.next(scan).await?.families {
            times.extend(family.node().time(slots.sort).zip(family.node().integer(slots.label)));
        }
    }
    Ok(times)
}

struct Pass {
    slots: GraphSlots,
    /// Parents that need a follow-up, and for how many pages the first has waited.
    pool: Vec<Family>,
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
    fn new(slots: GraphSlots) -> Self {
        Self {
            slots,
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
        matches!(self.slots.graph.order, GraphOrder::History(_))
    }

    /// Whether the sweep has come far enough with these new rows, and where it would go on.
    fn progress(
        &mut self,
        scan: &Scan<'_>,
        parents: &Parents<'_>,
        families: &[Family],
    ) -> (bool, Option<Bookmark>) {
        let bottom = scan.sweep_bottom().filter(|_| !self.slots.graph.is_numbered());
        if !self.is_of_history() {
            return (parents.edge.has_reached(bottom), parents.bookmark());
        }
        for date in families.iter().filter_map(|family| family.node().time(self.slots.sort)) {
            self.old_in_a_row = if Some(date) <= bottom { self.old_in_a_row + 1 } else { 0 };
            self.last_date = Some(date);
        }
        // A later run counts from its bookmark, so it must not start among the old commits.
        let edge = self.last_date.filter(|_| self.old_in_a_row == 0);
        let bookmark = edge.map(|edge| Bookmark { cursor: parents.cursor(), ..Bookmark::at(edge) });
        (self.old_in_a_row >= OLD_COMMITS_IN_A_ROW, bookmark)
    }

    /// The next parents, whether they are the last, and a sweep's bookmark behind them.
    async fn next<'a>(
        &mut self,
        source: &mut Source<'a>,
        scan: &mut Scan<'a>,
    ) -> Result<(Step, bool, Option<Bookmark>)> {
        Ok(match source {
            Source::Everything(parents) | Source::Refresh(parents) => {
                (parents.next(scan).await?, parents.is_finished(), None)
            }
            Source::Sweep(parents) => {
                let step = parents.next(scan).await?;
                let (is_far_enough, bookmark) = self.progress(scan, parents, &step.families);
                (step, is_far_enough || parents.is_finished(), bookmark)
            }
            Source::Changes(changed, size) => {
                scan.stop_if_spent()?;
                let changes = changed.take(scan, size.halved(0)).await?;
                let numbers = changes.into_iter().map(|(_, number)| number);
                (self.by_number(scan, size, numbers).await?, changed.is_finished(), None)
            }
            Source::Numbers(numbers, size) => {
                let next = numbers.split_off(numbers.len().saturating_sub(size.halved(0)));
                (self.by_number(scan, size, next).await?, numbers.is_empty(), None)
            }
            Source::Retry(item) => {
                let (size, wanted) = (&mut PageSize::new(1), std::slice::from_ref(item));
                (items::read(scan, &self.slots, size, wanted).await?, true, None)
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
        items::read(scan, &self.slots, size, &wanted).await
    }

    /// A node that fails even its page's outline can be got around only by number. Gives back any
    /// other error.
    async fn give_up_on_list(self, scan: &mut Scan<'_>, error: Error) -> Result<()> {
        if !self.is_stuck || shrink::confirm_service(scan, self.slots.graph, 0).await.is_err() {
            return Err(error);
        }
        scan.warn_once("numbers", format_args!("{error}; asking for the rest by number"));
        for family in &self.pool {
            scan.seen.remove(&family.node().key(&[self.slots.outer.id]));
        }
        Ok(())
    }

    async fn run<'a>(&mut self, mut source: Source<'a>, scan: &mut Scan<'a>) -> Result<()> {
        let slots = self.slots;
        loop {
            let next = self.next(&mut source, scan).await;
            self.is_stuck = next.as_ref().is_err_and(|error| {
                let was_retried = scan.session.may_retry() && !matches!(error, Error::OutOfTime(_));
                error.is_server_failure() && was_retried && !scan.is_failing()
            });
            let (mut step, is_last, bookmark) = next?;
            if slots.graph.replaces_children() {
                step.families.retain(|family| scan.admit_parent(family.node(), slots.outer.id));
            }
            self.pool.extend(step.families.extract_if(.., |family| !family.is_complete()));
            self.pooled_pages = if self.pool.is_empty() { 0 } else { self.pooled_pages + 1 };
            let is_due = is_last
                || self.pool.len() >= MOST_PARENTS
                || self.pooled_pages >= MOST_POOLED_PAGES
                || scan.is_spent();
            outcome::check(scan, &slots, &mut step.families).await?;
            if is_due && !self.pool.is_empty() {
                self.follow(scan, &step.families);
                outcome::deliver(scan, &slots, std::mem::take(&mut step)).await?;
                step.families = std::mem::take(&mut self.pool);
                follow_up::complete(scan, &slots, &mut step.families).await?;
                outcome::check(scan, &slots, &mut step.families).await?;
                self.pooled_pages = 0;
            }
            self.follow(scan, &step.families);
            match &source {
                _ if !self.pool.is_empty() => {}
                Source::Everything(_) | Source::Numbers(..) => {}
                Source::Sweep(_) => {
                    scan.mark_sweep(bookmark, self.unfinished, is_last);
                    let through = scan.position.through.filter(|_| slots.graph.is_numbered());
                    scan.position.changes =
                        through.map(|it| ChangeQuery::after(self.newest_update, it));
                }
                Source::Refresh(parents) => {
                    scan.position.refresh = parents.cursor().filter(|_| !is_last);
                }
                Source::Changes(changed, _) => changed.mark(scan),
                Source::Retry(item) => {
                    scan.forget_unreadable(item);
                    scan.position.follow_from(self.unfinished);
                }
            }
            outcome::deliver(scan, &slots, step).await?;
            if is_last {
                return Ok(());
            }
        }
    }

    /// Notes the oldest parent that may gain children later, and the newest update.
    fn follow(&mut self, scan: &Scan<'_>, families: &[Family]) {
        if !scan.job.list.method.looks_back() {
            let times = families.iter().filter_map(|family| family.node().time(self.slots.sort));
            self.newest_update = self.newest_update.max(times.max());
            return;
        }
        let may_change = families.iter().filter(|family| {
            let mut rows = family.rows(self.slots.graph.middle());
            if self.is_of_history() {
                return rows.any(|row| scan.may_change(row));
            }
            let newest =
                rows.max_by_key(|row| (row.time(scan.job.slots.cursor), scan.may_change(*row)));
            newest.is_none_or(|row| scan.may_change(row))
        });
        let created = may_change.filter_map(|family| family.node().time(self.slots.sort));
        self.unfinished = self.unfinished.into_iter().chain(created).min();
    }
}
