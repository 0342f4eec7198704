//! The passes over a GraphQL list that make up a read.

use pz_plugin_abi::LogLevel;

use super::family::Family;
use super::follow_up::{self, MOST_PARENTS};
use super::parents::{Parents, Step};
use super::{GraphOrder, GraphSlots};
use crate::decode::Page;
use crate::error::{Fault, Result};
use crate::github::Answer;
use crate::scan::Scan;
use crate::scan::position::Bookmark;
use crate::scan::rest::OLD_COMMITS_IN_A_ROW;
use crate::time::Time;

const OLDEST_FIRST: &str = "orderBy:{field:CREATED_AT,direction:ASC}";
const NEWEST_FIRST: &str = "orderBy:{field:CREATED_AT,direction:DESC}";
const LAST_UPDATED_FIRST: &str = "orderBy:{field:UPDATED_AT,direction:DESC}";
const OPEN: &str = "orderBy:{field:CREATED_AT,direction:ASC} states:[OPEN]";

/// Parents wait this many pages at most for others to share a follow-up with. Until then they
/// take memory, and a feed's position cannot pass them.
const MOST_POOLED_PAGES: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Everything,
    /// Down to the floor, keeping a feed's position.
    Sweep,
    Refresh,
}

pub(in crate::scan) async fn read(scan: &mut Scan<'_>, slots: GraphSlots) -> Result<()> {
    let walk = |scan: &Scan<'_>, order, is_sweep| Parents::new(scan, slots, order, is_sweep);
    let order = match slots.graph.order {
        GraphOrder::Either if scan.may_sweep_by_update() => LAST_UPDATED_FIRST,
        GraphOrder::Lookback(_) => NEWEST_FIRST,
        GraphOrder::Newest(_) | GraphOrder::History(_) => "",
        GraphOrder::Either => {
            return Pass::new(slots, Purpose::Everything)
                .run(walk(scan, OLDEST_FIRST, false), scan)
                .await;
        }
        GraphOrder::Fixed => {
            return Pass::new(slots, Purpose::Everything).run(walk(scan, "", false), scan).await;
        }
    };
    for begun in scan.sweeps().await? {
        let pass = Pass { unfinished: scan.begin_sweep(), ..Pass::new(slots, Purpose::Sweep) };
        // History is not sorted by time, but what a cursor's commit reaches never changes.
        let is_sorted = !pass.is_of_history();
        let (edge, cursor) = begun.map_or((None, None), |it| (Some(it.edge), it.cursor));
        let parents = walk(scan, order, is_sorted).resume(edge.filter(|_| is_sorted), cursor);
        pass.run(parents, scan).await?;
    }
    if scan.job.refresh_open {
        scan.begin_refresh();
        let parents = walk(scan, OPEN, false).resume(None, scan.position.refresh.clone());
        Pass::new(slots, Purpose::Refresh).run(parents, scan).await?;
    }
    Ok(())
}

struct Pass {
    slots: GraphSlots,
    purpose: Purpose,
    /// Parents that need a follow-up, and for how many pages the first has waited.
    pool: Vec<Family>,
    pooled_pages: u32,
    unfinished: Option<Time>,
    /// In history: the date of the last commit, and how many up to it were too old.
    last_date: Option<Time>,
    old_in_a_row: usize,
}

impl Pass {
    fn new(slots: GraphSlots, purpose: Purpose) -> Self {
        Self {
            slots,
            purpose,
            pool: Vec::new(),
            pooled_pages: 0,
            unfinished: None,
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
        parents: &Parents,
        families: &[Family],
    ) -> (bool, Option<Bookmark>) {
        let bottom = scan.sweep_bottom();
        if !self.is_of_history() {
            return (parents.edge.is_some() && parents.edge <= bottom, parents.bookmark());
        }
        for date in families.iter().filter_map(|family| family.node().time(self.slots.sort)) {
            self.old_in_a_row = if Some(date) <= bottom { self.old_in_a_row + 1 } else { 0 };
            self.last_date = Some(date);
        }
        // A later run counts from its bookmark, so it must not start among the old commits.
        let begun = scan.position.sweep.as_ref().map(|sweep| sweep.bookmark.clone());
        let bookmark = match self.old_in_a_row {
            0 => {
                self.last_date.map(|edge| Bookmark { edge, offset: None, cursor: parents.cursor() })
            }
            _ => begun,
        };
        (self.old_in_a_row >= OLD_COMMITS_IN_A_ROW, bookmark)
    }

    async fn run(mut self, mut parents: Parents, scan: &mut Scan<'_>) -> Result<()> {
        loop {
            let Step { mut families, holder } = parents.next(scan).await?;
            if self.slots.graph.replaces_children() {
                families.retain(|family| scan.admit_parent(family.node(), self.slots.outer.id));
            }
            let (is_far_enough, bookmark) = self.progress(scan, &parents, &families);
            let is_last =
                parents.is_finished() || (self.purpose == Purpose::Sweep && is_far_enough);
            self.pool.extend(families.extract_if(.., |family| !family.is_complete()));
            self.pooled_pages = if self.pool.is_empty() { 0 } else { self.pooled_pages + 1 };
            let is_due = is_last
                || self.pool.len() >= MOST_PARENTS
                || self.pooled_pages >= MOST_POOLED_PAGES
                || scan.reading.is_spent();
            if is_due && !self.pool.is_empty() {
                self.follow(scan, &families);
                self.deliver(scan, &families, None).await?;
                families = std::mem::take(&mut self.pool);
                follow_up::complete(scan, self.slots, &mut families).await?;
                self.pooled_pages = 0;
            }
            self.follow(scan, &families);
            match self.purpose {
                _ if !self.pool.is_empty() => {}
                Purpose::Sweep => scan.mark_sweep(bookmark, self.unfinished, is_last),
                Purpose::Refresh => scan.position.refresh = parents.cursor().filter(|_| !is_last),
                Purpose::Everything => {}
            }
            self.deliver(scan, &families, holder.as_ref()).await?;
            if is_last {
                return Ok(());
            }
        }
    }

    /// Notes the oldest parent that may gain children later.
    fn follow(&mut self, scan: &Scan<'_>, families: &[Family]) {
        if !scan.job.list.method.looks_back() {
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

    async fn deliver(
        &self,
        scan: &mut Scan<'_>,
        families: &[Family],
        holder: Option<&Page>,
    ) -> Result<()> {
        let Some(children) = self.slots.graph.children else {
            let holder = holder.and_then(|page| page.rows().next()).unwrap_or_default();
            let rows = families.iter().map(|family| family.node().under(holder, 0));
            return scan.deliver_rows(rows.collect(), Vec::new()).await;
        };
        let number = |family: &Family| family.node().integer(scan.job.slots.parent_number?);
        for family in families.iter().filter(|_| children.is_capped || children.is_reordered) {
            let count = self.slots.count.and_then(|slot| family.node().integer(slot));
            let missing = family.missing(count.and_then(|it| it.try_into().ok()));
            let missing = missing.filter(|count| *count > 0).map(|count| count.to_string());
            // Of a huge diff, GitHub gives no list and a count of zero.
            if let Some(missing) = missing.or(family.has_gap().then(|| "some".to_owned())) {
                let parent = number(family).map(|number| format!("number {number}").into());
                let (field, parent) = (children.field, parent.or(family.id()).unwrap_or_default());
                let message =
                    format_args!("GitHub does not list {missing} of the {field} of {parent}");
                scan.log(LogLevel::Warning, message);
            }
        }
        if families.iter().any(Family::has_gap) {
            scan.warn_once(
                "gap",
                format_args!("GitHub sent null for some `{}`; they are left out", children.field),
            );
        }
        // A host would drop its stored copy of a child that is missing here.
        let completed = families.iter().filter(|it| !it.has_gap()).filter_map(number).collect();
        let rows = families.iter().flat_map(|family| family.rows(self.slots.graph.middle()));
        scan.deliver_rows(rows.collect(), completed).await
    }
}

impl Scan<'_> {
    /// Values that an error made null, in rows that are otherwise there.
    pub(in crate::scan) fn warn_of_problems(&self, answer: &Answer<'_>) {
        if let Some(problem) =
            answer.problems.iter().find(|problem| problem.fault() == Fault::Forbidden)
        {
            let field = problem.path.iter().flatten().filter_map(|step| step.as_str()).next_back();
            let (field, message) = (field.unwrap_or_default(), &problem.message);
            self.warn_once(
                "forbidden",
                format_args!("values from '{field}' are null where GitHub says: {message}"),
            );
        }
    }
}
