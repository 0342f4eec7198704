//! The events of issues and pulls.

use super::Renderer;
use super::issues::{issue_type, slugged};
use super::json::{Json, Object, object, time};
use super::people::team;
use crate::store::id_of_name;
use crate::{Event, EventType, Issue, Team};

impl Renderer<'_> {
    pub(in crate::rest) fn event(&self, issue: &Issue, event: &Event) -> impl Json {
        object(move |o| {
            self.put_event(o, issue, event);
            o.put("issue", self.issue(issue));
        })
    }

    pub(in crate::rest) fn event_under_issue(&self, issue: &Issue, event: &Event) -> impl Json {
        object(move |o| self.put_event(o, issue, event))
    }

    fn put_event(&self, o: &mut Object, issue: &Issue, event: &Event) {
        let name = match event.event_type {
            EventType::RenamedTitle => "renamed".to_owned(),
            other => other.item_type().trim_end_matches("_EVENT").to_lowercase(),
        };
        o.put("id", event.id);
        o.put("node_id", event.node_id());
        o.put("url", format_args!("{}/issues/events/{}", self.url, event.id));
        o.put("actor", self.optional_user(&event.actor));
        o.put("event", name);
        o.put("commit_id", &event.commit_sha);
        let commit_url = |sha| format!("{}/commits/{sha}", self.url);
        o.put("commit_url", event.commit_sha.as_ref().map(commit_url));
        o.put("created_at", time(event.created_at));
        o.put("performed_via_github_app", event.app.as_deref().map(|it| slugged("A", it)));
        self.put_event_details(o, issue, event);
    }

    fn put_event_details(&self, o: &mut Object, issue: &Issue, event: &Event) {
        use EventType::*;
        let (value, previous) = (&event.value, &event.previous_value);
        match (event.event_type, &event.target) {
            (Labeled | Unlabeled, _) => {
                let label = object(|o| {
                    o.put("name", value);
                    o.put("color", "ededed");
                });
                o.put("label", label);
            }
            (Assigned | Unassigned, target) => o.put("assignee", self.optional_user(target)),
            (ReviewRequested | ReviewRequestRemoved, Some(it))
                if it.account_type.ends_with("Team") =>
            {
                o.put("requested_team", team(self.api, &self.repo.owner, &Team::new(&it.login)));
            }
            (ReviewRequested | ReviewRequestRemoved, target) => {
                o.put("requested_reviewer", self.optional_user(target));
            }
            (Milestoned | Demilestoned, _) => o.put("milestone", object(|o| o.put("title", value))),
            (RenamedTitle, _) => {
                let rename = object(|o| {
                    o.put("from", previous);
                    o.put("to", value);
                });
                o.put("rename", rename);
            }
            (ReviewDismissed, _) => {
                let review = object(|o| {
                    o.put("state", previous.as_deref().map(str::to_lowercase));
                    o.put("review_id", event.review_id);
                    o.put("dismissal_message", value);
                });
                o.put("dismissed_review", review);
            }
            (Locked, _) => o.put("lock_reason", &issue.lock_reason),
            (IssueTypeAdded | IssueTypeChanged, _) => {
                o.put("issue_type", value.as_deref().map(short_issue_type));
            }
            (SubIssueAdded, _) => {
                let sub_issue = event.sub_issue.and_then(|number| self.repo.issue(number));
                o.put("sub_issue", sub_issue.map(|it| self.issue_reference(it)));
            }
            _ => {}
        }
    }

    fn issue_reference(&self, issue: &Issue) -> impl Json {
        object(|o| {
            o.put("number", issue.number);
            o.put("title", &issue.title);
            o.put("state", if issue.closed_at.is_some() { "closed" } else { "open" });
            o.put("repository", self.short_repository());
            o.put("issue_type", issue.issue_type.as_deref().map(issue_type));
        })
    }
}

fn short_issue_type(name: &str) -> impl Json {
    object(move |o| {
        o.put("id", id_of_name(name));
        o.put("name", name);
    })
}
