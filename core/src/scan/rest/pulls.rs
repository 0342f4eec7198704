//! Pull requests. A first read goes by creation. After it, the list of issues says which have
//! changed, and the list by update is only the cheapest place to find most of them.

use std::collections::{BTreeMap, HashSet};

use super::newest_first::{self, BY_CREATION, BY_UPDATE, last_page_first};
use super::one::{self, One};
use super::pager::{At, Fetched, Pager};
use super::walk::{Order, Walk};
use crate::error::Result;
use crate::github::FEW_RETRIES;
use crate::scan::Scan;
use crate::scan::changed::{Change, Changed};
use crate::scan::checkpoint::{ChangeQuery, Item, ResumePoint};
use crate::time::Time;

const NEWEST_FIRST: [(&str, &str); 2] = [("sort", "created"), ("direction", "desc")];
/// The changes between two places at which a feed can stop.
const MAX_CHANGES: usize = 1000;
const NO_FILTER: &str = "GitHub's list of issues, which tells which pull requests have changed, \
    is closed; reading all of them. If issues are on, the permission Issues avoids that";

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    if !scan.is_incremental() {
        return last_page_first(scan, scan.pager(&BY_CREATION)).await;
    }
    one::retry_unreadable(scan, "pull request").await?;
    if let Some(begun) = scan.begun_first_read().await? {
        match scan.checkpoint.by_creation {
            true => by_creation(scan, Some(begun)).await?,
            false => {
                let walk = Walk::new(scan.pager(&BY_UPDATE), Order::Descending).resume(begun);
                newest_first::sweep(scan, walk, None, None).await?;
            }
        }
        scan.reset_lower_bound();
    }
    let mut sorted = Sorted::new(scan);
    let etag = scan.checkpoint.etags.first().cloned();
    let head = match scan.try_fetch(&mut sorted.pager, At::Offset(0), etag.as_ref()).await {
        Ok(None) if scan.checkpoint.is_one_page => return Ok(()),
        Err(error) if error.is_server_failure() && scan.session.may_retry() => {
            sorted.has_failed = true;
            scan.identify().await?;
            None
        }
        head => head?,
    };
    let mut etags = std::mem::take(&mut scan.checkpoint.etags);
    if let Some(head) = head {
        scan.identify().await?;
        let newest = scan.items().times(&head.page).into_iter().max();
        etags = Vec::from_iter(head.etag.clone().filter(|_| newest <= Some(scan.cutoff())));
        (scan.checkpoint.etags, scan.checkpoint.is_one_page) = (Vec::new(), false);
        if head.next.is_none() {
            scan.checkpoint.advance_to(scan.cutoff());
            (scan.checkpoint.etags, scan.checkpoint.is_one_page) = (etags, !head.is_full());
            return scan.deliver(&head.page).await;
        }
        scan.checkpoint.changes.get_or_insert(ChangeQuery::after(newest, scan.cutoff()));
        sorted.take(scan, 0, &head).await?;
    }
    if scan.is_first_read() {
        by_creation(scan, None).await?;
        scan.reset_lower_bound();
        // Looking again would only fetch an ETag, and a wildcard's probe spares most visits.
        if scan.is_in_wildcard() || scan.is_spent() {
            return Ok(());
        }
    }
    match Changed::by_filter(scan).await? {
        Some(changed) if changed.is_unchanged() && scan.repo.is_none() => return Ok(()),
        Some(changed) => sorted.deliver(scan, changed).await?,
        None => {
            scan.warn_once("filter", NO_FILTER);
            return by_creation(scan, None).await;
        }
    }
    scan.checkpoint.etags = etags;
    scan.save().await
}

async fn by_creation(scan: &mut Scan<'_>, begun: Option<ResumePoint>) -> Result<()> {
    let mut pager = scan.pager(&NEWEST_FIRST);
    pager.items.sort = scan.plan.fields.created;
    scan.checkpoint.by_creation = true;
    let walk = begun.into_iter().fold(Walk::new(pager, Order::Log), Walk::resume);
    newest_first::sweep(scan, walk, None, None).await
}

/// The list by update. Each page that is looked at is delivered.
struct Sorted<'a> {
    pager: Pager<'a>,
    /// By the page's index.
    pages: BTreeMap<usize, Span>,
    numbers: HashSet<i64>,
    has_failed: bool,
}

/// Where a page lies, by times that a few rows out of place do not alter.
#[derive(Clone, Copy, Default)]
struct Span {
    middle: Option<Time>,
    /// None for the last page.
    end: Option<Time>,
}

impl<'a> Sorted<'a> {
    fn new(scan: &Scan<'a>) -> Self {
        let (pages, numbers) = Default::default();
        let pager = scan.pager(&BY_UPDATE).retrying(FEW_RETRIES);
        Self { pager, pages, numbers, has_failed: false }
    }

    async fn deliver(&mut self, scan: &mut Scan<'a>, mut changed: Changed<'a>) -> Result<()> {
        let mut from = scan.lower_bound();
        loop {
            let changes = changed.take(scan, MAX_CHANGES).await?;
            let newest = changes.last().map(|(time, _)| *time);
            let is_last = changed.is_finished();
            // The two lists need not agree, so any news on the first page is followed too.
            if self.missing(&changes).next().is_some() || (is_last && self.pages.contains_key(&0)) {
                let to = if is_last { scan.last_wanted() } else { newest };
                self.read_between(scan, from, to).await?;
            }
            for number in Vec::from_iter(self.missing(&changes)) {
                one::deliver(scan, One::new("pull request", Item::new(number))).await?;
            }
            changed.mark(scan);
            if is_last {
                return Ok(());
            }
            scan.save().await?;
            scan.stop_if_spent()?;
            from = from.max(scan.checkpoint.high_watermark).max(newest.map(Time::just_before));
        }
    }

    fn missing(&self, changes: &[Change]) -> impl Iterator<Item = i64> {
        changes.iter().map(|(_, number)| *number).filter(|it| !self.numbers.contains(it))
    }

    async fn read_between(
        &mut self,
        scan: &mut Scan<'a>,
        from: Option<Time>,
        to: Option<Time>,
    ) -> Result<()> {
        // The last page whose middle is above `to`, by doubling and then halving.
        let (mut index, mut beyond) = (0, None::<usize>);
        if to.is_some() && self.span(scan, 0).await?.end > to {
            while beyond != Some(index + 1) {
                let next = beyond.map_or(2 * index + 1, |beyond| index.midpoint(beyond));
                match self.span(scan, next).await? {
                    Span { middle, end: Some(_) } if middle > to => index = next,
                    _ => beyond = Some(next),
                }
            }
        }
        while self.span(scan, index).await?.end > from {
            index += 1;
        }
        Ok(())
    }

    async fn span(&mut self, scan: &mut Scan<'a>, index: usize) -> Result<Span> {
        if !self.pages.contains_key(&index) && !self.has_failed {
            // A smaller page would leave rows out, and those are asked for one by one.
            let at = At::Offset(index * scan.plan.per_page);
            match self.pager.fetch(scan.session, at, None).await {
                Err(error) if error.is_server_failure() && scan.session.may_retry() => {
                    self.has_failed = true;
                }
                fetched => {
                    if let Some(fetched) = fetched? {
                        self.take(scan, index, &fetched).await?;
                    }
                }
            }
        }
        Ok(self.pages.get(&index).copied().unwrap_or_default())
    }

    async fn take(&mut self, scan: &mut Scan<'a>, index: usize, fetched: &Fetched) -> Result<()> {
        let times = scan.items().times(&fetched.page);
        let end = times.iter().rev().take(2).max().copied().filter(|_| fetched.next.is_some());
        self.pages.insert(index, Span { middle: times.get(times.len() / 2).copied(), end });
        let numbers = fetched.page.rows().filter_map(|row| row.integer(scan.plan.fields.number?));
        self.numbers.extend(numbers);
        scan.deliver(&fetched.page).await
    }
}
