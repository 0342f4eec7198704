//! The passes over a GraphQL list that make up a read.

use pz_plugin_abi::LogLevel;

use super::children::{self, Family, MOST_PARENTS};
use super::parents::{Parents, Step};
use super::{GraphOrder, GraphSlots};
use crate::decode::Page;
use crate::error::{Fault, Result};
use crate::github::Answer;
use crate::scan::Scan;
use crate::scan::position::Sweep;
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
        GraphOrder::Either => {
            return Pass::new(slots, Purpose::Everything)
                .run(walk(scan, OLDEST_FIRST, false), scan)
                .await;
        }
        GraphOrder::Fixed => {
            return Pass::new(slots, Purpose::Everything).run(walk(scan, "", false), scan).await;
        }
    };
    if scan.position.sweep.is_some() {
        scan.identify().await?;
    }
    if let Some(Sweep { bookmark, .. }) = scan.position.sweep.clone() {
        let parents = walk(scan, order, true).resume(Some(bookmark.edge), bookmark.cursor);
        Pass::new(slots, Purpose::Sweep).run(parents, scan).await?;
        // What changed since that sweep began is still to be read.
        scan.start_from(scan.position.clone());
    }
    Pass::new(slots, Purpose::Sweep).run(walk(scan, order, true), scan).await?;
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
}

impl Pass {
    fn new(slots: GraphSlots, purpose: Purpose) -> Self {
        Self { slots, purpose, pool: Vec::new(), pooled_pages: 0, unfinished: None }
    }

    async fn run(mut self, mut parents: Parents, scan: &mut Scan<'_>) -> Result<()> {
        self.unfinished = scan.position.sweep.as_ref().and_then(|sweep| sweep.unfinished);
        loop {
            let Step { mut families, holder } = parents.next(scan).await?;
            if self.slots.graph.replaces_children() {
                families.retain(|family| scan.admit_parent(family.parent(), self.slots.outer.id));
            }
            let is_last = parents.is_finished()
                || (self.purpose == Purpose::Sweep
                    && parents.edge.is_some()
                    && parents.edge <= scan.sweep_bottom());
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
                children::complete(scan, self.slots, &mut families).await?;
                self.pooled_pages = 0;
            }
            self.follow(scan, &families);
            match self.purpose {
                _ if !self.pool.is_empty() => {}
                Purpose::Sweep => scan.mark_sweep(parents.bookmark(), self.unfinished, is_last),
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
        let may_change = families.iter().filter(|family| {
            let newest = family
                .children()
                .max_by_key(|child| (child.time(scan.job.slots.cursor), scan.may_change(*child)));
            matches!(self.slots.graph.order, GraphOrder::Lookback(_))
                && newest.is_none_or(|child| scan.may_change(child))
        });
        let created = may_change.filter_map(|family| family.parent().time(self.slots.sort));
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
            let rows = families.iter().map(|family| family.parent().under(holder, 0));
            return scan.deliver_rows(rows.collect(), Vec::new()).await;
        };
        let number = |family: &Family| family.parent().integer(scan.job.slots.parent_number?);
        for family in families.iter().filter(|_| children.is_capped) {
            if let Some((missing @ 1.., number)) = family.missing().zip(number(family)) {
                let message = format_args!(
                    "GitHub does not list {missing} of the {} of number {number}",
                    children.field
                );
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
        scan.deliver_rows(families.iter().flat_map(Family::children).collect(), completed).await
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
