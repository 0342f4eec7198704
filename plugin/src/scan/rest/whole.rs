//! Lists in no order: read until two passes in a row agree, which shows the list as it stood
//! between them. Equal counts would not do, since a deletion hides a skipped row.

use super::pager::{At, Fetched, Pager};
use crate::decode::Key;
use crate::error::{Error, Result};
use crate::scan::Scan;

const MOST_PASSES: u32 = 10;

/// What a pass saw of one page.
#[derive(Clone, Debug)]
struct Seen {
    start: usize,
    size: usize,
    keys: Vec<Key>,
    etag: Option<String>,
    next: Option<At>,
}

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    let mut pager = scan.pager(&[]).by_name();
    let first_page = match changes(scan, &mut pager).await? {
        Changes::None => return Ok(()),
        Changes::OnFirstPage(fetched) => Some(*fetched),
        Changes::Perhaps => None,
    };
    scan.identify().await?;
    scan.position.etags.clear();
    let mut before = pass(scan, &mut pager, &[], first_page).await?;
    let first_etags = etags(&before);
    for _ in 1..MOST_PASSES {
        // One page is a snapshot.
        let after = match before.len() {
            1 => before.clone(),
            _ => pass(scan, &mut pager, &before, None).await?,
        };
        let layout = |page: &Seen| (page.start, page.keys.clone());
        if after.iter().map(layout).eq(before.iter().map(layout)) {
            // A row edited between the passes was delivered as it was before, so the next run
            // must not find its page unchanged.
            let is_resumable = after.iter().all(|page| page.size == scan.job.per_page);
            scan.position.etags = first_etags
                .filter(|first| is_resumable && Some(first) == etags(&after).as_ref())
                .unwrap_or_default();
            scan.position.ends_full = after.last().is_some_and(|page| page.keys.len() >= page.size);
            return scan.save().await;
        }
        before = after;
    }
    Err(Error::Unsettled)
}

fn etags(pass: &[Seen]) -> Option<Vec<String>> {
    pass.iter().map(|page| page.etag.clone()).collect()
}

enum Changes {
    None,
    OnFirstPage(Box<Fetched>),
    Perhaps,
}

/// Compares the list with the ETags of a feed's last run.
async fn changes(scan: &Scan<'_>, pager: &mut Pager) -> Result<Changes> {
    let (etags, size) = (&scan.position.etags, scan.job.per_page);
    for (index, etag) in etags.iter().enumerate() {
        match scan.fetch_if_changed(pager, At::Offset(index * size), Some(etag)).await? {
            Some(fetched) if index == 0 => return Ok(Changes::OnFirstPage(Box::new(fetched))),
            Some(_) => return Ok(Changes::Perhaps),
            None => {}
        }
    }
    let beyond = At::Offset(etags.len() * size);
    let may_have_grown = etags.is_empty()
        || (scan.position.ends_full && scan.fetch(pager, beyond).await?.page.len() > 0);
    Ok(if may_have_grown { Changes::Perhaps } else { Changes::None })
}

/// Delivers the rows that are new. Pages that are as in the pass `before` cost no budget.
async fn pass(
    scan: &mut Scan<'_>,
    pager: &mut Pager,
    before: &[Seen],
    mut first_page: Option<Fetched>,
) -> Result<Vec<Seen>> {
    pager.rewind();
    let (mut pages, mut at) = (Vec::<Seen>::new(), Some(At::Offset(0)));
    while let Some(here) = at {
        let known = before.iter().find(|page| {
            matches!(here, At::Offset(start) if start == page.start) && page.size == pager.size()
        });
        let etag = known.and_then(|page| page.etag.as_ref());
        let fetched = match first_page.take() {
            None => scan.fetch_if_changed(pager, here, etag).await?,
            first_page => first_page,
        };
        let page = match fetched {
            Some(fetched) => Some(take(scan, fetched).await?),
            None => known.cloned(),
        };
        at = page.as_ref().and_then(|page| page.next.clone());
        pages.extend(page);
    }
    Ok(pages)
}

async fn take(scan: &mut Scan<'_>, fetched: Fetched) -> Result<Seen> {
    if fetched.next.is_none() && fetched.ends_at_one_of(scan.job.list.caps) {
        return Err(Error::Capped(format!("at row {}, where it has a cap", fetched.end())));
    }
    scan.deliver(&fetched.page).await?;
    let keys = fetched.page.rows().map(|row| row.key(&scan.job.slots.listed)).collect();
    let Fetched { start, size, etag, next, .. } = fetched;
    Ok(Seen { start, size, keys, etag, next })
}
