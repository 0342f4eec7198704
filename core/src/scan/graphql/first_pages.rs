//! The first pages of many small repositories, in one query. It only saves requests: a repository
//! whose part of the answer is not flawless asks by itself.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;

use super::capabilities::{self, MissingCapability, Reply, RetryPolicy};
use super::parents::SMALLEST_PAGE;
use super::query::{Queries, SIZES};
use super::read::first_order;
use crate::error::{Cause, Result};
use crate::scan::fingerprint::Fingerprint;
use crate::scan::{ReadContext, ReadPlan, Signal, Watch};

/// Others have found this many to come in time.
const MAX_REPOSITORIES: usize = 25;

/// An answer as a query for one repository would give it, if there is one.
#[derive(Debug, Default)]
pub(in crate::scan) struct FirstPage(pub(super) Option<(String, Vec<MissingCapability>)>);

#[derive(Deserialize)]
struct Data<'a> {
    #[serde(borrow)]
    nodes: Vec<Option<&'a RawValue>>,
}

#[derive(Deserialize)]
struct Holder {
    list: List,
}

#[derive(Deserialize)]
struct List {
    edges: Vec<IgnoredAny>,
}

/// How many nodes a repository's list has, if at least two such fit in a page.
pub(in crate::scan) fn shared_size(plan: &ReadPlan, fingerprint: &Fingerprint) -> Option<u64> {
    let graph = plan
        .list
        .source
        .graph()
        .filter(|it| it.grandchildren.is_none() && it.list.via.is_empty())?;
    let signal = match plan.list.watch {
        Watch::Hint(signal) | Watch::Sign(signal) => signal,
        _ => Signal::Updates(plan.list.probe?),
    };
    let is_whole = plan.start_date.is_none() && plan.bounds().is_none() && plan.parents.is_none();
    // A read that stops after a few requests would leave most pages unused.
    let is_whole = is_whole && plan.max_requests.is_none();
    let size = fingerprint.get(signal)?.count?;
    (is_whole && size <= graph.list.size.min(plan.per_page) as u64 / 2).then_some(size)
}

/// Takes as many of these node ids, each with its size, as fit in a query, and at least one.
pub(in crate::scan) async fn first_pages<'i>(
    context: &ReadContext<'_>,
    candidates: impl Iterator<Item = (&'i str, u64)>,
) -> Result<Vec<FirstPage>> {
    let (plan, mut ids, mut first) = (context.plan, Vec::new(), SMALLEST_PAGE);
    let mut sizes = Vec::new();
    let Some(graph) = plan.list.source.graph() else { return Ok(vec![FirstPage::default()]) };
    for (id, size) in candidates.take(MAX_REPOSITORIES) {
        let most = first.max(size as usize);
        if most * (ids.len() + 1) > graph.list.size && !ids.is_empty() {
            break;
        }
        first = most;
        ids.push(id);
        sizes.push(size);
    }
    let build = |queries: &Queries, _| {
        let mut variables = json!({"ids": ids, "first": first});
        if let Some(children) = graph.children {
            variables[SIZES[0]] = children.size.min(plan.per_page).max(SMALLEST_PAGE).into();
        }
        (queries.first_pages(first_order(graph)), variables)
    };
    let decode = |reply: &Reply<'_>, _| {
        let Data { nodes } = serde_json::from_str(reply.answer.data)?;
        let page = |index: usize| {
            let node = nodes.get(index).copied().flatten().filter(|_| !reply.answer.is_filtered)?;
            let Holder { list } = serde_json::from_str(node.get()).ok()?;
            let is_flawless = reply.answer.problem_at(&["nodes".into(), index.into()]).is_none()
                && (!list.edges.is_empty() || sizes[index] == 0);
            is_flawless.then(|| (format!(r#"{{"root":{node}}}"#), reply.missing.to_vec()))
        };
        Ok(Vec::from_iter((0..ids.len()).map(|index| FirstPage(page(index)))))
    };
    let none = || ids.iter().map(|_| FirstPage::default()).collect();
    if ids.len() == 1 {
        return Ok(none());
    }
    match capabilities::ask(context, graph, RetryPolicy::retries(0), build, decode).await {
        Err(error)
            if matches!(error, Cause::Cancelled | Cause::OutOfTime(_)) || error.is_limit() =>
        {
            Err(error)
        }
        answer => Ok(answer.unwrap_or_else(|_| none())),
    }
}
