//! Changes to the reviews, review comments, commits and files of a pull.

use std::sync::Arc;

use super::{AUTHORS, RepoMut, raise_version};
use crate::{ChangedFile, Commit, EventType, Issue, Pull, Review, ReviewComment, User};

/// Reviews, by the pull's number and their id.
impl RepoMut<'_> {
    /// Submits an approval, which moves the pull's `updated_at`. A review that `adjust` makes
    /// `PENDING` moves nothing. Returns the id, or `None` if there is no such pull.
    pub fn add_review(&mut self, number: u64, adjust: impl FnOnce(&mut Review)) -> Option<u64> {
        let commit_sha = Some(self.pull(number)?.head_sha.clone());
        let id = self.next_id();
        let mut review = Review {
            id,
            state: "APPROVED",
            author: Some(User::numbered(id % AUTHORS)),
            body: format!("review {id} v1"),
            commit_sha,
            created_at: self.now,
            updated_at: self.now,
            submitted_at: Some(self.now),
        };
        adjust(&mut review);
        let (id, is_pending) = (review.id, review.state == "PENDING");
        if is_pending {
            review.submitted_at = None;
            self.edit_pull_quietly(number, |_, pull| pull.reviews.push(Arc::new(review)));
        } else {
            self.edit_pull(number, |_, pull| pull.reviews.push(Arc::new(review)));
        }
        Some(id)
    }

    /// Submits a pending review, which keeps its id, and moves the pull's `updated_at`.
    pub fn submit_review(&mut self, number: u64, id: u64, state: &'static str) -> bool {
        let now = Some(self.now);
        self.edit_review(number, id, |review| (review.state, review.submitted_at) = (state, now))
    }

    /// Changes a review and moves the pull's `updated_at`.
    fn edit_review(&mut self, number: u64, id: u64, change: impl FnOnce(&mut Review)) -> bool {
        self.edit_review_quietly(number, id, change) && self.edit_pull(number, |_, _| {})
    }

    /// Changes a review and leaves the pull's `updated_at`, as an edit of its text does.
    pub fn edit_review_quietly(
        &mut self,
        number: u64,
        id: u64,
        change: impl FnOnce(&mut Review),
    ) -> bool {
        let (Some(place), now) = (self.place_of_review(number, id), self.now) else { return false };
        self.edit_pull_quietly(number, |_, pull| {
            let review = Arc::make_mut(&mut pull.reviews[place]);
            review.updated_at = now;
            raise_version(&mut review.body);
            change(review);
        })
    }

    /// Overwrites the verdict and adds the event that keeps it. The pull's `updated_at` stays.
    pub fn dismiss_review_quietly(&mut self, number: u64, id: u64) -> bool {
        let mut verdict = "";
        let found = self.edit_review_quietly(number, id, |review| {
            verdict = std::mem::replace(&mut review.state, "DISMISSED");
        });
        if found {
            self.add_event_quietly(number, EventType::ReviewDismissed, |event| {
                (event.review_id, event.previous_value) = (Some(id), Some(verdict.into()));
            });
        }
        found
    }

    /// Moves the pull's `updated_at`.
    pub fn delete_review(&mut self, number: u64, id: u64) -> bool {
        self.place_of_review(number, id)
            .is_some_and(|place| self.edit_pull(number, |_, pull| _ = pull.reviews.remove(place)))
    }

    /// Like [`edit_pull`](Self::edit_pull), for a change that moves no timestamp.
    pub fn edit_pull_quietly(
        &mut self,
        number: u64,
        change: impl FnOnce(&mut Issue, &mut Pull),
    ) -> bool {
        let Some(mut issue) = self.numbered(number, true).cloned() else { return false };
        let mut pull = issue.pull.take().unwrap_or_default();
        change(&mut issue, &mut pull);
        self.put_issue(Issue { pull: Some(pull), ..issue });
        true
    }

    fn place_of_review(&self, number: u64, id: u64) -> Option<usize> {
        self.pull(number)?.reviews.iter().position(|review| review.id == id)
    }
}

/// Review comments, by id.
impl RepoMut<'_> {
    /// Starts a thread, or with `in_reply_to_id` joins one. Also moves the pull's `updated_at`.
    /// Returns the id, or `None` if there is no such pull.
    pub fn add_review_comment(
        &mut self,
        number: u64,
        adjust: impl FnOnce(&mut ReviewComment),
    ) -> Option<u64> {
        let pull = self.pull(number)?;
        let (sha, review_id) = (pull.head_sha.clone(), pull.reviews.last().map(|it| it.id));
        let id = self.next_id();
        let mut comment = ReviewComment {
            id,
            pull_number: number,
            review_id,
            author: Some(User::numbered(id % AUTHORS)),
            body: format!("review comment {id} v1"),
            path: "src/lib.rs".into(),
            line: Some(2),
            original_line: Some(2),
            commit_sha: sha.clone(),
            original_commit_sha: sha,
            diff_hunk: "@@ -1,2 +1,2 @@\n mod a;\n-mod b;\n+mod c;".into(),
            created_at: self.now,
            updated_at: self.now,
            ..ReviewComment::default()
        };
        adjust(&mut comment);
        self.edit_pull(number, |_, pull| pull.review_comments += 1);
        Some(self.put_review_comment(comment))
    }

    /// Moves the comment's `updated_at`, but not its pull's.
    pub fn edit_review_comment(
        &mut self,
        id: u64,
        change: impl FnOnce(&mut ReviewComment),
    ) -> bool {
        let now = self.now;
        self.edit_review_comment_quietly(id, |comment| {
            comment.updated_at = now;
            raise_version(&mut comment.body);
            change(comment);
        })
    }

    /// A change that moves no timestamp, such as a reaction.
    pub fn edit_review_comment_quietly(
        &mut self,
        id: u64,
        change: impl FnOnce(&mut ReviewComment),
    ) -> bool {
        let Some(mut comment) = self.review_comment(id).cloned() else { return false };
        change(&mut comment);
        self.put_review_comment(comment);
        true
    }

    /// Also moves the pull's `updated_at`.
    pub fn delete_review_comment(&mut self, id: u64) -> bool {
        let Some(number) = self.review_comment(id).map(|it| it.pull_number) else { return false };
        let due = self.due(0);
        self.review_comments.write(id, None, due);
        self.edit_pull(number, |_, pull| {
            pull.review_comments = pull.review_comments.saturating_sub(1)
        });
        true
    }

    pub(in crate::store) fn put_review_comment(&mut self, comment: ReviewComment) -> u64 {
        let (id, due) = (comment.id, self.due(0));
        self.comment_ids.insert((comment.pull_number, id));
        self.review_comments.write(id, Some(Arc::new(comment)), due);
        id
    }
}

/// The files of a pull, and its commits, which are on no branch. Each change moves the pull's `updated_at`.
impl RepoMut<'_> {
    /// Pushes a commit and adds its lines to the pull's. Returns the sha, or `None` if there is
    /// no such pull.
    pub fn add_pull_commit(
        &mut self,
        number: u64,
        adjust: impl FnOnce(&mut Commit),
    ) -> Option<String> {
        let pull = self.pull(number)?;
        let parent = pull.commits.last().map_or(&pull.base_sha, |tip| &tip.sha).clone();
        let mut commit = self.new_commit(Some(parent));
        adjust(&mut commit);
        let sha = commit.sha.clone();
        self.edit_pull(number, |_, pull| {
            pull.head_sha.clone_from(&commit.sha);
            pull.additions += commit.additions;
            pull.deletions += commit.deletions;
            pull.changed_files = pull.changed_files.max(commit.changed_files.unwrap_or(0));
            pull.commits.push(Arc::new(commit));
        });
        Some(sha)
    }

    /// False if there is no such pull.
    pub fn add_pull_file(&mut self, number: u64, adjust: impl FnOnce(&mut ChangedFile)) -> bool {
        // Anywhere in the order of paths.
        let path = format!("src/{}.rs", &self.next_sha()[..12]);
        let mut file = ChangedFile { path, change_type: "MODIFIED", additions: 1, deletions: 2 };
        adjust(&mut file);
        self.edit_pull(number, |_, pull| {
            pull.files.push(Arc::new(file));
            pull.changed_files = pull.files.len() as u64;
        })
    }

    /// Replaces all commits with `commits` new ones, at least one, and adds the event.
    pub fn force_push_pull(&mut self, number: u64, commits: usize) -> bool {
        let Some(before) = self.pull(number).map(|pull| pull.head_sha.clone()) else {
            return false;
        };
        self.edit_pull(number, |_, pull| {
            pull.commits.clear();
            (pull.additions, pull.deletions, pull.changed_files) = (0, 0, 0);
        });
        let mut after = None;
        for _ in 0..commits.max(1) {
            after = self.add_pull_commit(number, |_| {});
        }
        self.add_event(number, EventType::HeadRefForcePushed, |event| {
            (event.previous_value, event.value) = (Some(before), after);
        });
        true
    }
}
