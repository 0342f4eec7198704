//! Changes to timelines. An event is only a record: it does not close or label its item.

use std::sync::Arc;

use super::{AUTHORS, RepoMut};
use crate::{Event, EventType, Link, User};

impl RepoMut<'_> {
    /// Adds an event with all that its type shows, and moves the item's `updated_at`. Returns the
    /// id, or `None` if there is no such item or it cannot have this type of event.
    pub fn add_event(
        &mut self,
        number: u64,
        event_type: EventType,
        adjust: impl FnOnce(&mut Event),
    ) -> Option<u64> {
        let id = self.add_event_quietly(number, event_type, adjust)?;
        self.edit_issue(number, |_| {});
        Some(id)
    }

    /// For events that move no timestamp: a reference from a commit, a card moved on a board.
    pub fn add_event_quietly(
        &mut self,
        number: u64,
        event_type: EventType,
        adjust: impl FnOnce(&mut Event),
    ) -> Option<u64> {
        let foreign: &[_] = match self.issue(number)?.pull {
            Some(_) => &EventType::ON_ISSUES,
            None => &EventType::ON_PULLS,
        };
        if foreign.contains(&event_type) {
            return None;
        }
        let mut event = self.new_event(number, event_type);
        adjust(&mut event);
        let id = event.id;
        self.edit_issue_quietly(number, |issue| issue.events.push(Arc::new(event)));
        Some(id)
    }

    /// Another issue or pull names this one, which moves no timestamp.
    pub fn add_mention(&mut self, number: u64, source: Link) -> bool {
        let event = self.new_event(number, EventType::CrossReferenced);
        let event = Arc::new(Event { source: Some(source), ..event });
        self.edit_issue_quietly(number, |issue| issue.mentions.push(event))
    }

    fn new_event(&mut self, number: u64, event_type: EventType) -> Event {
        use EventType::*;
        let id = self.next_id();
        let is = |types: &[EventType]| types.contains(&event_type);
        let (text, earlier) = (Some(format!("value {id} v1")), Some(format!("value before {id}")));
        let (value, previous_value) = match event_type {
            Labeled | Unlabeled | Milestoned | Demilestoned | IssueTypeAdded | IssueTypeRemoved
            | IssueFieldAdded => (text, None),
            RenamedTitle | ProjectV2ItemStatusChanged | IssueTypeChanged | IssueFieldChanged => {
                (text, earlier)
            }
            ReviewDismissed => (text, Some("APPROVED".into())),
            RemovedFromMergeQueue => (None, Some(self.next_sha())),
            HeadRefForcePushed => (Some(self.next_sha()), Some(self.next_sha())),
            _ => (None, None),
        };
        let latest_review = self.pull(number).and_then(|pull| Some(pull.reviews.last()?.id));
        Event {
            id,
            event_type,
            created_at: self.now,
            actor: Some(User::numbered(id % AUTHORS)),
            target: is(&[Assigned, Unassigned, ReviewRequested, ReviewRequestRemoved])
                .then(|| User::numbered((id + 1) % AUTHORS)),
            value,
            previous_value,
            options: None,
            previous_options: None,
            field: is(&[IssueFieldAdded, IssueFieldChanged, IssueFieldRemoved])
                .then(|| "Priority".into()),
            state_reason: match event_type {
                Closed => Some("COMPLETED"),
                Reopened => Some("REOPENED"),
                _ => None,
            },
            commit_sha: is(&[Closed, Merged, Referenced]).then(|| self.next_sha()),
            closing_pull: None,
            review_id: latest_review.filter(|_| event_type == ReviewDismissed),
            project_number: is(&[ProjectV2ItemStatusChanged]).then_some(1),
            sub_issue: None,
            source: None,
            app: None,
        }
    }
}
