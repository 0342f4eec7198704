//! From git's records to the columns of a read, and from those columns to what git must compute.

use super::GitRows;
use crate::decode::GitField::{self, *};
use crate::decode::{BatchBuilder, Cell, Column, ColumnSource, Type};
use crate::git::{Change, Commit, Detail, Id, Record, Summary};
use crate::scan::{ReadPlan, Scan};
use crate::time::Time;

/// What a row says of its commit that git's record does not.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub(super) in_default_branch: bool,
    pub(super) pull_number: Option<i64>,
    pub(super) pull_updated_at: Option<Time>,
}

pub(super) fn wants(plan: &ReadPlan, fields: &[GitField]) -> bool {
    plan.decoder
        .columns()
        .any(|column| fields.iter().any(|it| column.source == ColumnSource::Git(*it)))
}

fn is_of_commits(plan: &ReadPlan) -> bool {
    matches!(plan.list.source.git(), Some(GitRows::Commits))
}

pub(super) fn detail(plan: &ReadPlan) -> Detail {
    let counts = wants(plan, &[Additions, Deletions, Changes, IsBinary]);
    Detail {
        files: !is_of_commits(plan) || counts || wants(plan, &[ChangedFiles]),
        counts,
        patches: wants(plan, &[Patch, PatchTruncated]),
        patch_ids: wants(plan, &[PatchId]),
        merges: is_of_commits(plan) || plan.merges,
    }
}

/// Adds the record's row, if the kind has one for it.
pub(super) fn push(scan: &Scan<'_>, batch: &mut BatchBuilder<'_>, record: &Record, facts: Facts) {
    let change = match (record, is_of_commits(scan.plan)) {
        (Record::End(_), true) => None,
        (Record::Change(_, change), false) => Some(&**change),
        _ => return,
    };
    batch.push(|column| match (column.source, change) {
        (ColumnSource::Git(field), Some(change)) => of_change(record.commit(), change, field),
        (ColumnSource::Git(InDefaultBranch), None) => facts.in_default_branch.into(),
        (ColumnSource::Git(field), None) => of_commit(record.commit(), field),
        (ColumnSource::Parent(_), _) if column.data_type == Type::Timestamp => {
            facts.pull_updated_at.into()
        }
        (ColumnSource::Parent(_), _) => facts.pull_number.into(),
        _ => of_repo(scan, column),
    });
}

pub(super) fn of_repo<'a>(scan: &'a Scan<'_>, column: &Column) -> Cell<'a> {
    match (column.source, &scan.repo) {
        (ColumnSource::RepoName, Some(repo)) => (&repo.full_name).into(),
        (ColumnSource::RepoId, Some(repo)) => repo.id.cast_signed().into(),
        _ => Cell::Null,
    }
}

pub(super) fn of_summary(summary: &Summary, field: GitField) -> Cell<'_> {
    match field {
        Sha => summary.id.to_string().into(),
        AuthorName => (&summary.author_name).into(),
        AuthorEmail => (&summary.author_email).into(),
        AuthoredAt => summary.authored_at.into(),
        CommittedAt => summary.committed_at.into(),
        _ => Cell::Null,
    }
}

fn of_commit(commit: &Commit, field: GitField) -> Cell<'_> {
    match field {
        CommitterName => (&commit.committer_name).into(),
        CommitterEmail => (&commit.committer_email).into(),
        Message => (&commit.message).into(),
        Parents => serde_json::to_string(&commit.parents).ok().into(),
        IsMerge => (commit.parents.len() > 1).into(),
        Additions => commit.lines.0.into(),
        Deletions => commit.lines.1.into(),
        ChangedFiles => i64::try_from(commit.changed_files).ok().into(),
        PatchId => id(commit.patch_id),
        _ => of_summary(&commit.summary, field),
    }
}

fn of_change<'a>(commit: &'a Commit, change: &'a Change, field: GitField) -> Cell<'a> {
    match field {
        Path => (&change.path).into(),
        PreviousPath => change.previous_path.as_ref().into(),
        Status => change.status.into(),
        Additions => change.lines.map(|(added, _)| added).into(),
        Deletions => change.lines.map(|(_, deleted)| deleted).into(),
        Changes => change.lines.map(|(added, deleted)| added + deleted).into(),
        IsBinary => change.is_binary.into(),
        PreviousBlob => id(change.previous_blob),
        Blob => id(change.blob),
        Patch => change.patch.as_ref().into(),
        PatchTruncated => change.is_patch_cut.into(),
        _ => of_summary(&commit.summary, field),
    }
}

fn id(id: Option<Id>) -> Cell<'static> {
    id.map(String::from).into()
}
