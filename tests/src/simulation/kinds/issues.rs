//! Issues, pulls and comments, which share lists and move each other's timestamps.

use fake_github::Kind::{Comments, Issues, Pulls};

use super::{Subject, change, truth};

pub(super) static ISSUES: Subject = Subject {
    name: "issues",
    key: "id",
    marker: "title",
    times: &["updated_at", "created_at", "closed_at"],
    truth: |repo| {
        truth(repo, Issues, |row| {
            let closed_at = repo.issue(row.handle).unwrap().closed_at;
            vec![Some(row.updated_at), Some(row.created_at), closed_at]
        })
    },
    changes: &[
        change("issue opened", |it| it.add(Issues)),
        change("issue edited", |it| it.any(Issues, |repo, at| repo.edit_issue(at, |_| {}))),
        change("issue closed", |it| it.any(Issues, |repo, at| repo.close_issue(at))),
        change("issues deleted", |it| it.delete_some(Issues, |repo, at| repo.delete_issue(at))),
        change("pull opened among issues", |it| it.add(Pulls)),
        change("issues edited in bulk", |it| {
            it.more_than_a_page(|it| it.any(Issues, |repo, at| repo.edit_issue(at, |_| {})))
        }),
        change("issues tied over a page", |it| it.more_than_a_page(|it| it.add(Issues))),
    ],
    options: |spec, _| spec,
    is_capped: |_, _, _| false,
};

pub(super) static PULLS: Subject = Subject {
    name: "pulls",
    key: "id",
    marker: "title",
    times: &["updated_at", "created_at", "merged_at"],
    truth: |repo| {
        truth(repo, Pulls, |row| {
            let pull = repo.issue(row.handle).unwrap().pull.as_ref().unwrap();
            vec![Some(row.updated_at), Some(row.created_at), pull.merged_at]
        })
    },
    changes: &[
        change("pull opened", |it| it.add(Pulls)),
        change("pull edited", |it| it.any(Pulls, |repo, at| repo.edit_issue(at, |_| {}))),
        change("pull merged", |it| it.any(Pulls, |repo, at| repo.merge_pull(at))),
        change("pulls deleted", |it| it.delete_some(Pulls, |repo, at| repo.delete_issue(at))),
        change("pulls tied over a page", |it| it.more_than_a_page(|it| it.add(Pulls))),
        change("pulls edited in bulk", |it| {
            it.more_than_a_page(|it| it.any(Pulls, |repo, at| repo.edit_issue(at, |_| {})))
        }),
    ],
    options: |spec, _| spec,
    is_capped: |_, _, _| false,
};

pub(super) static COMMENTS: Subject = Subject {
    name: "issues/comments",
    key: "id",
    marker: "body",
    times: &["updated_at", "created_at"],
    truth: |repo| truth(repo, Comments, |row| vec![Some(row.updated_at), Some(row.created_at)]),
    changes: &[
        change("comment added", |it| it.add(Comments)),
        change("comment edited", |it| it.any(Comments, |repo, id| repo.edit_comment(id, |_| {}))),
        change("comments deleted", |it| {
            it.delete_some(Comments, |repo, id| repo.delete_comment(id))
        }),
        change("comments edited in bulk", |it| {
            it.more_than_a_page(|it| it.any(Comments, |repo, id| repo.edit_comment(id, |_| {})))
        }),
        change("comments tied over a page", |it| it.more_than_a_page(|it| it.add(Comments))),
    ],
    options: |spec, _| spec,
    // `since` must start a second early. After an outage the list is read newest first, and
    // nothing narrows that.
    is_capped: |caps, history, after_outage| {
        let longest_query = if after_outage { history.rows() } else { history.longest_tie(0, 2) };
        longest_query >= caps.comments.rows
    },
};
