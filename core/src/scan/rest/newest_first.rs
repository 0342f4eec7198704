//! Lists without a filter on update time: sweep from the newest row down to the lower bound.

use super::pager::{At, Fetched, Pager};
use super::walk::{Order, Walk};
use super::{children, log, one, workflows};
use crate::decode::{Page, Row};
use crate::error::{Cause, Result};
use crate::scan::checkpoint::ResumePoint;
use crate::scan::{Method, Scan};
use crate::time::Time;

pub(in crate::scan) const BY_UPDATE: [(&str, &str); 2] =
    [("sort", "updated"), ("direction", "desc")];
pub(super) const BY_CREATION: [(&str, &str); 2] = [("sort", "created"), ("direction", "asc")];

/// The first page of a list that has the newest update first.
pub(super) struct Head {
    pub(super) fetched: Fetched,
    /// Safe to keep once the scan has finished. Over a young row it would not be: an older change
    /// that GitHub lists late need not alter this page.
    pub(super) settled_etag: Option<String>,
}

/// None if nothing has changed since the feed's last run.
async fn head(scan: &mut Scan<'_>, pager: &mut Pager<'_>) -> Result<Option<Head>> {
    let etag = scan.checkpoint.etags.first();
    let Some(fetched) = scan.fetch_if_changed(pager, At::Offset(0), etag).await? else {
        return Ok(None);
    };
    scan.identify().await?;
    scan.checkpoint.etags.clear();
    let newest = fetched.page.rows().filter_map(|row| row.time(scan.plan.fields.sort)).max();
    let settled_etag = fetched.etag.clone().filter(|_| newest <= Some(scan.cutoff()));
    Ok(Some(Head { fetched, settled_etag }))
}

pub(super) async fn by_update(scan: &mut Scan<'_>) -> Result<()> {
    if !scan.is_incremental() {
        return last_page_first(scan, scan.pager(&BY_CREATION)).await;
    }
    sweeps(scan, Order::Descending).await
}

pub(super) async fn by_creation(scan: &mut Scan<'_>) -> Result<()> {
    scan.identify().await?;
    let workflows = workflows::choose(scan).await?;
    scan.narrow_to(workflows);
    one::retry_unreadable(scan, children::RUN).await?;
    sweeps(scan, Order::Creation).await
}

pub(super) async fn sweeps(scan: &mut Scan<'_>, order: Order) -> Result<()> {
    for begun in scan.sweeps().await? {
        let unfinished = scan.begin_sweep();
        let mut pager = scan.pager(if order == Order::Descending { &BY_UPDATE } else { &[] });
        if begun.is_none() {
            pager = pager.shared(scan, scan.plan.list.path);
        }
        let mut first = None;
        if begun.is_none() && scan.plan.is_feed() && order != Order::Creation {
            first = head(scan, &mut pager).await?;
            if first.is_none() {
                break;
            }
        }
        // No row is updated before it is created, so in both orders a window starts at its end.
        let until = scan.plan.own_bounds().and_then(|bounds| bounds.until);
        let start = begun
            .or(until.map(|boundary| ResumePoint { offset: Some(0), ..ResumePoint::at(boundary) }));
        let walk = start.into_iter().fold(Walk::new(pager, order), Walk::resume);
        match sweep(scan, walk, first, unfinished).await {
            Err(Cause::Capped(_)) if order == Order::Log => log::end_at_cap(scan).await?,
            result => result?,
        }
    }
    Ok(())
}

pub(super) async fn sweep(
    scan: &mut Scan<'_>,
    mut walk: Walk<'_>,
    first: Option<Head>,
    mut unfinished: Option<Time>,
) -> Result<()> {
    // Any row may have changed, however old it is.
    let bottom = scan.sweep_bottom().filter(|_| !scan.checkpoint.by_creation);
    let (start, items, mut settled_id) = (walk.boundary, walk.items(), None);
    let last_parent = scan.checkpoint.sweep.as_ref().and_then(|it| it.resume_point.last.clone());
    let (mut next, etag) = match first {
        Some(head) => (Some(walk.accept(scan, head.fetched, false).await?), head.settled_etag),
        None => (walk.next(scan).await?, None),
    };
    while let Some(fetched) = next {
        let page = &fetched.page;
        if scan.plan.list.source.looks_back() {
            unfinished = unfinished.into_iter().chain(oldest_unfinished(scan, page)).min();
        }
        if walk.has_passed_a_cap() {
            scan.warn_once("index", FILTERED_INDEX);
        }
        let key = |row: Row<'_>| Some(row.key(items.key).to_string());
        let done = last_parent.as_ref().and(page.rows().position(|row| key(row) == last_parent));
        let is_done = |index| {
            Some(index) <= done
                || (start.covers(page.row(index).time(items.sort)) && !walk.boundary.is_broken())
        };
        for parents in children::due(scan, page, is_done) {
            scan.stop_if_spent()?;
            let trees = children::fetch(scan, &parents).await?;
            let resume_point =
                walk.resume_point().zip(parents.last()).and_then(|(walked, parent)| {
                    let earlier =
                        scan.checkpoint.sweep.as_ref().map(|sweep| sweep.resume_point.boundary);
                    let boundary = parent.time(items.sort).into_iter().chain(earlier).min()?;
                    let index = page.rows().position(|row| key(row) == key(*parent))?;
                    let offset = walked.offset.map(|_| fetched.start + index);
                    Some(ResumePoint { offset, last: key(*parent), ..ResumePoint::at(boundary) })
                });
            scan.mark_sweep(resume_point, unfinished, false);
            children::deliver(scan, &parents, trees).await?;
        }
        let mut is_last = walk.is_finished() || walk.boundary.has_reached(bottom);
        if matches!(scan.plan.list.source.rest(), Some(Method::Log)) {
            is_last = log::is_last(scan, &mut walk, page, is_last);
            settled_id = settled_id.max(log::settled_id(scan, page));
        }
        let has_moved = walk.boundary.furthest() != start.furthest();
        scan.mark_sweep(walk.resume_point().filter(|_| has_moved), unfinished, is_last);
        if is_last {
            // A sweep that an earlier run began has not seen the newest rows.
            scan.checkpoint.settled_id = settled_id.filter(|_| start.furthest().is_none());
            // A first page that is out of order need not show a change.
            let is_telling = !walk.boundary.is_broken() || scan.checkpoint.settled_id.is_some();
            scan.checkpoint.etags = Vec::from_iter(etag.filter(|_| is_telling));
            return scan.deliver(page).await;
        }
        scan.deliver(page).await?;
        drop(fetched);
        next = walk.next(scan).await?;
    }
    Ok(())
}

const FILTERED_INDEX: &str = "the list is longer than GitHub pages; older rows come from its search \
    index, which can lag behind";

fn oldest_unfinished(scan: &Scan<'_>, page: &Page) -> Option<Time> {
    let may_change = page.rows().filter(|row| scan.may_change(*row) && !scan.is_excluded(*row));
    may_change.filter_map(|row| row.time(scan.plan.fields.sort)).min()
}

/// All rows in order of creation, from the last page down. An update moves nothing, a new row
/// lands at the end, and a deletion shifts rows towards the pages still to be read.
pub(super) async fn last_page_first(scan: &mut Scan<'_>, mut pager: Pager<'_>) -> Result<()> {
    let (mut at, mut covered_from) = (Some(At::Offset(0)), 0);
    while let Some(here) = at {
        let by_cursor = matches!(here, At::Cursor(_));
        let fetched = scan.fetch(&mut pager, here).await?;
        scan.deliver(&fetched.page).await?;
        covered_from = if by_cursor { 0 } else { fetched.start };
        at = match (fetched.next, fetched.last) {
            (Some(At::Offset(next)), Some(last)) => Some(At::Offset(last.max(next))),
            (next, _) => next,
        };
    }
    while covered_from > 0 {
        let fetched = scan.fetch(&mut pager, At::Offset(covered_from - 1)).await?;
        scan.deliver(&fetched.page).await?;
        covered_from = fetched.start;
    }
    Ok(())
}
