//! Lists to whose front rows are only added, and whose far end GitHub drops from sight.

use std::collections::HashSet;

use pz_plugin_abi::LogLevel;

use super::newest_first::sweeps;
use super::pager::At;
use super::walk::Order;
use crate::error::{Cause, Error, Result};
use crate::scan::Scan;

/// Pages in a row that may bring no new row.
const MOST_IDLE_PAGES: u32 = 100;

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    match sweeps(scan, Order::Descending).await {
        // GitHub promises no order, and an imported row keeps its date.
        Err(Error::OutOfOrder) => {
            scan.warn_once("order", "GitHub did not sort the list by time; reading all of it");
            scan.position.sweep = None;
            if every_page(scan).await? {
                return end_at_cap(scan).await;
            }
            scan.mark_sweep(None, None, true);
            scan.save().await
        }
        result => result,
    }
}

/// No read will ever get further, so failing would only stop the feed for good.
pub(super) async fn end_at_cap(scan: &mut Scan<'_>) -> Result<()> {
    let edge = scan.position.sweep.as_ref().map(|sweep| sweep.bookmark.edge);
    let missing = edge.map_or("older ones".to_owned(), |edge| format!("those before {edge}"));
    scan.log(
        LogLevel::Warning,
        format_args!("GitHub lists only the newest rows; {missing} are missing"),
    );
    scan.mark_sweep(None, None, true);
    scan.save().await
}

/// Accepts a page only if it has a row already seen. Returns whether the list ended at its cap.
async fn every_page(scan: &mut Scan<'_>) -> Result<bool> {
    let (mut pager, mut walked) = (scan.pager(&[]), HashSet::new());
    let (mut at, mut idle_pages) = (At::Offset(0), 0);
    while idle_pages < MOST_IDLE_PAGES {
        let by_cursor = matches!(at, At::Cursor(_));
        // What earlier pages of the sweep delivered is no progress that a later run could use.
        let fetched = match pager.fetch(scan.job, scan.session, at, None).await {
            Err(error) if error.is(&Cause::TooDeep) => return Ok(true),
            fetched => fetched?.ok_or_else(|| Error::UnexpectedJson("no body".to_owned()))?,
        };
        let keys: Vec<_> = fetched.page.rows().map(|row| row.key(&scan.job.slots.listed)).collect();
        idle_pages = if keys.iter().all(|key| walked.contains(key)) { idle_pages + 1 } else { 0 };
        if !(by_cursor || fetched.start == 0 || keys.iter().any(|key| walked.contains(key))) {
            at = At::Joining(fetched.start.saturating_sub(fetched.size));
            continue;
        }
        walked.extend(keys);
        scan.deliver(&fetched.page).await?;
        at = match fetched.next {
            None => return Ok(fetched.ends_at_one_of(scan.job.list.caps)),
            Some(At::Offset(next)) => At::Joining(next - 1),
            Some(next) => next,
        };
    }
    Err(Error::Unsettled)
}
