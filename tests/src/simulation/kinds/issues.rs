//! Issues, pulls and comments, which share lists and move each other's timestamps.

use fake_github::{Caps, Kind};

use super::{History, Subject, change, timed_truth, truth};

pub(super) static ISSUES: Subject = Subject {
    name: "issues",
    marker: "title",
    times: &["updated_at", "created_at", "closed_at"],
    truth: |repo| {
        truth(repo, Kind::Issues, |row| {
            let closed_at = repo.issue(row.handle).unwrap().closed_at;
            vec![Some(row.updated_at), Some(row.created_at), closed_at]
        })
    },
    changes: &[
        change("issue opened", |it| it.add(Kind::Issues)),
        change("issue edited", |it| it.any(Kind::Issues, |repo, at| repo.edit_issue(at, |_| {}))),
        change("issue closed", |it| it.any(Kind::Issues, |repo, at| repo.close_issue(at))),
        change("issues deleted", |it| {
            it.delete_some(Kind::Issues, |repo, at| repo.delete_issue(at))
        }),
        change("pull opened among issues", |it| it.add(Kind::Pulls)),
        change("issues edited in bulk", |it| {
            it.more_than_a_page(|it| it.any(Kind::Issues, |repo, at| repo.edit_issue(at, |_| {})))
        }),
        change("issues tied over a page", |it| it.more_than_a_page(|it| it.add(Kind::Issues))),
    ],
    ..Subject::PLAIN
};

pub(super) static PULLS: Subject = Subject {
    name: "pulls",
    marker: "title",
    times: &["updated_at", "created_at", "merged_at"],
    truth: |repo| {
        truth(repo, Kind::Pulls, |row| {
            let pull = repo.issue(row.handle).unwrap().pull.as_ref().unwrap();
            vec![Some(row.updated_at), Some(row.created_at), pull.merged_at]
        })
    },
    changes: &[
        change("pull opened", |it| it.add(Kind::Pulls)),
        change("pull edited", |it| it.any(Kind::Pulls, |repo, at| repo.edit_issue(at, |_| {}))),
        change("pull merged", |it| it.any(Kind::Pulls, |repo, at| repo.merge_pull(at))),
        change("pulls deleted", |it| it.delete_some(Kind::Pulls, |repo, at| repo.delete_issue(at))),
        change("pulls tied over a page", |it| it.more_than_a_page(|it| it.add(Kind::Pulls))),
        change("pulls edited in bulk", |it| {
            it.more_than_a_page(|it| it.any(Kind::Pulls, |repo, at| repo.edit_issue(at, |_| {})))
        }),
    ],
    ..Subject::PLAIN
};

pub(super) static COMMENTS: Subject = Subject {
    name: "issues/comments",
    marker: "body",
    times: &["updated_at", "created_at"],
    truth: |repo| {
        truth(repo, Kind::Comments, |row| vec![Some(row.updated_at), Some(row.created_at)])
    },
    changes: &[
        change("comment added", |it| it.add(Kind::Comments)),
        change("comment edited", |it| {
            it.any(Kind::Comments, |repo, id| repo.edit_comment(id, |_| {}))
        }),
        change("comments deleted", |it| {
            it.delete_some(Kind::Comments, |repo, id| repo.delete_comment(id))
        }),
        change("comments edited in bulk", |it| {
            it.more_than_a_page(|it| {
                it.any(Kind::Comments, |repo, id| repo.edit_comment(id, |_| {}))
            })
        }),
        change("comments tied over a page", |it| it.more_than_a_page(|it| it.add(Kind::Comments))),
    ],
    is_capped: are_comments_capped,
    ..Subject::PLAIN
};

pub(super) static REVIEW_COMMENTS: Subject = Subject {
    name: "pulls/comments",
    marker: "body",
    times: &["updated_at", "created_at"],
    truth: |repo| timed_truth(repo, Kind::ReviewComments, 2),
    changes: &[
        change("comment added", |it| it.add(Kind::ReviewComments)),
        change("comment edited", |it| {
            it.any_of(
                Kind::ReviewComments,
                |_, _| true,
                |repo, id| repo.edit_review_comment(id, |_| {}),
            )
        }),
        change("comments deleted", |it| {
            it.several(|it| {
                it.any_of(
                    Kind::ReviewComments,
                    |_, _| true,
                    |repo, id| repo.delete_review_comment(id),
                )
            })
        }),
        change("comments tied over a page", |it| {
            it.more_than_a_page(|it| it.add(Kind::ReviewComments))
        }),
    ],
    is_capped: are_comments_capped,
    ..Subject::PLAIN
};

pub(super) static STATS: Subject = Subject {
    name: "pulls/stats",
    key: "number",
    marker: "additions",
    times: &["updated_at"],
    needs_credential: true,
    takes_refresh_open: true,
    truth: |repo| timed_truth(repo, Kind::PullStats, 1),
    changes: &[
        change("pull opened", |it| it.add(Kind::Pulls)),
        change("commit pushed", |it| {
            it.any(Kind::Pulls, |repo, at| repo.add_pull_commit(at, |_| {}).is_some())
        }),
        change("size changed quietly", |it| {
            let number = it.rng.choice(it.repo.truth(Kind::Pulls))?.handle;
            (it.sees_quiet_changes_to(number)
                && it.repo.edit_pull_quietly(number, |_, pull| pull.additions += 1))
            .then_some(())
        }),
        change("pull merged", |it| it.any(Kind::Pulls, |repo, at| repo.merge_pull(at))),
        change("pulls deleted", |it| it.delete_some(Kind::Pulls, |repo, at| repo.delete_issue(at))),
        change("pulls tied over a page", |it| it.more_than_a_page(|it| it.add(Kind::Pulls))),
    ],
    ..Subject::PLAIN
};

/// `since` must start a second early. After an outage the list is read newest first, and nothing
/// narrows that.
fn are_comments_capped(caps: &Caps, history: &History, after_outage: bool) -> bool {
    let longest_query = if after_outage { history.rows() } else { history.longest_tie(0, 2) };
    longest_query >= caps.comments.rows
}
