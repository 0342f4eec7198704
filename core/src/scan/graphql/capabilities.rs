//! Sends a kind's queries, and cuts them down to what the server and the credential allow.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use serde_json::Value;
use tokio::sync::Mutex;

use super::query::Queries;
use super::schema::{self, Schema};
use super::selection::Selector;
use super::{Graph, Restricted};
use crate::decode::path::{self, Step};
use crate::error::{Cause, QueryFault, Result};
use crate::github::{Answer, Request, Response};
use crate::scan::ReadContext;

/// What a read has learnt of the server. All its repositories share it.
#[derive(Debug, Default)]
pub(in crate::scan) struct ServerCapabilities(Mutex<Known>, AtomicBool, AtomicU32);

impl ServerCapabilities {
    /// Whether GitHub has been seen to cut short a list that shared its answer with few others.
    pub(super) fn cuts_lists(&self) -> bool {
        self.1.load(Ordering::Relaxed)
    }

    /// Whether to ask again for a list that looks cut short. Where the first twenty were whole, as in
    /// an imported repository, it is only every twentieth.
    pub(super) fn should_check(&self) -> bool {
        const SAMPLE: u32 = 20;
        let before = self.2.fetch_add(1, Ordering::Relaxed);
        !self.cuts_lists() && (before < SAMPLE || before.is_multiple_of(SAMPLE))
    }

    pub(super) fn note_cut_list(&self) {
        self.1.store(true, Ordering::Relaxed);
    }
}

#[derive(Debug, Default)]
struct Known {
    schema: Option<Schema>,
    missing: Vec<MissingCapability>,
    queries: Option<Arc<Queries>>,
}

/// Something without which the kind can still be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MissingCapability {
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
pub(super) struct RetryPolicy {
    pub(super) retries: u32,
    /// The last attempt keeps what it can of an answer with failures in it.
    pub(super) salvages: bool,
}

impl RetryPolicy {
    pub(super) fn retries(retries: u32) -> Self {
        Self { retries, salvages: false }
    }
}

/// An answer, and what its query had to leave out.
pub(super) struct Reply<'a> {
    pub(super) answer: Answer<'a>,
    pub(super) missing: &'a [MissingCapability],
}

/// `build` gives the query and its variables. Both closures get the shrink level, as in `Session::send`.
pub(super) async fn ask<T>(
    context: &ReadContext<'_>,
    graph: &'static Graph,
    policy: RetryPolicy,
    build: impl Fn(&Queries, u32) -> (String, Value),
    decode: impl Fn(&Reply<'_>, u32) -> Result<T>,
) -> Result<T> {
    let session = context.session;
    // What holds for these rows alone must not cost the rest of the read its values.
    let mut missing_here = Vec::new();
    loop {
        let (queries, missing, knows_schema) = {
            let mut known = context.capabilities.0.lock().await;
            let missing = [&known.missing[..], &missing_here].concat();
            (known.queries(context, graph, &missing_here), missing, known.schema.is_some())
        };
        let request = |shrink_level| {
            let (query, variables) = build(&queries, shrink_level);
            Request::graphql(session.api(), &query, &variables).retries(policy.retries)
        };
        let judge = |response: Response, shrink_level| {
            let answer = match Answer::of(&response, session, false) {
                Ok(answer) => answer,
                Err(error) => {
                    let mut untested =
                        MissingCapability::possible(graph).filter(|it| !missing.contains(it));
                    if let Some(capability) =
                        untested.find(|capability| capability.shows_in(&error))
                    {
                        let is_of_token = error.is_query(QueryFault::MissingScope);
                        return Ok(ControlFlow::Continue((capability, is_of_token)));
                    }
                    let is_last = policy.salvages && shrink_level >= policy.retries;
                    if is_last { Answer::of(&response, session, true) } else { Err(error) }?
                }
            };
            decode(&Reply { answer, missing: &missing }, shrink_level).map(ControlFlow::Break)
        };
        match session.send(request, judge).await {
            Ok(ControlFlow::Break(value)) => return Ok(value),
            Ok(ControlFlow::Continue((capability, is_of_token))) => {
                context.warn_once(capability.warning(), capability.warning());
                if is_of_token {
                    let mut known = context.capabilities.0.lock().await;
                    known.missing.push(capability);
                    known.queries = None;
                } else {
                    missing_here.push(capability);
                }
            }
            Err(error) if error.is_query(QueryFault::Invalid) && !knows_schema => {
                let mut known = context.capabilities.0.lock().await;
                if known.schema.is_none() {
                    (known.schema, known.queries) = (Some(introspect(context).await?), None);
                }
            }
            Err(error) if error.is_query(QueryFault::Invalid) => {
                let known = context.capabilities.0.lock().await;
                let (holder, field) = (graph.holder, graph.list.field);
                let lacks_list = |schema: &Schema| schema.type_of(holder, field).is_none();
                if !graph.list.via.is_empty() || !known.schema.as_ref().is_some_and(lacks_list) {
                    return Err(error);
                }
                let reason = format!("this server has no `{field}`");
                return Err(Cause::SwitchedOff {
                    reason,
                    fix: "leave the kind out",
                    code: error.code(),
                });
            }
            Err(error) => return Err(with_column(context, error)),
        }
    }
}

impl Known {
    fn queries(
        &mut self,
        context: &ReadContext<'_>,
        graph: &'static Graph,
        missing_here: &[MissingCapability],
    ) -> Arc<Queries> {
        let make = || {
            let missing = || self.missing.iter().chain(missing_here);
            let closed = missing().flat_map(|capability| capability.names()).copied().collect();
            let mut selector =
                Selector { schema: self.schema.as_ref(), lacking: Default::default(), closed };
            let left_out = missing().find_map(|capability| match capability {
                MissingCapability::Member(restricted) => Some(restricted.member),
                _ => None,
            });
            let queries = Queries::new(graph, &context.plan.projections, &mut selector, left_out);
            if !selector.lacking.is_empty() {
                let names = Vec::from_iter(selector.lacking).join(", ");
                let message = format_args!(
                    "this server's schema lacks {names}; what depends on them is left out or null"
                );
                context.warn_once("schema", message);
            }
            Arc::new(queries)
        };
        if missing_here.is_empty() { self.queries.get_or_insert_with(make).clone() } else { make() }
    }
}

impl MissingCapability {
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

    fn shows_in(self, error: &Cause) -> bool {
        let text = error.to_string();
        // The message goes on to list the scopes that the token has.
        let needs_scope = |word: &str| {
            error.is_query(QueryFault::MissingScope)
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

async fn introspect(context: &ReadContext<'_>) -> Result<Schema> {
    let session = context.session;
    let request = |_| Request::graphql(session.api(), schema::QUERY, &serde_json::json!({}));
    session
        .send(request, |response, _| {
            Ok(serde_json::from_str(Answer::of(&response, session, false)?.data)?)
        })
        .await
}

/// GitHub names the field that needs a scope. If only an opt-in column does, the user can drop it.
fn with_column(context: &ReadContext<'_>, error: Cause) -> Cause {
    let text = error.to_string();
    let is_named = |path| {
        let last = path::steps(path).filter_map(Step::key).last();
        last.is_some_and(|field| text.contains(&format!("The '{field}' field")))
    };
    let columns =
        context.plan.decoder.columns().filter(|it| it.source.path().is_some_and(is_named));
    match &columns.collect::<Vec<_>>()[..] {
        [column] if error.is_query(QueryFault::MissingScope) => {
            Cause::ForColumn { column: column.name, cause: Box::new(error) }
        }
        _ => error,
    }
}
