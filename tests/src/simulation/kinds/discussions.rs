//! Discussions, and their comments, which have replies.

use std::sync::Arc;

use fake_github::{Kind, RepoMut};

use super::children::{CHILD, children, delete_some, quietly, with_common};
use super::family::{Family, Parents};
use super::{Edit, Subject, change, timed_truth};

pub(super) static DISCUSSIONS: Subject = Subject {
    name: "discussions",
    marker: "title",
    times: &["updated_at", "created_at"],
    truth: |repo| timed_truth(repo, Kind::Discussions, 2),
    changes: &[
        change("discussion opened", |it| it.add(Kind::Discussions)),
        change("discussions tied over a page", |it| {
            it.more_than_a_page(|it| it.add(Kind::Discussions))
        }),
        change("discussion edited", |it| any(it, PARENTS.edit)),
        change("discussion closed", |it| any(it, PARENTS.close)),
        change("discussions deleted", |it| it.several(|it| any(it, PARENTS.delete))),
    ],
    ..CHILD
};

fn any(edit: &mut Edit<'_>, change: fn(&mut RepoMut<'_>, u64) -> bool) -> Option<()> {
    edit.any_of(Kind::Discussions, |_, _| true, change)
}

const PARENTS: Parents = Parents {
    rows: |repo| repo.truth(Kind::Discussions),
    add: |repo| repo.add_discussion(|_| {}),
    edit: |repo, number| repo.edit_discussion(number, |_| {}),
    close: |repo, number| repo.close_discussion(number),
    delete: |repo, number| repo.delete_discussion(number),
    is_open: |repo, number| repo.discussion(number).is_some_and(|it| it.closed_at.is_none()),
};

pub(super) static COMMENTS: Subject = Subject {
    name: "discussions/comments",
    marker: "body",
    times: &["discussion_updated_at", "created_at"],
    family: Some(Family {
        column: "discussion_number",
        parents: PARENTS,
        children: Kind::DiscussionComments,
        add: |repo, number| {
            // Runs of replies, most of them to the first comment, so that both lists grow long.
            let comments = &repo.discussion(number)?.comments;
            let mut threads = comments.iter().filter(|it| it.reply_to.is_none()).map(|it| it.id);
            let reply_to = match comments.len() % 5 {
                0 | 1 => None,
                2 => threads.next_back(),
                _ => threads.next(),
            };
            repo.add_discussion_comment(number, |it| it.reply_to = reply_to).map(drop)
        },
    }),
    truth: |repo| children(repo, Kind::DiscussionComments),
    changes: &with_common(
        change("comment edited quietly", |it| {
            quietly(it, |repo, number, id| {
                repo.edit_discussion_quietly(number, |discussion| {
                    let found = discussion.comments.iter_mut().filter(|it| it.id == id);
                    found.for_each(|it| Arc::make_mut(it).body.push('+'));
                })
            })
        }),
        change("comments deleted with their replies", |it| {
            delete_some(it, |repo, number, id| {
                repo.edit_discussion(number, |discussion| {
                    discussion.comments.retain(|it| it.id != id && it.reply_to != Some(id))
                })
            })
        }),
    ),
    ..CHILD
};
