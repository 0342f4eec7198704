//! The GraphQL API over the store.
//!
//! A query is validated against the `schema` (`document`), priced and checked against GitHub's own
//! rules (`estimate`), and then executed by `apollo-compiler`, which calls the resolvers in `types`.

mod broken;
mod connection;
mod document;
mod estimate;
mod schema;
mod types;
mod value;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::time::Duration;

use apollo_compiler::request::{RequestError, coerce_variable_values};
use apollo_compiler::resolvers::Execution;
use apollo_compiler::response::JsonMap;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::access::{Viewer, not_accessible, partial_results};
use crate::fault::outage_page;
use crate::gateway::Served;
use crate::{
    Caller, Fault, GraphqlFault, GraphqlRequest, Permission, Reply, Repo, Request, Resource,
    ServerTime, State, Usage,
};
use estimate::Estimate;
use schema::Edition;
use value::{Value, failed};

/// One query, and what its resolvers need.
struct Context<'a> {
    state: &'a State,
    viewer: &'a Viewer,
    edition: &'a Edition,
    estimate: Estimate,
    /// With this query paid for.
    usage: Option<Usage>,
    /// Taken out once it has struck, if it strikes once.
    fault: Cell<Option<GraphqlFault>>,
    /// A repository's fault that spoils the whole request.
    repo_fault: RefCell<Option<Fault>>,
    /// The organisations whose single sign-on kept something out of a list.
    protected: RefCell<BTreeSet<u64>>,
    /// How many of the connections that can be cut short were served.
    lists: Cell<usize>,
    work: RefCell<Work>,
}

/// What a query has read, which decides its time.
#[derive(Default)]
struct Work {
    repo_ids: BTreeSet<u64>,
    connections: u32,
    nodes: u32,
}

impl Work {
    fn time(&self, each: ServerTime) -> Duration {
        each.request
            + each.repository * self.repo_ids.len() as u32
            + each.connection * self.connections
            + each.node * self.nodes
    }
}

pub(crate) struct Answer {
    pub served: Served,
    /// The fault of a repository that the query met, if it is one for the whole request.
    pub repo_fault: Option<Fault>,
    pub time: Duration,
    timed_out: bool,
}

impl From<Served> for Answer {
    fn from(served: Served) -> Self {
        Self { served, repo_fault: None, time: Duration::ZERO, timed_out: false }
    }
}

impl Context<'_> {
    fn may_see(&self, repo: &Repo) -> bool {
        self.state.may_see(self.viewer, repo)
    }

    fn is_over_resource_limits(&self) -> bool {
        match self.fault.get() {
            Some(GraphqlFault::ResourceLimits { above_nodes }) => self.estimate.nodes > above_nodes,
            _ => false,
        }
    }

    fn if_permitted<'v>(
        &self,
        permission: Permission,
        value: impl FnOnce() -> Value<'v>,
    ) -> Value<'v> {
        if self.state.accounts.lacks(&self.viewer.caller, permission) {
            return failed("FORBIDDEN", not_accessible(&self.viewer.caller));
        }
        value()
    }
}

#[derive(Serialize)]
struct Body {
    data: Option<JsonMap>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<serde_json::Value>,
}

pub(crate) fn answer(
    state: &mut State,
    request: &Request,
    viewer: &Viewer,
    fault: Option<&Fault>,
) -> Answer {
    state.store.catch_up(state.clock.now());
    let result = match (&viewer.caller, &request.graphql) {
        (Caller::Anonymous, _) if !state.config.graphql.anonymous => {
            Err(Reply::error(401, "This endpoint requires you to be authenticated."))
        }
        (Caller::App(_), _) => Err(Reply::bad_credentials()),
        (_, None) => Err(Reply::error(400, "Problems parsing JSON")),
        (_, Some(body)) => run(state, body, viewer, fault),
    };
    let answer = result.unwrap_or_else(|refusal| Served::Reply(refusal, 0).into());
    state.traffic.timeouts += u64::from(answer.timed_out);
    answer
}

fn run(
    state: &State,
    body: &GraphqlRequest,
    viewer: &Viewer,
    fault: Option<&Fault>,
) -> Result<Answer, Reply> {
    let edition = Edition::get(state.config.graphql.older_schema);
    let schema = &edition.schema;
    let document = edition.documents.validate(schema, &body.query).map_err(rejection)?;
    let invalid =
        |error: RequestError| rejection(vec![json!(error.to_graphql_error(&document.sources))]);
    let operation = document.operations.get(body.operation_name.as_deref()).map_err(invalid)?;
    let variables = Option::<JsonMap>::deserialize(&body.variables)
        .map_err(|_| rejection(vec![json!({ "message": "Variables are invalid JSON." })]))?;
    let variables = coerce_variable_values(schema, operation, &variables.unwrap_or_default())
        .map_err(invalid)?;
    let scopes = viewer.scopes.as_ref();
    let estimate =
        Estimate::of(&document, &operation.selection_set, &variables, scopes).map_err(rejection)?;

    let (cost, usage) = (estimate.cost(), state.usage(&viewer.caller, Resource::Graphql));
    if usage.is_some_and(|usage| usage.remaining() < cost) {
        return Ok(Served::OverBudget.into());
    }
    if let Some(reply) = time_out(state, estimate, fault) {
        return Ok(Served::Reply(reply, 2 * cost).into());
    }

    let cx = Context {
        state,
        viewer,
        edition,
        estimate,
        usage: usage.map(|usage| Usage { used: usage.used + cost, ..usage }),
        fault: Cell::new(if let Some(Fault::Graphql(fault)) = fault { Some(*fault) } else { None }),
        repo_fault: RefCell::default(),
        protected: RefCell::default(),
        lists: Cell::new(0),
        work: RefCell::default(),
    };
    let response = Execution::new(schema, &document)
        .operation(operation)
        .implementers_map(&edition.implementers)
        .coerced_variable_values(&variables)
        .enable_schema_introspection(true)
        .execute_sync(&types::query(&cx))
        .map_err(invalid)?;
    let rates = state.config.server_time;
    let time = rates.map_or(Duration::ZERO, |it| cx.work.borrow().time(it));
    if let Some(limit) = rates.map(|it| it.query_limit).filter(|limit| time > *limit) {
        let served = Served::Reply(time_out_body(502), 2 * cost);
        return Ok(Answer { time: limit, timed_out: true, ..served.into() });
    }
    let body = Body {
        data: response.data,
        errors: response.errors.iter().map(value::error_json).collect(),
    };
    let mut reply = Reply::json(200, serde_json::to_vec(&body).map_err(|_| outage_page(500))?);
    let protected = cx.protected.take();
    if !protected.is_empty() {
        reply = reply.with_header("x-github-sso", partial_results(protected));
    }
    Ok(Answer { repo_fault: cx.repo_fault.take(), time, ..Served::Reply(reply, cost).into() })
}

/// A query that is not run has no `data`, and costs nothing.
fn rejection(errors: Vec<serde_json::Value>) -> Reply {
    Reply::value(200, &json!({ "errors": errors }))
}

fn time_out(state: &State, estimate: Estimate, fault: Option<&Fault>) -> Option<Reply> {
    let (status, html) = match fault {
        Some(&Fault::Graphql(GraphqlFault::TimeOut { above_nodes, status, html }))
            if estimate.nodes > above_nodes =>
        {
            (status, html)
        }
        Some(&Fault::TimeOutAbove { per_page, status })
            if estimate.outer_page > per_page as u64 =>
        {
            (status, true)
        }
        _ if estimate.nodes > state.config.graphql.time_out_above_nodes => (502, false),
        _ => return None,
    };
    Some(if html { outage_page(status) } else { time_out_body(status) })
}

fn time_out_body(status: u16) -> Reply {
    let message = "Something went wrong while executing your query. This may be the result of a \
                   timeout, or it could be a GitHub bug.";
    Reply::value(status, &json!({ "data": null, "errors": [{ "message": message }] }))
}
