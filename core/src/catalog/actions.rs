//! GitHub Actions.

use super::Kind;
use crate::decode::{Column, boolean, int32, int64, json, text, timestamp};
use crate::scan::{Children, Feature, List, Method, Watch};

const RUN_LIST: List =
    List::rest("actions/runs", Method::Lookback { finished: Some(("status", &["completed"])) })
        .wrapped_in("workflow_runs")
        .capped_at(&[40_000])
        .of_workflows()
        .watched_by(Watch::Runs);
const RUN_UPDATED_AT: Column = timestamp("run_updated_at", "updated_at").of_parent();

pub(super) static RUNS: Kind = Kind {
    name: "actions/runs",
    anchor: Some("created_at"),
    sets: &["check", "ci", "models"],
    summary: "One row per workflow run, as of its latest attempt.",
    permission: "Actions",
    list: RUN_LIST,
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

pub(super) static WORKFLOWS: Kind = Kind {
    name: "actions/workflows",
    sets: &["ci"],
    summary: "One row per workflow.",
    permission: "Actions",
    list: List::rest("actions/workflows", Method::Whole)
        .wrapped_in("workflows")
        .watched_by(Watch::Activity),
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        text("name", "name"),
        text("path", "path"),
        text("state", "state"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        text("html_url", "html_url"),
        text("badge_url", "badge_url"),
    ],
    ..Kind::DEFAULT
};

pub(super) static JOBS: Kind = Kind {
    name: "actions/jobs",
    anchor: Some("created_at"),
    sets: &["ci", "models"],
    summary: "One row per job, in every attempt of a workflow run.",
    permission: "Actions",
    list: RUN_LIST.with(Children::Listed { name: "jobs", query: &[("filter", "all")] }),
    cursor: Some("run_updated_at"),
    expires: true,
    columns: &[
        int64("id", "id"),
        int64("run_id", "run_id"),
        int32("run_attempt", "run_attempt"),
        int64("workflow_id", "workflow_id").of_parent(),
        text("workflow_name", "workflow_name"),
        text("name", "name"),
        text("head_branch", "head_branch"),
        text("head_sha", "head_sha"),
        text("status", "status"),
        text("conclusion", "conclusion"),
        json("labels", "labels"),
        int64("runner_id", "runner_id"),
        text("runner_name", "runner_name"),
        int64("runner_group_id", "runner_group_id"),
        text("runner_group_name", "runner_group_name"),
        json("steps", "steps"),
        timestamp("created_at", "created_at"),
        timestamp("started_at", "started_at"),
        timestamp("completed_at", "completed_at"),
        text("html_url", "html_url"),
        RUN_UPDATED_AT,
    ],
    opt_in: &[text("node_id", "node_id")],
    ..Kind::DEFAULT
};

pub(super) static ATTEMPTS: Kind = Kind {
    name: "actions/runs/attempts",
    anchor: Some("created_at"),
    sets: &["ci"],
    summary: "One row per attempt of a workflow run, the latest too. `id` is the run's.",
    permission: "Actions",
    list: RUN_LIST.with(Children::Versions { name: "attempts", latest: "run_attempt" }),
    key: &["id", "run_attempt"],
    cursor: Some("run_updated_at"),
    expires: true,
    columns: &[
        int64("id", "id"),
        int32("run_attempt", "run_attempt"),
        int64("workflow_id", "workflow_id"),
        text("name", "name"),
        int32("run_number", "run_number"),
        text("head_branch", "head_branch"),
        text("head_sha", "head_sha"),
        text("event", "event"),
        text("status", "status"),
        text("conclusion", "conclusion"),
        account!(text, "triggering_actor", "triggering_actor", "login"),
        account!(int64, "triggering_actor_id", "triggering_actor", "id"),
        timestamp("created_at", "created_at").of_parent(),
        timestamp("run_started_at", "run_started_at"),
        timestamp("updated_at", "updated_at"),
        text("html_url", "html_url"),
        RUN_UPDATED_AT,
    ],
    ..Kind::DEFAULT
};

pub(super) static ARTIFACTS: Kind = Kind {
    name: "actions/artifacts",
    anchor: Some("created_at"),
    sets: &["ci"],
    summary: "One row per artifact of a run. Its file is gone after `expires_at`.",
    permission: "Actions",
    list: List::rest("actions/artifacts", Method::Lookback { finished: None })
        .wrapped_in("artifacts")
        .watched_by(Watch::Runs),
    cursor: Some("updated_at"),
    expires: true,
    columns: &[
        int64("id", "id"),
        text("name", "name"),
        int64("size", "size_in_bytes"),
        text("digest", "digest"),
        int64("run_id", "workflow_run.id"),
        text("head_branch", "workflow_run.head_branch"),
        text("head_sha", "workflow_run.head_sha"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        timestamp("expires_at", "expires_at"),
    ],
    ..Kind::DEFAULT
};

pub(super) static RUNNERS: Kind = Kind {
    name: "-/runners",
    sets: &["ci"],
    summary: "One row per self-hosted runner of an organization. `status` and `busy` hold for the moment of reading.",
    permission: "Self-hosted runners (scope `admin:org`)",
    list: List::rest("actions/runners", Method::Whole)
        .wrapped_in("runners")
        .needs(Feature::Organization),
    key: &["owner", "id"],
    columns: &[
        int64("id", "id"),
        text("name", "name"),
        text("os", "os"),
        text("status", "status"),
        boolean("busy", "busy"),
        boolean("ephemeral", "ephemeral"),
        int64("runner_group_id", "runner_group_id"),
        json("labels", "labels[].name"),
    ],
    ..Kind::DEFAULT
};
