//! The audit log: oldest first by GitHub's own cursor, so that a new entry moves no other.

use super::pager::At;
use crate::error::Result;
use crate::scan::Scan;
use crate::time::{SECOND, Time};

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    scan.look_up().await?;
    // Without a time, GitHub gives only the last three months.
    let phrase =
        format!("created:>={}", scan.lower_bound().unwrap_or(Time::EPOCH).max(Time::EPOCH));
    let mut pager = scan.pager(&[("order", "asc"), ("phrase", &phrase)]);
    let (mut next, mut newest, mut is_in_order) = (Some(At::Offset(0)), None, true);
    while let Some(at) = next {
        let fetched = scan.fetch(&mut pager, at).await?;
        for time in pager.items.times(&fetched.page) {
            is_in_order &= newest <= Some(time + SECOND);
            newest = newest.max(Some(time));
        }
        let is_past = newest.zip(scan.last_wanted()).is_some_and(|(it, last)| it > last + SECOND);
        next = fetched.next.filter(|_| !(is_past && is_in_order));
        let reached = match next {
            None => Some(scan.cutoff()),
            Some(_) => newest.filter(|_| is_in_order).map(|it| scan.cutoff().min(it - 2 * SECOND)),
        };
        reached.into_iter().for_each(|time| scan.checkpoint.advance_to(time));
        scan.deliver(&fetched.page).await?;
    }
    Ok(())
}
