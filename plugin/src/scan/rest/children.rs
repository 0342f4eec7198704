//! Rows that lie in or under the items of a REST list.

use std::collections::HashSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use pz_plugin_abi::LogLevel;
use url::Url;

use super::pager::{At, Pager};
use crate::decode::{Page, Row, Wrapper};
use crate::error::{Cause, Error, Result};
use crate::github::{Request, Response};
use crate::scan::{Children, Scan};
use crate::time::Time;

/// For each request in flight, the parents between two places at which a feed can stop. No request
/// stays open while the host takes a batch, as that could starve the connection's other readers.
const PARENTS_PER_SLOT: usize = 5;
/// How often a list is read when it has fewer rows than GitHub counts.
const MOST_PASSES: u32 = 3;
/// GitHub allows 50 re-runs.
const MOST_VERSIONS: i64 = 1000;

pub(in crate::scan) async fn deliver_within(scan: &mut Scan<'_>, page: &Page) -> Result<()> {
    let parents: Vec<_> = page.rows().collect();
    let within = |parent: &Row<'_>| {
        let json = scan.job.slots.within.and_then(|slot| parent.json(slot)).unwrap_or("null");
        Ok(vec![Page::parse(json.to_owned(), &scan.job.shapes.item, None)?])
    };
    let families: Vec<_> = parents.iter().map(within).collect::<Result<_>>()?;
    deliver(scan, &parents, &families).await
}

/// The parents whose children must be asked for, in groups. An earlier run has dealt with those
/// before `resumed_at`.
pub(super) fn due<'p>(
    scan: &mut Scan<'_>,
    page: &'p Page,
    resumed_at: Option<Time>,
) -> Vec<Vec<Row<'p>>> {
    let (slots, children) = (&scan.job.slots, scan.job.list.children);
    let (&[id], true) = (&slots.listed[..], children.is_some_and(Children::take_requests)) else {
        return Vec::new();
    };
    let ahead =
        page.rows().filter(|row| resumed_at.is_none() || row.time(slots.sort) <= resumed_at);
    let due: Vec<_> = ahead.filter(|row| scan.admit_parent(*row, id)).collect();
    let group = PARENTS_PER_SLOT * scan.session.client.settings.concurrency;
    due.chunks(group).map(<[_]>::to_vec).collect()
}

/// The pages of each parent's children.
pub(super) async fn fetch(scan: &Scan<'_>, parents: &[Row<'_>]) -> Result<Vec<Vec<Page>>> {
    scan.stop_if_spent()?;
    let families: Vec<_> = parents.iter().map(|parent| family(scan, *parent)).collect();
    stream::iter(families).buffered(scan.session.client.settings.concurrency).try_collect().await
}

pub(super) async fn deliver(
    scan: &mut Scan<'_>,
    parents: &[Row<'_>],
    families: &[Vec<Page>],
) -> Result<()> {
    let mut rows = Vec::new();
    for (parent, pages) in parents.iter().zip(families) {
        // A child that is added between two pages pushes another onto the next.
        let mut seen = HashSet::new();
        let children = pages.iter().flat_map(Page::rows).map(|row| row.under(*parent, 0));
        rows.extend(children.filter(|row| seen.insert(row.key(&scan.job.slots.key))));
    }
    scan.deliver_rows(rows, Vec::new()).await
}

async fn family(scan: &Scan<'_>, parent: Row<'_>) -> Result<Vec<Page>> {
    let slots = &scan.job.slots;
    let id = slots.listed.first().and_then(|slot| parent.integer(*slot));
    let id = id.ok_or_else(|| Error::UnexpectedJson("an item without an id".to_owned()))?;
    let id = id.to_string();
    let url = |rest: &[&str]| {
        scan.url(scan.job.list.path.split('/').chain([&*id]).chain(rest.iter().copied()))
    };
    let mut pages = Vec::new();
    match scan.job.list.children {
        Some(Children::Listed { name, query }) => {
            let mut url = url(&[name]);
            url.query_pairs_mut().extend_pairs(query);
            pages = unless_gone(scan, &url, || listed(scan, &url, name)).await?;
        }
        Some(Children::Versions { name, .. }) => {
            let latest = slots.version.and_then(|slot| parent.integer(slot)).unwrap_or(1);
            if latest > MOST_VERSIONS {
                return Err(Error::UnexpectedJson(format!("{id} has {latest} {name}")));
            }
            for number in 1..latest {
                let url = url(&[name, &number.to_string()]);
                pages.extend(unless_gone(scan, &url, || version(scan, &url)).await?);
            }
            let own = slots.within.and_then(|slot| parent.json(slot));
            pages.extend(own.map(|json| page_of_one(scan, json)).transpose()?);
        }
        Some(Children::Within(_)) | None => {}
    }
    Ok(pages)
}

/// A 404 means that the parent was deleted only if its list still answers, and the 404 lasts.
async fn unless_gone<F: Future<Output = Result<Vec<Page>>>>(
    scan: &Scan<'_>,
    url: &Url,
    read: impl Fn() -> F,
) -> Result<Vec<Page>> {
    match read().await {
        Err(error) if is_missing(&error) => {}
        result => return result,
    }
    scan.pager(&[]).limited_to(1).fetch(scan.job, scan.session, At::Offset(0), None).await?;
    match read().await {
        Err(error) if is_missing(&error) => {
            scan.log(LogLevel::Warning, format_args!("GitHub no longer has {}", url.path()));
            Ok(Vec::new())
        }
        result => result,
    }
}

/// Also where there was no time left to ask again.
fn is_missing(error: &Error) -> bool {
    match error {
        Error::OutOfTime(cause) => cause.is(&Cause::NotFound),
        error => error.is(&Cause::NotFound),
    }
}

/// Children are only ever added, which can repeat a row but skips none. The count shows if the
/// list has moved in another way.
async fn listed(scan: &Scan<'_>, url: &Url, name: &'static str) -> Result<Vec<Page>> {
    let wrapper = Wrapper { list: name, total: "total_count" };
    let (mut pages, mut keys, mut missing) = (Vec::new(), HashSet::new(), 0);
    for _ in 0..MOST_PASSES {
        let mut pager = Pager::nested(url.clone(), wrapper, scan.job.per_page);
        let (mut next, mut total) = (Some(At::Offset(0)), None);
        while let Some(at) = next.take() {
            if let Some(fetched) = pager.fetch(scan.job, scan.session, at, None).await? {
                keys.extend(fetched.page.rows().map(|row| row.key(&scan.job.slots.key)));
                (next, total) = (fetched.next, total.or(fetched.page.total));
                pages.push(fetched.page);
            }
        }
        missing = total.unwrap_or(0).saturating_sub(keys.len());
        if missing == 0 {
            return Ok(pages);
        }
    }
    scan.log(LogLevel::Warning, format_args!("GitHub does not list {missing} of {}", url.path()));
    Ok(pages)
}

async fn version(scan: &Scan<'_>, url: &Url) -> Result<Vec<Page>> {
    let decode = |response: Response, _| {
        // An empty body must not pass for an empty page.
        let json = serde_json::from_str::<&serde_json::value::RawValue>(&response.body)?;
        Ok(vec![page_of_one(scan, json.get())?])
    };
    scan.session.send(|_| Request::get(url.clone()).known(true), decode).await
}

fn page_of_one(scan: &Scan<'_>, json: &str) -> Result<Page> {
    Page::parse(format!("[{json}]"), &scan.job.shapes.item, None)
}
