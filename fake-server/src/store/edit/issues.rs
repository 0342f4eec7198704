//! Changes to issues, pulls and their comments.

use std::sync::Arc;

use super::{AUTHORS, RepoMut, raise_version};
use crate::{Comment, Issue, Pull, User};

/// Issues and pulls, by number.
impl RepoMut<'_> {
    /// Returns the number.
    pub fn add_issue(&mut self, adjust: impl FnOnce(&mut Issue)) -> u64 {
        let mut issue = self.new_issue("issue");
        adjust(&mut issue);
        self.put_issue(issue)
    }

    /// Returns the number.
    pub fn add_pull(&mut self, adjust: impl FnOnce(&mut Issue, &mut Pull)) -> u64 {
        let mut issue = self.new_issue("pull");
        let mut pull = Pull {
            id: self.next_id(),
            base_ref: self.default_branch.clone(),
            base_sha: self.next_sha(),
            head_ref: format!("feature-{}", issue.number),
            head_sha: self.next_sha(),
            merge_commit_sha: Some(self.next_sha()),
            ..Pull::default()
        };
        adjust(&mut issue, &mut pull);
        self.put_issue(Issue { pull: Some(pull), ..issue })
    }

    /// A change to an issue or pull that moves `updated_at`: its title, body, state, labels,
    /// assignees or milestone.
    pub fn edit_issue(&mut self, number: u64, change: impl FnOnce(&mut Issue)) -> bool {
        self.revise(self.issue(number).cloned(), change)
    }

    /// Like [`edit_issue`](Self::edit_issue), and also for a push to the head or a review.
    pub fn edit_pull(&mut self, number: u64, change: impl FnOnce(&mut Issue, &mut Pull)) -> bool {
        self.revise(self.numbered(number, true).cloned(), |issue| {
            let mut pull = issue.pull.take().unwrap_or_default();
            change(issue, &mut pull);
            issue.pull = Some(pull);
        })
    }

    /// A change that moves no timestamp: a reaction, a parent link, a renamed label or user.
    pub fn edit_issue_quietly(&mut self, number: u64, change: impl FnOnce(&mut Issue)) -> bool {
        let Some(mut issue) = self.issue(number).cloned() else { return false };
        change(&mut issue);
        self.put_issue(issue);
        true
    }

    pub fn close_issue(&mut self, number: u64) -> bool {
        let now = self.now;
        self.edit_issue(number, |issue| {
            issue.closed_at = Some(now);
            issue.closed_by = issue.author.clone();
            issue.state_reason = issue.pull.is_none().then(|| "completed".into());
        })
    }

    pub fn merge_pull(&mut self, number: u64) -> bool {
        let now = Some(self.now);
        self.edit_pull(number, |issue, pull| {
            (issue.closed_at, pull.merged_at) = (now, now);
            pull.merged_by = Some(User::numbered((number + 1) % AUTHORS));
        })
    }

    fn new_issue(&mut self, noun: &str) -> Issue {
        let number = self.last_number + 1;
        Issue {
            id: self.next_id(),
            number,
            title: format!("{noun} {number} v1"),
            body: Some(format!("body of {noun} {number}")),
            author: Some(User::numbered(number % AUTHORS)),
            created_at: self.now,
            updated_at: self.now,
            ..Issue::default()
        }
    }

    fn revise(&mut self, issue: Option<Issue>, change: impl FnOnce(&mut Issue)) -> bool {
        let Some(mut issue) = issue else { return false };
        (issue.updated_at, issue.verbatim) = (self.now, None);
        raise_version(&mut issue.title);
        change(&mut issue);
        self.put_issue(issue);
        true
    }

    pub(in crate::store) fn put_issue(&mut self, issue: Issue) -> u64 {
        let (number, due) = (issue.number, self.due(0));
        self.last_number = self.last_number.max(number);
        self.issue_ids.insert((number, issue.pull.is_some()), issue.id);
        self.issue_ids_of_pulls.extend(issue.pull.as_ref().map(|pull| (pull.id, issue.id)));
        self.issues.write(issue.id, Some(Arc::new(issue)), due);
        number
    }
}

/// Comments, by id.
impl RepoMut<'_> {
    /// Also moves the `updated_at` of the issue or pull, if it exists. Returns the id.
    pub fn add_comment(&mut self, issue_number: u64, adjust: impl FnOnce(&mut Comment)) -> u64 {
        self.edit_issue(issue_number, |issue| issue.comments += 1);
        self.import_comment(issue_number, adjust)
    }

    /// Adds a comment and leaves its issue as it is. Returns the id.
    pub fn import_comment(&mut self, issue_number: u64, adjust: impl FnOnce(&mut Comment)) -> u64 {
        let id = self.next_id();
        let mut comment = Comment {
            id,
            issue_number,
            on_pull: self.issue(issue_number).is_some_and(|issue| issue.pull.is_some()),
            body: format!("comment {id} v1"),
            author: Some(User::numbered(id % AUTHORS)),
            created_at: self.now,
            updated_at: self.now,
            ..Comment::default()
        };
        adjust(&mut comment);
        self.put_comment(comment)
    }

    /// Moves the comment's `updated_at`, but not its issue's.
    pub fn edit_comment(&mut self, id: u64, change: impl FnOnce(&mut Comment)) -> bool {
        let now = self.now;
        self.edit_comment_quietly(id, |comment| {
            comment.updated_at = now;
            raise_version(&mut comment.body);
            change(comment);
        })
    }

    /// A change that moves no timestamp, such as a reaction.
    fn edit_comment_quietly(&mut self, id: u64, change: impl FnOnce(&mut Comment)) -> bool {
        let Some(mut comment) = self.comment(id).cloned() else { return false };
        change(&mut comment);
        self.put_comment(comment);
        true
    }

    /// Also moves the `updated_at` of the issue or pull.
    pub fn delete_comment(&mut self, id: u64) -> bool {
        let Some(number) = self.comment(id).map(|it| it.issue_number) else { return false };
        let due = self.due(0);
        self.comments.write(id, None, due);
        self.edit_issue(number, |issue| issue.comments = issue.comments.saturating_sub(1));
        true
    }

    pub(in crate::store) fn put_comment(&mut self, comment: Comment) -> u64 {
        let (id, due) = (comment.id, self.due(0));
        self.comment_ids.insert((comment.issue_number, id));
        self.comments.write(id, Some(Arc::new(comment)), due);
        id
    }
}
