//! Lists without a filter on update time: sweep from the newest row down to the floor.

use super::pager::{At, Fetched, Pager};
use super::walk::{Order, Walk};
use super::{children, log, workflows};
use crate::decode::Page;
use crate::error::{Error, Result};
use crate::scan::position::Bookmark;
use crate::scan::{Method, Scan};
use crate::time::Time;

pub(super) const BY_UPDATE: [(&str, &str); 2] = [("sort", "updated"), ("direction", "desc")];
pub(super) const BY_CREATION: [(&str, &str); 2] = [("sort", "created"), ("direction", "asc")];

/// The first page of a list that has the newest update first.
pub(super) struct Head {
    pub(super) fetched: Fetched,
    /// Safe to keep once the scan has finished. Over a young row it would not be: an older change
    /// that GitHub lists late need not alter this page.
    pub(super) settled_etag: Option<String>,
}

/// None if nothing has changed since the feed's last run.
pub(super) async fn head(scan: &mut Scan<'_>, pager: &mut Pager) -> Result<Option<Head>> {
    let etag = scan.position.etags.first();
    let Some(fetched) = scan.fetch_if_changed(pager, At::Offset(0), etag).await? else {
        return Ok(None);
    };
    scan.identify().await?;
    scan.position.etags.clear();
    let newest = fetched.page.rows().filter_map(|row| row.time(scan.job.slots.sort)).max();
    let settled_etag = fetched.etag.clone().filter(|_| newest <= Some(scan.ceiling()));
    Ok(Some(Head { fetched, settled_etag }))
}

pub(super) async fn by_update(scan: &mut Scan<'_>) -> Result<()> {
    if !scan.may_sweep_by_update() {
        return last_page_first(scan, scan.pager(&BY_CREATION)).await;
    }
    match sweeps(scan, Order::Descending).await {
        Err(Error::OutOfOrder) => {
            scan.warn_once("order", "GitHub did not sort the list by update; reading all of it");
            last_page_first(scan, scan.pager(&BY_CREATION)).await?;
            scan.position.sweep = None;
            scan.position.advance_to(scan.ceiling());
            scan.save().await
        }
        result => result,
    }
}

pub(super) async fn by_creation(scan: &mut Scan<'_>) -> Result<()> {
    scan.identify().await?;
    let workflows = workflows::choose(scan).await?;
    scan.narrow_to(workflows);
    sweeps(scan, Order::Creation).await
}

pub(super) async fn sweeps(scan: &mut Scan<'_>, order: Order) -> Result<()> {
    let is_by_update = matches!(scan.job.list.method, Method::NewestFirst);
    for begun in scan.sweeps().await? {
        let unfinished = scan.begin_sweep();
        let mut pager = scan.pager(if is_by_update { &BY_UPDATE } else { &[] });
        let mut first = None;
        if begun.is_none() && scan.job.is_feed() && order == Order::Descending {
            first = head(scan, &mut pager).await?;
            if first.is_none() {
                break;
            }
        }
        // No row is updated before it is created, so in both orders a window starts at its end.
        let until = scan.job.own_bounds().and_then(|bounds| bounds.until);
        let start = begun.or(until.map(|edge| Bookmark { edge, offset: Some(0), cursor: None }));
        let walk = start.into_iter().fold(Walk::new(pager, order), Walk::resume);
        match sweep(scan, walk, first, unfinished).await {
            Err(Error::Capped(_)) if matches!(scan.job.list.method, Method::Log) => {
                log::end_at_cap(scan).await?;
            }
            result => result?,
        }
    }
    Ok(())
}

async fn sweep(
    scan: &mut Scan<'_>,
    mut walk: Walk,
    first: Option<Head>,
    mut unfinished: Option<Time>,
) -> Result<()> {
    let (bottom, resumed_at, mut settled_id) = (scan.sweep_bottom(), walk.edge(), None);
    let (mut next, etag) = match first {
        Some(head) => (Some(walk.accept(scan, head.fetched).await?), head.settled_etag),
        None => (walk.next(scan).await?, None),
    };
    while let Some(fetched) = next {
        if scan.job.list.method.looks_back() {
            unfinished = unfinished.into_iter().chain(oldest_unfinished(scan, &fetched.page)).min();
        }
        if walk.has_passed_a_cap() {
            scan.warn_once("index", FILTERED_INDEX);
        }
        let offset = walk.bookmark().and_then(|bookmark| bookmark.offset).map(|_| fetched.start);
        for parents in children::due(scan, &fetched.page, resumed_at) {
            let families = children::fetch(scan, &parents).await?;
            let edge = parents.iter().rev().find_map(|parent| parent.time(scan.job.slots.sort));
            if let Some(edge) = edge {
                scan.mark_sweep(Some(Bookmark { edge, offset, cursor: None }), unfinished, false);
            }
            children::deliver(scan, &parents, &families).await?;
        }
        let is_last = walk.is_finished() || walk.edge().is_some_and(|edge| Some(edge) <= bottom);
        if matches!(scan.job.list.method, Method::Log) {
            if is_last
                && !walk.is_finished()
                && log::ends_with_news(scan, &fetched.page) == Some(true)
            {
                return Err(Error::OutOfOrder);
            }
            settled_id = settled_id.max(log::settled_id(scan, &fetched.page));
        }
        scan.mark_sweep(walk.bookmark(), unfinished, is_last);
        if is_last {
            // A sweep that an earlier run began has not seen the newest rows.
            scan.position.settled_id = settled_id.filter(|_| resumed_at.is_none());
            scan.position.etags = Vec::from_iter(etag);
            return scan.deliver(&fetched.page).await;
        }
        scan.deliver(&fetched.page).await?;
        drop(fetched);
        next = walk.next(scan).await?;
    }
    Ok(())
}

const FILTERED_INDEX: &str = "the list is longer than GitHub pages; older rows come from its search \
    index, which can lag behind";

fn oldest_unfinished(scan: &Scan<'_>, page: &Page) -> Option<Time> {
    let may_change = page.rows().filter(|row| scan.may_change(*row) && !scan.is_foreign(*row));
    may_change.filter_map(|row| row.time(scan.job.slots.sort)).min()
}

/// All rows in order of creation, from the last page down. An update moves nothing, a new row
/// lands at the end, and a deletion shifts rows towards the pages still to be read.
pub(super) async fn last_page_first(scan: &mut Scan<'_>, mut pager: Pager) -> Result<()> {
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
