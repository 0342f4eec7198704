//! What CI systems report on commits.

use super::Kind;
use crate::decode::rules::{LOWER_CASE, UNLESS_EMPTY};
use crate::decode::{Column, int64, text, timestamp};
use crate::scan::{ClassicToken, Connection, Graph, GraphOrder, List, Middle, Watch};

const HISTORY: Connection = Connection {
    via: "defaultBranchRef.target.{Commit}",
    ..Connection::new("history", "Commit", 100).known_by("oid")
};
const SHA: Column = text("sha", "oid").of_parent();
const COMMITTED_AT: Column = timestamp("committed_at", "committedDate").of_parent();

const CHECK_RUN_LIST: Graph =
    Graph::new(Graph::REPOSITORY, HISTORY, GraphOrder::History(("status", &["COMPLETED"])))
        .with(25, Connection::new("checkSuites", "CheckSuite", 10))
        .then(
            Middle::Intermediate,
            Connection::new("checkRuns", "CheckRun", 20).arguments("filterBy:{checkType:ALL}"),
        );

pub(super) static CHECK_RUNS: Kind = Kind {
    name: "commits/check-runs",
    anchor: Some("committed_at"),
    sets: &["ci"],
    summary: "One row per check run on a commit of the default branch, repeated runs too. That of an Actions job has the job's `id`.",
    permission: "Checks and Contents",
    list: List::graphql(&CHECK_RUN_LIST)
        .needs_classic_token(ClassicToken::Always)
        .watched_by(Watch::Activity),
    cursor: Some("completed_at"),
    expires: true,
    columns: &[
        int64("id", "databaseId"),
        text("node_id", "id"),
        SHA,
        text("name", "name"),
        text("status", "status").by(LOWER_CASE),
        text("conclusion", "conclusion").by(LOWER_CASE),
        text("title", "title"),
        int64("check_suite_id", "checkSuite.databaseId"),
        text("app", "checkSuite.app.slug"),
        int64("app_id", "checkSuite.app.databaseId"),
        text("external_id", "externalId").by(UNLESS_EMPTY),
        text("details_url", "detailsUrl"),
        timestamp("started_at", "startedAt"),
        timestamp("completed_at", "completedAt"),
        text("html_url", "url"),
        COMMITTED_AT,
    ],
    opt_in: &[text("summary", "summary")],
    ..Kind::DEFAULT
};

const STATUS_LIST: Graph = Graph::new(
    Graph::REPOSITORY,
    HISTORY,
    GraphOrder::History(("state", &["SUCCESS", "FAILURE", "ERROR"])),
)
.with(
    100,
    Connection {
        via: "status",
        is_paged: false,
        ..Connection::new("contexts", "StatusContext", 0)
    },
);

pub(super) static STATUSES: Kind = Kind {
    name: "commits/statuses",
    anchor: Some("committed_at"),
    sets: &["ci"],
    summary: "One row per context of a commit of the default branch, with its latest status.",
    permission: "Commit statuses and Contents",
    list: List::graphql(&STATUS_LIST).watched_by(Watch::Activity),
    key: &["repo_id", "sha", "context"],
    cursor: Some("updated_at"),
    expires: true,
    columns: &[
        SHA,
        text("context", "context"),
        text("node_id", "id"),
        text("state", "state").by(LOWER_CASE),
        text("description", "description"),
        text("target_url", "targetUrl"),
        login!("creator", "creator"),
        int64("creator_id", "creator.{Account}.databaseId"),
        timestamp("updated_at", "createdAt"),
        COMMITTED_AT,
    ],
    ..Kind::DEFAULT
};
