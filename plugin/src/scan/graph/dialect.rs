//! Sends a kind's queries, and cuts them down to what the server and the credential allow.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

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
pub(in crate::scan) struct Dialect(Mutex<Learnt>, AtomicBool);

impl Dialect {
    /// Whether GitHub has been seen to cut short a list that shared its answer with few others.
    pub(super) fn cuts_lists(&self) -> bool {
        self.1.load(Ordering::Relaxed)
    }

    pub(super) fn note_cut_list(&self) {
        self.1.store(true, Ordering::Relaxed);
    }
}

#[derive(Debug, Default)]
struct Learnt {
    schema: Option<Schema>,
    lacks: Vec<Lack>,
    queries: Option<Arc<Queries>>,
}

/// Something without which the kind can still be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lack {
    /// For one member of the children's union.
    Member(Restricted),
    /// A classic token needs `read:org` even to ask for the name of a team that is a reviewer.
    Organizations,
    /// GitHub cannot count the lines of a very large commit, and then gives no commit at all.
    LineCounts,
}

const ORGANIZATION_TYPES: &[&str] = &["Organization", "Team", "EnterpriseTeam"];

/// How hard to try.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    pub(super) retries: u32,
    /// The last attempt keeps what it can of an answer with failures in it.
    pub(super) salvages: bool,
}

impl Effort {
    pub(super) fn retries(retries: u32) -> Self {
        Self { retries, salvages: false }
    }
}

/// An answer, and what its query had to leave out.
pub(super) struct Reply<'a> {
    pub(super) answer: Answer<'a>,
    pub(super) lacks: &'a [Lack],
}

/// `build` gives the query and its variables. Both closures get the strain, as in `Session::send`.
pub(super) async fn ask<T>(
    reading: &Reading<'_>,
    graph: &'static Graph,
    effort: Effort,
    build: impl Fn(&Queries, u32) -> (String, Value),
    decode: impl Fn(&Reply<'_>, u32) -> Result<T>,
) -> Result<T> {
    let session = reading.session;
    // What holds for these rows alone must not cost the rest of the read its values.
    let mut lacks_here = Vec::new();
    loop {
        let (queries, lacks, knows_schema) = {
            let mut learnt = reading.dialect.0.lock().await;
            let lacks = [&learnt.lacks[..], &lacks_here].concat();
            (learnt.queries(reading, graph, &lacks_here), lacks, learnt.schema.is_some())
        };
        let request = |strain| {
            let (query, variables) = build(&queries, strain);
            Request::graphql(session.api(), &query, &variables).retries(effort.retries)
        };
        let judge = |response: Response, strain| {
            let answer = match Answer::of(&response, session, false) {
                Ok(answer) => answer,
                Err(error) => {
                    let mut untested = Lack::possible(graph).filter(|it| !lacks.contains(it));
                    if let Some(lack) = untested.find(|lack| lack.shows_in(&error)) {
                        let is_of_token = error.is_query(Fault::MissingScope);
                        return Ok(ControlFlow::Continue((lack, is_of_token)));
                    }
                    let is_last = effort.salvages && strain >= effort.retries;
                    if is_last { Answer::of(&response, session, true) } else { Err(error) }?
                }
            };
            decode(&Reply { answer, lacks: &lacks }, strain).map(ControlFlow::Break)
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
            Err(error) if error.is_query(Fault::Invalid) => {
                let learnt = reading.dialect.0.lock().await;
                let (holder, field) = (graph.holder, graph.list.field);
                let lacks_list = |schema: &Schema| schema.type_of(holder, field).is_none();
                if !graph.list.via.is_empty() || !learnt.schema.as_ref().is_some_and(lacks_list) {
                    return Err(error);
                }
                let reason = format!("this server has no `{field}`");
                return Err(Error::SwitchedOff {
                    reason,
                    fix: "leave the kind out",
                    code: error.code(),
                });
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
    fn possible(graph: &Graph) -> impl Iterator<Item = Self> + use<> {
        let member = graph.children.and_then(|children| children.restricted).map(Self::Member);
        let is_incidental = !ORGANIZATION_TYPES.contains(&graph.holder);
        let organizations = is_incidental.then_some(Self::Organizations);
        [member, organizations, Some(Self::LineCounts)].into_iter().flatten()
    }

    /// The types or fields that a query must then do without.
    pub(super) fn names(&self) -> &'static [&'static str] {
        match self {
            Self::Member(_) => &[],
            Self::Organizations => ORGANIZATION_TYPES,
            Self::LineCounts => &["additions", "deletions"],
        }
    }

    fn shows_in(self, error: &Error) -> bool {
        let text = error.to_string();
        // The message goes on to list the scopes that the token has.
        let needs_scope = |word: &str| {
            error.is_query(Fault::MissingScope)
                && text.split("but your token").next().is_some_and(|it| it.contains(word))
        };
        match self {
            Self::Organizations => needs_scope("read:org"),
            Self::LineCounts => text.contains("count for this commit is unavailable"),
            Self::Member(restricted) => needs_scope(restricted.sign),
        }
    }

    pub(super) fn warning(self) -> &'static str {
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
            Ok(serde_json::from_str(Answer::of(&response, session, false)?.data)?)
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
