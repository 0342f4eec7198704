//! Lists that filter with `since`, oldest update first. A row that changes only moves forward, so
//! a walk to the end meets it.

use pz_plugin_abi::ErrorCode;

use super::newest_first::{BY_UPDATE, Head, head};
use super::pager::Pager;
use super::walk::{Order, Walk};
use crate::error::{Error, Result};
use crate::scan::Scan;
use crate::time::{SECOND, Time};

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    let mut etag = None;
    if scan.job.is_feed() {
        match head(scan, &mut scan.pager(&BY_UPDATE)).await {
            Ok(None) => return Ok(()),
            Ok(Some(Head { fetched, settled_etag })) => {
                Order::Descending.check(scan, &fetched.page)?;
                etag = settled_etag;
                let oldest =
                    fetched.page.rows().rev().find_map(|row| row.time(scan.job.slots.sort));
                if fetched.next.is_none() || oldest.is_some_and(|time| Some(time) <= scan.floor()) {
                    finish(scan, etag);
                    return scan.deliver(&fetched.page).await;
                }
            }
            // This page only saves requests, and on a large list GitHub can fail to produce it.
            Err(error) if is_overloaded(&error) => scan.identify().await?,
            Err(error) => return Err(error),
        }
    }
    let mut reached = scan.useful_floor();
    match forward(scan, &mut reached).await {
        Err(error) if is_overloaded(&error) && !scan.session.terms.max_wait.is_zero() => {
            scan.warn_once(
                "direction",
                format_args!("{error} at every page size; trying newest first"),
            );
            backward(scan, reached).await?;
            // What changed meanwhile has jumped to the front.
            forward(scan, &mut Some(scan.ceiling())).await?;
        }
        result => result?,
    }
    finish(scan, etag);
    scan.save().await
}

fn is_overloaded(error: &Error) -> bool {
    error.refusal().is_some() && error.code() == ErrorCode::Unavailable
}

fn finish(scan: &mut Scan<'_>, etag: Option<String>) {
    scan.position.advance_to(scan.ceiling());
    scan.position.etags = Vec::from_iter(etag);
}

fn pager_after(scan: &Scan<'_>, direction: &str, after: Option<Time>) -> Pager {
    let mut pager = scan.pager(&[("sort", "updated"), ("direction", direction)]);
    if let Some(after) = after {
        pager.set("since", &after.to_string());
    }
    pager
}

/// Reads the rows after `reached`, and keeps it at the time up to which all are read.
async fn forward(scan: &mut Scan<'_>, reached: &mut Option<Time>) -> Result<()> {
    let mut walk = Walk::new(pager_after(scan, "asc", *reached), Order::Ascending);
    while let Some(fetched) = walk.next(scan).await? {
        // The read can outlive a failure of this request, so the page must not count as read yet.
        scan.identify().await?;
        if let Some(edge) = walk.edge() {
            // The edge's own second may be half read.
            *reached = Some(edge - SECOND).max(*reached);
            scan.position.advance_to((edge - SECOND).min(scan.ceiling()));
        }
        scan.deliver(&fetched.page).await?;
        if let Some(bounds) = scan.job.own_bounds() {
            let last_wanted =
                bounds.until.map_or(scan.ceiling(), |until| until.min(scan.ceiling()));
            if walk.edge() > Some(last_wanted) {
                break;
            }
        }
    }
    Ok(())
}

async fn backward(scan: &mut Scan<'_>, reached: Option<Time>) -> Result<()> {
    let mut walk = Walk::new(pager_after(scan, "desc", reached), Order::Descending);
    while let Some(fetched) = walk.next(scan).await? {
        scan.deliver(&fetched.page).await?;
    }
    Ok(())
}
