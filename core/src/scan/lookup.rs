//! Questions about rows that a copy has and GitHub may not.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::fingerprint::MAX_IDS;
use super::{Feature, List, RepoSet, Signal};
use crate::error::{QueryFault, Result};
use crate::github::{Answer, FEW_RETRIES, Request, Response, Session};
use crate::time::Time;

/// What GitHub says of a row when it is asked for by its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence {
    /// It is there.
    Present,
    /// It is not found, in an answer that found its repository.
    Gone,
    /// It was transferred.
    Moved,
    /// It is not found, but a feature that is switched off may hide it.
    Hidden,
    /// The answer does not tell.
    Unknown,
}

#[derive(Deserialize)]
struct Found {
    repositories: Vec<Value>,
    rows: Vec<Value>,
}

/// Each row is a repository's id and a node id.
pub(crate) async fn find(
    session: &Session,
    list: &List,
    set: &RepoSet,
    rows: &[(u64, String)],
) -> Result<Vec<Presence>> {
    let switch = match list.feature {
        Some(Feature::Issues | Feature::IssuesOrPullRequests) => "isOn:hasIssuesEnabled",
        Some(Feature::Discussions) => "isOn:hasDiscussionsEnabled",
        _ => "",
    };
    let place = match list.feature {
        Some(Feature::Issues) => "... on Issue{repository{databaseId}}",
        Some(Feature::IssuesOrPullRequests) => "... on IssueComment{repository{databaseId}}",
        Some(Feature::Discussions) => "... on Discussion{repository{databaseId}}",
        _ => "",
    };
    let query = format!(
        "query($repositories:[ID!]! $rows:[ID!]!){{repositories:nodes(ids:$repositories){{\
         ... on Repository{{databaseId {switch}}}}} rows:nodes(ids:$rows){{id {place}}} rateLimit{{cost}}}}"
    );
    let mut all = Vec::new();
    for rows in rows.chunks(MAX_IDS) {
        let repositories: BTreeSet<_> =
            rows.iter().filter_map(|(id, _)| Some(&set.get(*id)?.node_id)).collect();
        let node_ids = Vec::from_iter(rows.iter().map(|(_, node_id)| node_id));
        let variables = json!({"repositories": repositories, "rows": node_ids});
        let request = Request::graphql(session.api(), &query, &variables).retries(FEW_RETRIES);
        let decode = |response: Response, _| {
            let answer = Answer::of(&response, session, true)?;
            let found: Found = serde_json::from_str(answer.data)?;
            let presence = |(index, (id, node_id)): (usize, &(u64, String))| {
                let repository = found.repositories.iter().find(|it| it["databaseId"] == *id);
                let (Some(repository), Some(node)) = (repository, found.rows.get(index)) else {
                    return Presence::Unknown;
                };
                let has_no_pulls = list.feature == Some(Feature::IssuesOrPullRequests)
                    && set.get(*id).is_some_and(|it| it.features.has_pull_requests == Some(false));
                match answer.problem_at(&["rows".into(), index.into()]).map(|it| it.fault()) {
                    _ if node["repository"]["databaseId"].as_u64().is_some_and(|it| it != *id) => {
                        Presence::Moved
                    }
                    _ if node["id"].as_str().is_some_and(|it| is_another(it, node_id)) => {
                        Presence::Moved
                    }
                    _ if !node.is_null() => Presence::Present,
                    Some(QueryFault::NotFound) if repository["isOn"] == false || has_no_pulls => {
                        Presence::Hidden
                    }
                    Some(QueryFault::NotFound) => Presence::Gone,
                    _ => Presence::Unknown,
                }
            };
            Ok(Vec::from_iter(rows.iter().enumerate().map(presence)))
        };
        all.extend(session.send(|_| request.clone(), decode).await?);
        // An answer that may be salvaged is not priced, and this query has no connection.
        session.stats.lock().points += 1;
    }
    Ok(all)
}

/// A node can have an id of each form, and only the newer has a `_`.
fn is_another(id: &str, other: &str) -> bool {
    id != other && id.contains('_') == other.contains('_')
}

/// How many rows were last updated at or after each time. None if GitHub does not tell.
pub(crate) async fn counts_since(
    session: &Session,
    signal: Signal,
    (set, repository): (&RepoSet, u64),
    times: &[Time],
) -> Result<Option<Vec<u64>>> {
    let Some(listed) = set.get(repository).filter(|_| signal.has_filter()) else { return Ok(None) };
    let field = signal.field();
    let count = |(n, time)| format!(r#"n{n}:{field}(filterBy:{{since:"{time}"}}){{totalCount}}"#);
    let counts = Vec::from_iter(times.iter().enumerate().map(count)).join(" ");
    let query = format!(
        "query($id:ID!){{node(id:$id){{... on Repository{{{counts}}}}} rateLimit{{cost}}}}"
    );
    let request = Request::graphql(session.api(), &query, &json!({"id": listed.node_id}));
    let decode = |response: Response, _| {
        let data: BTreeMap<String, Value> =
            serde_json::from_str(Answer::of(&response, session, false)?.data)?;
        let count = |n| data.get("node")?[format!("n{n}")]["totalCount"].as_u64();
        Ok((0..times.len()).map(count).collect())
    };
    session.send(|_| request.clone().retries(FEW_RETRIES), decode).await
}
