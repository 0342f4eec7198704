//! The check suites, check runs and statuses of a commit.

use super::{InRepo, accounts, named};
use crate::graphql::connection::{Connection, by_number};
use crate::graphql::value::{Field, Value, list, object, time};
use crate::store::node_id;
use crate::{CheckRun, CheckSuite, CommitStatus, Permission};

pub(super) fn suites<'a>(at: InRepo<'a>, sha: &str, field: &Field) -> Value<'a> {
    let suites = at.repo.checks.listing.shown().get(sha).into_iter().flat_map(|it| &it.suites);
    at.cx.if_permitted(Permission::Checks, || {
        Connection::of(suites, |it| by_number(0, it.id), move |it| suite(at, it))
            .serve(at.cx, field)
    })
}

pub(super) fn suite<'a>(at: InRepo<'a>, suite: &'a CheckSuite) -> Value<'a> {
    object("CheckSuite", move |field| match field.name {
        "id" => node_id("CS", suite.id).into(),
        "databaseId" => suite.id.into(),
        "app" => named("App", "A", &suite.app),
        "checkRuns" => {
            let wants_all = field.arguments.within("filterBy").text("checkType") == Some("ALL");
            let is_repeated =
                |run: &CheckRun| suite.runs.iter().any(|it| it.name == run.name && it.id > run.id);
            let runs = suite.runs.iter().filter(|run| wants_all || !is_repeated(run));
            Connection::of(runs, |it| by_number(0, it.id), move |it| check_run(at, suite, it))
                .serve(at.cx, field)
        }
        _ => Value::Unresolved,
    })
}

fn check_run<'a>(at: InRepo<'a>, parent: &'a CheckSuite, run: &'a CheckRun) -> Value<'a> {
    let (completed_at, conclusion) = run.ending.unzip();
    object("CheckRun", move |field| match field.name {
        "id" => node_id("CR", run.id).into(),
        "databaseId" => run.id.into(),
        "checkSuite" => suite(at, parent),
        "name" => (&run.name).into(),
        "title" | "summary" => (&run.title).into(),
        "status" => if run.ending.is_some() { "COMPLETED" } else { "IN_PROGRESS" }.into(),
        "conclusion" => conclusion.into(),
        "externalId" => format!("build-{}", run.id).into(),
        "detailsUrl" => format!("https://ci.example.com/builds/{}", run.id).into(),
        "url" => format!("{}/runs/{}", at.url(), run.id).into(),
        "startedAt" => time(run.started_at),
        "completedAt" => completed_at.map(time).into(),
        _ => Value::Unresolved,
    })
}

/// Null for a commit without one.
pub(super) fn status<'a>(at: InRepo<'a>, sha: &str) -> Value<'a> {
    let checks = at.repo.checks.listing.shown().get(sha).filter(|it| !it.statuses.is_empty());
    let Some(checks) = checks else { return Value::Null };
    at.cx.if_permitted(Permission::Statuses, || {
        object("Status", move |field| match field.name {
            "contexts" => list(checks.statuses.iter().map(|it| context(at, it))),
            _ => Value::Unresolved,
        })
    })
}

fn context<'a>(at: InRepo<'a>, status: &'a CommitStatus) -> Value<'a> {
    object("StatusContext", move |field| match field.name {
        "id" => node_id("SC", status.id).into(),
        "context" => (&status.context).into(),
        "state" => status.state.into(),
        "description" => (&status.description).into(),
        "targetUrl" => format!("https://ci.example.com/statuses/{}", status.id).into(),
        "creator" => accounts::actor(at.cx, &status.creator),
        "createdAt" => time(status.created_at),
        _ => Value::Unresolved,
    })
}
