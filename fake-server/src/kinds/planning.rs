//! Labels, milestones, issue types and fields, and projects.

use serde_json::{Value, json};

use super::stored::New;
use super::{Entry, Kind, Paging, Row};
use crate::data::AWKWARD_TEXT;
use crate::store::{id_of_name, node_id};
use crate::{
    EventType, ItemContent, Label, Milestone, Owner, OwnerMut, Project, ProjectItem, RepoMut, Tag,
};

kinds!(
    Labels("labels") = Entry::of_repo(
        |repo| repo.inventory.labels.iter().map(|it| Row::plain(it.id, &it.name)).collect(),
        |it| it.named("label", |it, name| it.inventory.labels.push(Label::named(&name))),
    )
    .served("metadata", Paging::Numbered),
    Milestones("milestones") = Entry::of_repo(
        |repo| repo.inventory.milestones.iter().map(|it| Row::plain(it.id, &it.title)).collect(),
        |it| it.named("milestone", |it, title| {
            let number = it.inventory.milestones.len() as u64 + 1;
            it.inventory.milestones.push(Milestone::titled(number, &title))
        }),
    )
    .served("metadata", Paging::Numbered),
    IssueTypes("-/issue-types") = Entry::stored("/id", "/description", |new| {
        setting(new, "IT", "type", json!({ "color": "red", "is_enabled": true }))
    })
    .served("issue_types", Paging::None),
    IssueFields("-/issue-fields") = Entry::stored("/id", "/description", |new| {
        let fields = json!({ "data_type": "text", "visibility": "all", "options": null });
        setting(new, "IFT", "field", fields)
    })
    .served("issue_fields", Paging::None),
    Projects("-/projects") = Entry::of_owner(|_, owner| {
        owner.projects.iter().map(|it| row!(it.title).keyed(it.node_id())).collect()
    }),
    ProjectFields("-/projects/fields") = Entry::of_owner(|_, owner| {
        let fields = owner.projects.iter().flat_map(|it| &it.fields);
        fields.map(|it| Row::named(it.node_id(), &it.name)).collect()
    }),
    ProjectItems("-/projects/items") = Entry::of_owner(|_, owner| {
        items(owner).map(|(_, it)| Row::named(it.node_id(), it.is_archived)).collect()
    }),
    ProjectValues("-/projects/items/values") = Entry::of_owner(|_, owner| {
        items(owner)
            .flat_map(|(project, item)| project.values_of(item).map(move |(it, _)| (item, it)))
            .filter(|(_, field)| !field.is_mirrored())
            .map(|(item, field)| Row::named(field.node_id(), item.node_id()))
            .collect()
    }),
);

/// Issues know it by its name, so its id follows from that.
fn setting(new: &New, prefix: &str, noun: &str, mut row: Value) -> Value {
    let id = id_of_name(&new.name);
    (row["id"], row["node_id"]) = (json!(id), json!(node_id(prefix, id)));
    (row["name"], row["description"]) = (json!(new.name), json!(format!("{noun} {} v1", new.name)));
    (row["created_at"], row["updated_at"]) = (json!(new.now), json!(new.now));
    row
}

fn items(owner: &Owner) -> impl Iterator<Item = (&Project, &ProjectItem)> {
    owner.projects.iter().flat_map(|it| it.items.iter().map(move |item| (it, item)))
}

pub(crate) fn sample(repo: &mut RepoMut) {
    let (pull, now) = (repo.truth(Kind::Pulls).remove(0), repo.created_at);
    for change_type in ["ADDED", "DELETED", "RENAMED"] {
        repo.at(pull.updated_at).add_pull_file(pull.handle, |it| it.change_type = change_type);
    }
    repo.edit_issue_quietly(pull.handle, |issue| issue.title = pull.marker);
    repo.add_event_quietly(1, EventType::SubIssueAdded, |event| {
        (event.sub_issue, event.app) = (Some(2), Some("helper".into()));
    });
    let (description, archived_at) = (Some(AWKWARD_TEXT.into()), Some(now));
    repo.inventory.labels = vec![
        Label { description, ..Label::named("bug") },
        Label { archived_at, ..Label::named("c++") },
    ];
    repo.inventory.milestones =
        vec![Milestone { closed_at: Some(now), ..Milestone::titled(1, "First release") }];
    let pushed_at = repo.pushed_at;
    for kind in [Kind::Labels, Kind::Milestones, Kind::Milestones, Kind::Tags] {
        repo.add(kind);
    }
    repo.pushed_at = pushed_at;
    let tip = repo.log("main").remove(0);
    let annotation = Some((tip.author.clone(), AWKWARD_TEXT.into()));
    repo.inventory.tags.insert("v1.0.0".into(), Tag { sha: tip.sha.clone(), annotation });
}

pub(crate) fn sample_organization(owner: &mut OwnerMut) {
    owner.add_project(|project| {
        (project.public, project.description) = (true, Some(AWKWARD_TEXT.into()));
        project.closed_at = Some(project.updated_at);
        board(project);
    });
    owner.add_project(|project| project.creator = None);
    owner.add_row(Kind::IssueTypes, json!({ "name": "Bug" }));
    let task = json!({ "name": "Task", "description": null, "color": null, "is_enabled": false });
    owner.add_row(Kind::IssueTypes, task);
    let options = [("api", 1), ("docs", 2)].map(|(name, priority)| {
        json!({
            "id": id_of_name(name), "name": name, "priority": priority,
            "description": null, "color": "gray",
        })
    });
    for field in [
        json!({ "name": "Priority" }),
        json!({ "name": "Areas", "data_type": "multi_select", "options": options }),
        json!({ "name": "Due", "data_type": "date", "description": null }),
    ] {
        owner.add_row(Kind::IssueFields, field);
    }
}

fn board(project: &mut Project) {
    let mut values = Vec::new();
    for (name, data_type, choices, value) in [
        ("Title", "TITLE", &[][..], AWKWARD_TEXT),
        ("Assignees", "ASSIGNEES", &[], "user1"),
        ("Labels", "LABELS", &[], "bug"),
        ("Status", "SINGLE_SELECT", &["Todo", "Done"], "Done"),
        ("Platforms", "MULTI_SELECT", &["web", "mobile"], "web,mobile"),
        ("Sprint", "ITERATION", &["Sprint 1", "Sprint 2"], "Sprint 2"),
        ("Estimate", "NUMBER", &[], "2.5"),
        ("Start", "DATE", &[], "2026-01-05"),
        ("Milestone", "MILESTONE", &[], "First release"),
        ("Repository", "REPOSITORY", &[], "sample/repo"),
    ] {
        project.add_field(name, data_type).choices = choices.iter().map(|&it| it.into()).collect();
        values.push((name.to_owned(), value.to_owned()));
    }
    for (name, data_type, value) in
        [("Priority", "TEXT", "High"), ("Areas", "MULTI_SELECT", "api"), ("Cost", "NUMBER", "3")]
    {
        project.add_field(name, data_type).is_issue_field = true;
        values.push((name.into(), value.into()));
    }
    let numbered = |repo: &str, number| ItemContent::Numbered(repo.into(), number);
    project.add_item(|it| (it.content, it.values) = (numbered("sample/repo", 1), values));
    project.add_item(|it| (it.content, it.is_archived) = (numbered("sample/repo", 6), true));
    project.add_item(|it| (it.content, it.creator) = (numbered("sample/unseen", 1), None));
    project.add_item(|it| it.values = vec![("Status".into(), "Todo".into())]);
}
