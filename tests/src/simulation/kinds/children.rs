//! The kinds that are read under a pull or an issue, and come again whenever it changes.

use std::sync::Arc;

use fake_github::{EventType, Kind, Repo, RepoMut};

use super::family::{Family, ISSUES, PULLS, Parents};
use super::{Change, Edit, Subject, Truth, change, one_in};
use crate::simulation::history::{Fact, child_key};

pub(super) const CHILD: Subject =
    Subject { needs_credential: true, takes_refresh_open: true, ..Subject::PLAIN };

pub(super) static REVIEWS: Subject = Subject {
    name: "pulls/reviews",
    marker: "body",
    times: &["pull_updated_at", "submitted_at"],
    family: Some(Family {
        column: "pull_number",
        parents: PULLS,
        children: Kind::Reviews,
        add: |repo, number| repo.add_review(number, |_| {}).map(drop),
    }),
    truth: |repo| children(repo, Kind::Reviews),
    changes: &with_common(
        change("review edited quietly", |it| {
            quietly(it, |repo, number, id| repo.edit_review_quietly(number, id, |_| {}))
        }),
        change("reviews deleted", |it| {
            delete_some(it, |repo, number, id| repo.delete_review(number, id))
        }),
    ),
    ..CHILD
};

pub(super) static CONVERSATION: Subject = Subject {
    name: "pulls/conversation",
    marker: "body",
    times: &["pull_updated_at", "created_at"],
    family: Some(Family {
        column: "pull_number",
        parents: PULLS,
        children: Kind::Conversation,
        add: |repo, number| {
            repo.add_comment(number, |_| {});
            Some(())
        },
    }),
    truth: |repo| children(repo, Kind::Conversation),
    changes: &with_common(
        change("comment edited quietly", |it| {
            quietly(it, |repo, _, id| repo.edit_comment(id, |_| {}))
        }),
        change("comments deleted", |it| delete_some(it, |repo, _, id| repo.delete_comment(id))),
    ),
    ..CHILD
};

pub(super) static COMMITS: Subject = Subject {
    name: "pulls/commits",
    key: "sha",
    marker: "message",
    times: &["pull_updated_at", "authored_at"],
    family: Some(Family {
        column: "pull_number",
        parents: PULLS,
        children: Kind::PullCommits,
        add: |repo, number| repo.add_pull_commit(number, |_| {}).map(drop),
    }),
    truth: |repo| children(repo, Kind::PullCommits),
    changes: &with_common(
        change("all commits force-pushed away", |it| {
            let (number, commits) = (parent_of_any_child(it)?, it.rng.usize(1..8));
            it.repo.force_push_pull(number, commits).then_some(())
        }),
        change("latest commits rewritten", |it| {
            let number = parent_of_any_child(it)?;
            let kept = it.rng.usize(..it.repo.pull(number)?.commits.len());
            it.repo.edit_pull(number, |_, pull| pull.commits.truncate(kept));
            (0..it.rng.u32(..5)).try_for_each(|_| add_under(it, number))
        }),
    ),
    ..CHILD
};

pub(super) static FILES: Subject = Subject {
    name: "pulls/files",
    key: "path",
    marker: "additions",
    times: &["pull_updated_at"],
    family: Some(Family {
        column: "pull_number",
        parents: PULLS,
        children: Kind::PullFiles,
        add: |repo, number| repo.add_pull_file(number, |_| {}).then_some(()),
    }),
    truth: |repo| untimed_children(repo, Kind::PullFiles),
    changes: &with_common(
        change("files changed again", |it| {
            let number = parent_of_any_child(it)?;
            let edited = it.repo.edit_pull(number, |_, pull| {
                pull.files.iter_mut().for_each(|file| Arc::make_mut(file).additions += 1)
            });
            edited.then_some(())
        }),
        change("files reverted", |it| {
            let (number, count) = (parent_of_any_child(it)?, it.rng.usize(1..=4));
            let edited = it.repo.edit_pull(number, |_, pull| {
                pull.files.truncate(pull.files.len().saturating_sub(count));
                pull.changed_files = pull.files.len() as u64;
            });
            edited.then_some(())
        }),
    ),
    ..CHILD
};

pub(super) static PULL_TIMELINE: Subject = Subject {
    name: "pulls/timeline",
    times: &["pull_updated_at", "created_at"],
    family: Some(timeline(PULLS, Kind::PullTimeline)),
    truth: |repo| children(repo, Kind::PullTimeline),
    ..TIMELINE
};

pub(super) static ISSUE_TIMELINE: Subject = Subject {
    name: "issues/timeline",
    times: &["issue_updated_at", "created_at"],
    family: Some(timeline(ISSUES, Kind::IssueTimeline)),
    truth: |repo| children(repo, Kind::IssueTimeline),
    ..TIMELINE
};

const TIMELINE: Subject = Subject {
    key: "node_id",
    marker: "label",
    changes: &with_common(
        change("event added quietly", |it| {
            quietly(it, |repo, number, _| {
                repo.add_event_quietly(number, EventType::Labeled, |_| {}).is_some()
            })
        }),
        change("events deleted", |it| {
            delete_some(it, |repo, number, id| {
                repo.edit_issue(number, |issue| issue.events.retain(|event| event.id != id))
            })
        }),
    ),
    ..CHILD
};

const fn timeline(parents: Parents, children: Kind) -> Family {
    let add = |repo: &mut RepoMut<'_>, number| {
        // This is no row, but `totalCount` counts it.
        if number % 2 == 0 {
            repo.add_event(number, EventType::Subscribed, |_| {})?;
        }
        repo.add_event(number, EventType::Labeled, |_| {}).map(drop)
    };
    Family { column: "number", parents, children, add }
}

/// What can happen in any family, and two changes of the kind's own.
pub(super) const fn with_common(first: Change, second: Change) -> [Change; 8] {
    [
        change("child added", |it| {
            let known = parent_of_any_child(it).filter(|_| !one_in(it.rng, 3));
            let number = known.or_else(|| new_parent(it))?;
            add_under(it, number)
        }),
        change("children added over a page", |it| {
            let number = any_parent(it)?;
            let count = it.scenario.per_page.min(30) + it.rng.usize(1..=4);
            (0..count).try_for_each(|_| add_under(it, number))
        }),
        change("parents tied over a page", |it| {
            it.more_than_a_page(|it| new_parent(it).and_then(|number| add_under(it, number)))
        }),
        change("parent edited", |it| change_parent(it, family(it).parents.edit)),
        change("parent closed", |it| change_parent(it, family(it).parents.close)),
        change("parents deleted", |it| {
            it.several(|it| change_parent(it, family(it).parents.delete))
        }),
        first,
        second,
    ]
}

pub(super) fn children(repo: &Repo, kind: Kind) -> Vec<(String, Truth)> {
    let rows = repo.truth(kind).into_iter().map(|row| {
        let times = vec![Some(row.updated_at), Some(row.created_at)];
        (child_key(row.parent.unwrap(), &row.key), Fact { marker: row.marker, times }.into())
    });
    rows.collect()
}

/// For those whose only time is their parent's.
pub(super) fn untimed_children(repo: &Repo, kind: Kind) -> Vec<(String, Truth)> {
    let mut rows = children(repo, kind);
    rows.iter_mut().for_each(|(_, row)| row.fact.times.truncate(1));
    rows
}

fn family(edit: &Edit<'_>) -> &'static Family {
    edit.scenario.subject.family.as_ref().unwrap()
}

fn new_parent(edit: &mut Edit<'_>) -> Option<u64> {
    Some((family(edit).parents.add)(&mut edit.repo))
}

fn any_parent(edit: &mut Edit<'_>) -> Option<u64> {
    let rows = (family(edit).parents.rows)(&edit.repo);
    Some(edit.rng.choice(rows)?.handle)
}

fn change_parent(edit: &mut Edit<'_>, change: fn(&mut RepoMut<'_>, u64) -> bool) -> Option<()> {
    let number = any_parent(edit)?;
    change(&mut edit.repo, number).then_some(())
}

fn add_under(edit: &mut Edit<'_>, number: u64) -> Option<()> {
    (family(edit).add)(&mut edit.repo, number)
}

/// Favours the parents with many children, which are those that need a follow-up.
fn parent_of_any_child(edit: &mut Edit<'_>) -> Option<u64> {
    edit.rng.choice(edit.repo.truth(family(edit).children))?.parent
}

/// Takes the parent's number and the child's id.
type ChildChange = fn(&mut RepoMut<'_>, u64, u64) -> bool;

/// Several of one parent, which is more than the overlap of two pages makes up for.
pub(super) fn delete_some(edit: &mut Edit<'_>, delete: ChildChange) -> Option<()> {
    let (number, kind) = (parent_of_any_child(edit)?, family(edit).children);
    for _ in 0..edit.rng.u32(1..=4) {
        edit.any_of(kind, |_, row| row.parent == Some(number), |repo, id| delete(repo, number, id));
    }
    Some(())
}

pub(super) fn quietly(edit: &mut Edit<'_>, change: ChildChange) -> Option<()> {
    let child = edit.rng.choice(edit.repo.truth(family(edit).children))?;
    let number = child.parent.filter(|number| edit.sees_quiet_changes_to(*number))?;
    change(&mut edit.repo, number, child.handle).then_some(())
}
