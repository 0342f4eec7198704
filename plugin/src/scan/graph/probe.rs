//! Asks about many repositories at once when their issues or pull requests last changed.

use serde::Deserialize;
use serde_json::json;

use crate::error::Result;
use crate::github::{Answer, Request, Response, Session};
use crate::scan::page_size::PageSize;
use crate::time::Time;

/// GitHub's limit for `nodes`.
const MOST_IDS: usize = 100;

#[derive(Deserialize)]
struct Data {
    nodes: Vec<Option<Repository>>,
}

#[derive(Deserialize)]
struct Repository {
    list: Option<List>,
}

#[derive(Deserialize)]
struct List {
    nodes: Option<Vec<Option<Updated>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Updated {
    updated_at: String,
}

/// For each node id, the newest update in its `connection`; the start of time if that is empty.
/// None where GitHub does not say, for whatever reason: only a visit can tell then.
pub(in crate::scan) async fn newest_updates(
    session: &Session,
    connection: &str,
    ids: &[&str],
) -> Result<Vec<Option<Time>>> {
    let query = format!(
        "query($ids:[ID!]!){{nodes(ids:$ids){{... on Repository{{list:{connection}(first:1 \
         orderBy:{{field:UPDATED_AT,direction:DESC}}){{nodes{{updatedAt}}}}}}}} rateLimit{{cost}}}}"
    );
    let (mut times, mut size) = (Vec::new(), PageSize::new(MOST_IDS));
    while times.len() < ids.len() {
        let some = |strain| &ids[times.len()..(times.len() + size.halved(strain)).min(ids.len())];
        let request =
            |strain| Request::graphql(session.api(), &query, &json!({"ids": some(strain)}));
        let decode = |response: Response, strain| {
            let Data { nodes } = serde_json::from_str(Answer::of(&response, session)?.data)?;
            let found = nodes.into_iter().map(newest).chain(std::iter::repeat(None));
            Ok((found.take(some(strain).len()).collect::<Vec<_>>(), strain))
        };
        match session.send(request, decode).await {
            Ok((found, strain)) => {
                times.extend(found);
                size.worked_after(strain);
            }
            Err(error @ crate::error::Error::Cancelled) => return Err(error),
            Err(_) => times.resize(ids.len(), None),
        }
    }
    Ok(times)
}

fn newest(repository: Option<Repository>) -> Option<Time> {
    match repository?.list?.nodes?.first() {
        Some(node) => Time::from_rfc3339(&node.as_ref()?.updated_at),
        None => Some(Time::EPOCH),
    }
}
