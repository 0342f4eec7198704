//! How a kind hangs on its parents.

use fake_github::{Kind, Repo, RepoMut, Row};

#[derive(Debug)]
pub(in crate::simulation) struct Family {
    /// The column that has the parent's number.
    pub(in crate::simulation) column: &'static str,
    pub(super) parents: Parents,
    pub(super) children: Kind,
    /// Takes the parent's number.
    pub(super) add: fn(&mut RepoMut<'_>, u64) -> Option<()>,
}

/// What can be done with parents, by their number. A run's is its id.
#[derive(Debug)]
pub(super) struct Parents {
    pub(super) rows: fn(&Repo) -> Vec<Row>,
    pub(super) add: fn(&mut RepoMut<'_>) -> u64,
    pub(super) edit: fn(&mut RepoMut<'_>, u64) -> bool,
    pub(super) close: fn(&mut RepoMut<'_>, u64) -> bool,
    pub(super) delete: fn(&mut RepoMut<'_>, u64) -> bool,
    pub(super) is_open: fn(&Repo, u64) -> bool,
}

pub(super) const ISSUES: Parents = Parents {
    rows: |repo| repo.truth(Kind::Issues),
    add: |repo| repo.add_issue(|_| {}),
    edit: |repo, number| repo.edit_issue(number, |_| {}),
    close: |repo, number| repo.close_issue(number),
    delete: |repo, number| repo.delete_issue(number),
    is_open: |repo, number| repo.issue(number).is_some_and(|it| it.closed_at.is_none()),
};

pub(super) const PULLS: Parents = Parents {
    rows: |repo| repo.truth(Kind::Pulls),
    add: |repo| repo.add_pull(|_, _| {}),
    ..ISSUES
};
