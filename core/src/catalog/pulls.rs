//! Pull requests, their sizes, their commits and their files.

use serde_json::{Value, json};

use super::Kind;
use super::signals;
use crate::decode::rules::{
    ABOVE_ONE, FALSE_IF_UNSIGNED, FILE_STATUS, IS_SET, SIGNATURE_STATE, UNLESS_EMPTY,
    UNLESS_TOO_LARGE,
};
use crate::decode::{Column, ColumnSource, Type, boolean, int32, int64, json, text, timestamp};
use crate::scan::{Connection, Feature, Graph, GraphOrder, List, Method, RestFallback};

pub(super) const PULL_REQUESTS: Graph = Graph::new(
    Graph::REPOSITORY,
    Connection::new("pullRequests", "PullRequest", 100).known_by("number"),
    GraphOrder::Either,
)
.needs(Feature::PullRequests);
pub(super) const PULL_NUMBER: Column = int32("pull_number", "number").of_parent();
pub(super) const PULL_UPDATED_AT: Column = timestamp("pull_updated_at", "updatedAt").of_parent();

pub(super) static PULLS: Kind = Kind {
    name: "pulls",
    count: Some((signals::PULLS, "created_at")),
    has_node_ids: true,
    anchor: Some("number"),
    sets: &["default", "check", "models"],
    summary: "One row per pull request. A merged one is `closed` and has a `merged_at`.",
    permission: "Pull requests",
    list: List::rest("pulls", Method::Pulls)
        .needs(Feature::PullRequests)
        .query(&[("state", "all")])
        .probed_by("pullRequests"),
    cursor: Some("updated_at"),
    is_inherited: true,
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
    ..Kind::DEFAULT
};

/// `parents` is a third level of nesting, so each commit asked for costs a hundredth of a point.
pub(super) const COMMIT_LIST: Connection =
    Connection { cap: Some(250), ..Connection::new("commits", "PullRequestCommit", 20) };

pub(super) static COMMITS: Kind = Kind {
    name: "pulls/commits",
    anchor: Some("pull_number"),
    sets: &["default", "check", "models"],
    summary: "One row per commit of a pull request. GitHub lists 250 at most, and the read warns of the rest.",
    permission: "Pull requests and Contents",
    list: List::graphql(&PULL_REQUESTS.with(50, COMMIT_LIST)),
    key: &["repo_id", "pull_number", "sha"],
    cursor: Some("pull_updated_at"),
    columns: &[
        PULL_NUMBER,
        text("sha", "commit.oid"),
        Column::new("position", Type::Int32, ColumnSource::Position),
        text("author_name", "commit.author.name"),
        text("author_email", "commit.author.email"),
        text("author_login", "commit.author.user.login"),
        int64("author_id", "commit.author.user.databaseId"),
        timestamp("authored_at", "commit.authoredDate"),
        text("committer_name", "commit.committer.name"),
        text("committer_email", "commit.committer.email"),
        text("committer_login", "commit.committer.user.login"),
        int64("committer_id", "commit.committer.user.databaseId"),
        timestamp("committed_at", "commit.committedDate"),
        text("message", "commit.message"),
        json("parents", "commit.parents(first:100).nodes[].oid"),
        boolean("is_merge", "commit.parents(first:100).totalCount").by(ABOVE_ONE),
        boolean("verified", "commit.signature.isValid").by(FALSE_IF_UNSIGNED),
        text("verification_reason", "commit.signature.state").by(SIGNATURE_STATE),
        PULL_UPDATED_AT,
    ],
    opt_in: &[
        int64("additions", "commit.additions"),
        int64("deletions", "commit.deletions"),
        int32("changed_files", "commit.changedFilesIfAvailable"),
    ],
    ..Kind::DEFAULT
};

/// Null where the diff is too large for GitHub to make.
const HAS_FILES: ColumnSource = ColumnSource::Item("files(first:1).totalCount");

pub(super) static STATS: Kind = Kind {
    name: "pulls/stats",
    anchor: Some("number"),
    sets: &["default", "check", "models"],
    summary: "One row per pull request, with the sizes and counts that `pulls` lacks.",
    permission: "Pull requests; for `author_email`, the scope `read:user` or `user:email`",
    list: List::graphql(&PULL_REQUESTS),
    key: &["repo_id", "number"],
    cursor: Some("updated_at"),
    columns: &[
        int64("id", "fullDatabaseId"),
        int32("number", "number"),
        int64("additions", "additions").by(UNLESS_TOO_LARGE).with(HAS_FILES),
        int64("deletions", "deletions").by(UNLESS_TOO_LARGE).with(HAS_FILES),
        int32("changed_files", "changedFiles").by(UNLESS_TOO_LARGE).with(HAS_FILES),
        int32("commits", "commits.totalCount"),
        int32("reviews", "reviews.totalCount"),
        int32("comments", "comments.totalCount"),
        int32("total_comments", "totalCommentsCount"),
        text("review_decision", "reviewDecision"),
        boolean("is_cross_repository", "isCrossRepository"),
        login!("author", "author"),
        int64("author_id", "author.{Account}.databaseId"),
        login!("merged_by", "mergedBy"),
        int64("merged_by_id", "mergedBy.{Account}.databaseId"),
        timestamp("updated_at", "updatedAt"),
    ],
    by_name: &[text("author_email", "author.{User}.email").by(UNLESS_EMPTY)],
    ..Kind::DEFAULT
};

/// REST's file, as GraphQL would give it.
fn file_node(file: &Value) -> Value {
    json!({
        "path": file["filename"],
        "changeType": file["status"],
        "additions": file["additions"],
        "deletions": file["deletions"],
    })
}

const FILE_LIST: Connection = Connection {
    id: "path",
    cap: Some(3000),
    rest_fallback: Some(RestFallback { path: ("pulls", "files"), node: file_node }),
    counted_by: Some("changedFiles"),
    ..Connection::new("files", "PullRequestChangedFile", 50)
};

pub(super) static FILES: Kind = Kind {
    name: "pulls/files",
    anchor: Some("pull_number"),
    summary: "One row per file that a pull request changes as a whole. GitHub lists 3,000 at most, and the read warns of the rest.",
    permission: "Pull requests",
    list: List::graphql(&PULL_REQUESTS.with(50, FILE_LIST)),
    key: &["repo_id", "pull_number", "path"],
    cursor: Some("pull_updated_at"),
    columns: &[
        PULL_NUMBER,
        text("path", "path"),
        text("status", "changeType").by(FILE_STATUS),
        int64("additions", "additions"),
        int64("deletions", "deletions"),
        PULL_UPDATED_AT,
    ],
    ..Kind::DEFAULT
};

pub(super) static CLOSING_ISSUES: Kind = Kind {
    name: "pulls/closing-issues",
    anchor: Some("pull_number"),
    summary: "One row per issue that a pull request closes when it is merged, in any repository. Linking one by hand may not count as a change: see `refresh_open`.",
    permission: "Pull requests and Issues",
    list: List::graphql(
        &PULL_REQUESTS.with(100, Connection::new("closingIssuesReferences", "Issue", 10)),
    ),
    key: &["repo_id", "pull_number", "issue_id"],
    cursor: Some("pull_updated_at"),
    columns: &[
        PULL_NUMBER,
        int64("issue_id", "fullDatabaseId"),
        int32("issue_number", "number"),
        text("issue_repo", "repository.nameWithOwner"),
        int64("issue_repo_id", "repository.databaseId"),
        PULL_UPDATED_AT,
    ],
    ..Kind::DEFAULT
};
