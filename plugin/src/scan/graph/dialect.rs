//! Sends a kind's queries, and cuts them down to what the server and the credential allow.

use std::ops::ControlFlow;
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
    lacks: Vec<Lack>,
    queries: Option<Arc<Queries>>,
}

/// Something without which the kind can still be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lack {
    /// For one member of the children's union.
    Member(Restricted),
    /// A classic token needs `read:org` even to ask for the name of a team that is a reviewer.
    Organizations,
    /// GitHub cannot count the lines of a very large commit, and then gives no commit at all.
    LineCounts,
}

const ORGANIZATION_TYPES: &[&str] = &["Organization", "Team", "EnterpriseTeam"];

/// `build` gives the query and its variables. Both closures get the strain, as in `Session::send`.
pub(super) async fn ask<T>(
    reading: &Reading<'_>,
    graph: &'static Graph,
    build: impl Fn(&Queries, u32) -> (String, Value),
    decode: impl Fn(&Answer<'_>, u32) -> Result<T>,
) -> Result<T> {
    let session = reading.session;
    // What holds for these rows alone must not cost the rest of the read its values.
    let mut lacks_here = Vec::new();
    loop {
        let (queries, untested, knows_schema) = {
            let mut learnt = reading.dialect.0.lock().await;
            let mut untested = Lack::possible(graph);
            untested.retain(|lack| !learnt.lacks.contains(lack) && !lacks_here.contains(lack));
            (learnt.queries(reading, graph, &lacks_here), untested, learnt.schema.is_some())
        };
        let request = |strain| {
            let (query, variables) = build(&queries, strain);
            Request::graphql(session.api(), &query, &variables)
        };
        let judge = |response: Response, strain| {
            let answer = Answer::of(&response, session);
            match untested.iter().find(|lack| lack.shows_in(&answer)) {
                Some(lack) => {
                    let is_of_token =
                        answer.as_ref().is_err_and(|it| it.is_query(Fault::MissingScope));
                    Ok(ControlFlow::Continue((*lack, is_of_token)))
                }
                None => decode(&answer?, strain).map(ControlFlow::Break),
            }
        };
        match session.send(request, judge).await {
            Ok(ControlFlow::Break(value)) => return Ok(value),
            Ok(ControlFlow::Continue((lack, is_of_token))) => {
                reading.warn_once(lack.warning(), lack.warning());
                if is_of_token {
                    let mut learnt = reading.dialect.0.lock().await;
                    learnt.lacks.push(lack);
                    learnt.queries = None;
                } else {
                    lacks_here.push(lack);
                }
            }
            Err(error) if error.is_query(Fault::Invalid) && !knows_schema => {
                let mut learnt = reading.dialect.0.lock().await;
                if learnt.schema.is_none() {
                    (learnt.schema, learnt.queries) = (Some(introspect(reading).await?), None);
                }
            }
            Err(error) => return Err(with_column(reading, error)),
        }
    }
}

impl Learnt {
    fn queries(
        &mut self,
        reading: &Reading<'_>,
        graph: &'static Graph,
        lacks_here: &[Lack],
    ) -> Arc<Queries> {
        let make = || {
            let lacks = || self.lacks.iter().chain(lacks_here);
            let closed = lacks().flat_map(|lack| lack.names()).copied().collect();
            let mut selector =
                Selector { schema: self.schema.as_ref(), lacking: Default::default(), closed };
            let left_out = lacks().find_map(|lack| match lack {
                Lack::Member(restricted) => Some(restricted.member),
                _ => None,
            });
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
        if lacks_here.is_empty() { self.queries.get_or_insert_with(make).clone() } else { make() }
    }
}

impl Lack {
    fn possible(graph: &Graph) -> Vec<Self> {
        let member = graph.children.and_then(|children| children.restricted).map(Self::Member);
        let is_incidental = !ORGANIZATION_TYPES.contains(&graph.holder);
        let organizations = is_incidental.then_some(Self::Organizations);
        [member, organizations, Some(Self::LineCounts)].into_iter().flatten().collect()
    }

    /// The types or fields that a query must then do without.
    fn names(&self) -> &'static [&'static str] {
        match self {
            Self::Member(_) => &[],
            Self::Organizations => ORGANIZATION_TYPES,
            Self::LineCounts => &["additions", "deletions"],
        }
    }

    /// A classic token fails the whole query, and other credentials the member or a field of it.
    fn shows_in(self, answer: &Result<Answer<'_>>) -> bool {
        let needs_scope = |error: &Error, word: &str| {
            // The message goes on to list the scopes that the token has.
            let text = error.to_string();
            error.is_query(Fault::MissingScope)
                && text.split("but your token").next().is_some_and(|it| it.contains(word))
        };
        match (self, answer) {
            (Self::Organizations, answer) => {
                answer.as_ref().is_err_and(|it| needs_scope(it, "read:org"))
            }
            (Self::LineCounts, answer) => answer
                .as_ref()
                .is_err_and(|it| it.to_string().contains("count for this commit is unavailable")),
            (Self::Member(restricted), Err(error)) => needs_scope(error, restricted.sign),
            (Self::Member(restricted), Ok(answer)) => answer.problems.iter().any(|problem| {
                let path = problem.path.as_deref().unwrap_or_default();
                let is_child = path.first().is_some_and(|it| it != "root")
                    || path.iter().filter(|step| *step == "edges").count() > 1;
                problem.fault() == Fault::Forbidden
                    && is_child
                    && path.last().is_some_and(|last| last == restricted.sign || last == "node")
            }),
        }
    }

    fn warning(self) -> &'static str {
        match self {
            Self::Member(restricted) => restricted.warning,
            Self::LineCounts => {
                "GitHub cannot count the lines of a commit, so the counts of its page are null"
            }
            Self::Organizations => {
                "the names and ids of teams and organizations are null, since the token lacks the scope `read:org`"
            }
        }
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
