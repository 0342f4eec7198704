//! Commits, releases, branches and tags.

use super::Kind;
use super::signals;
use crate::decode::rules::{IS_DEFAULT_BRANCH, IS_TAG, SEVERAL};
use crate::decode::{ColumnSource, boolean, int32, int64, json, text, timestamp};
use crate::scan::{Children, Connection, Graph, GraphOrder, List, Method, Watch};

pub(super) static COMMITS: Kind = Kind {
    name: "commits",
    anchor: Some("committed_at"),
    sets: &["check"],
    summary: "One row per commit that the default branch, or `ref`, reaches.",
    permission: "Contents",
    list: List::rest("commits", Method::CommitGraph).watched_by(Watch::History),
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

const RELEASE_IDS: Graph = Graph::new(
    Graph::REPOSITORY,
    Connection::new("releases", "Release", 100).known_by("databaseId"),
    GraphOrder::Either,
);
const RELEASE_LIST: List =
    List::rest("releases", Method::Whole).capped_at(&[1000, 10_000]).continued_by(&RELEASE_IDS);

pub(super) static RELEASES: Kind = Kind {
    name: "releases",
    count: Some((signals::RELEASES, "created_at")),
    has_node_ids: true,
    sets: &["default", "check"],
    summary: "One row per release. `created_at` is the date of its commit; drafts need push access.",
    permission: "Contents",
    list: RELEASE_LIST.watched_by(Watch::Rows(signals::RELEASES)),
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

pub(super) static ASSETS: Kind = Kind {
    name: "releases/assets",
    has_node_ids: true,
    summary: "One row per file of a release, with its downloads so far.",
    permission: "Contents",
    list: RELEASE_LIST.with(Children::Within("assets")).watched_by(Watch::Hint(signals::RELEASES)),
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        int64("release_id", "id").of_parent(),
        text("tag_name", "tag_name").of_parent(),
        text("name", "name"),
        text("label", "label"),
        text("state", "state"),
        text("content_type", "content_type"),
        int64("size", "size"),
        text("digest", "digest"),
        int64("download_count", "download_count"),
        account!(text, "uploader", "uploader", "login"),
        account!(int64, "uploader_id", "uploader", "id"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        text("download_url", "browser_download_url"),
    ],
    ..Kind::DEFAULT
};

const BRANCH_LIST: Connection = Connection::new("refs", "Ref", 100)
    .known_by("name")
    .arguments(r#"refPrefix:"refs/heads/" orderBy:{field:ALPHABETICAL,direction:ASC}"#);

pub(super) static BRANCHES: Kind = Kind {
    name: "branches",
    sets: &["check", "models"],
    summary: "One row per branch.",
    permission: "Contents",
    list: List::graphql(&Graph::new(Graph::REPOSITORY, BRANCH_LIST, GraphOrder::Fixed))
        .watched_by(Watch::Hint(signals::BRANCHES)),
    key: &["repo_id", "name"],
    columns: &[
        text("name", "name"),
        text("head_sha", "target.oid"),
        timestamp("head_committed_at", "target.{Commit}.committedDate"),
        boolean("is_default", "name")
            .by(IS_DEFAULT_BRANCH)
            .with(ColumnSource::Parent("defaultBranchRef.name")),
    ],
    ..Kind::DEFAULT
};

const TAG_LIST: Connection = Connection::new("refs", "Ref", 100)
    .known_by("name")
    .arguments(r#"refPrefix:"refs/tags/" orderBy:{field:ALPHABETICAL,direction:ASC}"#);

pub(super) static TAGS: Kind = Kind {
    name: "tags",
    summary: "One row per tag. Only an annotated one has a message, a tagger and a time of its own.",
    permission: "Contents",
    list: List::graphql(&Graph::new(Graph::REPOSITORY, TAG_LIST, GraphOrder::Fixed))
        .watched_by(Watch::Hint(signals::TAGS)),
    key: &["repo_id", "name"],
    columns: &[
        text("name", "name"),
        text("sha", "target.{Tag}.target.{Tag}.target.oid | target.{Tag}.target.oid | target.oid"),
        timestamp(
            "committed_at",
            "target.{Commit}.committedDate | target.{Tag}.target.{Commit}.committedDate",
        ),
        boolean("is_annotated", "target.__typename").by(IS_TAG),
        text("message", "target.{Tag}.message"),
        text("tagger_name", "target.{Tag}.tagger.name"),
        text("tagger_email", "target.{Tag}.tagger.email"),
        timestamp("tagged_at", "target.{Tag}.tagger.date"),
    ],
    ..Kind::DEFAULT
};

pub(super) static COMMENTS: Kind = Kind {
    name: "commits/comments",
    summary: "One row per comment on a commit, or on a line of one.",
    permission: "Metadata",
    list: List::rest("comments", Method::Whole).watched_by(Watch::Hint(signals::COMMIT_COMMENTS)),
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        text("commit_sha", "commit_id"),
        account!(text, "author", "user", "login"),
        account!(int64, "author_id", "user", "id"),
        text("author_association", "author_association"),
        text("body", "body"),
        text("path", "path"),
        int32("line", "line"),
        int32("reactions", "reactions.total_count"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        text("html_url", "html_url"),
    ],
    ..Kind::DEFAULT
};
