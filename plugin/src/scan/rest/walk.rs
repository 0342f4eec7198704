//! The joined walk over a sorted list.
//!
//! Page numbers are offsets into a live list: when a row that was read leaves, an unread one slides
//! onto a finished page. So a page is accepted only if it touches ground already covered. Rows that
//! do not change keep their order, and none can fall between two such pages.

use std::collections::HashSet;

use super::pager::{At, Fetched, Pager};
use crate::decode::{Key, Page};
use crate::error::{Cause, Error, Result};
use crate::scan::position::Bookmark;
use crate::scan::{Method, Scan};
use crate::time::{SECOND, Time};

/// Pages that may miss the edge, since the walk last moved, before it gives up.
const MOST_MISSES: u32 = 100;
/// Where a query with `created` ends, whatever count GitHub reports beyond it.
const FILTERED_CAP: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    /// Oldest update first. `since` narrows it.
    Ascending,
    /// Newest cursor first. Nothing narrows it.
    Descending,
    /// Newest creation first. `created` narrows it, through an index that can lag.
    Creation,
}

impl Order {
    fn is_before(self, time: Time, other: Time) -> bool {
        if self == Self::Ascending { time < other } else { time > other }
    }

    /// An early stop relies on the order, and GitHub ignores a `sort` that it does not know.
    pub(super) fn check(self, scan: &Scan<'_>, page: &Page) -> Result<()> {
        let times = page.rows().filter_map(|row| row.time(scan.job.slots.sort));
        let is_sorted = times.is_sorted_by(|earlier, later| !self.is_before(*later, *earlier));
        if is_sorted { Ok(()) } else { Err(Error::OutOfOrder) }
    }
}

#[derive(Debug)]
pub(super) struct Walk {
    pager: Pager,
    order: Order,
    next: Option<At>,
    /// Whether the next page must be shown to touch the edge.
    must_join: bool,
    /// The furthest sort value accepted, and the keys seen at it.
    edge: Option<Time>,
    at_edge: HashSet<Key>,
    /// The edge from which the present query starts.
    narrowed_at: Option<Time>,
    search: Search,
    offset: usize,
    /// The next page is asked for with a cursor from an earlier run, which can have expired.
    has_stored_cursor: bool,
}

/// What is known while the edge has slipped out of sight.
#[derive(Debug, Default)]
struct Search {
    /// An offset before the edge, and one beyond it.
    before: Option<usize>,
    beyond: Option<usize>,
    stride: usize,
    misses: u32,
}

impl Walk {
    pub(super) fn new(pager: Pager, order: Order) -> Self {
        let (at_edge, search) = Default::default();
        let next = Some(At::Offset(0));
        Self {
            pager,
            order,
            next,
            must_join: true,
            edge: None,
            at_edge,
            narrowed_at: None,
            search,
            offset: 0,
            has_stored_cursor: false,
        }
    }

    /// Treats all rows before the bookmark as read.
    pub(super) fn resume(mut self, bookmark: Bookmark) -> Self {
        self.edge = Some(bookmark.edge);
        self.has_stored_cursor = bookmark.cursor.is_some();
        match (bookmark.cursor, bookmark.offset) {
            (Some(cursor), _) => self.next = Some(self.pager.after(&cursor)),
            (None, Some(offset)) => self.next = Some(At::Joining(offset)),
            (None, None) => drop(self.narrow()),
        }
        self
    }

    pub(super) fn edge(&self) -> Option<Time> {
        self.edge
    }

    pub(super) fn is_finished(&self) -> bool {
        self.next.is_none()
    }

    /// Whether a narrowed query has given rows that the one before it did not reach.
    pub(super) fn has_passed_a_cap(&self) -> bool {
        self.is_narrowed() && self.narrowed_at != self.edge
    }

    fn is_narrowed(&self) -> bool {
        self.narrowed_at.is_some()
    }

    pub(super) fn bookmark(&self) -> Option<Bookmark> {
        let edge = self.edge?;
        if let Some(At::Cursor(url)) = &self.next {
            // Such a list may refuse a page number.
            let after = url.query_pairs().find(|(name, _)| name == "after");
            let cursor = after.filter(|_| !self.is_narrowed()).map(|(_, cursor)| cursor.into());
            return Some(Bookmark { edge, offset: Some(0), cursor });
        }
        // A later run has no keys to join on, so it must start before the edge's rows.
        let offset = self.offset.saturating_sub(self.at_edge.len());
        Some(Bookmark { edge, offset: (!self.is_narrowed()).then_some(offset), cursor: None })
    }

    /// The next accepted page, which may repeat rows.
    pub(super) async fn next(&mut self, scan: &Scan<'_>) -> Result<Option<Fetched>> {
        while let Some(at) = self.next.take() {
            let is_stored = std::mem::take(&mut self.has_stored_cursor);
            let fetched = match scan.fetch(&mut self.pager, at.clone()).await {
                Err(error) if is_stored && error.is(&Cause::Other) => {
                    self.next = Some(At::Offset(0));
                    continue;
                }
                Err(error) if error.is(&Cause::TooDeep) => {
                    match at {
                        // A leap can pass the cap although the edge lies before it.
                        At::Joining(leap) if leap > self.offset => self.step_back(leap)?,
                        _ => self.narrow().ok_or_else(|| self.capped())?,
                    }
                    continue;
                }
                fetched => fetched?,
            };
            if self.joins(scan, &fetched) {
                return self.accept(scan, fetched).await.map(Some);
            }
            self.step_back(fetched.start)?;
        }
        Ok(None)
    }

    fn step_back(&mut self, beyond: usize) -> Result<()> {
        self.miss(Error::Unsettled)?;
        self.next = Some(At::Joining(self.search.step_back(beyond, self.pager.size())));
        Ok(())
    }

    fn joins(&self, scan: &Scan<'_>, fetched: &Fetched) -> bool {
        let slots = &scan.job.slots;
        let Some(edge) = self.edge.filter(|_| self.must_join && fetched.start > 0) else {
            return true;
        };
        fetched.page.rows().any(|row| {
            row.time(slots.sort).is_some_and(|time| {
                self.order.is_before(time, edge)
                    || (time == edge && self.at_edge.contains(&row.key(&slots.listed)))
            })
        })
    }

    /// Takes a page that joins, such as a first page fetched elsewhere, and chooses the next.
    pub(super) async fn accept(&mut self, scan: &Scan<'_>, fetched: Fetched) -> Result<Fetched> {
        self.order.check(scan, &fetched.page)?;
        let (slots, mut has_reached_edge) = (&scan.job.slots, false);
        for row in fetched.page.rows() {
            let Some(time) = row.time(slots.sort) else { continue };
            if self.edge.is_none_or(|edge| self.order.is_before(edge, time)) {
                self.edge = Some(time);
                self.at_edge.clear();
            }
            if self.edge == Some(time) {
                has_reached_edge = true;
                if self.at_edge.insert(row.key(&slots.listed)) {
                    self.search = Search::default();
                }
            }
        }
        self.offset = fetched.end().saturating_sub(1);
        let ends_on_a_time =
            fetched.page.rows().next_back().is_some_and(|row| row.time(slots.sort).is_some());
        self.must_join = true;
        match fetched.next.clone() {
            None if self.is_cut_off(scan, &fetched).await? => {
                if self.narrow().is_none() {
                    // What lies beyond may only just have been added.
                    self.search.misses += MOST_MISSES / 3;
                    self.miss(self.capped())?;
                    self.next = Some(At::Joining(self.offset));
                }
            }
            None => {}
            Some(At::Offset(_)) if self.can_restart_cheaply(scan, &fetched) => drop(self.narrow()),
            Some(At::Offset(_)) if fetched.is_full() && ends_on_a_time => {
                let offset =
                    if has_reached_edge { self.offset } else { self.search.leap(&fetched) };
                self.next = Some(At::Joining(offset));
            }
            // A page that GitHub left short allows no join, but a new query needs none.
            Some(At::Offset(_)) if self.order == Order::Ascending && self.narrow().is_some() => {}
            // Nor does a cursor.
            next => (self.next, self.must_join) = (next, false),
        }
        Ok(fetched)
    }

    fn miss(&mut self, error: Error) -> Result<()> {
        self.search.misses += 1;
        if self.search.misses > MOST_MISSES { Err(error) } else { Ok(()) }
    }

    /// Whether a new query from the edge would repeat at most a tenth of a page, which is less than
    /// joining costs.
    fn can_restart_cheaply(&self, scan: &Scan<'_>, fetched: &Fetched) -> bool {
        let Some(edge) = self.edge.filter(|edge| self.narrowed_at != Some(*edge)) else {
            return false;
        };
        let times = fetched.page.rows().map(|row| row.time(scan.job.slots.sort));
        let repeats = times.filter(|time| time.is_none_or(|time| time >= edge - SECOND)).count();
        self.order == Order::Ascending && (1..=self.pager.size() / 10).contains(&repeats)
    }

    /// Starts a new query at the edge, unless the present one starts there.
    fn narrow(&mut self) -> Option<()> {
        let edge = self.edge.filter(|edge| self.narrowed_at != Some(*edge))?;
        match self.order {
            // GitHub documents `since` as exclusive, and treats it as inclusive.
            Order::Ascending => self.pager.set("since", &(edge - SECOND).to_string()),
            Order::Creation => self.pager.set("created", &format!("<={edge}")),
            Order::Descending => return None,
        }
        (self.narrowed_at, self.next, self.search) =
            (Some(edge), Some(At::Offset(0)), Search::default());
        Some(())
    }

    /// A cap can look like a last page. Caps have changed before, so any round length is checked.
    async fn is_cut_off(&self, scan: &Scan<'_>, last: &Fetched) -> Result<bool> {
        if self.order == Order::Creation && self.is_narrowed() && last.end() >= FILTERED_CAP {
            return Ok(true);
        }
        let caps = scan.job.list.caps;
        if caps.is_empty() || last.start == 0 || !(last.is_full() || last.end().is_multiple_of(10))
        {
            return Ok(false);
        }
        if last.ends_at_one_of(caps) {
            return Ok(true);
        }
        if matches!(scan.job.list.method, Method::Log) {
            // It has no other direction in which to look at its far end.
            return Ok(false);
        }
        if self.order == Order::Creation {
            // The count of a long list is not exact, and that of a narrowed one is.
            let is_off = |total| total > last.end() || (total < last.end() && !self.is_narrowed());
            return Ok(last.page.total.is_some_and(is_off));
        }
        let direction = if self.order == Order::Ascending { "desc" } else { "asc" };
        let far_end =
            scan.fetch(&mut self.pager.probe("direction", direction), At::Offset(0)).await?;
        let slots = &scan.job.slots;
        Ok(far_end.page.rows().any(|row| match row.time(slots.sort).zip(self.edge) {
            Some((time, edge)) if time == edge => !self.at_edge.contains(&row.key(&slots.listed)),
            times => times.is_some_and(|(time, edge)| self.order.is_before(edge, time)),
        }))
    }

    fn capped(&self) -> Error {
        Error::Capped(
            self.edge.map_or("early".to_owned(), |edge| format!("among the rows of {edge}")),
        )
    }
}

impl Search {
    /// From an offset beyond the edge.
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

    /// After a page that ends before the edge.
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
