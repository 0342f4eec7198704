//! The joined walk over a sorted list.
//!
//! Page numbers are offsets into a live list: when a row that was read leaves, an unread one slides
//! onto a finished page. So a page is accepted only if it touches ground already covered. Rows that
//! do not change keep their order, and none can fall between two such pages. If the list turns out
//! not to be sorted, the walk starts again and joins its pages by key alone.

use std::collections::HashMap;
use std::time::Duration;

use super::pager::{At, Fetched, Items, Pager};
use crate::decode::{Key, Row};
use crate::error::{Cause, RefusalKind, Result};
use crate::github::FEW_RETRIES;
use crate::scan::Scan;
use crate::scan::boundary::Boundary;
use crate::scan::checkpoint::ResumePoint;
use crate::time::{SECOND, Time};

/// Pages that may miss the boundary, since the walk last moved, before it gives up.
const MAX_MISSES: u32 = 100;
/// Where a query with `created` ends, whatever count GitHub reports beyond it.
const FILTERED_CAP: usize = 1000;
/// How far a query with `created` starts before the boundary, for a row just out of place.
const FILTER_MARGIN: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    /// Oldest update first. `since` narrows it.
    Ascending,
    /// Newest update first. Nothing narrows it.
    Descending,
    /// Newest creation first. Nothing narrows it, and it has no other direction.
    Log,
    /// Newest creation first. `created` narrows it, through an index that can lag.
    Creation,
}

#[derive(Debug)]
pub(super) struct Walk<'a> {
    pager: Pager<'a>,
    order: Order,
    next: Option<At>,
    /// Whether the next page must be shown to touch the boundary.
    must_join: bool,
    pub(super) boundary: Boundary,
    /// The rows that were read and that their time alone does not show to be, with that time.
    at_boundary: HashMap<Key, Option<Time>>,
    /// The key of the furthest row read, in an order in which rows never move.
    last: Option<String>,
    /// The time that the query began with, and the one from which the present query starts.
    since: Option<String>,
    narrowed_at: Option<Time>,
    /// How far the query before that one got.
    reached_before: Option<Time>,
    /// Of the last page: the time that comes first in the order.
    nearest: Option<Time>,
    search: Search,
    offset: usize,
    /// Where the last short page would have ended.
    short_end: usize,
    /// The next page is asked for with a cursor from an earlier run, which can have expired.
    has_stored_cursor: bool,
}

/// What is known while the boundary has slipped out of sight.
#[derive(Debug, Default)]
struct Search {
    /// An offset before the boundary, and one beyond it.
    before: Option<usize>,
    beyond: Option<usize>,
    stride: usize,
    misses: u32,
}

impl<'a> Walk<'a> {
    pub(super) fn new(pager: Pager<'a>, order: Order) -> Self {
        let boundary = match order {
            Order::Ascending | Order::Descending => Boundary::by_update(order == Order::Ascending),
            Order::Log | Order::Creation => Boundary::by_creation(false),
        };
        Self {
            since: pager.parameter("since"),
            pager,
            order,
            next: Some(At::Offset(0)),
            must_join: true,
            boundary,
            at_boundary: HashMap::new(),
            last: None,
            narrowed_at: None,
            reached_before: None,
            nearest: None,
            search: Search::default(),
            offset: 0,
            short_end: 0,
            has_stored_cursor: false,
        }
    }

    /// Treats all rows before the resume point as read.
    pub(super) fn resume(mut self, resume_point: ResumePoint) -> Self {
        self.boundary = self.boundary.resumed_at(Some(resume_point.boundary));
        (self.has_stored_cursor, self.last) = (resume_point.cursor.is_some(), resume_point.last);
        match (resume_point.cursor, resume_point.offset) {
            (Some(cursor), _) => self.next = Some(self.pager.after(&cursor)),
            (None, Some(offset)) => self.next = Some(At::Joining(offset)),
            (None, None) => drop(self.narrow()),
        }
        self
    }

    pub(super) fn items(&self) -> Items<'a> {
        self.pager.items
    }

    pub(super) fn is_finished(&self) -> bool {
        self.next.is_none()
    }

    /// Whether a narrowed query has given rows that the one before it did not reach.
    pub(super) fn has_passed_a_cap(&self) -> bool {
        self.is_narrowed() && self.boundary.furthest() != self.reached_before
    }

    fn is_narrowed(&self) -> bool {
        self.narrowed_at.is_some()
    }

    pub(super) fn resume_point(&self) -> Option<ResumePoint> {
        let resume_point =
            ResumePoint { last: self.last.clone(), ..ResumePoint::at(self.boundary.time()?) };
        if let Some(At::Cursor(url)) = &self.next {
            // Such a list may refuse a page number.
            let after = url.query_pairs().find(|(name, _)| name == "after");
            let cursor = after.filter(|_| !self.is_narrowed()).map(|(_, cursor)| cursor.into());
            return Some(ResumePoint { offset: Some(0), cursor, ..resume_point });
        }
        // A later run with no key to join on must start before the boundary's rows.
        let repeats = if self.last.is_some() { 0 } else { self.at_boundary.len() };
        let offset = self.offset.saturating_sub(repeats);
        Some(ResumePoint { offset: (!self.is_narrowed()).then_some(offset), ..resume_point })
    }

    /// The next accepted page, which may repeat rows.
    pub(super) async fn next(&mut self, scan: &Scan<'_>) -> Result<Option<Fetched>> {
        while let Some(at) = self.next.take() {
            let is_stored = std::mem::take(&mut self.has_stored_cursor);
            let by_cursor = matches!(at, At::Cursor(_));
            let fetched = match scan.fetch(&mut self.pager, at.clone()).await {
                Err(error) if is_stored && error.is(&RefusalKind::Other) => {
                    self.next = Some(At::Offset(0));
                    continue;
                }
                // Only a page number can get around a row that fails.
                Err(error)
                    if error.is(&RefusalKind::ServerError) && self.pager.leave_cursors(&at) =>
                {
                    if !scan.session.may_retry() {
                        return Err(error);
                    }
                    (self.next, self.must_join) = (Some(At::Joining(self.offset)), true);
                    self.narrow();
                    continue;
                }
                Err(error) if error.is(&RefusalKind::TooDeep) => {
                    match at {
                        // A leap can pass the cap although the boundary lies before it.
                        At::Joining(leap) if leap > self.offset => self.step_back(leap)?,
                        _ => self.pass_cap().ok_or_else(|| self.capped())?,
                    }
                    continue;
                }
                fetched => fetched?,
            };
            if by_cursor || self.joins(&fetched) {
                return self.accept(scan, fetched, by_cursor).await.map(Some);
            }
            self.step_back(fetched.start)?;
        }
        Ok(None)
    }

    fn step_back(&mut self, beyond: usize) -> Result<()> {
        self.miss(Cause::Unsettled)?;
        self.next = Some(At::Joining(self.search.step_back(beyond, self.pager.size())));
        Ok(())
    }

    fn joins(&self, fetched: &Fetched) -> bool {
        !self.must_join
            || fetched.start == 0
            || self.boundary.furthest().is_none()
            || fetched.page.rows().any(|row| self.has_read(row))
    }

    fn has_read(&self, row: Row<'_>) -> bool {
        let time = row.time(self.pager.items.sort);
        let key = row.key(self.pager.items.key);
        self.boundary.covers(time)
            || self.at_boundary.get(&key) == Some(&time)
            || self.last.as_ref().is_some_and(|last| *last == key.to_string())
    }

    /// Takes a page that joins, such as a first page fetched elsewhere, and chooses the next.
    pub(super) async fn accept(
        &mut self,
        scan: &Scan<'_>,
        fetched: Fetched,
        by_cursor: bool,
    ) -> Result<Fetched> {
        let (items, was_broken) = (self.pager.items, self.boundary.is_broken());
        let times = items.times(&fetched.page);
        self.boundary.observe(&times, by_cursor);
        let times = times.into_iter();
        self.nearest = if self.order == Order::Ascending { times.min() } else { times.max() };
        if self.boundary.is_broken() && !was_broken {
            self.distrust_order(scan);
            if fetched.start > 0 || self.pager.parameter("since") != self.since {
                self.restart();
                return Ok(fetched);
            }
        }
        let (boundary, mut has_reached_boundary) = (self.boundary, false);
        self.at_boundary.retain(|_, time| !boundary.covers(*time));
        for row in fetched.page.rows().filter(|row| !boundary.covers(row.time(items.sort))) {
            has_reached_boundary = true;
            let time = row.time(items.sort);
            if self.at_boundary.insert(row.key(items.key), time) != Some(time) {
                self.search = Search::default();
            }
        }
        if matches!(self.order, Order::Log | Order::Creation) && has_reached_boundary {
            self.last = fetched.page.rows().next_back().map(|row| row.key(items.key).to_string());
        }
        self.offset = fetched.end().saturating_sub(1);
        (self.next, self.must_join) = (None, true);
        match fetched.next.clone() {
            None if self.is_cut_off(scan, &fetched).await? => {
                if self.pass_cap().is_none() {
                    // What lies beyond may only just have been added.
                    self.search.misses += MAX_MISSES / 3;
                    self.miss(self.capped())?;
                    self.next = Some(At::Joining(self.offset));
                }
            }
            None => {}
            Some(At::Offset(_))
                if self.can_restart_cheaply(&fetched) && self.narrow().is_some() => {}
            Some(At::Offset(_)) if fetched.is_full() => {
                let offset =
                    if has_reached_boundary { self.offset } else { self.search.leap(&fetched) };
                self.next = Some(At::Joining(offset));
            }
            // In a page that GitHub left short no row has a sure offset. A new query needs none.
            Some(At::Offset(_)) if self.can_leave_short_page() && self.narrow().is_some() => {}
            Some(At::Offset(end)) if end > self.short_end && self.can_join_short(&fetched) => {
                (self.next, self.short_end) = (Some(At::Joining(self.offset)), end);
            }
            // A cursor needs no join, and a short page that joining does not get past allows none.
            next => (self.next, self.must_join) = (next, false),
        }
        Ok(fetched)
    }

    fn can_join_short(&self, fetched: &Fetched) -> bool {
        fetched.page.len() > 0 && self.pager.unreadable.is_empty()
    }

    /// A new query would meet a bad row again.
    fn can_leave_short_page(&self) -> bool {
        self.order == Order::Ascending && self.pager.unreadable.is_empty()
    }

    /// No time says any more what has been read, so the walk can neither stop nor be resumed.
    pub(super) fn distrust_order(&mut self, scan: &Scan<'_>) {
        scan.warn_once("order", "GitHub did not sort the list as asked; reading all of it");
        scan.must_finish();
        self.boundary.distrust();
    }

    fn restart(&mut self) {
        self.pager.set("since", self.since.as_deref());
        self.pager.set("created", None);
        (self.at_boundary, self.last) = Default::default();
        (self.narrowed_at, self.next, self.search) = (None, Some(At::Offset(0)), Search::default());
    }

    fn miss(&mut self, error: Cause) -> Result<()> {
        self.search.misses += 1;
        if self.search.misses > MAX_MISSES { Err(error) } else { Ok(()) }
    }

    /// Whether a new query from the boundary would repeat at most a tenth of a page, which is less than
    /// joining costs.
    fn can_restart_cheaply(&self, fetched: &Fetched) -> bool {
        let Some(boundary) = self.boundary.time().filter(|_| self.can_leave_short_page()) else {
            return false;
        };
        let times = fetched.page.rows().map(|row| row.time(self.pager.items.sort));
        let repeats =
            times.filter(|time| time.is_none_or(|time| time >= boundary - SECOND)).count();
        (1..=self.pager.size() / 10).contains(&repeats)
    }

    /// Starts a new query at the boundary, unless the present one starts there.
    fn narrow(&mut self) -> Option<()> {
        let boundary = self.boundary.time()?;
        self.narrow_to(if self.order == Order::Creation {
            boundary + FILTER_MARGIN
        } else {
            boundary
        })
    }

    /// At a cap, a query that starts further on is better than none.
    fn pass_cap(&mut self) -> Option<()> {
        let last_resorts = match self.boundary.time() {
            None => [self.nearest, None],
            boundary => [boundary, self.boundary.furthest()],
        };
        self.narrow().or_else(|| last_resorts.into_iter().find_map(|time| self.narrow_to(time?)))
    }

    fn narrow_to(&mut self, time: Time) -> Option<()> {
        match self.order {
            _ if self.narrowed_at.is_some_and(|it| self.boundary.lead(time, it).is_zero()) => {
                return None;
            }
            // GitHub documents `since` as exclusive, and treats it as inclusive.
            Order::Ascending => self.pager.set("since", &*(time - SECOND).to_string()),
            Order::Creation => self.pager.set("created", &*format!("<={time}")),
            Order::Descending | Order::Log => return None,
        }
        (self.reached_before, self.short_end) = (self.boundary.furthest(), 0);
        (self.narrowed_at, self.next, self.search) =
            (Some(time), Some(At::Offset(0)), Search::default());
        Some(())
    }

    /// A cap can look like a last page. Caps have changed before, so any round length is checked.
    async fn is_cut_off(&self, scan: &Scan<'_>, last: &Fetched) -> Result<bool> {
        if self.order == Order::Creation && self.is_narrowed() && last.end() >= FILTERED_CAP {
            return Ok(true);
        }
        let caps = self.pager.items.caps;
        if caps.is_empty() || last.start == 0 || !(last.is_full() || last.end().is_multiple_of(10))
        {
            return Ok(false);
        }
        match self.order {
            _ if last.ends_at_one_of(caps) => Ok(true),
            Order::Log => Ok(false),
            // The count of a long list is not exact, and that of a narrowed one is.
            Order::Creation => Ok(last.page.total.is_some_and(|total| {
                total > last.end() || (total < last.end() && !self.is_narrowed())
            })),
            Order::Ascending | Order::Descending => self.has_unread_end(scan, last).await,
        }
    }

    /// Looks at the list from its other end. GitHub can fail that direction for good, and then only
    /// a refusal of the next page shows a cap.
    async fn has_unread_end(&self, scan: &Scan<'_>, last: &Fetched) -> Result<bool> {
        let mut reversed = self.pager.single().retrying(FEW_RETRIES);
        reversed.set("direction", if self.order == Order::Ascending { "desc" } else { "asc" });
        for _ in 0..2 {
            match scan.try_fetch(&mut reversed, At::Offset(0), None).await {
                Err(error) if error.is_server_failure() && scan.session.may_retry() => {}
                far_end => {
                    return Ok(
                        far_end?.is_some_and(|it| !it.page.rows().all(|it| self.has_read(it)))
                    );
                }
            }
            match scan.try_fetch(&mut self.pager.single(), At::Offset(last.end()), None).await {
                Err(error) if error.is(&RefusalKind::TooDeep) => return Ok(true),
                beyond => drop(beyond?),
            }
        }
        Ok(false)
    }

    fn capped(&self) -> Cause {
        let place =
            self.boundary.furthest().map(|boundary| format!("among the rows of {boundary}"));
        Cause::Capped(place.unwrap_or("early".to_owned()))
    }
}

impl Search {
    /// From an offset beyond the boundary.
    fn step_back(&mut self, beyond: usize, page_size: usize) -> usize {
        self.beyond = Some(beyond);
        match self.before.filter(|before| *before < beyond) {
            Some(before) => before.midpoint(beyond),
            None => {
                self.stride = (self.stride * 2).max(page_size / 2).max(1);
                beyond.saturating_sub(self.stride)
            }
        }
    }

    /// After a page that ends before the boundary.
    fn leap(&mut self, page: &Fetched) -> usize {
        let last = page.end() - 1;
        let is_first = self.before.replace(last).is_none();
        match self.beyond.filter(|beyond| *beyond > last) {
            Some(beyond) => last.midpoint(beyond),
            None => {
                self.stride =
                    if is_first { 0 } else { (self.stride * 2).clamp(page.size, 1 << 20) };
                last + self.stride
            }
        }
    }
}
