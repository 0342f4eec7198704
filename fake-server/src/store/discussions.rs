//! Discussions, their comments and the replies to those.

use std::sync::Arc;

use super::edit::{AUTHORS, raise_version};
use super::{Repo, RepoMut, User};
use crate::Time;

#[derive(Clone, Debug, Default)]
pub struct Discussion {
    pub id: u64,
    /// From the same series as those of issues and pulls.
    pub number: u64,
    pub title: String,
    pub body: String,
    pub author: Option<User>,
    pub labels: Vec<String>,
    /// The id of the comment that its author chose, and when.
    pub answer: Option<(u64, Time)>,
    pub created_at: Time,
    pub updated_at: Time,
    /// It is open while this is `None`.
    pub closed_at: Option<Time>,
    /// With the replies, oldest first.
    pub comments: Vec<Arc<DiscussionComment>>,
}

#[derive(Clone, Debug, Default)]
pub struct DiscussionComment {
    pub id: u64,
    pub reply_to: Option<u64>,
    pub body: String,
    pub author: Option<User>,
    pub created_at: Time,
    /// A deleted comment that has replies stays in the list.
    pub deleted_at: Option<Time>,
}

impl Repo {
    pub fn discussion(&self, number: u64) -> Option<&Discussion> {
        self.discussions.current.get(&number).map(Arc::as_ref)
    }
}

/// By number.
impl RepoMut<'_> {
    /// Also switches discussions on. Returns the number.
    pub fn add_discussion(&mut self, adjust: impl FnOnce(&mut Discussion)) -> u64 {
        self.settings.has_discussions = true;
        self.last_number += 1;
        let number = self.last_number;
        let mut discussion = Discussion {
            id: self.next_id(),
            number,
            title: format!("discussion {number} v1"),
            body: format!("body of discussion {number}"),
            author: Some(User::numbered(number % AUTHORS)),
            created_at: self.now,
            updated_at: self.now,
            ..Discussion::default()
        };
        adjust(&mut discussion);
        self.write_discussion(number, Some(discussion));
        number
    }

    /// Moves `updated_at`.
    pub fn edit_discussion(&mut self, number: u64, change: impl FnOnce(&mut Discussion)) -> bool {
        let now = self.now;
        self.edit_discussion_quietly(number, |discussion| {
            discussion.updated_at = now;
            raise_version(&mut discussion.title);
            change(discussion);
        })
    }

    /// A change that moves no timestamp, such as an upvote or an edited comment.
    pub fn edit_discussion_quietly(
        &mut self,
        number: u64,
        change: impl FnOnce(&mut Discussion),
    ) -> bool {
        let Some(mut discussion) = self.discussion(number).cloned() else { return false };
        change(&mut discussion);
        self.write_discussion(number, Some(discussion));
        true
    }

    pub fn close_discussion(&mut self, number: u64) -> bool {
        self.edit_discussion(number, |it| it.closed_at = Some(it.updated_at))
    }

    pub fn delete_discussion(&mut self, number: u64) -> bool {
        self.write_discussion(number, None)
    }

    /// Moves the discussion's `updated_at`. Returns the id, or `None` if there is no such discussion.
    pub fn add_discussion_comment(
        &mut self,
        number: u64,
        adjust: impl FnOnce(&mut DiscussionComment),
    ) -> Option<u64> {
        let id = self.next_id();
        let mut comment = DiscussionComment {
            id,
            body: format!("comment {id} v1"),
            author: Some(User::numbered(id % AUTHORS)),
            created_at: self.now,
            ..DiscussionComment::default()
        };
        adjust(&mut comment);
        self.edit_discussion(number, |it| it.comments.push(Arc::new(comment))).then_some(id)
    }

    fn write_discussion(&mut self, number: u64, discussion: Option<Discussion>) -> bool {
        let due = self.due(0);
        self.discussions.write(number, discussion.map(Arc::new), due)
    }
}
