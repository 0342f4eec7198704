//! Which issues, pull requests or discussions have changed.
//!
//! Their order by update does not hold: an old one can get a new time and keep its place. REST's
//! list of issues has the pull requests too, and filters by the real time. Where that list is
//! closed, and for discussions, the times of all items are listed instead.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use crate::ErrorKind;

use super::rest::{self, Since};
use super::{Feature, Scan};
use crate::decode::{FieldIndex, Page, Projection, Row};
use crate::error::Result;
use crate::time::{SECOND, Time};

/// What is read of an entry of the list of issues, or of comments.
pub(super) struct Entry {
    pub(super) projection: Projection,
    pub(super) id: [FieldIndex; 1],
    pub(super) updated_at: FieldIndex,
    number: FieldIndex,
    pull_request: FieldIndex,
}

static ENTRY: LazyLock<Entry> = LazyLock::new(Entry::new);

impl Entry {
    pub(super) fn new() -> Self {
        let mut projection = Projection::default();
        let [id, updated_at, number, pull_request] =
            ["id", "updated_at", "number", "pull_request"].map(|field| projection.field([field]));
        Self { projection, id: [id], updated_at, number, pull_request }
    }
}

/// An item's update time and number.
pub(super) type Change = (Time, i64);

/// The items that changed after the scan's lower bound, oldest change first.
pub(super) struct Changed<'a> {
    /// None if the queue was filled in another way.
    list: Option<Since<'a>>,
    lower_bound: Option<Time>,
    queue: BTreeSet<Change>,
    /// An item that changes again during the read is above the cutoff, and left to the next run.
    queued: HashSet<i64>,
    has_listed_any: bool,
}

impl<'a> Changed<'a> {
    /// None if REST's list is of no use for the kind, the repository or the credential.
    pub(super) async fn by_filter(scan: &mut Scan<'a>) -> Result<Option<Self>> {
        if scan.plan.list.feature == Some(Feature::Discussions) {
            return Ok(None);
        }
        let mut list = rest::by_update(scan, &ENTRY, rest::ISSUES, "state=all", &[]);
        let first = match list.next(scan).await {
            Err(error) if is_closed(&error) => return Ok(None),
            first => first?,
        };
        let mut changed = Self::new(scan, Some(list));
        first.iter().for_each(|page| changed.add_page(scan, page));
        // With issues off, GitHub may list the pull requests or nothing.
        let has_no_issues = scan.features.as_ref().is_some_and(|it| it.has_issues == Some(false));
        let is_doubtful = has_no_issues && !changed.has_listed_any && !changed.is_unchanged();
        Ok((!is_doubtful).then_some(changed))
    }

    /// `all` has every item of the list.
    pub(super) fn among(scan: &Scan<'_>, all: Vec<Change>) -> Self {
        let mut changed = Self::new(scan, None);
        all.into_iter().for_each(|change| changed.add(scan, change));
        changed
    }

    fn new(scan: &Scan<'_>, list: Option<Since<'a>>) -> Self {
        let (queue, queued) = Default::default();
        Self {
            list,
            lower_bound: scan.plan.lower_bound(&scan.checkpoint),
            queue,
            queued,
            has_listed_any: false,
        }
    }

    fn add_page(&mut self, scan: &Scan<'_>, page: &Page) {
        for row in wanted(scan, page) {
            self.has_listed_any = true;
            if let Some(number) = row.integer(ENTRY.number) {
                self.add(scan, (row.time(ENTRY.updated_at).unwrap_or(scan.cutoff()), number));
            }
        }
    }

    fn add(&mut self, scan: &Scan<'_>, (time, number): Change) {
        let is_wanted =
            Some(time) > self.lower_bound && scan.last_wanted().is_none_or(|it| time <= it);
        if is_wanted && self.queued.insert(number) {
            self.queue.insert((time, number));
        }
    }

    /// GitHub answered 304, so the checkpoint stays as it is.
    pub(super) fn is_unchanged(&self) -> bool {
        self.list.as_ref().is_some_and(Since::is_unchanged)
    }

    pub(super) fn is_finished(&self) -> bool {
        self.queue.is_empty() && self.list.as_ref().is_none_or(Since::is_finished)
    }

    /// Up to `most`. There can be none although more will come.
    pub(super) async fn take(&mut self, scan: &mut Scan<'a>, most: usize) -> Result<Vec<Change>> {
        let mut has_listed = false;
        while self.queue.len() < most
            && !(scan.is_spent() && (has_listed || !self.queue.is_empty()))
        {
            let Some(list) = &mut self.list else { break };
            let Some(page) = list.next(scan).await? else { break };
            self.add_page(scan, &page);
            has_listed = true;
        }
        Ok(std::iter::from_fn(|| self.queue.pop_first()).take(most).collect())
    }

    /// Moves the checkpoint behind all that was taken.
    pub(super) fn mark(&self, scan: &mut Scan<'_>) {
        let (pending, cutoff) = (self.queue.first().map(|(time, _)| *time), scan.cutoff());
        match &self.list {
            Some(list) => list.mark(&mut scan.checkpoint, pending),
            None => {
                scan.checkpoint.advance_to(pending.map_or(cutoff, |it| cutoff.min(it - SECOND)))
            }
        }
    }
}

/// The numbers of the open issues or pull requests, by REST.
pub(super) async fn open_numbers(scan: &Scan<'_>) -> Result<Vec<i64>> {
    let mut numbers = Vec::new();
    let take =
        |page: &Page| numbers.extend(wanted(scan, page).filter_map(|it| it.integer(ENTRY.number)));
    rest::open_issues(scan, &ENTRY, take).await?;
    Ok(numbers)
}

fn wanted<'p>(scan: &Scan<'_>, page: &'p Page) -> impl Iterator<Item = Row<'p>> + use<'p> {
    let wants_pulls = scan.plan.list.feature == Some(Feature::PullRequests);
    page.rows().filter(move |row| row.has(ENTRY.pull_request) == wants_pulls)
}

/// Issues are switched off, or the credential may read only pull requests.
fn is_closed(error: &crate::error::Cause) -> bool {
    error.refusal().is_some()
        && matches!(error.code(), ErrorKind::Forbidden | ErrorKind::NotFound | ErrorKind::Rejected)
}
