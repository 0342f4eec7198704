//! Queries about several nodes, asked about fewer and fewer while GitHub fails them. That finds the
//! size that it can bear, or the one node that it cannot serve.

use serde_json::Value;

use super::Graph;
use super::capabilities::{self, Reply, RetryPolicy};
use super::query::Queries;
use crate::error::{Cause, Result};
use crate::github::{Answer, Request};
use crate::scan::Scan;

/// For a node on its own. Each also quarters its lists.
const LAST_RETRIES: u32 = 3;
/// After so many halvings, any page is down to its smallest.
const MAX_LEVEL: u32 = 12;

pub(super) enum Served<T> {
    /// With how often the query was halved for it.
    Answer(T, u32),
    /// The first node fails on its own, while the repository answers.
    Unreadable(Cause),
}

/// A query about the first few of some nodes. `level` is how often it is halved.
pub(super) trait Shrinking {
    type Answer;

    fn count(&self, level: u32) -> usize;
    fn build(&self, queries: &Queries, level: u32) -> (String, Value);
    fn decode(&self, reply: &Reply<'_>, level: u32) -> Result<Self::Answer>;
}

/// `is_known` says that the first node has failed before, and is not worth a wait.
pub(super) async fn ask<Q: Shrinking + Sync>(
    scan: &Scan<'_>,
    graph: &'static Graph,
    query: &Q,
    is_known: bool,
) -> Result<Served<Q::Answer>> {
    let attempt = async |from: u32, step: u32, policy: RetryPolicy| {
        let level = |shrink_level: u32| (from + step * shrink_level).min(MAX_LEVEL);
        let build = |queries: &Queries, shrink_level| query.build(queries, level(shrink_level));
        let decode = |reply: &Reply<'_>, shrink_level| {
            Ok(Served::Answer(query.decode(reply, level(shrink_level))?, level(shrink_level)))
        };
        capabilities::ask(scan.context, graph, policy, build, decode).await
    };
    let mut level = 0;
    let can_go_on = |error: &Cause| error.is_server_failure() && scan.session.may_retry();
    loop {
        match attempt(level, 0, RetryPolicy::retries(0)).await {
            Err(error) if can_go_on(&error) => scan.session.stats.lock().retries += 1,
            served => return served.inspect(|_| scan.note_success()),
        }
        let count = query.count(level);
        let Some(smaller) = (level..MAX_LEVEL).find(|it| query.count(*it) < count) else { break };
        level = smaller;
    }
    confirm_service(scan, graph, scan.retries).await?;
    let retries = if is_known || scan.is_failing() { 0 } else { LAST_RETRIES.min(scan.retries) };
    let from = level + 2 * (LAST_RETRIES - retries);
    match attempt(from, 2, RetryPolicy { retries, salvages: true }).await {
        Err(error) if can_go_on(&error) && is_known => Ok(Served::Unreadable(error)),
        Err(error) if can_go_on(&error) => scan.tolerate(error).map(Served::Unreadable),
        served => served.inspect(|_| scan.note_success()),
    }
}

/// Fails if it is GraphQL or the repository that is out of service.
pub(super) async fn confirm_service(
    scan: &Scan<'_>,
    graph: &'static Graph,
    retries: u32,
) -> Result<()> {
    let variables = scan.variables(graph, 0);
    let query = Queries::outline(graph, String::new(), &[]).follow_up(&[]);
    let request = Request::graphql(scan.session.api(), &query, &variables).retries(retries);
    let decode = |response, _| Answer::of(&response, scan.session, false).map(drop);
    scan.session.send(|_| request.clone(), decode).await
}
