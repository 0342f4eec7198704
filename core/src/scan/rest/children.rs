//! Rows that lie in or under the items of a REST list.

use std::collections::HashSet;

use crate::Level;
use futures_util::{StreamExt, TryFutureExt, TryStreamExt, stream};
use url::Url;

use super::one::{self, Served};
use super::pager::{At, Items, Pager};
use crate::decode::{Page, Row, Wrapper};
use crate::error::{Cause, Result};
use crate::scan::checkpoint::Item;
use crate::scan::{Children, Coverage, Scan};

pub(super) const RUN: &str = "run";
/// For each request in flight, the parents between two places at which a feed can stop. No request
/// stays open while the host takes a batch, as that could starve the connection's other readers.
const PARENTS_PER_SLOT: usize = 5;
/// How often a list is read when it has fewer rows than GitHub counts.
const MAX_PASSES: u32 = 3;
/// GitHub allows 50 re-runs.
const MAX_VERSIONS: i64 = 1000;

pub(in crate::scan) async fn deliver_within(scan: &mut Scan<'_>, page: &Page) -> Result<()> {
    let parents: Vec<_> = page.rows().collect();
    let within = |parent: &Row<'_>| {
        let json = scan.plan.fields.within.and_then(|field| parent.json(field)).unwrap_or("null");
        Ok(NodeTree::from(vec![Page::parse(json.to_owned(), &scan.plan.projections.item, None)?]))
    };
    let trees: Vec<_> = parents.iter().map(within).collect::<Result<_>>()?;
    deliver(scan, &parents, trees).await
}

/// The pages of one parent's children, and why there are no more, if GitHub failed.
#[derive(Default)]
pub(super) struct NodeTree {
    pages: Vec<Page>,
    failure: Option<Cause>,
}

impl From<Vec<Page>> for NodeTree {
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
    let (fields, children) = (&scan.plan.fields, scan.plan.list.children);
    let (&[id], true) = (&fields.listed[..], children.is_some_and(Children::take_requests)) else {
        return Vec::new();
    };
    let ahead = page.rows().enumerate().filter(|(index, _)| !is_done(*index));
    let due: Vec<_> = ahead.map(|(_, row)| row).filter(|row| scan.admit_parent(*row, id)).collect();
    let group = PARENTS_PER_SLOT * scan.session.shared.config.concurrency;
    due.chunks(group).map(<[_]>::to_vec).collect()
}

pub(super) async fn fetch(scan: &Scan<'_>, parents: &[Row<'_>]) -> Result<Vec<NodeTree>> {
    let trees: Vec<_> = parents.iter().map(|parent| tree(scan, *parent)).collect();
    stream::iter(trees).buffered(scan.session.shared.config.concurrency).try_collect().await
}

pub(super) async fn deliver(
    scan: &mut Scan<'_>,
    parents: &[Row<'_>],
    mut trees: Vec<NodeTree>,
) -> Result<()> {
    let mut rows = Vec::new();
    for (parent, NodeTree { pages, failure }) in parents.iter().zip(&mut trees) {
        if let Some(error) = failure.take() {
            scan.note_unreadable(RUN, Item::new(parent.key(&scan.plan.fields.listed)), error);
        }
        // A child that is added between two pages pushes another onto the next.
        let mut seen = HashSet::new();
        let children = pages.iter().flat_map(Page::rows).map(|row| row.under(*parent, 0));
        rows.extend(children.filter(|row| seen.insert(row.key(&scan.plan.fields.key))));
    }
    scan.deliver_rows(rows, Coverage::default()).await
}

async fn tree(scan: &Scan<'_>, parent: Row<'_>) -> Result<NodeTree> {
    let (fields, projection) = (&scan.plan.fields, &scan.plan.projections.item);
    let id = fields.listed.first().and_then(|field| parent.integer(*field));
    let id = id.ok_or_else(|| Cause::UnexpectedJson("an item without an id".to_owned()))?;
    let id = id.to_string();
    let url = |rest: &[&str]| {
        scan.url(scan.plan.list.path.split('/').chain([&*id]).chain(rest.iter().copied()))
    };
    let mut tree = NodeTree::default();
    let mut add = |url: &Url, served| match served {
        Served::Item(pages) => tree.pages.extend::<Vec<_>>(pages),
        Served::Gone => {
            scan.log(Level::Warning, format_args!("GitHub no longer has {}", url.path()));
        }
        Served::Unreadable(error) => tree.failure = Some(error),
    };
    match scan.plan.list.children {
        Some(Children::Listed { name, query }) => {
            let mut url = url(&[name]);
            url.query_pairs_mut().extend_pairs(query);
            add(&url, one::ask(scan, &id, |retries| listed(scan, &url, name, retries)).await?);
        }
        Some(Children::Versions { name, .. }) => {
            let latest = fields.version.and_then(|field| parent.integer(field)).unwrap_or(1);
            if latest > MAX_VERSIONS {
                return Err(Cause::UnexpectedJson(format!("{id} has {latest} {name}")));
            }
            for number in 1..latest {
                let url = &url(&[name, &number.to_string()]);
                let read =
                    |retries| one::get(scan, url, projection, retries).map_ok(|page| vec![page]);
                add(url, one::ask(scan, &id, read).await?);
            }
            let own = fields.within.and_then(|field| parent.json(field));
            let own = own.map(|json| Page::parse(format!("[{json}]"), projection, None));
            tree.pages.extend(own.transpose()?);
        }
        Some(Children::Within(_)) | None => {}
    }
    Ok(tree)
}

/// Children are only ever added, which can repeat a row but skips none. The count shows if the
/// list has moved in another way.
async fn listed(scan: &Scan<'_>, url: &Url, name: &'static str, retries: u32) -> Result<Vec<Page>> {
    let items = Items {
        projection: &scan.plan.projections.item,
        key: &scan.plan.fields.key,
        wrapper: Some(Wrapper { list: name, total: "total_count" }),
        ..scan.items()
    };
    // A page of many jobs can be too heavy at every size that a few retries reach.
    let retries = if retries > 0 { scan.retries } else { 0 };
    let (mut pages, mut keys, mut missing) = (Vec::new(), HashSet::new(), 0);
    for _ in 0..MAX_PASSES {
        let mut pager = Pager::nested(url.clone(), items, scan.plan.per_page).retrying(retries);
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
