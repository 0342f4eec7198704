//! Lists of the REST API: one module for each [`Method`], on a shared pager and walk.

mod audit_log;
mod bad_rows;
mod children;
mod commit_graph;
mod daily;
mod log;
mod newest_first;
mod of_parents;
mod one;
mod pager;
mod pulls;
mod repositories;
mod rewrite;
mod sbom;
mod shared_pages;
mod since;
mod walk;
mod whole;
mod workflows;

pub(super) use children::deliver_within;
pub(super) use commit_graph::OLD_COMMITS_IN_A_ROW;
pub(super) use newest_first::BY_UPDATE;
pub(crate) use rewrite::Rewrite;
pub(super) use shared_pages::SharedPages;
pub(super) use since::Since;
pub(super) use workflows::{WORKFLOWS, workflow_ids};

use url::Url;

use self::pager::{At, Items, Pager};
use super::changed::Entry;
use super::{Method, Scan};
use crate::decode::Page;
use crate::error::Result;

pub(super) const ISSUES: &str = "issues";

pub(super) async fn read(scan: &mut Scan<'_>, method: Method) -> Result<()> {
    if let Some(numbers) = scan.chosen_parents() {
        return of_parents::read(scan, numbers).await;
    }
    if let Some(rows) = scan.given_rows.take() {
        let page = Page::parse(rows.to_string(), scan.plan.listed_projection(), None)?;
        return scan.deliver(&page).await;
    }
    match method {
        Method::Since => since::read(scan).await,
        Method::NewestFirst => newest_first::by_update(scan).await,
        Method::Pulls => pulls::read(scan).await,
        Method::Lookback { .. } => newest_first::by_creation(scan).await,
        Method::Log => log::read(scan).await,
        Method::CommitGraph => commit_graph::read(scan).await,
        Method::Repositories => repositories::read(scan).await,
        Method::Daily(report) => daily::read(scan, report).await,
        Method::AuditLog => audit_log::read(scan).await,
        Method::Sbom => sbom::read(scan).await,
        Method::Whole => whole::read(scan).await,
    }
}

/// What changed after the scan's lower bound, in another list than the kind's own.
pub(super) fn by_update<'a>(
    scan: &Scan<'a>,
    entry: &'a Entry,
    path: &str,
    query: &str,
    caps: &'static [usize],
) -> Since<'a> {
    let (url, items) = entries(scan, entry, path, query);
    Since::new(scan, url, Items { caps, ..items })
}

/// Hands over each page of the repository's open issues and pull requests.
pub(super) async fn open_issues(
    scan: &Scan<'_>,
    entry: &Entry,
    mut take: impl FnMut(&Page),
) -> Result<()> {
    let (url, items) = entries(scan, entry, ISSUES, "state=open");
    let (mut pager, mut next) = (Pager::new(url, items, scan.plan.per_page), Some(At::Offset(0)));
    while let Some(at) = next.take() {
        if let Some(fetched) = pager.fetch(scan.session, at, None).await? {
            take(&fetched.page);
            next = fetched.next;
        }
    }
    Ok(())
}

fn entries<'a>(scan: &Scan<'_>, entry: &'a Entry, path: &str, query: &str) -> (Url, Items<'a>) {
    let mut url = scan.url(path.split('/'));
    url.set_query(Some(query));
    let items = Items {
        projection: &entry.projection,
        key: &entry.id,
        sort: Some(entry.updated_at),
        wrapper: None,
        rewrite: None,
        caps: &[],
    };
    (url, items)
}
