//! GitHub Actions.

use super::Kind;
use crate::decode::{int32, int64, json, text, timestamp};
use crate::scan::{List, Method};

pub(super) static RUNS: Kind = Kind {
    name: "actions/runs",
    summary: "One row per workflow run, as of its latest attempt.",
    permission: "Actions",
    list: List::new(
        "actions/runs",
        Method::Lookback { finished: Some(("status", &["completed"])) },
    )
    .wrapped_in("workflow_runs")
    .capped_at(&[40_000]),
    cursor: Some("updated_at"),
    expires: true,
    is_inherited: true,
    columns: &[
        int64("id", "id"),
        text("name", "name"),
        int32("run_number", "run_number"),
        text("head_branch", "head_branch"),
        text("head_sha", "head_sha"),
        text("event", "event"),
        text("status", "status"),
        text("conclusion", "conclusion"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        timestamp("run_started_at", "run_started_at"),
        text("html_url", "html_url"),
    ],
    opt_in: &[
        int32("run_attempt", "run_attempt"),
        int64("workflow_id", "workflow_id"),
        text("workflow_path", "path"),
        text("display_title", "display_title"),
        int64("check_suite_id", "check_suite_id"),
        text("actor", "actor.login"),
        int64("actor_id", "actor.id"),
        text("triggering_actor", "triggering_actor.login"),
        int64("triggering_actor_id", "triggering_actor.id"),
        json("pull_numbers", "pull_requests[].number"),
        text("head_commit_message", "head_commit.message"),
        timestamp("head_commit_at", "head_commit.timestamp"),
        text("head_commit_author_name", "head_commit.author.name"),
        text("head_commit_author_email", "head_commit.author.email"),
    ],
    ..Kind::DEFAULT
};
