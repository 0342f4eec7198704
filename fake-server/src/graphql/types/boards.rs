//! The fields and items of a project, and the items' values.

use super::{InRepo, accounts, inventory, items, repository};
use crate::graphql::Context;
use crate::graphql::connection::Connection;
use crate::graphql::value::{Field, Value, big_int, list, object, time};
use crate::store::{id_of_name, node_id};
use crate::{
    Issue, ItemContent, Milestone, Owner, Project, ProjectField, ProjectItem, format_time,
};

const ITERATION_DAYS: u64 = 14;

/// Where a field or an item is.
#[derive(Clone, Copy)]
pub(super) struct Board<'a> {
    pub cx: &'a Context<'a>,
    pub owner: &'a Owner,
    pub project: &'a Project,
}

impl<'a> Board<'a> {
    pub(super) fn fields(self, field: &Field) -> Value<'a> {
        let known =
            self.project.fields.iter().filter(|it| self.cx.edition.has_type(field_type(it)));
        Connection::in_order(known, move |it| self.field(it)).serve(self.cx, field)
    }

    pub(super) fn items(self, field: &Field) -> Value<'a> {
        let states = field.arguments.texts("archivedStates").unwrap_or(vec!["NOT_ARCHIVED"]);
        let state = |it: &ProjectItem| if it.is_archived { "ARCHIVED" } else { "NOT_ARCHIVED" };
        let rows = self.project.items.iter().filter(|it| states.contains(&state(it)));
        Connection::in_order(rows, move |it| self.item(it)).serve(self.cx, field)
    }

    fn field(self, it: &'a ProjectField) -> Value<'a> {
        object(field_type(it), move |field| match field.name {
            "id" => it.node_id().into(),
            "databaseId" => it.id.into(),
            "name" => (&it.name).into(),
            "dataType" => it.data_type.into(),
            "createdAt" | "updatedAt" => time(self.project.created_at),
            "options" | "multiSelectOptions" => self.choices(field, &it.choices),
            "configuration" => object("ProjectV2IterationFieldConfiguration", move |field| {
                let (completed, current) = it.choices.split_at(it.choices.len().saturating_sub(1));
                self.choices(field, if field.name == "iterations" { current } else { completed })
            }),
            _ => Value::Unresolved,
        })
    }

    fn choices(self, field: &Field, names: &'a [String]) -> Value<'a> {
        list(names.iter().map(|name| self.choice(field, name)))
    }

    /// An option or an iteration, of the type that `holder` returns.
    fn choice(self, holder: &Field, name: &'a str) -> Value<'a> {
        object(holder.returns.to_owned(), move |field| self.choice_field(name, field))
    }

    fn choice_field(self, name: &str, field: &Field) -> Value<'a> {
        match field.name {
            "id" | "optionId" | "iterationId" => format!("{:08x}", id_of_name(name) as u32).into(),
            "name" | "title" => name.into(),
            "color" => "GRAY".into(),
            "description" => "".into(),
            "startDate" => format_time(self.project.created_at)[..10].into(),
            "duration" => ITERATION_DAYS.into(),
            _ => Value::Unresolved,
        }
    }

    pub(super) fn item(self, item: &'a ProjectItem) -> Value<'a> {
        object("ProjectV2Item", move |field| match field.name {
            "id" => item.node_id().into(),
            "fullDatabaseId" => big_int(item.id),
            "isArchived" => item.is_archived.into(),
            "creator" => accounts::actor(self.cx, &item.creator),
            "createdAt" | "updatedAt" => time(item.created_at),
            "project" => accounts::project(self.cx, self.owner, self.project),
            "type" => match (&item.content, self.linked(item)) {
                (ItemContent::Draft(_), _) => "DRAFT_ISSUE",
                (_, Some((_, Issue { pull: Some(_), .. }))) => "PULL_REQUEST",
                (_, Some(_)) => "ISSUE",
                (_, None) => "REDACTED",
            }
            .into(),
            "content" => match &item.content {
                ItemContent::Draft(title) => draft(item.id, title),
                _ => self.linked(item).map(|(at, issue)| items::item(at, issue)).into(),
            },
            "fieldValues" => {
                let values = self.project.values_of(item);
                let known = values.filter(|(it, _)| self.cx.edition.has_type(value_type(it)));
                Connection::in_order(known, move |(it, text)| self.value(item, it, text))
                    .serve(self.cx, field)
            }
            _ => Value::Unresolved,
        })
    }

    /// The item's issue or pull, if the caller may see it.
    fn linked(self, item: &ProjectItem) -> Option<(InRepo<'a>, &'a Issue)> {
        let ItemContent::Numbered(name, number) = &item.content else { return None };
        let Self { cx, .. } = self;
        let repo = cx.state.store.get(name).filter(|it| cx.may_see(it))?;
        Some((InRepo { cx, repo }, repo.issue(*number)?))
    }

    fn value(self, item: &'a ProjectItem, of: &'a ProjectField, text: &'a str) -> Value<'a> {
        let content = move |field: &Field| match field.name {
            "text" | "date" => text.into(),
            "number" | "value" if of.data_type == "NUMBER" => text.parse::<f64>().ok().into(),
            "value" => text.into(),
            "options" => list(text.split(',').map(|name| self.choice(field, name))),
            _ => self.choice_field(text, field),
        };
        object(value_type(of), move |field| match field.name {
            "field" => self.field(of),
            "createdAt" | "updatedAt" => time(item.created_at),
            "milestone" => self
                .linked(item)
                .map(|(at, _)| {
                    let listed = at.repo.inventory.milestones.iter().find(|it| it.title == text);
                    inventory::milestone(
                        at,
                        listed.cloned().unwrap_or_else(|| Milestone::titled(0, text)),
                    )
                })
                .into(),
            "repository" => self.linked(item).map(|(at, _)| repository::repository(at)).into(),
            "issueFieldValue" => object(issue_value_type(of), content),
            _ => content(field),
        })
    }
}

fn draft(id: u64, title: &str) -> Value<'_> {
    object("DraftIssue", move |field| match field.name {
        "id" => node_id("DI", id).into(),
        "title" => title.into(),
        "body" => format!("body of draft {id}").into(),
        _ => Value::Unresolved,
    })
}

fn field_type(field: &ProjectField) -> &'static str {
    match field.data_type {
        "ITERATION" => "ProjectV2IterationField",
        "MULTI_SELECT" => "ProjectV2MultiSelectField",
        "SINGLE_SELECT" => "ProjectV2SingleSelectField",
        _ => "ProjectV2Field",
    }
}

fn value_type(field: &ProjectField) -> &'static str {
    match field.data_type {
        _ if field.is_issue_field => "ProjectV2ItemIssueFieldValue",
        "ASSIGNEES" => "ProjectV2ItemFieldUserValue",
        "DATE" => "ProjectV2ItemFieldDateValue",
        "ITERATION" => "ProjectV2ItemFieldIterationValue",
        "LABELS" => "ProjectV2ItemFieldLabelValue",
        "LINKED_PULL_REQUESTS" => "ProjectV2ItemFieldPullRequestValue",
        "MILESTONE" => "ProjectV2ItemFieldMilestoneValue",
        "MULTI_SELECT" => "ProjectV2ItemFieldMultiSelectValue",
        "NUMBER" => "ProjectV2ItemFieldNumberValue",
        "REPOSITORY" => "ProjectV2ItemFieldRepositoryValue",
        "REVIEWERS" => "ProjectV2ItemFieldReviewerValue",
        "SINGLE_SELECT" => "ProjectV2ItemFieldSingleSelectValue",
        _ => "ProjectV2ItemFieldTextValue",
    }
}

fn issue_value_type(field: &ProjectField) -> &'static str {
    match field.data_type {
        "DATE" => "IssueFieldDateValue",
        "MULTI_SELECT" => "IssueFieldMultiSelectValue",
        "NUMBER" => "IssueFieldNumberValue",
        "SINGLE_SELECT" => "IssueFieldSingleSelectValue",
        _ => "IssueFieldTextValue",
    }
}
