//! Pull requests.

use super::Kind;
use crate::decode::rules::IS_SET;
use crate::decode::{boolean, int32, int64, json, text, timestamp};
use crate::scan::{List, Method};

pub(super) static PULLS: Kind = Kind {
    name: "pulls",
    summary: "One row per pull request. A merged one is `closed` and has a `merged_at`.",
    permission: "Pull requests",
    list: List::new("pulls", Method::NewestFirst).query(&[("state", "all")]),
    key: &["id"],
    cursor: "updated_at",
    expires: false,
    columns: &[
        int64("id", "id"),
        int32("number", "number"),
        text("title", "title"),
        text("state", "state"),
        text("author", "user.login"),
        text("body", "body"),
        boolean("draft", "draft"),
        text("base_ref", "base.ref"),
        text("head_ref", "head.ref"),
        timestamp("merged_at", "merged_at"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        timestamp("closed_at", "closed_at"),
        text("html_url", "html_url"),
    ],
    opt_in: &[
        int64("author_id", "user.id"),
        text("author_type", "user.type"),
        text("author_association", "author_association"),
        json("labels", "labels[].name"),
        json("assignees", "assignees[].login"),
        json("requested_reviewers", "requested_reviewers[].login"),
        json("requested_teams", "requested_teams[].slug"),
        text("milestone", "milestone.title"),
        int32("milestone_number", "milestone.number"),
        text("base_sha", "base.sha"),
        text("head_sha", "head.sha"),
        text("head_label", "head.label"),
        text("head_repo", "head.repo.full_name"),
        text("merge_commit_sha", "merge_commit_sha"),
        boolean("auto_merge", "auto_merge").by(IS_SET),
        boolean("locked", "locked"),
        text("active_lock_reason", "active_lock_reason"),
    ],
};
