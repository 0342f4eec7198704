//! Sends a kind's queries, and cuts them down to what the server and the credential allow.

use std::sync::Arc;

use serde_json::Value;
use tokio::sync::Mutex;

use super::query::Queries;
use super::schema::{self, Schema};
use super::selection::Selector;
use super::{Graph, Restricted};
use crate::decode::path::{self, Step};
use crate::error::{Error, Fault, Result};
use crate::github::{Answer, Request, Response};
use crate::scan::Reading;

/// What a read has learnt of the server. All its repositories share it.
#[derive(Debug, Default)]
pub(in crate::scan) struct Dialect(Mutex<Learnt>);

#[derive(Debug, Default)]
struct Learnt {
    schema: Option<Schema>,
    lacks_permission: bool,
    queries: Option<Arc<Queries>>,
}

/// The outcome of one query.
enum Verdict<T> {
    Done(T),
    NeedsPermission,
}

/// `build` gives the query and its variables. Both closures get the strain, as in `Session::send`.
pub(super) async fn ask<T>(
    reading: &Reading<'_>,
    graph: &'static Graph,
    build: impl Fn(&Queries, u32) -> (String, Value),
    decode: impl Fn(&Answer<'_>, u32) -> Result<T>,
) -> Result<T> {
    let session = reading.session;
    loop {
        let (queries, restricted, knows_schema) = {
            let mut learnt = reading.dialect.0.lock().await;
            let restricted = graph.children.and_then(|it| it.restricted);
            let queries = learnt.queries(reading, graph, restricted);
            (queries, restricted.filter(|_| !learnt.lacks_permission), learnt.schema.is_some())
        };
        let request = |strain| {
            let (query, variables) = build(&queries, strain);
            Request::graphql(session.api(), &query, &variables)
        };
        let judge = |response: Response, strain| match Answer::of(&response, session) {
            answer if restricted.is_some_and(|it| is_refused(it, &answer)) => {
                Ok(Verdict::NeedsPermission)
            }
            answer => decode(&answer?, strain).map(Verdict::Done),
        };
        match (session.send(request, judge).await, restricted) {
            (Ok(Verdict::Done(value)), _) => return Ok(value),
            (Ok(Verdict::NeedsPermission), restricted) => {
                reading.warn_once("restricted", restricted.map_or("", |it| it.warning));
                let mut learnt = reading.dialect.0.lock().await;
                (learnt.lacks_permission, learnt.queries) = (true, None);
            }
            (Err(error), _) if error.is_query(Fault::Invalid) && !knows_schema => {
                let mut learnt = reading.dialect.0.lock().await;
                if learnt.schema.is_none() {
                    (learnt.schema, learnt.queries) = (Some(introspect(reading).await?), None);
                }
            }
            (Err(error), _) => return Err(with_column(reading, error)),
        }
    }
}

impl Learnt {
    fn queries(
        &mut self,
        reading: &Reading<'_>,
        graph: &'static Graph,
        restricted: Option<Restricted>,
    ) -> Arc<Queries> {
        let make = || {
            let mut selector =
                Selector { schema: self.schema.as_ref(), lacking: Default::default() };
            let left_out = restricted.filter(|_| self.lacks_permission).map(|it| it.member);
            let queries = Queries::new(graph, &reading.job.shapes, &mut selector, left_out);
            if !selector.lacking.is_empty() {
                let names = Vec::from_iter(selector.lacking).join(", ");
                let message = format_args!(
                    "this server's schema lacks {names}; what depends on them is left out or null"
                );
                reading.warn_once("schema", message);
            }
            Arc::new(queries)
        };
        self.queries.get_or_insert_with(make).clone()
    }
}

/// A classic token fails the whole query, and other credentials the member or a field of it.
fn is_refused(restricted: Restricted, answer: &Result<Answer<'_>>) -> bool {
    match answer {
        Err(error) => {
            error.is_query(Fault::MissingScope) && error.to_string().contains(restricted.sign)
        }
        Ok(answer) => answer.problems.iter().any(|problem| {
            let path = problem.path.as_deref().unwrap_or_default();
            let is_child = path.first().is_some_and(|it| it != "root")
                || path.iter().filter(|step| *step == "edges").count() > 1;
            problem.fault() == Fault::Forbidden
                && is_child
                && path.last().is_some_and(|last| last == restricted.sign || last == "node")
        }),
    }
}

async fn introspect(reading: &Reading<'_>) -> Result<Schema> {
    let session = reading.session;
    let request = |_| Request::graphql(session.api(), schema::QUERY, &serde_json::json!({}));
    session
        .send(request, |response, _| {
            Ok(serde_json::from_str(Answer::of(&response, session)?.data)?)
        })
        .await
}

/// GitHub names the field that needs a scope. If only an opt-in column does, the user can drop it.
fn with_column(reading: &Reading<'_>, error: Error) -> Error {
    let text = error.to_string();
    let is_named = |path| {
        let last = path::steps(path).filter_map(Step::key).last();
        last.is_some_and(|field| text.contains(&format!("The '{field}' field")))
    };
    let columns = reading.job.decoder.columns().filter(|it| it.source.path().is_some_and(is_named));
    match &columns.collect::<Vec<_>>()[..] {
        [column] if error.is_query(Fault::MissingScope) => {
            Error::ForColumn { column: column.name, cause: Box::new(error) }
        }
        _ => error,
    }
}
