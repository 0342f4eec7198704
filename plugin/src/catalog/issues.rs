//! Issues and their comments.

use super::Kind;
use crate::decode::rules::{LAST_SEGMENT, LEADS_TO_PULL, OR_EMPTY, OWNER_AND_NAME};
use crate::decode::{boolean, int32, int64, json, text, timestamp};
use crate::scan::{List, Method};

pub(super) static ISSUES: Kind = Kind {
    name: "issues",
    summary: "One row per issue, open or closed. Pull requests are left out.",
    permission: "Issues",
    list: List::new("issues", Method::Since)
        .query(&[("state", "all")])
        .without("pull_request")
        .probed_by("issues"),
    cursor: Some("updated_at"),
    is_inherited: true,
    columns: &[
        int64("id", "id"),
        int32("number", "number"),
        text("title", "title"),
        text("state", "state"),
        text("author", "user.login"),
        text("body", "body"),
        json("labels", "labels[].name").by(OR_EMPTY),
        json("assignees", "assignees[].login").by(OR_EMPTY),
        text("milestone", "milestone.title"),
        int32("comments", "comments"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        timestamp("closed_at", "closed_at"),
        text("html_url", "html_url"),
    ],
    opt_in: &[
        int64("author_id", "user.id"),
        text("author_type", "user.type"),
        text("author_association", "author_association"),
        text("state_reason", "state_reason"),
        text("type", "type.name"),
        text("type_node_id", "type.node_id"),
        text("parent_repo", "parent_issue_url").by(OWNER_AND_NAME),
        int32("parent_number", "parent_issue_url").by(LAST_SEGMENT),
        json("assignee_ids", "assignees[].id"),
        int32("milestone_number", "milestone.number"),
        text("closed_by", "closed_by.login"),
        int64("closed_by_id", "closed_by.id"),
        boolean("locked", "locked"),
        int32("reactions", "reactions.total_count"),
        json("field_values", "issue_field_values"),
    ],
    ..Kind::DEFAULT
};

pub(super) static COMMENTS: Kind = Kind {
    name: "issues/comments",
    summary: "One row per comment on an issue, or in a pull request's conversation.",
    permission: "Issues or Pull requests",
    list: List::new("issues/comments", Method::Since).capped_at(&[30_000]),
    cursor: Some("updated_at"),
    is_inherited: true,
    columns: &[
        int64("id", "id"),
        int32("issue_number", "issue_url").by(LAST_SEGMENT),
        text("author", "user.login"),
        text("body", "body"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        text("html_url", "html_url"),
    ],
    opt_in: &[
        int64("author_id", "user.id"),
        text("author_type", "user.type"),
        text("author_association", "author_association"),
        text("app", "performed_via_github_app.slug"),
        int32("reactions", "reactions.total_count"),
        boolean("is_pull", "html_url").by(LEADS_TO_PULL),
    ],
    ..Kind::DEFAULT
};
