//! The timeline of an issue or a pull, and its events.

use std::sync::Arc;

use super::{InRepo, accounts, git, inventory, items, links, named};
use crate::graphql::connection::{Connection, by_number};
use crate::graphql::value::{Field, Value, list, object, time};
use crate::{Event, EventType, Issue, Kind, Permission};

pub(super) fn timeline<'a>(at: InRepo<'a>, issue: &'a Issue, field: &Field) -> Value<'a> {
    let since = match field.arguments.time("since") {
        Ok(since) => since,
        Err(failure) => return Value::Failed(failure),
    };
    let item_types = field.arguments.texts("itemTypes");
    let is_shown = |it: &&Arc<Event>| it.source.and_then(|it| links::find(at.cx, it)).is_some();
    let known: Vec<_> = (issue.events.iter().chain(issue.mentions.iter().filter(is_shown)))
        .filter(|it| it.event_type != EventType::SubIssueAdded)
        .filter(|it| at.cx.edition.has_type(&it.event_type.type_name()))
        .collect();
    let total = known.len();
    let rows = known.into_iter().filter(|it| {
        let item_type = it.event_type.item_type();
        since.is_none_or(|since| it.created_at >= since)
            && item_types.as_ref().is_none_or(|types| types.contains(&item_type.as_str()))
    });
    let node = move |&it: &&'a Arc<Event>| if_permitted(at, issue, it);
    Connection::of(rows, |it| by_number(it.created_at, it.id), node)
        .out_of(total)
        .serve(at.cx, field)
}

pub(super) fn event_by_id<'a>(at: InRepo<'a>, issue: &'a Issue, id: u64) -> Option<Value<'a>> {
    let found = issue.events.iter().find(|it| it.id == id)?;
    at.cx.edition.has_type(&found.event_type.type_name()).then(|| if_permitted(at, issue, found))
}

fn if_permitted<'a>(at: InRepo<'a>, issue: &'a Issue, it: &'a Event) -> Value<'a> {
    match it.event_type {
        EventType::ProjectV2ItemStatusChanged => {
            at.cx.if_permitted(Permission::Projects, || event(at, issue, it))
        }
        _ => event(at, issue, it),
    }
}

/// The schema decides which of these fields each type of event has.
fn event<'a>(at: InRepo<'a>, issue: &'a Issue, event: &'a Event) -> Value<'a> {
    let (value, previous) = (event.value.as_deref(), event.previous_value.as_deref());
    let commit =
        move |sha: Option<&'a str>| sha.map(|sha| git::commit_by_sha(at, issue.pull.as_ref(), sha));
    let issue_type = |name| named("IssueType", "IT", name);
    object(event.event_type.type_name(), move |field| match field.name {
        "id" => event.node_id().into(),
        "createdAt" => time(event.created_at),
        "actor" => accounts::actor(at.cx, &event.actor),
        "assignee" | "requestedReviewer" => accounts::actor(at.cx, &event.target),
        "label" => inventory::label(at, value.unwrap_or_default()),
        "stateReason" => event.state_reason.into(),
        "commit" => commit(event.commit_sha.as_deref()).into(),
        "closer" => {
            let pull = event.closing_pull.and_then(|number| at.repo.shown(number, true));
            pull.map(|it| items::item(at, it))
                .or_else(|| commit(event.commit_sha.as_deref()))
                .into()
        }
        "afterCommit" => commit(value).into(),
        "beforeCommit" => commit(previous).into(),
        "review" => {
            let mut reviews = issue.pull.iter().flat_map(|pull| &pull.reviews);
            reviews
                .find(|it| Some(it.id) == event.review_id)
                .map(|it| items::review(at, issue, it))
                .into()
        }
        "source" => event.source.and_then(|it| links::find(at.cx, it)).map(links::linked).into(),
        "project" => project(at, event).into(),
        "issueField" => event.field.as_ref().map(|name| issue_field(at, name)).into(),
        "issueType" => value.map(issue_type).into(),
        "prevIssueType" => previous.map(issue_type).into(),
        "options" | "newOptions" => event.options.as_deref().map(options).into(),
        "previousOptions" => event.previous_options.as_deref().map(options).into(),
        "value" | "newValue" | "dismissalMessage" => value.into(),
        "previousValue" => previous.into(),
        // These may not be null, so a card that had no status shows an empty one.
        "status" | "currentTitle" | "milestoneTitle" => value.unwrap_or_default().into(),
        "previousStatus" | "previousTitle" | "previousReviewState" => {
            previous.unwrap_or_default().into()
        }
        _ => Value::Unresolved,
    })
}

fn project<'a>(at: InRepo<'a>, event: &Event) -> Option<Value<'a>> {
    let owner = at.cx.state.store.owner(&at.repo.owner)?;
    let project = owner.projects.iter().find(|it| Some(it.number) == event.project_number)?;
    Some(accounts::project(at.cx, owner, project))
}

fn issue_field<'a>(at: InRepo, name: &'a str) -> Value<'a> {
    let owner = at.cx.state.store.owner(&at.repo.owner);
    let mut definitions = owner.into_iter().flat_map(|it| it.lists.of(Kind::IssueFields));
    let definition = definitions.find(|it| it["name"] == name);
    let type_name = match definition.and_then(|it| it["data_type"].as_str()) {
        Some("date") => "IssueFieldDate",
        Some("number") => "IssueFieldNumber",
        Some("single_select") => "IssueFieldSingleSelect",
        Some("multi_select") => "IssueFieldMultiSelect",
        _ => "IssueFieldText",
    };
    named(type_name, "IFT", name)
}

fn options(names: &[String]) -> Value<'_> {
    list(names.iter().map(|name| named("IssueFieldTimelineOption", "", name)))
}
