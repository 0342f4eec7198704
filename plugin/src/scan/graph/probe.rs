//! Asks about many repositories at once when their issues, pull requests or discussions last changed.

use serde::Deserialize;
use serde_json::json;

use super::Guard;
use crate::error::Result;
use crate::github::{Answer, Request, Response, Session};
use crate::scan::page_size::PageSize;
use crate::time::Time;

/// GitHub's limit for `nodes`.
const MOST_IDS: usize = 100;

/// What GitHub says of one repository's connection.
#[derive(Clone, Copy, Debug)]
pub(in crate::scan) enum Probed {
    /// The start of time if it is empty.
    NewestUpdate(Time),
    SwitchedOff,
    /// For whatever reason: only a visit can tell.
    Unknown,
}

#[derive(Deserialize)]
struct Data {
    nodes: Vec<Option<Repository>>,
}

#[derive(Deserialize)]
struct Repository {
    guard: Option<bool>,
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

/// An answer for each node id.
pub(in crate::scan) async fn newest_updates(
    session: &Session,
    connection: &str,
    guard: Option<Guard>,
    ids: &[&str],
) -> Result<Vec<Probed>> {
    let guard = match guard {
        Some(Guard::Switch(field)) => format!("guard:{field} "),
        _ => String::new(),
    };
    let query = format!(
        "query($ids:[ID!]!){{nodes(ids:$ids){{... on Repository{{{guard}list:{connection}(first:1 \
         orderBy:{{field:UPDATED_AT,direction:DESC}}){{nodes{{updatedAt}}}}}}}} rateLimit{{cost}}}}"
    );
    let (mut times, mut size) = (Vec::new(), PageSize::new(MOST_IDS));
    while times.len() < ids.len() {
        let some = |strain| &ids[times.len()..(times.len() + size.halved(strain)).min(ids.len())];
        let request =
            |strain| Request::graphql(session.api(), &query, &json!({"ids": some(strain)}));
        let decode = |response: Response, strain| {
            let Data { nodes } = serde_json::from_str(Answer::of(&response, session)?.data)?;
            let found = nodes.into_iter().map(judge).chain(std::iter::repeat(Probed::Unknown));
            Ok((found.take(some(strain).len()).collect::<Vec<_>>(), strain))
        };
        match session.send(request, decode).await {
            Ok((found, strain)) => {
                times.extend(found);
                size.worked_after(strain);
            }
            Err(error @ crate::error::Error::Cancelled) => return Err(error),
            Err(_) => times.resize(ids.len(), Probed::Unknown),
        }
    }
    Ok(times)
}

fn judge(repository: Option<Repository>) -> Probed {
    if repository.as_ref().is_some_and(|it| it.guard == Some(false)) {
        return Probed::SwitchedOff;
    }
    newest(repository).map_or(Probed::Unknown, Probed::NewestUpdate)
}

fn newest(repository: Option<Repository>) -> Option<Time> {
    match repository?.list?.nodes?.first() {
        Some(node) => Time::from_rfc3339(&node.as_ref()?.updated_at),
        None => Some(Time::EPOCH),
    }
}
