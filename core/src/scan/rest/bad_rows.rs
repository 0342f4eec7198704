//! A row that fails every page that it is on. It has no name, only a place in its list.

use super::pager::{At, Fetched, Pager};
use crate::error::{Cause, RefusalKind, Result};
use crate::scan::Scan;

/// Enough to hold the last row read, the bad one, and one behind it.
const ROWS: usize = 4;

/// After the page at `offset` has failed with `error` at every size: its first rows one by one,
/// without those that fail before and after another has come. In an outage it gives the error back.
pub(super) async fn fetch_around(
    scan: &Scan<'_>,
    pager: &mut Pager<'_>,
    offset: usize,
    error: Cause,
) -> Result<Fetched> {
    if !error.is(&RefusalKind::ServerError) || !scan.session.may_retry() {
        return Err(error);
    }
    let row = async |offset| match pager
        .single()
        .retrying(0)
        .fetch(scan.session, At::Offset(offset), None)
        .await
    {
        Err(error) if error.is_server_failure() => Ok(Err(error)),
        fetched => fetched?.map(Ok).ok_or_else(|| Cause::UnexpectedJson("no body".to_owned())),
    };
    let mut rows = Vec::new();
    for place in offset..offset + ROWS {
        match row(place).await {
            // A list that pages by cursor alone has no places.
            Err(refusal) if refusal.is(&RefusalKind::Other) => return Err(error),
            tried => rows.push(tried?),
        }
        if rows.last().is_some_and(|it| it.as_ref().is_ok_and(|it| it.next.is_none())) {
            break;
        }
    }
    if rows.iter().all(Result::is_err) {
        return Err(error);
    }
    // A failure counts only with an answer behind it.
    while rows.pop_if(|it| it.is_err()).is_some() {}
    let (size, mut joined, mut bad) = (rows.len(), None::<Fetched>, Vec::new());
    for (place, first_try) in (offset..).zip(rows) {
        let fetched = if first_try.is_ok() { first_try } else { row(place).await? };
        match (fetched, &mut joined) {
            (Ok(fetched), Some(joined)) => {
                joined.page.append(&fetched.page);
                joined.next = fetched.next;
            }
            (Ok(fetched), None) => joined = Some(fetched),
            (Err(error), _) => bad.push((place, error)),
        }
    }
    let joined = joined.ok_or(error)?;
    for (place, error) in bad {
        let since = pager.parameter("since").map(|it| format!(" since {it}")).unwrap_or_default();
        let name = format!("row {} of the list{since}", place + 1);
        scan.note_unreadable_row(name, scan.tolerate(error)?);
        pager.unreadable.push(place);
        pager.restore_size();
    }
    let next = joined.next.as_ref().map(|_| At::Offset(offset + size));
    Ok(Fetched { start: offset, size, next, last: None, etag: None, ..joined })
}
