//! Lists to whose front rows are only added, and whose far end GitHub drops from sight.

use super::newest_first::sweeps;
use super::walk::{Order, Walk};
use crate::decode::{Page, Row};
use crate::error::Result;
use crate::scan::Scan;

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    sweeps(scan, Order::Log).await
}

/// Whether a sweep ends with this page, if `by_time` says whether its times would end it. An
/// imported row keeps its date, so the ids of a feed's last run have the last word.
pub(super) fn is_last(scan: &Scan<'_>, walk: &mut Walk<'_>, page: &Page, by_time: bool) -> bool {
    let last = page.rows().next_back();
    let is_news = last.and_then(|row| Some(id(scan, row)? > scan.checkpoint.settled_id?));
    if by_time && !walk.is_finished() && is_news == Some(true) {
        walk.distrust_order(scan);
    }
    if !walk.boundary.is_broken() || walk.is_finished() {
        return by_time;
    }
    is_news == Some(false)
        && last.and_then(|row| row.time(scan.plan.fields.sort)) <= scan.lower_bound()
}

/// No read will ever get further, so failing would only stop the feed for good.
pub(super) async fn end_at_cap(scan: &mut Scan<'_>) -> Result<()> {
    let boundary = scan.checkpoint.sweep.as_ref().map(|sweep| sweep.resume_point.boundary);
    let missing =
        boundary.map_or("older ones".to_owned(), |boundary| format!("those before {boundary}"));
    scan.warn_of_gap(format_args!("GitHub lists only the newest rows; {missing} are missing"));
    scan.checkpoint.settled_id = None;
    scan.mark_sweep(None, None, true);
    scan.save().await
}

fn id(scan: &Scan<'_>, row: Row<'_>) -> Option<i64> {
    row.integer(*scan.plan.fields.listed.first()?)
}

/// The highest id among the page's rows that have settled.
pub(super) fn settled_id(scan: &Scan<'_>, page: &Page) -> Option<i64> {
    let settled = page.rows().filter(|row| row.time(scan.plan.fields.sort) <= Some(scan.cutoff()));
    settled.filter_map(|row| id(scan, row)).max()
}
