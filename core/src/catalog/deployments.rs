//! Deployments, their statuses and their environments.

use super::Kind;
use super::signals;
use crate::decode::rules::LOWER_CASE;
use crate::decode::{boolean, int64, json, text, timestamp};
use crate::scan::{Connection, Graph, GraphOrder, List, Method, Watch};

pub(super) static DEPLOYMENTS: Kind = Kind {
    name: "deployments",
    count: Some((signals::DEPLOYMENTS, "created_at")),
    anchor: Some("created_at"),
    sets: &["default", "check", "models"],
    summary: "One row per deployment. Its outcome is in `deployments/statuses`.",
    permission: "Deployments",
    list: List::rest("deployments", Method::Lookback { finished: None })
        .watched_by(Watch::Rows(signals::DEPLOYMENTS)),
    cursor: Some("updated_at"),
    columns: &[
        int64("id", "id"),
        text("sha", "sha"),
        text("ref", "ref"),
        text("task", "task"),
        text("environment", "environment"),
        text("original_environment", "original_environment"),
        boolean("production_environment", "production_environment"),
        boolean("transient_environment", "transient_environment"),
        text("description", "description"),
        account!(text, "creator", "creator", "login"),
        account!(int64, "creator_id", "creator", "id"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
    ],
    opt_in: &[json("payload", "payload")],
    ..Kind::DEFAULT
};

/// A success is not final: it turns inactive when the next deployment succeeds.
const PARENTS: Graph = Graph::new(
    Graph::REPOSITORY,
    Connection::new("deployments", "Deployment", 100).known_by("databaseId"),
    GraphOrder::Lookback(("state", &["INACTIVE", "FAILURE", "ERROR"])),
);

pub(super) static STATUSES: Kind = Kind {
    name: "deployments/statuses",
    parents: Some(("deployment_id", &["deployments"])),
    anchor: Some("created_at"),
    sets: &["default", "check", "models"],
    summary: "One row per status that a deployment has had.",
    permission: "Deployments",
    list: List::graphql(&PARENTS.with(100, Connection::new("statuses", "DeploymentStatus", 20)))
        .watched_by(Watch::Hint(signals::DEPLOYMENTS)),
    key: &["node_id"],
    cursor: Some("created_at"),
    expires: true,
    columns: &[
        text("node_id", "id"),
        int64("deployment_id", "databaseId").of_parent(),
        text("state", "state").by(LOWER_CASE),
        text("environment", "environment"),
        text("description", "description"),
        login!("creator", "creator"),
        account!(int64, "creator_id", "creator", "{Account}.databaseId"),
        text("log_url", "logUrl"),
        text("environment_url", "environmentUrl"),
        timestamp("created_at", "createdAt"),
        timestamp("updated_at", "updatedAt"),
        timestamp("deployment_updated_at", "updatedAt").of_parent(),
    ],
    ..Kind::DEFAULT
};

pub(super) static ENVIRONMENTS: Kind = Kind {
    name: "environments",
    summary: "One row per environment that deployments go to, with the rules that protect it.",
    permission: "Actions",
    list: List::rest("environments", Method::Whole)
        .wrapped_in("environments")
        .watched_by(Watch::Hint(signals::ENVIRONMENTS)),
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        text("name", "name"),
        json("protection_rules", "protection_rules"),
        json("deployment_branch_policy", "deployment_branch_policy"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        text("html_url", "html_url"),
    ],
    ..Kind::DEFAULT
};
