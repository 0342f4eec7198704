//! The ways in which an issue, a pull or a comment leaves its repository's lists.

use std::sync::Arc;

use super::{Comment, Issue, Repo, RepoMut, ReviewComment, Store};
use crate::State;

#[derive(Debug)]
pub(crate) enum Departure {
    Deleted { was_pull: bool },
    Hidden(Box<Issue>, Comments),
    Transferred { repo_id: u64, number: u64 },
}

/// Comments that are in no list.
#[derive(Debug, Default)]
pub(crate) struct Comments {
    plain: Vec<Comment>,
    on_code: Vec<ReviewComment>,
}

/// What is not known about GitHub's transfer of an issue. The default is the hardest to follow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Transfer {
    pub moves_updated_at: bool,
    /// The old node id leads to the new issue, and not to `NOT_FOUND`.
    pub old_id_resolves: bool,
    /// Its comments and events keep their ids.
    pub keeps_child_ids: bool,
}

impl Repo {
    pub(crate) fn hidden_items(&self) -> impl Iterator<Item = &Issue> {
        self.departures.values().filter_map(|departure| match departure {
            Departure::Hidden(item, _) => Some(&**item),
            _ => None,
        })
    }

    pub(crate) fn hidden_comments_on(&self, number: u64) -> usize {
        self.hidden_comments.plain.iter().filter(|it| it.issue_number == number).count()
    }
}

/// None of these moves a timestamp.
impl RepoMut<'_> {
    /// Deletes an issue or pull with all that is under it.
    pub fn delete_issue(&mut self, number: u64) -> bool {
        let Some((item, _)) = self.take_item(number) else { return false };
        self.departures.insert(number, Departure::Deleted { was_pull: item.pull.is_some() });
        true
    }

    /// Hides an issue or pull as spam, with all that is under it.
    pub fn hide_issue(&mut self, number: u64) -> bool {
        let Some((item, comments)) = self.take_item(number) else { return false };
        self.departures.insert(number, Departure::Hidden(item.into(), comments));
        true
    }

    /// Undoes [`hide_issue`](Self::hide_issue).
    pub fn show_issue(&mut self, number: u64) -> bool {
        match self.departures.remove(&number) {
            Some(Departure::Hidden(item, comments)) => {
                self.put_issue(*item);
                self.put_comments(comments);
                true
            }
            other => {
                self.departures.extend(other.map(|it| (number, it)));
                false
            }
        }
    }

    /// Hides a comment or a review comment as spam. REST's count on its parent stays.
    pub fn hide_comment(&mut self, id: u64) -> bool {
        let taken = self.take_comments([id]);
        let was_there = !taken.is_empty();
        self.hidden_comments.plain.extend(taken.plain);
        self.hidden_comments.on_code.extend(taken.on_code);
        was_there
    }

    /// Undoes [`hide_comment`](Self::hide_comment), unless its parent is gone or hidden.
    pub fn show_comment(&mut self, id: u64) -> bool {
        let Repo { hidden_comments: hidden, departures, .. } = &mut **self;
        let is_it = |other, parent| other == id && !departures.contains_key(&parent);
        let shown = Comments {
            plain: hidden.plain.extract_if(.., |it| is_it(it.id, it.issue_number)).collect(),
            on_code: hidden.on_code.extract_if(.., |it| is_it(it.id, it.pull_number)).collect(),
        };
        let was_there = !shown.is_empty();
        self.put_comments(shown);
        was_there
    }

    fn take_item(&mut self, number: u64) -> Option<(Issue, Comments)> {
        let (item, due) = (self.issue(number)?.clone(), self.due(0));
        self.issues.write(item.id, None, due);
        let ids = Vec::from_iter(self.comment_ids_of(number));
        Some((item, self.take_comments(ids)))
    }

    fn take_comments(&mut self, ids: impl IntoIterator<Item = u64>) -> Comments {
        let (mut taken, due) = (Comments::default(), self.due(0));
        for id in ids {
            if let Some(comment) = self.comment(id) {
                taken.plain.push(comment.clone());
                self.comments.write(id, None, due);
            } else if let Some(comment) = self.review_comment(id) {
                taken.on_code.push(comment.clone());
                self.review_comments.write(id, None, due);
            }
        }
        taken
    }

    fn put_comments(&mut self, comments: Comments) {
        comments.plain.into_iter().for_each(|it| _ = self.put_comment(it));
        comments.on_code.into_iter().for_each(|it| _ = self.put_review_comment(it));
    }

    /// Returns the issue's new id and number.
    fn receive(&mut self, mut issue: Issue, mut comments: Comments, how: Transfer) -> (u64, u64) {
        let (id, number) = (self.next_id(), self.last_number + 1);
        (issue.id, issue.number, issue.verbatim) = (id, number, None);
        if how.moves_updated_at {
            issue.updated_at = self.now;
        }
        comments.plain.iter_mut().for_each(|it| it.issue_number = number);
        if !how.keeps_child_ids {
            comments.plain.iter_mut().for_each(|it| it.id = self.next_id());
            issue.events.iter_mut().for_each(|it| Arc::make_mut(it).id = self.next_id());
        }
        self.put_issue(issue);
        self.put_comments(comments);
        (id, number)
    }
}

impl Comments {
    fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.on_code.is_empty()
    }
}

impl State {
    /// Moves an issue to another repository, where it has a new id and number, and keeps its dates,
    /// comments and events. Returns the number, or `None` if there is no such issue or it is a pull.
    #[track_caller]
    pub fn transfer_issue(
        &mut self,
        from: &str,
        number: u64,
        to: &str,
        how: Transfer,
    ) -> Option<u64> {
        let (repo_id, mut source) = (self.repo(to).id, self.repo(from));
        let old_id = source.numbered(number, false)?.id;
        let (issue, comments) = source.take_item(number)?;
        let (new_id, new_number) = self.repo(to).receive(issue, comments, how);
        self.repo(from)
            .departures
            .insert(number, Departure::Transferred { repo_id, number: new_number });
        if how.old_id_resolves {
            self.store.forwarded_ids.insert(old_id, new_id);
        }
        Some(new_number)
    }
}

impl Store {
    /// The id that an issue has after the transfers which forward its old one.
    pub(crate) fn forwarded(&self, id: u64) -> u64 {
        self.forwarded_ids.get(&id).map_or(id, |next| self.forwarded(*next))
    }
}
