//! What people say on pull requests.

use super::Kind;
use super::pulls::{PULL_NUMBER, PULL_REQUESTS, PULL_UPDATED_AT};
use super::signals;
use crate::decode::rules::{FIRST, LAST_SEGMENT};
use crate::decode::{boolean, int32, int64, text, timestamp};
use crate::scan::{Connection, Feature, Graph, List, Method, Watch};

pub(super) static REVIEWS: Kind = Kind {
    name: "pulls/reviews",
    anchor: Some("pull_number"),
    sets: &["default", "check", "models"],
    summary: "One row per review. A dismissal overwrites `state`, and a pending review has no `submitted_at`.",
    permission: "Pull requests",
    list: List::graphql(
        &PULL_REQUESTS.with(100, Connection::new("reviews", "PullRequestReview", 30)),
    ),
    cursor: Some("pull_updated_at"),
    columns: &[
        int64("id", "fullDatabaseId"),
        PULL_NUMBER,
        text("state", "state"),
        login!("author", "author"),
        int64("author_id", "author.{Account}.databaseId"),
        text("author_type", "author.__typename"),
        text("author_association", "authorAssociation"),
        text("body", "body"),
        text("commit_sha", "commit.oid"),
        timestamp("submitted_at", "submittedAt"),
        text("html_url", "url"),
        PULL_UPDATED_AT,
    ],
    ..Kind::DEFAULT
};

pub(super) static COMMENTS: Kind = Kind {
    name: "pulls/comments",
    parents: Some(("pull_number", &["pulls"])),
    anchor: Some("pull_number"),
    sets: &["default", "check", "models"],
    summary: "One row per inline review comment. `line` turns null once the code moves on; `original_line` stays.",
    permission: "Pull requests",
    list: List::rest("pulls/comments", Method::Since)
        .capped_at(&[30_000])
        .needs(Feature::PullRequests)
        .watched_by(Watch::Parent(signals::THREADS)),
    cursor: Some("updated_at"),
    columns: &[
        int64("id", "id"),
        int32("pull_number", "pull_request_url").by(LAST_SEGMENT),
        int64("review_id", "pull_request_review_id"),
        int64("in_reply_to_id", "in_reply_to_id"),
        account!(text, "author", "user", "login"),
        account!(int64, "author_id", "user", "id"),
        account!(text, "author_type", "user", "type"),
        text("author_association", "author_association"),
        text("body", "body"),
        text("path", "path"),
        text("subject_type", "subject_type"),
        text("side", "side"),
        int32("line", "line"),
        int32("start_line", "start_line"),
        int32("original_line", "original_line"),
        int32("original_start_line", "original_start_line"),
        text("commit_sha", "commit_id"),
        text("original_commit_sha", "original_commit_id"),
        text("diff_hunk", "diff_hunk"),
        int32("reactions", "reactions.total_count"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        text("html_url", "html_url"),
    ],
    ..Kind::DEFAULT
};

pub(super) static CONVERSATION: Kind = Kind {
    name: "pulls/conversation",
    anchor: Some("pull_number"),
    sets: &["default", "check", "models"],
    summary: "One row per comment in a pull request's conversation. Unlike `issues/comments`, it shows deletions.",
    permission: "Pull requests",
    list: List::graphql(&PULL_REQUESTS.with(100, Connection::new("comments", "IssueComment", 30))),
    cursor: Some("pull_updated_at"),
    columns: &[
        int64("id", "fullDatabaseId"),
        PULL_NUMBER,
        login!("author", "author"),
        int64("author_id", "author.{Account}.databaseId"),
        text("author_type", "author.__typename"),
        text("body", "body"),
        timestamp("created_at", "createdAt"),
        timestamp("updated_at", "updatedAt"),
        text("html_url", "url"),
        PULL_UPDATED_AT,
    ],
    ..Kind::DEFAULT
};

/// A thread's first comment is a connection, so each thread asked for costs a hundredth of a point.
const THREAD_LIST: Graph =
    PULL_REQUESTS.with(50, Connection::new("reviewThreads", "PullRequestReviewThread", 10));

pub(super) static THREADS: Kind = Kind {
    name: "pulls/threads",
    anchor: Some("pull_number"),
    summary: "One row per review thread. `comment_id` is its first row in `pulls/comments`. Resolving one may not count as a change to the pull request: see `refresh_open`.",
    permission: "Pull requests",
    list: List::graphql(&THREAD_LIST),
    key: &["node_id"],
    cursor: Some("pull_updated_at"),
    columns: &[
        text("node_id", "id"),
        PULL_NUMBER,
        int64("comment_id", "comments(first:1).nodes[].fullDatabaseId").by(FIRST),
        int32("comments", "comments(first:1).totalCount"),
        text("path", "path"),
        int32("line", "line"),
        boolean("is_outdated", "isOutdated"),
        boolean("is_resolved", "isResolved"),
        text("resolved_by", "resolvedBy.login"),
        int64("resolved_by_id", "resolvedBy.databaseId"),
        PULL_UPDATED_AT,
    ],
    ..Kind::DEFAULT
};
