//! Commits. A branch moves, but what a commit reaches never changes, so the tip is pinned once and
//! plain pages do. Dates come from authors' machines, so a feed follows tips and not dates.

use super::pager::{At, Fetched, Items, Pager};
use crate::decode::{Row, Wrapper};
use crate::error::{Cause, RefusalKind, Result};
use crate::scan::Scan;
use crate::scan::checkpoint::CommitTarget;

/// `ahead_by` counts also the commits that GitHub does not list.
const COMPARISON: Wrapper = Wrapper { list: "commits", total: "ahead_by" };

/// The list ends for a read with a lower bound after this many commits in a row below it. GitHub's own
/// `since` stops at the first, and one wrong date would hide all that lies behind it.
pub(in crate::scan) const OLD_COMMITS_IN_A_ROW: usize = 50;

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    let result = if scan.plan.is_feed() { follow(scan).await } else { list(scan).await };
    match result {
        // A wildcard counts it among the repositories that it skips.
        Err(error) if error.is(&RefusalKind::EmptyRepository) && !scan.is_in_wildcard() => {
            scan.refuse_the_future()?;
            scan.save().await
        }
        result => result,
    }
}

/// The first page by name, which starts with the tip. None if it still has the feed's ETag.
async fn by_name<'a>(scan: &Scan<'a>, size: usize) -> Result<Option<(Pager<'a>, Fetched)>> {
    let name = scan.plan.git_ref.as_deref();
    let mut pager = scan.pager(name.map(|name| ("sha", name)).as_slice()).limited_to(size);
    match (scan.try_fetch(&mut pager, At::Offset(0), scan.checkpoint.etags.first()).await, name) {
        (Err(error), Some(name)) if error.is(&RefusalKind::NotFound) => {
            Err(Cause::UnknownRef(name.to_owned()))
        }
        (fetched, _) => Ok(fetched?.map(|fetched| (pager, fetched))),
    }
}

fn tip(scan: &Scan<'_>, first: &Fetched) -> Result<Option<String>> {
    if first.page.len() == 0 && first.next.is_none() {
        return Ok(None);
    }
    let sha = first.page.rows().next().and_then(|row| sha(scan, row));
    sha.map(Some).ok_or_else(|| Cause::UnexpectedJson("commits without a first sha".to_owned()))
}

fn sha(scan: &Scan<'_>, row: Row<'_>) -> Option<String> {
    scan.plan.fields.key.iter().find_map(|field| row.text(*field)).map(Into::into)
}

async fn list(scan: &mut Scan<'_>) -> Result<()> {
    let until = scan.plan.own_bounds().and_then(|bounds| bounds.until);
    let size = if until.is_some() { 1 } else { scan.plan.per_page };
    let Some((pager, first)) = by_name(scan, size).await? else { return Ok(()) };
    let Some(sha) = tip(scan, &first)? else { return Ok(()) };
    let mut pager = if until.is_some() { pager.limited_to(scan.plan.per_page) } else { pager };
    pager.set("sha", &*sha);
    let first = match until {
        Some(until) => {
            pager.set("until", &*until.to_string());
            scan.fetch(&mut pager, At::Offset(0)).await?
        }
        None => first,
    };
    pages(scan, pager, first, &sha).await
}

async fn follow(scan: &mut Scan<'_>) -> Result<()> {
    let Some((_, first)) = by_name(scan, 1).await? else { return Ok(()) };
    scan.identify().await?;
    scan.checkpoint.etags.clear();
    let Some(sha) = tip(scan, &first)? else { return scan.save().await };
    if let Some(begun) = scan.checkpoint.target.clone() {
        match reach(scan, &begun).await {
            Err(error) if is_gone(&error) || is_too_heavy(scan, &error) => {
                scan.note_rewrite(None);
                scan.checkpoint.target = None;
            }
            result => result?,
        }
    }
    if scan.checkpoint.tip.as_ref() != Some(&sha) {
        let target = CommitTarget { sha, offset: 0 };
        match reach(scan, &target).await {
            Err(error)
                if is_too_heavy(scan, &error)
                    || (is_gone(&error) && scan.checkpoint.tip.is_some()) =>
            {
                scan.warn_once(
                    "tip",
                    "GitHub cannot compare with the last tip; reading all commits",
                );
                scan.note_rewrite(None);
                (scan.checkpoint.tip, scan.checkpoint.target) = (None, None);
                reach(scan, &target).await?;
            }
            result => result?,
        }
    }
    scan.checkpoint.etags = Vec::from_iter(first.etag);
    scan.save().await
}

/// After a force push a commit can vanish, or share no history with the new tip. A comparison can
/// also be too large for GitHub to make.
fn is_gone(error: &Cause) -> bool {
    matches!(error, Cause::Capped(_))
        || error
            .refusal()
            .is_some_and(|refusal| matches!(refusal.status, 404 | 422) && !refusal.exhausted)
}

/// A comparison with a huge diff fails for good with a 5xx. In an outage the plain list fails too.
fn is_too_heavy(scan: &Scan<'_>, error: &Cause) -> bool {
    scan.checkpoint.tip.is_some() && scan.session.may_retry() && error.is(&RefusalKind::ServerError)
}

/// Delivers what `target` reaches and the feed's tip does not, and makes it the tip.
async fn reach(scan: &mut Scan<'_>, target: &CommitTarget) -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Comparison {
        behind_by: u64,
    }
    let mut pager = match &scan.checkpoint.tip {
        Some(done) => compare(scan, done, &target.sha),
        None => scan.pager(&[("sha", &target.sha)]),
    };
    let first = scan.fetch(&mut pager, At::Offset(target.offset)).await?;
    if let Some(done) = &scan.checkpoint.tip
        && serde_json::from_str(first.page.text()).is_ok_and(|it: Comparison| it.behind_by > 0)
    {
        scan.note_rewrite(left_behind(scan, compare(scan, &target.sha, done)).await?);
    }
    pages(scan, pager, first, &target.sha).await
}

fn compare<'a>(scan: &Scan<'a>, base: &str, head: &str) -> Pager<'a> {
    let url = scan.url(["compare", &format!("{base}...{head}")]);
    scan.pager_of(url, Items { wrapper: Some(COMPARISON), ..scan.items() })
}

/// The commits of a comparison, if one page has them all. Only a copy needs them.
async fn left_behind(scan: &Scan<'_>, pager: Pager<'_>) -> Result<Option<Vec<String>>> {
    if scan.plan.set.is_none() {
        return Ok(None);
    }
    let page = match pager.retrying(0).fetch(scan.session, At::Offset(0), None).await {
        Err(error) if error.is_server_failure() || is_gone(&error) => None,
        fetched => fetched?.map(|it| it.page).filter(|page| page.total == Some(page.len())),
    };
    Ok(page.and_then(|page| page.rows().map(|row| sha(scan, row)).collect()))
}

async fn pages(
    scan: &mut Scan<'_>,
    mut pager: Pager<'_>,
    mut fetched: Fetched,
    sha: &str,
) -> Result<()> {
    // A comparison has the oldest commit first.
    let lower_bound = scan.useful_lower_bound().filter(|_| scan.checkpoint.tip.is_none());
    let mut old_in_a_row = 0;
    loop {
        for time in fetched.page.rows().filter_map(|row| row.time(scan.plan.fields.cursor)) {
            old_in_a_row = if Some(time) <= lower_bound { old_in_a_row + 1 } else { 0 };
        }
        if fetched.next.is_none()
            && fetched.page.total > Some(fetched.end() + pager.unreadable.len())
        {
            return Err(Cause::Capped(format!("after {} commits", fetched.end())));
        }
        let Some(next) = fetched.next.take().filter(|_| old_in_a_row < OLD_COMMITS_IN_A_ROW) else {
            (scan.checkpoint.tip, scan.checkpoint.target) = (Some(sha.to_owned()), None);
            return scan.deliver(&fetched.page).await;
        };
        scan.checkpoint.target = Some(CommitTarget { sha: sha.to_owned(), offset: fetched.end() });
        scan.deliver(&fetched.page).await?;
        drop(fetched);
        fetched = scan.fetch(&mut pager, next).await?;
    }
}
