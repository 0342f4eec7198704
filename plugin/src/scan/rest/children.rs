//! Rows that lie in or under the items of a REST list.

use std::collections::HashSet;

use futures_util::{StreamExt, TryFutureExt, TryStreamExt, stream};
use pz_plugin_abi::LogLevel;
use url::Url;

use super::one::{self, Served};
use super::pager::{At, Items, Pager};
use crate::decode::{Page, Row, Wrapper};
use crate::error::{Error, Result};
use crate::scan::position::Item;
use crate::scan::{Children, Coverage, Scan};

pub(super) const RUN: &str = "run";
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
        Ok(Family::from(vec![Page::parse(json.to_owned(), &scan.job.shapes.item, None)?]))
    };
    let families: Vec<_> = parents.iter().map(within).collect::<Result<_>>()?;
    deliver(scan, &parents, families).await
}

/// The pages of one parent's children, and why there are no more, if GitHub failed.
#[derive(Default)]
pub(super) struct Family {
    pages: Vec<Page>,
    failure: Option<Error>,
}

impl From<Vec<Page>> for Family {
    fn from(pages: Vec<Page>) -> Self {
        Self { pages, failure: None }
    }
}

/// The parents whose children must be asked for, in groups. `is_done` tells by its index whether
/// an earlier run has dealt with one.
pub(super) fn due<'p>(
    scan: &mut Scan<'_>,
    page: &'p Page,
    is_done: impl Fn(usize) -> bool,
) -> Vec<Vec<Row<'p>>> {
    let (slots, children) = (&scan.job.slots, scan.job.list.children);
    let (&[id], true) = (&slots.listed[..], children.is_some_and(Children::take_requests)) else {
        return Vec::new();
    };
    let ahead = page.rows().enumerate().filter(|(index, _)| !is_done(*index));
    let due: Vec<_> = ahead.map(|(_, row)| row).filter(|row| scan.admit_parent(*row, id)).collect();
    let group = PARENTS_PER_SLOT * scan.session.client.settings.concurrency;
    due.chunks(group).map(<[_]>::to_vec).collect()
}

pub(super) async fn fetch(scan: &Scan<'_>, parents: &[Row<'_>]) -> Result<Vec<Family>> {
    let families: Vec<_> = parents.iter().map(|parent| family(scan, *parent)).collect();
    stream::iter(families).buffered(scan.session.client.settings.concurrency).try_collect().await
}

pub(super) async fn deliver(
    scan: &mut Scan<'_>,
    parents: &[Row<'_>],
    mut families: Vec<Family>,
) -> Result<()> {
    let mut rows = Vec::new();
    for (parent, Family { pages, failure }) in parents.iter().zip(&mut families) {
        if let Some(error) = failure.take() {
            scan.note_unreadable(RUN, Item::new(parent.key(&scan.job.slots.listed)), error);
        }
        // A child that is added between two pages pushes another onto the next.
        let mut seen = HashSet::new();
        let children = pages.iter().flat_map(Page::rows).map(|row| row.under(*parent, 0));
        rows.extend(children.filter(|row| seen.insert(row.key(&scan.job.slots.key))));
    }
    scan.deliver_rows(rows, Coverage::default()).await
}

async fn family(scan: &Scan<'_>, parent: Row<'_>) -> Result<Family> {
    let (slots, shape) = (&scan.job.slots, &scan.job.shapes.item);
    let id = slots.listed.first().and_then(|slot| parent.integer(*slot));
    let id = id.ok_or_else(|| Error::UnexpectedJson("an item without an id".to_owned()))?;
    let id = id.to_string();
    let url = |rest: &[&str]| {
        scan.url(scan.job.list.path.split('/').chain([&*id]).chain(rest.iter().copied()))
    };
    let mut family = Family::default();
    let mut add = |url: &Url, served| match served {
        Served::Item(pages) => family.pages.extend::<Vec<_>>(pages),
        Served::Gone => {
            scan.log(LogLevel::Warning, format_args!("GitHub no longer has {}", url.path()));
        }
        Served::Unreadable(error) => family.failure = Some(error),
    };
    match scan.job.list.children {
        Some(Children::Listed { name, query }) => {
            let mut url = url(&[name]);
            url.query_pairs_mut().extend_pairs(query);
            add(&url, one::ask(scan, &id, |retries| listed(scan, &url, name, retries)).await?);
        }
        Some(Children::Versions { name, .. }) => {
            let latest = slots.version.and_then(|slot| parent.integer(slot)).unwrap_or(1);
            if latest > MOST_VERSIONS {
                return Err(Error::UnexpectedJson(format!("{id} has {latest} {name}")));
            }
            for number in 1..latest {
                let url = &url(&[name, &number.to_string()]);
                let read = |retries| one::get(scan, url, shape, retries).map_ok(|page| vec![page]);
                add(url, one::ask(scan, &id, read).await?);
            }
            let own = slots.within.and_then(|slot| parent.json(slot));
            let own = own.map(|json| Page::parse(format!("[{json}]"), shape, None));
            family.pages.extend(own.transpose()?);
        }
        Some(Children::Within(_)) | None => {}
    }
    Ok(family)
}

/// Children are only ever added, which can repeat a row but skips none. The count shows if the
/// list has moved in another way.
async fn listed(scan: &Scan<'_>, url: &Url, name: &'static str, retries: u32) -> Result<Vec<Page>> {
    let items = Items {
        shape: &scan.job.shapes.item,
        key: &scan.job.slots.key,
        wrapper: Some(Wrapper { list: name, total: "total_count" }),
        ..scan.items()
    };
    // A page of many jobs can be too heavy at every size that a few retries reach.
    let retries = if retries > 0 { scan.retries } else { 0 };
    let (mut pages, mut keys, mut missing) = (Vec::new(), HashSet::new(), 0);
    for _ in 0..MOST_PASSES {
        let mut pager = Pager::nested(url.clone(), items, scan.job.per_page).retrying(retries);
        let (mut next, mut total) = (Some(At::Offset(0)), None);
        while let Some(at) = next.take() {
            if let Some(fetched) = pager.fetch(scan.session, at, None).await? {
                keys.extend(fetched.page.rows().map(|row| row.key(items.key)));
                (next, total) = (fetched.next, total.or(fetched.page.total));
                pages.push(fetched.page);
            }
        }
        missing = total.unwrap_or(0).saturating_sub(keys.len());
        if missing == 0 {
            return Ok(pages);
        }
    }
    scan.warn_of_gap(format_args!("GitHub does not list {missing} of {}", url.path()));
    Ok(pages)
}
