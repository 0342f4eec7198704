//! Lists to whose front rows are only added, and whose far end GitHub drops from sight.

use std::collections::HashSet;

use pz_plugin_abi::LogLevel;

use super::newest_first::sweeps;
use super::pager::At;
use super::walk::Order;
use crate::decode::{Page, Row};
use crate::error::{Cause, Error, Result};
use crate::scan::Scan;

/// Pages in a row that may bring no new row.
const MOST_IDLE_PAGES: u32 = 100;

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    match sweeps(scan, Order::Descending).await {
        // GitHub promises no order, and an imported row keeps its date.
        Err(Error::OutOfOrder) => {
            scan.warn_once("order", "GitHub did not sort the list by time; going by its ids");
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
    scan.position.settled_id = None;
    scan.mark_sweep(None, None, true);
    scan.save().await
}

fn id(scan: &Scan<'_>, row: Row<'_>) -> Option<i64> {
    row.integer(*scan.job.slots.listed.first()?)
}

/// The highest id among the page's rows that have settled.
pub(super) fn settled_id(scan: &Scan<'_>, page: &Page) -> Option<i64> {
    let settled = page.rows().filter(|row| row.time(scan.job.slots.sort) <= Some(scan.ceiling()));
    settled.filter_map(|row| id(scan, row)).max()
}

/// Whether the page's last row came after the feed's last run, whatever date it has. New rows can
/// then lie behind it. None without such a run.
pub(super) fn ends_with_news(scan: &Scan<'_>, page: &Page) -> Option<bool> {
    Some(id(scan, page.rows().next_back()?)? > scan.position.settled_id?)
}

/// Accepts a page only if it has a row already seen. Returns whether the list ended at its cap.
async fn every_page(scan: &mut Scan<'_>) -> Result<bool> {
    let (mut pager, mut walked) = (scan.pager(&[]), HashSet::new());
    let (mut at, mut idle_pages, mut settled) = (At::Offset(0), 0, None);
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
        settled = settled.max(settled_id(scan, &fetched.page));
        let edge = fetched.page.rows().next_back().and_then(|row| row.time(scan.job.slots.sort));
        let is_far_enough =
            edge <= scan.floor() && ends_with_news(scan, &fetched.page) == Some(false);
        at = match fetched.next {
            Some(At::Offset(next)) if !is_far_enough => At::Joining(next - 1),
            Some(next) if !is_far_enough => next,
            _ => {
                scan.position.settled_id = settled;
                return Ok(!is_far_enough && fetched.ends_at_one_of(scan.job.list.caps));
            }
        };
    }
    Err(Error::Unsettled)
}
