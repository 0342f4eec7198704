//! Lists in no order: read until two passes in a row agree, which shows the list as it stood
//! between them. Equal counts would not do, since a deletion hides a skipped row.

use std::collections::HashSet;

use super::one::{self, One};
use super::pager::{At, Fetched, Pager};
use crate::decode::Key;
use crate::error::{Cause, RefusalKind, Result};
use crate::scan::checkpoint::Item;
use crate::scan::{Graph, RepoCheckpoint, Scan, graphql};
use crate::time::{SECOND, Time};

const MAX_PASSES: u32 = 10;
/// A list that has had caps is checked when it ends at a multiple of this.
const ROUND_LENGTH: usize = 500;
const RELEASE: &str = "release";

/// The ETag of each page, and whether the last page is full.
type Etags = (Vec<String>, bool);

/// What a pass saw of one page.
#[derive(Clone, Debug)]
struct PageSummary {
    start: usize,
    size: usize,
    keys: Vec<Key>,
    etag: Option<String>,
    next: Option<At>,
    total: Option<usize>,
    /// GitHub may have more rows than it pages.
    is_at_cap: bool,
}

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    one::retry_unreadable(scan, RELEASE).await?;
    let types = &scan.plan.secret_types;
    if types.default {
        let etags = (scan.checkpoint.etags.clone(), scan.checkpoint.ends_full);
        let pager = scan.pager(&[]).by_name().shared(scan, scan.plan.list.path);
        let pages = read_if_changed(scan, pager, etags, |it| it.etags.clear()).await?;
        let is_capped = match &pages {
            Some((pages, _)) => pages.last().is_some_and(|page| page.is_at_cap),
            None => scan.checkpoint.beyond_cap.is_some(),
        };
        if let Some(graph) = scan.plan.list.uncapped.filter(|_| is_capped) {
            let listed = pages.iter().flat_map(|(pages, _)| pages).flat_map(|page| &page.keys);
            beyond_cap(scan, graph, listed.collect()).await?;
        } else if pages.is_some() {
            scan.checkpoint.beyond_cap = None;
        }
        if let Some((_, etags)) = pages {
            (scan.checkpoint.etags, scan.checkpoint.ends_full) = etags;
            scan.save().await?;
        }
    }
    if !types.named.is_empty() {
        let pager = scan.pager(&[("secret_type", &types.named.join(","))]).by_name();
        let etags = scan.checkpoint.named_types.clone().unwrap_or_default();
        if let Some((_, etags)) =
            read_if_changed(scan, pager, etags, |it| it.named_types = None).await?
        {
            scan.checkpoint.named_types = Some(etags);
            scan.save().await?;
        }
    }
    Ok(())
}

/// The last pass, and the ETags for the next run. None if `etags` still hold.
async fn read_if_changed(
    scan: &mut Scan<'_>,
    mut pager: Pager<'_>,
    etags: Etags,
    forget_etags: fn(&mut RepoCheckpoint),
) -> Result<Option<(Vec<PageSummary>, Etags)>> {
    let first_page = match changes(scan, &mut pager, etags).await? {
        Changes::None => return Ok(None),
        Changes::OnFirstPage(fetched) => Some(*fetched),
        Changes::Perhaps => None,
    };
    scan.identify().await?;
    forget_etags(&mut scan.checkpoint);
    let mut before = pass(scan, &mut pager, &[], first_page).await?;
    let first_etags = etags_of(&before);
    for _ in 1..MAX_PASSES {
        // One page is a snapshot, and a list with a bad row is incomplete anyway.
        let after = match before.len() == 1 || !pager.unreadable.is_empty() {
            true => before.clone(),
            false => pass(scan, &mut pager, &before, None).await?,
        };
        let layout = |page: &PageSummary| (page.start, page.keys.clone());
        if after.iter().map(layout).eq(before.iter().map(layout)) {
            check_count(scan, &after);
            // A row edited between the passes was delivered as it was before, so the next run
            // must not find its page unchanged.
            let is_resumable = after.iter().all(|page| page.size == scan.plan.per_page);
            let etags =
                first_etags.filter(|it| is_resumable && Some(it) == etags_of(&after).as_ref());
            let ends_full =
                after.last().is_some_and(|it| it.keys.len() >= it.size && !it.is_at_cap);
            return Ok(Some((after, (etags.unwrap_or_default(), ends_full))));
        }
        before = after;
    }
    Err(Cause::Unsettled)
}

fn check_count(scan: &Scan<'_>, pages: &[PageSummary]) {
    let listed: usize = pages.iter().map(|page| page.keys.len()).sum();
    if let Some(total) = pages.last().and_then(|page| page.total).filter(|total| *total > listed) {
        scan.warn_of_gap(format_args!("GitHub counts {total} rows, and lists {listed}"));
    }
}

fn etags_of(pass: &[PageSummary]) -> Option<Vec<String>> {
    pass.iter().map(|page| page.etag.clone()).collect()
}

enum Changes {
    None,
    OnFirstPage(Box<Fetched>),
    Perhaps,
}

/// Compares the list with the ETags of a feed's last run.
async fn changes(
    scan: &Scan<'_>,
    pager: &mut Pager<'_>,
    (etags, ends_full): Etags,
) -> Result<Changes> {
    let size = scan.plan.per_page;
    for (index, etag) in etags.iter().enumerate() {
        match scan.fetch_if_changed(pager, At::Offset(index * size), Some(etag)).await {
            Ok(Some(fetched)) if index == 0 => return Ok(Changes::OnFirstPage(Box::new(fetched))),
            Ok(None) => {}
            Err(error) if !error.is(&RefusalKind::TooDeep) => return Err(error),
            _ => return Ok(Changes::Perhaps),
        }
    }
    let may_have_grown = etags.is_empty()
        || (ends_full
            && match scan.fetch(pager, At::Offset(etags.len() * size)).await {
                Err(error) if error.is(&RefusalKind::TooDeep) => true,
                beyond => beyond?.page.len() > 0,
            });
    Ok(if may_have_grown { Changes::Perhaps } else { Changes::None })
}

/// Delivers the rows that are new. Pages that are as in the pass `before` cost no budget.
async fn pass(
    scan: &mut Scan<'_>,
    pager: &mut Pager<'_>,
    before: &[PageSummary],
    mut first_page: Option<Fetched>,
) -> Result<Vec<PageSummary>> {
    pager.rewind();
    let (mut pages, mut at) = (Vec::<PageSummary>::new(), Some(At::Offset(0)));
    while let Some(here) = at {
        let known = before.iter().find(|page| {
            matches!(here, At::Offset(start) if start == page.start) && page.size == pager.size()
        });
        let etag = known.and_then(|page| page.etag.as_ref());
        let fetched = match first_page.take() {
            None => scan.fetch_if_changed(pager, here, etag).await,
            first_page => Ok(first_page),
        };
        let page = match (fetched, pages.last_mut()) {
            (Err(error), Some(last)) if error.is(&RefusalKind::TooDeep) => {
                if !can_pass_cap(scan) {
                    return Err(capped(scan, error));
                }
                last.is_at_cap = true;
                break;
            }
            (Ok(Some(fetched)), _) => Some(take(scan, fetched).await?),
            (unchanged, _) => unchanged.map(|_| known.cloned())?,
        };
        at = page.as_ref().and_then(|page| page.next.clone());
        pages.extend(page);
    }
    Ok(pages)
}

fn can_pass_cap(scan: &Scan<'_>) -> bool {
    scan.plan.list.uncapped.is_some() && !scan.session.shared.config.credential.is_anonymous()
}

fn capped(scan: &Scan<'_>, error: Cause) -> Cause {
    match scan.plan.list.uncapped {
        Some(_) => error.advised("sign in, since GraphQL lists the rest", None),
        None => error,
    }
}

async fn take(scan: &mut Scan<'_>, fetched: Fetched) -> Result<PageSummary> {
    let is_last = fetched.next.is_none();
    let is_at_known_cap = is_last && fetched.ends_at_one_of(scan.plan.list.caps);
    if is_at_known_cap && !can_pass_cap(scan) {
        let error = Cause::Capped(format!("at row {}, where it has a cap", fetched.end()));
        return Err(capped(scan, error));
    }
    scan.deliver(&fetched.page).await?;
    let is_round = is_last && fetched.start > 0 && fetched.end().is_multiple_of(ROUND_LENGTH);
    let is_at_cap = is_at_known_cap || (is_round && can_pass_cap(scan));
    let keys = fetched.page.rows().map(|row| row.key(&scan.plan.fields.listed)).collect();
    let Fetched { start, size, etag, next, page, .. } = fetched;
    Ok(PageSummary { start, size, keys, etag, next, total: page.total, is_at_cap })
}

/// GraphQL lists every id, but lacks some columns. So the rows that REST does not page come one by
/// one, and in a feed only those that have changed.
async fn beyond_cap(
    scan: &mut Scan<'_>,
    list: &'static Graph,
    listed: HashSet<&Key>,
) -> Result<()> {
    let mut changes = graphql::update_times(scan, list).await?;
    let (high_watermark, cutoff) = (scan.checkpoint.beyond_cap, scan.cutoff());
    changes
        .retain(|(time, id)| Some(*time) > high_watermark && !listed.contains(&Key::Number(*id)));
    changes.sort_unstable();
    let mark = |scan: &mut Scan<'_>, time: Time| {
        scan.checkpoint.beyond_cap = high_watermark.max(Some(time.min(cutoff)));
    };
    for (index, (time, id)) in changes.into_iter().enumerate() {
        if index > 0 {
            mark(scan, time - SECOND);
            scan.save().await?;
            scan.stop_if_spent()?;
        }
        one::deliver(scan, One::new(RELEASE, Item::new(id))).await?;
    }
    mark(scan, cutoff);
    scan.save().await
}
