//! Issues, with their comments, events, labels and milestones.

use super::Kind;
use super::signals;
use crate::decode::rules::{IS_PRESENT, LAST_SEGMENT, LEADS_TO_PULL, OR_EMPTY, OWNER_AND_NAME};
use crate::decode::{boolean, int32, int64, json, text, timestamp};
use crate::scan::{Feature, List, Method, Watch};

pub(super) static ISSUES: Kind = Kind {
    name: "issues",
    count: Some((signals::ISSUES, "created_at")),
    has_node_ids: true,
    anchor: Some("number"),
    sets: &["default", "check", "models"],
    summary: "One row per issue, open or closed. Pull requests are left out.",
    permission: "Issues",
    list: List::rest("issues", Method::Since)
        .query(&[("state", "all")])
        .without("pull_request")
        .needs(Feature::Issues)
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
    has_node_ids: true,
    parents: Some(("issue_number", &["issues", "pulls"])),
    anchor: Some("issue_number"),
    sets: &["default", "check", "models"],
    summary: "One row per comment on an issue, or in a pull request's conversation.",
    permission: "Issues or Pull requests",
    list: List::rest("issues/comments", Method::Since)
        .capped_at(&[30_000])
        .needs(Feature::IssuesOrPullRequests)
        .watched_by(Watch::Parents(&[signals::ISSUES, signals::PULLS])),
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

pub(super) static EVENTS: Kind = Kind {
    name: "issues/events",
    parents: Some(("issue_number", &["issues", "pulls"])),
    anchor: Some("issue_number"),
    summary: "One row per event of an issue or pull request, of every type that REST has. GitHub lists the newest 30,000, and the read warns of the rest.",
    permission: "Issues or Pull requests",
    list: List::rest("issues/events", Method::Log)
        .capped_at(&[30_000])
        .needs(Feature::IssuesOrPullRequests)
        .watched_by(Watch::Parents(&[signals::ISSUES, signals::PULLS])),
    cursor: Some("created_at"),
    expires: true,
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        int32("issue_number", "issue.number"),
        boolean("is_pull", "issue.pull_request").by(IS_PRESENT),
        text("event", "event"),
        account!(text, "actor", "actor", "login"),
        account!(int64, "actor_id", "actor", "id"),
        text("commit_sha", "commit_id"),
        text("label", "label.name"),
        account!(text, "assignee", "assignee", "login"),
        account!(int64, "assignee_id", "assignee", "id"),
        account!(text, "requested_reviewer", "requested_reviewer", "login"),
        account!(int64, "requested_reviewer_id", "requested_reviewer", "id"),
        text("requested_team", "requested_team.slug"),
        text("milestone", "milestone.title"),
        text("renamed_from", "rename.from"),
        text("renamed_to", "rename.to"),
        int64("review_id", "dismissed_review.review_id"),
        text("dismissal_message", "dismissed_review.dismissal_message"),
        text("lock_reason", "lock_reason"),
        text("issue_type", "issue_type.name"),
        text(
            "related_repo",
            "sub_issue.repository.full_name | parent_issue.repository.full_name | blocked_by.repository.full_name | blocking.repository.full_name",
        ),
        int32(
            "related_number",
            "sub_issue.number | parent_issue.number | blocked_by.number | blocking.number",
        ),
        text("app", "performed_via_github_app.slug"),
        timestamp("created_at", "created_at"),
    ],
    ..Kind::DEFAULT
};

pub(super) static LABELS: Kind = Kind {
    name: "labels",
    has_node_ids: true,
    summary: "One row per label.",
    permission: "Issues or Pull requests",
    list: List::rest("labels", Method::Whole).watched_by(Watch::Hint(signals::LABELS)),
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        text("name", "name"),
        text("description", "description"),
        text("color", "color"),
        boolean("is_default", "default"),
        timestamp("archived_at", "archived_at"),
    ],
    ..Kind::DEFAULT
};

pub(super) static MILESTONES: Kind = Kind {
    name: "milestones",
    has_node_ids: true,
    summary: "One row per milestone, open or closed.",
    permission: "Issues or Pull requests",
    list: List::rest("milestones", Method::Whole)
        .query(&[("state", "all")])
        .watched_by(Watch::Hint(signals::MILESTONES)),
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        int32("number", "number"),
        text("title", "title"),
        text("description", "description"),
        text("state", "state"),
        account!(text, "creator", "creator", "login"),
        account!(int64, "creator_id", "creator", "id"),
        int32("open_issues", "open_issues"),
        int32("closed_issues", "closed_issues"),
        timestamp("due_on", "due_on"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        timestamp("closed_at", "closed_at"),
        text("html_url", "html_url"),
    ],
    ..Kind::DEFAULT
};
