//! Commits, releases and branches.

use super::Kind;
use crate::decode::rules::{IS_DEFAULT_BRANCH, SEVERAL};
use crate::decode::{Source, boolean, int64, json, text, timestamp};
use crate::scan::{Connection, Graph, GraphOrder, List, Method};

pub(super) static COMMITS: Kind = Kind {
    name: "commits",
    summary: "One row per commit that the default branch, or `ref`, reaches.",
    permission: "Contents",
    list: List::new("commits", Method::CommitGraph),
    key: &["sha"],
    cursor: Some("committed_at"),
    is_inherited: true,
    columns: &[
        text("sha", "sha"),
        text("author_name", "commit.author.name"),
        text("author_email", "commit.author.email"),
        text("author_login", "author.login"),
        timestamp("committed_at", "commit.committer.date"),
        text("message", "commit.message"),
        text("html_url", "html_url"),
    ],
    opt_in: &[
        int64("author_id", "author.id"),
        text("author_type", "author.type"),
        timestamp("authored_at", "commit.author.date"),
        text("committer_name", "commit.committer.name"),
        text("committer_email", "commit.committer.email"),
        text("committer_login", "committer.login"),
        int64("committer_id", "committer.id"),
        json("parents", "parents[].sha"),
        boolean("is_merge", "parents").by(SEVERAL),
        boolean("verified", "commit.verification.verified"),
        text("verification_reason", "commit.verification.reason"),
    ],
    ..Kind::DEFAULT
};

pub(super) static RELEASES: Kind = Kind {
    name: "releases",
    summary: "One row per release. `created_at` is the date of its commit; drafts need push access.",
    permission: "Contents",
    list: List::new("releases", Method::Whole).capped_at(&[1000, 10_000]),
    cursor: Some("created_at"),
    is_inherited: true,
    columns: &[
        int64("id", "id"),
        text("tag_name", "tag_name"),
        text("name", "name"),
        text("body", "body"),
        boolean("draft", "draft"),
        boolean("prerelease", "prerelease"),
        text("author", "author.login"),
        timestamp("created_at", "created_at"),
        timestamp("published_at", "published_at"),
        text("html_url", "html_url"),
    ],
    opt_in: &[
        int64("author_id", "author.id"),
        text("target_commitish", "target_commitish"),
        timestamp("updated_at", "updated_at"),
    ],
    ..Kind::DEFAULT
};

const BRANCH_LIST: Connection = Connection::new("refs", "Ref", 100)
    .arguments(r#"refPrefix:"refs/heads/" orderBy:{field:ALPHABETICAL,direction:ASC}"#);

pub(super) static BRANCHES: Kind = Kind {
    name: "branches",
    summary: "One row per branch.",
    permission: "Contents",
    list: List::graph(&Graph::new(Graph::REPOSITORY, BRANCH_LIST, GraphOrder::Fixed)),
    key: &["repo_id", "name"],
    columns: &[
        text("name", "name"),
        text("head_sha", "target.oid"),
        timestamp("head_committed_at", "target.{Commit}.committedDate"),
        boolean("is_default", "name")
            .by(IS_DEFAULT_BRANCH)
            .with(Source::Parent("defaultBranchRef.name")),
    ],
    ..Kind::DEFAULT
};
