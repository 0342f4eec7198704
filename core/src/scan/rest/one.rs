//! Requests about one item of a list. If GitHub fails one while the list still answers, the item
//! is what is lost.

use crate::Level;
use url::Url;

use super::pager::At;
use crate::decode::{Page, Projection};
use crate::error::{Cause, RefusalKind, Result};
use crate::github::{FEW_RETRIES, Request, Response};
use crate::scan::checkpoint::Item;
use crate::scan::{Children, Scan};

pub(super) enum Served<T> {
    Item(T),
    /// It was deleted after it was listed.
    Gone,
    Unreadable(Cause),
}

/// An item of the job's list, and what people call it.
pub(super) struct One {
    noun: &'static str,
    item: Item,
}

impl One {
    pub(super) fn new(noun: &'static str, item: Item) -> Self {
        Self { noun, item }
    }
}

/// `read` takes the number of retries. A 404 or a failure counts against the item only if it comes
/// both before and after an answer of the list.
pub(super) async fn ask<T, F: Future<Output = Result<T>>>(
    scan: &Scan<'_>,
    key: &str,
    read: impl Fn(u32) -> F,
) -> Result<Served<T>> {
    let is_known = scan.has_failed_before(key);
    let retries = if is_known || scan.is_failing() { 0 } else { FEW_RETRIES.min(scan.retries) };
    let is_of_item = |error: &Cause| {
        let is_refusal =
            [RefusalKind::Forbidden, RefusalKind::Other].iter().any(|cause| error.is(cause));
        is_refusal || (error.is_server_failure() && scan.session.may_retry())
    };
    let mut result = read(retries).await;
    if result.as_ref().is_err_and(|error| is_of_item(error) || is_missing(error)) {
        let mut list = scan.pager(&[]).limited_to(1);
        // The item may be the list's first.
        match list.fetch(scan.session, At::Offset(0), None).await {
            Err(error) if error.is_server_failure() => {
                list.retrying(0).fetch(scan.session, At::Offset(1), None).await.or(Err(error))?
            }
            first => first?,
        };
        result = read(retries).await;
    }
    match result {
        Ok(value) => {
            scan.note_success();
            Ok(Served::Item(value))
        }
        Err(error) if is_missing(&error) => Ok(Served::Gone),
        Err(error) if is_of_item(&error) && is_known => Ok(Served::Unreadable(error)),
        Err(error) if is_of_item(&error) => scan.tolerate(error).map(Served::Unreadable),
        Err(error) => Err(error),
    }
}

/// Also where there was no time left to ask again.
fn is_missing(error: &Cause) -> bool {
    error.root().is(&RefusalKind::NotFound)
}

/// The object at `url`, as a page of one row.
pub(super) async fn get(
    scan: &Scan<'_>,
    url: &Url,
    projection: &Projection,
    retries: u32,
) -> Result<Page> {
    let decode = |response: Response, _| {
        // An empty body must not pass for an empty page.
        let json = serde_json::from_str::<&serde_json::value::RawValue>(&response.body)?;
        Page::parse(format!("[{json}]"), projection, None)
    };
    scan.session.send(|_| Request::get(url.clone()).known(true).retries(retries), decode).await
}

/// Asks for the item by its key, and delivers it or its children.
pub(super) async fn deliver(scan: &mut Scan<'_>, One { noun, item }: One) -> Result<()> {
    let url = scan.url(scan.plan.list.path.split('/').chain([&*item.key]));
    let projection = scan.plan.listed_projection();
    let served = ask(scan, &item.key, |retries| get(scan, &url, projection, retries)).await?;
    match served {
        Served::Item(page) if scan.plan.list.children.is_some_and(Children::take_requests) => {
            let parents = super::children::due(scan, &page, |_| false).concat();
            let trees = super::children::fetch(scan, &parents).await?;
            scan.forget_unreadable(&item);
            return super::children::deliver(scan, &parents, trees).await;
        }
        Served::Item(page) => {
            scan.forget_unreadable(&item);
            return scan.deliver(&page).await;
        }
        Served::Gone => {
            scan.log(Level::Info, format_args!("GitHub no longer has {noun} {}", item.key));
            scan.forget_unreadable(&item);
        }
        Served::Unreadable(error) => {
            scan.forget_unreadable(&item);
            scan.note_unreadable(noun, item, error);
        }
    }
    scan.save().await
}

/// Tries again what the feed's last run could not read.
pub(super) async fn retry_unreadable(scan: &mut Scan<'_>, noun: &'static str) -> Result<()> {
    for item in scan.earlier_unreadable().await? {
        scan.ignore_checkpoint();
        deliver(scan, One::new(noun, item)).await?;
        scan.reset_lower_bound();
    }
    Ok(())
}
