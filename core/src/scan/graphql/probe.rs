//! Asks about many repositories at once when their issues, pull requests or discussions last changed.
//! It only saves requests, so it waits for nothing, and its failure costs only those.

use crate::Level;
use serde::Deserialize;
use serde_json::json;

use crate::error::{Cause, Result};
use crate::github::{Answer, Request, Response, Session};
use crate::scan::page_size::PageSize;
use crate::time::Time;

/// GitHub's limit for `nodes`.
const MAX_IDS: usize = 100;
/// The order by update does not hold, so the newest need not come first.
const ROWS: usize = 5;
/// Failures in a row after which the rest is not asked about.
const MAX_FAILURES: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub(in crate::scan) struct Probed {
    /// The start of time if there is none.
    pub(in crate::scan) newest_update: Time,
    /// Every row that counts was seen. If not, a newer one may be out of place.
    pub(in crate::scan) is_exact: bool,
}

#[derive(Deserialize)]
struct Data {
    nodes: Vec<Option<Repository>>,
}

#[derive(Deserialize)]
struct Repository {
    list: Option<List>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct List {
    page_info: PageInfo,
    nodes: Option<Vec<Option<Updated>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Updated {
    updated_at: String,
}

/// For each node id, None if only a visit can tell. Rows up to `lower_bound` do not count.
pub(in crate::scan) async fn newest_updates(
    session: &Session,
    connection: &str,
    lower_bound: Option<Time>,
    ids: &[&str],
) -> Result<Vec<Option<Probed>>> {
    // No other connection has a filter.
    let filter = lower_bound.filter(|_| connection == "issues");
    let filter = filter.map(|time| format!(r#"filterBy:{{since:"{time}"}}"#)).unwrap_or_default();
    let query = format!(
        "query($ids:[ID!]!){{nodes(ids:$ids){{... on Repository{{list:{connection}(first:{ROWS} \
         {filter} orderBy:{{field:UPDATED_AT,direction:DESC}}){{pageInfo{{hasNextPage}} \
         nodes{{updatedAt}}}}}}}} rateLimit{{cost}}}}"
    );
    let (mut found, mut size, mut failures) = (Vec::new(), PageSize::new(MAX_IDS), 0);
    while found.len() < ids.len() {
        let some = &ids[found.len()..(found.len() + size.halved(failures)).min(ids.len())];
        let request = Request::graphql(session.api(), &query, &json!({"ids": some})).optional();
        let decode = |response: Response, _| {
            let Data { nodes } = serde_json::from_str(Answer::of(&response, session, false)?.data)?;
            let judged = nodes.into_iter().map(judge).chain(std::iter::repeat(None));
            Ok(judged.take(some.len()).collect::<Vec<_>>())
        };
        match session.send(|_| request.clone(), decode).await {
            Ok(judged) => {
                found.extend(judged);
                size.worked_after(std::mem::take(&mut failures));
            }
            Err(error @ Cause::Cancelled) => return Err(error),
            Err(error)
                if error.is_server_failure() && failures + 1 < MAX_FAILURES && some.len() > 1 =>
            {
                failures += 1;
            }
            Err(error) => {
                let left = ids.len() - found.len();
                let message = format_args!(
                    "left out the query that tells which repositories have changed, so {left} \
                     are visited one by one: {error}"
                );
                session.log(Level::Warning, message);
                found.resize(ids.len(), None);
            }
        }
    }
    Ok(found)
}

fn judge(repository: Option<Repository>) -> Option<Probed> {
    let List { page_info, nodes } = repository?.list?;
    let time = |node: Option<Updated>| Time::from_rfc3339(&node?.updated_at);
    let times: Vec<_> = nodes?.into_iter().map(time).collect::<Option<_>>()?;
    let newest_update = times.into_iter().max().unwrap_or(Time::EPOCH);
    Some(Probed { newest_update, is_exact: !page_info.has_next_page })
}
