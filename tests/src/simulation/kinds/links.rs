//! Review threads, closing issues, links between issues, and reactions.

use fake_github::Kind;

use super::children::{CHILD, delete_some, quietly, untimed_children, with_common};
use super::family::{Family, PULLS};
use super::{Edit, Subject, change, timed_truth};

pub(super) static THREADS: Subject = Subject {
    name: "pulls/threads",
    key: "node_id",
    marker: "path",
    times: &["pull_updated_at"],
    family: Some(Family {
        column: "pull_number",
        parents: PULLS,
        children: Kind::Threads,
        add: |repo, number| repo.add_review_comment(number, |_| {}).map(drop),
    }),
    truth: |repo| untimed_children(repo, Kind::Threads),
    changes: &with_common(
        change("thread changed quietly", |it| {
            quietly(it, |repo, _, id| repo.edit_review_comment_quietly(id, |it| it.path.push('+')))
        }),
        change("threads deleted", |it| {
            delete_some(it, |repo, _, id| repo.delete_review_comment(id))
        }),
    ),
    ..CHILD
};

pub(super) static CLOSING_ISSUES: Subject = Subject {
    name: "pulls/closing-issues",
    key: "issue_id",
    marker: "issue_number",
    times: &["pull_updated_at"],
    family: Some(Family {
        column: "pull_number",
        parents: PULLS,
        children: Kind::ClosingIssues,
        add: |repo, number| {
            let issue = repo.add_issue(|_| {});
            repo.edit_pull(number, |_, pull| pull.closes.push(issue)).then_some(())
        },
    }),
    truth: |repo| untimed_children(repo, Kind::ClosingIssues),
    changes: &with_common(
        change("issue linked quietly", |it| {
            quietly(it, |repo, number, _| {
                let issue = repo.add_issue(|_| {});
                repo.edit_pull_quietly(number, |_, pull| pull.closes.push(issue))
            })
        }),
        change("issues unlinked", |it| {
            delete_some(it, |repo, number, _| {
                repo.edit_pull(number, |_, pull| _ = pull.closes.remove(0))
            })
        }),
    ),
    ..CHILD
};

pub(super) static LINKS: Subject = Subject {
    name: "issues/links",
    key: "node_id",
    marker: "linked_number",
    needs_credential: true,
    truth: |repo| timed_truth(repo, Kind::Links, 0),
    changes: &[
        change("issue linked", |it| link(it, 1)),
        change("links added over a page", |it| {
            let count = it.scenario.per_page.min(10) + it.rng.usize(1..=4);
            link(it, count)
        }),
        change("links removed", |it| {
            let (number, count) = (early_issue(it)?, it.rng.usize(1..=4));
            let edited = it.repo.edit_issue_quietly(number, |issue| {
                issue.mentions.drain(..count.min(issue.mentions.len()));
                issue.blocked_by.drain(..count.min(issue.blocked_by.len()));
            });
            edited.then_some(())
        }),
        change("issues deleted", |it| it.delete_some(Kind::Issues, |repo, n| repo.delete_issue(n))),
    ],
    ..Subject::PLAIN
};

/// One of a few, so that their lists grow long.
fn early_issue(edit: &mut Edit<'_>) -> Option<u64> {
    let issues = edit.repo.truth(Kind::Issues);
    Some(edit.rng.choice(issues.into_iter().step_by(4).take(5).collect::<Vec<_>>())?.handle)
}

/// Each link leads to a new issue, so that its node id alone is a key.
fn link(edit: &mut Edit<'_>, count: usize) -> Option<()> {
    let number = early_issue(edit).unwrap_or_else(|| edit.repo.add_issue(|_| {}));
    let role = edit.rng.u32(..3);
    let mut add = || {
        let other = edit.repo.add_issue(|_| {});
        let link = edit.repo.link(other);
        match role {
            0 => edit.repo.add_mention(number, link),
            1 => edit.repo.edit_issue_quietly(number, |it| it.blocked_by.push(link)),
            _ => edit.repo.edit_issue_quietly(number, |it| it.relates_to.push(link)),
        }
    };
    (0..count).all(|_| add()).then_some(())
}

pub(super) static REACTIONS: Subject = Subject {
    name: "reactions",
    marker: "content",
    needs_credential: true,
    truth: |repo| timed_truth(repo, Kind::Reactions, 0),
    changes: &[
        change("item opened", |it| {
            let count = it.rng.u64(..3);
            match it.rng.bool() {
                true => it.repo.add_issue(|issue| issue.reactions = count),
                false => it.repo.add_pull(|issue, _| issue.reactions = count),
            };
            Some(())
        }),
        change("comment posted", |it| {
            let count = it.rng.u64(..3);
            it.any(Kind::Pulls, |repo, number| {
                repo.add_comment(number, |comment| comment.reactions = count);
                repo.add_review_comment(number, |comment| comment.reactions = 2 - count).is_some()
            })
        }),
        change("reactions added over a page", |it| {
            let count = it.scenario.per_page.min(30) as u64 + it.rng.u64(1..=4);
            it.any(Kind::Issues, |repo, n| repo.edit_issue_quietly(n, |it| it.reactions += count))
        }),
        change("item edited", |it| it.any(Kind::Issues, |repo, n| repo.edit_issue(n, |_| {}))),
        change("issues deleted", |it| it.delete_some(Kind::Issues, |repo, n| repo.delete_issue(n))),
    ],
    ..Subject::PLAIN
};
