//! What is read from a clone.

use super::Kind;
use super::pulls::{COMMIT_LIST, PULL_NUMBER, PULL_REQUESTS, PULL_UPDATED_AT};
use crate::decode::GitField::*;
use crate::decode::Type::{Boolean, Int32, Int64, Json, Text, Timestamp};
use crate::decode::{Column, ColumnSource, GitField, Type};
use crate::scan::{Feature, GitRows, List, Watch};

const fn git(name: &'static str, data_type: Type, field: GitField) -> Column {
    Column::new(name, data_type, ColumnSource::Git(field))
}

pub(super) static COMMITS: Kind = Kind {
    name: "git/commits",
    anchor: Some("committed_at"),
    sets: &["check", "models"],
    summary: "One row per commit that the default branch, or `ref`, reaches, with its line counts.",
    permission: "Contents",
    list: List::git(GitRows::Commits).watched_by(Watch::History),
    key: &["repo_id", "sha"],
    cursor: Some("committed_at"),
    columns: &[
        git("sha", Text, Sha),
        git("author_name", Text, AuthorName),
        git("author_email", Text, AuthorEmail),
        git("authored_at", Timestamp, AuthoredAt),
        git("committer_name", Text, CommitterName),
        git("committer_email", Text, CommitterEmail),
        git("committed_at", Timestamp, CommittedAt),
        git("message", Text, Message),
        git("parents", Json, Parents),
        git("is_merge", Boolean, IsMerge),
        git("in_default_branch", Boolean, InDefaultBranch),
        git("additions", Int64, Additions),
        git("deletions", Int64, Deletions),
        git("changed_files", Int32, ChangedFiles),
    ],
    by_name: &[git("patch_id", Text, PatchId)],
    ..Kind::DEFAULT
};

/// The columns of a file change, between those given.
macro_rules! file_columns {
    ([$($before:expr)?], [$($after:expr)?]) => {
        &[
            $($before,)?
            git("sha", Text, Sha),
            git("path", Text, Path),
            git("previous_path", Text, PreviousPath),
            git("status", Text, Status),
            git("additions", Int64, Additions),
            git("deletions", Int64, Deletions),
            git("changes", Int64, Changes),
            git("is_binary", Boolean, IsBinary),
            git("previous_blob_sha", Text, PreviousBlob),
            git("blob_sha", Text, Blob),
            git("committed_at", Timestamp, CommittedAt),
            $($after,)?
        ]
    };
}

const PATCH: &[Column] =
    &[git("patch", Text, Patch), git("patch_truncated", Boolean, PatchTruncated)];

pub(super) static FILES: Kind = Kind {
    name: "commits/files",
    anchor: Some("committed_at"),
    sets: &["check", "models"],
    summary: "One row per path that a commit changes. A merge has rows only with `merges`.",
    permission: "Contents",
    list: List::git(GitRows::Files).watched_by(Watch::History),
    key: &["repo_id", "sha", "path"],
    cursor: Some("committed_at"),
    columns: file_columns!([], []),
    by_name: PATCH,
    ..Kind::DEFAULT
};

pub(super) static AUTHORS: Kind = Kind {
    name: "commits/authors",
    sets: &["check", "models"],
    summary: "One row per author address, with the name, id and date of its newest commit, and its account.",
    permission: "Contents",
    list: List::git(GitRows::Authors).watched_by(Watch::Activity),
    key: &["repo_id", "author_email"],
    cursor: Some("last_committed_at"),
    columns: &[
        git("author_email", Text, AuthorEmail),
        git("author_name", Text, AuthorName),
        git("author_login", Text, AuthorLogin),
        git("author_id", Int64, AuthorId),
        git("sample_sha", Text, Sha),
        git("commits", Int64, Commits),
        git("last_committed_at", Timestamp, CommittedAt),
    ],
    ..Kind::DEFAULT
};

pub(super) static PULL_FILES: Kind = Kind {
    name: "pulls/commits/files",
    anchor: Some("pull_number"),
    sets: &["check", "models"],
    summary: "One row per path that a commit of a pull request changes, for the commits of `pulls/commits`.",
    permission: "Pull requests and Contents",
    list: List::git(GitRows::PullFiles(&PULL_REQUESTS.with(50, COMMIT_LIST)))
        .needs(Feature::PullRequests)
        .probed_by("pullRequests"),
    key: &["repo_id", "pull_number", "sha", "path"],
    cursor: Some("pull_updated_at"),
    columns: file_columns!([PULL_NUMBER], [PULL_UPDATED_AT]),
    by_name: PATCH,
    ..Kind::DEFAULT
};
