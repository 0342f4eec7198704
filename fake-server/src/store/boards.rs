//! The fields and items of a project. Enums are spelled as in GraphQL.

use super::{Project, User, id_of_name, node_id};
use crate::Time;

#[derive(Clone, Debug)]
pub struct ProjectField {
    pub id: u64,
    pub name: String,
    pub data_type: &'static str,
    /// Its options, or its iterations, of which all but the last are completed.
    pub choices: Vec<String>,
    /// It shows a field of the organisation's issues.
    pub is_issue_field: bool,
}

#[derive(Clone, Debug)]
pub struct ProjectItem {
    pub id: u64,
    pub content: ItemContent,
    pub is_archived: bool,
    pub creator: Option<User>,
    pub created_at: Time,
    /// The name of a field, and the value as text. Commas separate options.
    pub values: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub enum ItemContent {
    /// With its title.
    Draft(String),
    /// An issue or pull, by `owner/name` and number. It is redacted for a caller who cannot see it.
    Numbered(String, u64),
}

impl ProjectField {
    pub fn node_id(&self) -> String {
        node_id("PVTF", self.id)
    }

    /// Its values are lists that belong to the issue or pull.
    pub(crate) fn is_mirrored(&self) -> bool {
        matches!(self.data_type, "ASSIGNEES" | "LABELS" | "LINKED_PULL_REQUESTS" | "REVIEWERS")
    }
}

impl ProjectItem {
    pub fn node_id(&self) -> String {
        node_id("PVTI", self.id)
    }
}

impl Project {
    pub fn add_field(&mut self, name: &str, data_type: &'static str) -> &mut ProjectField {
        let (id, place) = (id_of_name(&format!("{}/{name}", self.id)), self.fields.len());
        let (name, choices) = (name.into(), Vec::new());
        self.fields.push(ProjectField { id, name, data_type, choices, is_issue_field: false });
        &mut self.fields[place]
    }

    /// Adds a draft at the end.
    pub fn add_item(&mut self, adjust: impl FnOnce(&mut ProjectItem)) {
        let id = self.items.iter().map(|it| it.id).max().unwrap_or(self.id * 100_000) + 1;
        let mut item = ProjectItem {
            id,
            content: ItemContent::Draft(format!("draft {id} v1")),
            is_archived: false,
            creator: self.creator.clone(),
            created_at: self.created_at,
            values: Vec::new(),
        };
        adjust(&mut item);
        self.items.push(item);
    }

    /// An item's values, in the order of the fields.
    pub(crate) fn values_of<'a>(
        &'a self,
        item: &'a ProjectItem,
    ) -> impl Iterator<Item = (&'a ProjectField, &'a str)> {
        self.fields.iter().filter_map(|field| {
            let (_, value) = item.values.iter().find(|(name, _)| *name == field.name)?;
            Some((field, value.as_str()))
        })
    }
}
