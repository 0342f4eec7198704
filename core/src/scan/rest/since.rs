//! Lists that filter with `since`, oldest update first. A row that changes only moves forward, so
//! a walk to the end meets it.

use url::Url;

use super::pager::{At, Fetched, Items, Pager};
use super::walk::{Order, Walk};
use crate::decode::Page;
use crate::error::{Cause, RefusalKind, Result};
use crate::github::FEW_RETRIES;
use crate::scan::checkpoint::ChangeQuery;
use crate::scan::{RepoCheckpoint, Scan};
use crate::time::{SECOND, Time};

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    let mut url = scan.url(scan.plan.list.path.split('/'));
    url.query_pairs_mut().extend_pairs(scan.plan.list.query);
    let mut since = Since::new(scan, url, scan.items());
    while let Some(page) = since.next(scan).await? {
        scan.checkpoint.etags.clear();
        since.mark(&mut scan.checkpoint, None);
        scan.deliver(&page).await?;
    }
    if since.is_unchanged() {
        return Ok(());
    }
    since.mark(&mut scan.checkpoint, None);
    scan.save().await
}

/// The pages of the rows that changed after the scan's lower bound. They may have older rows too.
pub(in crate::scan) struct Since<'a> {
    url: Url,
    items: Items<'a>,
    step: Step<'a>,
    /// All rows up to here have been given.
    reached: Option<Time>,
    newest: Option<Time>,
    /// For the next run, once the list has ended.
    query: Option<ChangeQuery>,
}

enum Step<'a> {
    /// A feed starts with the newest rows. Mostly that page is the whole answer, in whatever order.
    Head,
    Start,
    Forward(Walk<'a>),
    /// On a large list GitHub can fail for good to start at an old time.
    Backward(Walk<'a>),
    /// The head once more, for an ETag that the next run can use.
    LastHead,
    Done,
    Unchanged,
}

impl<'a> Since<'a> {
    pub(super) fn new(scan: &Scan<'_>, url: Url, items: Items<'a>) -> Self {
        let step = if scan.plan.is_feed() { Step::Head } else { Step::Start };
        Self { url, items, step, reached: None, newest: None, query: None }
    }

    pub(in crate::scan) fn is_unchanged(&self) -> bool {
        matches!(self.step, Step::Unchanged)
    }

    pub(in crate::scan) fn is_finished(&self) -> bool {
        matches!(self.step, Step::Done | Step::Unchanged)
    }

    /// Moves the checkpoint behind the pages so far, but not to `pending` or beyond.
    pub(in crate::scan) fn mark(&self, checkpoint: &mut RepoCheckpoint, pending: Option<Time>) {
        if let Some(reached) = self.reached {
            checkpoint.advance_to(pending.map_or(reached, |time| reached.min(time - SECOND)));
        }
        if !self.is_unchanged() {
            checkpoint.changes = self.query.clone().filter(|_| pending.is_none());
        }
    }

    pub(in crate::scan) async fn next(&mut self, scan: &mut Scan<'a>) -> Result<Option<Page>> {
        loop {
            let page = match std::mem::replace(&mut self.step, Step::Done) {
                Step::Head => self.head(scan).await?,
                Step::Start => {
                    self.step = Step::Forward(self.walk(scan, Order::Ascending, lower_bound(scan)));
                    None
                }
                Step::Forward(walk) => self.forward(scan, walk).await?,
                Step::Backward(mut walk) => {
                    let fetched = walk.next(scan).await?;
                    self.step = match fetched {
                        Some(_) => Step::Backward(walk),
                        // What changed meanwhile has jumped to the front.
                        None => {
                            self.reached = Some(scan.cutoff());
                            Step::Forward(self.walk(scan, Order::Ascending, self.reached))
                        }
                    };
                    fetched.map(|fetched| fetched.page)
                }
                Step::LastHead => self.last_head(scan).await?,
                end @ (Step::Done | Step::Unchanged) => {
                    self.step = end;
                    return Ok(None);
                }
            };
            if page.is_some() {
                return Ok(page);
            }
        }
    }

    fn pager(&self, scan: &Scan<'a>, direction: &str, since: Option<Time>) -> Pager<'a> {
        let mut url = self.url.clone();
        url.query_pairs_mut().extend_pairs([("sort", "updated"), ("direction", direction)]);
        let mut pager = scan.pager_of(url, self.items);
        pager.set("since", since.map(|time| time.to_string()).as_deref());
        pager
    }

    fn walk(&self, scan: &Scan<'a>, order: Order, since: Option<Time>) -> Walk<'a> {
        let direction = if order == Order::Ascending { "asc" } else { "desc" };
        Walk::new(self.pager(scan, direction, since), order)
    }

    async fn head(&mut self, scan: &mut Scan<'a>) -> Result<Option<Page>> {
        let stored = scan.checkpoint.changes.clone().filter(|it| it.since <= lower_bound(scan));
        let query = stored.unwrap_or(ChangeQuery { since: lower_bound(scan), etag: None });
        let mut pager = self.pager(scan, "desc", query.since).retrying(FEW_RETRIES);
        // The GraphQL kinds ask this list what has changed, but not in their first read.
        if query.since.is_some() && self.url.path().ends_with(super::ISSUES) {
            pager = pager.shared(scan, super::ISSUES);
        }
        let head = match scan.try_fetch(&mut pager, At::Offset(0), query.etag.as_ref()).await {
            Ok(None) => {
                self.step = Step::Unchanged;
                return Ok(None);
            }
            // This page only saves requests, and on a large list GitHub can fail to produce it.
            Err(error) if error.is_server_failure() && scan.session.may_retry() => None,
            head => head?,
        };
        // If the name has passed to another repository, the lower bound falls.
        scan.identify().await?;
        self.newest = head.iter().flat_map(|it| self.items.times(&it.page)).max();
        let Some(head) = head.filter(|it| it.next.is_none() && query.since <= lower_bound(scan))
        else {
            self.step = Step::Start;
            return Ok(None);
        };
        self.finish(scan);
        self.keep_etag(scan, query.since, &head);
        Ok(Some(head.page))
    }

    async fn last_head(&mut self, scan: &Scan<'a>) -> Result<Option<Page>> {
        let since = self.query.as_ref().and_then(|query| query.since);
        let mut pager = self.pager(scan, "desc", since).retrying(0);
        let head = match pager.fetch(scan.session, At::Offset(0), None).await {
            Err(error) if error.is_server_failure() => None,
            head => head?.filter(|head| head.next.is_none()),
        };
        head.iter().for_each(|head| self.keep_etag(scan, since, head));
        Ok(head.map(|head| head.page))
    }

    /// Over a young row it would not be safe, since what hangs on that row may be listed later. An
    /// empty page would look the same in another repository that took the name.
    fn keep_etag(&mut self, scan: &Scan<'_>, since: Option<Time>, head: &Fetched) {
        let newest = self.items.times(&head.page).into_iter().max();
        let tells_apart = newest.is_some() || since.is_none() || scan.is_in_wildcard();
        if newest <= Some(scan.cutoff()) && tells_apart && !head.is_full() {
            self.query = Some(ChangeQuery { since, etag: head.etag.clone() });
        }
    }

    async fn forward(&mut self, scan: &mut Scan<'a>, mut walk: Walk<'a>) -> Result<Option<Page>> {
        let fetched = match walk.next(scan).await {
            Err(error) if can_turn_around(scan, &error, self.reached) => {
                scan.warn_once(
                    "direction",
                    format_args!("{error} at every page size; trying newest first"),
                );
                let since = self.reached.max(lower_bound(scan));
                self.step = Step::Backward(self.walk(scan, Order::Descending, since));
                return Ok(None);
            }
            fetched => fetched?,
        };
        // The read can outlive a failure of this request, so the page must not count as read yet.
        scan.identify().await?;
        let times = fetched.iter().flat_map(|it| self.items.times(&it.page));
        self.newest = self.newest.max(times.max());
        let boundary = walk.boundary.time();
        // The edge's own second may be half read.
        self.reached =
            self.reached.max(boundary.map(|boundary| (boundary - SECOND).min(scan.cutoff())));
        if walk.is_finished() || scan.last_wanted().is_some_and(|last| boundary > Some(last)) {
            self.finish(scan);
            // A wildcard's probe spares most visits, and a busy list will have changed anyway.
            let is_probed = scan.is_in_wildcard() && scan.plan.list.probe.is_some();
            let is_quiet = self.newest <= Some(scan.cutoff());
            if scan.plan.is_feed() && is_quiet && !is_probed && !scan.is_spent() {
                self.step = Step::LastHead;
            }
        } else {
            self.step = Step::Forward(walk);
        }
        Ok(fetched.map(|fetched| fetched.page))
    }

    fn finish(&mut self, scan: &Scan<'_>) {
        self.reached = Some(scan.cutoff());
        self.query = Some(ChangeQuery::after(self.newest, scan.cutoff()));
    }
}

impl ChangeQuery {
    /// Its page starts with the newest row that is known.
    pub(in crate::scan) fn after(newest: Option<Time>, cutoff: Time) -> Self {
        Self { since: Some(newest.map_or(cutoff, |time| cutoff.min(time - SECOND))), etag: None }
    }
}

/// By the checkpoint, also while the scan itself ignores that.
fn lower_bound(scan: &Scan<'_>) -> Option<Time> {
    scan.plan
        .lower_bound(&scan.checkpoint)
        .filter(|lower_bound| *lower_bound > Time::EPOCH + SECOND)
}

/// Once is enough: from the cutoff on, a failure is an outage.
fn can_turn_around(scan: &Scan<'_>, error: &Cause, reached: Option<Time>) -> bool {
    error.is(&RefusalKind::ServerError) && scan.session.may_retry() && reached < Some(scan.cutoff())
}
