//! Commits and releases.

use super::Kind;
use crate::decode::rules::SEVERAL;
use crate::decode::{boolean, int64, json, text, timestamp};
use crate::scan::{List, Method};

pub(super) static COMMITS: Kind = Kind {
    name: "commits",
    summary: "One row per commit that the default branch, or `ref`, reaches.",
    permission: "Contents",
    list: List::new("commits", Method::CommitGraph),
    key: &["sha"],
    cursor: "committed_at",
    expires: false,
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
};

pub(super) static RELEASES: Kind = Kind {
    name: "releases",
    summary: "One row per release. `created_at` is the date of its commit; drafts need push access.",
    permission: "Contents",
    list: List::new("releases", Method::Whole).capped_at(&[1000, 10_000]),
    key: &["id"],
    cursor: "created_at",
    expires: false,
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
};
