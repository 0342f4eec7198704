//! The short lists of a repository, which lists never show late. A test changes them in place.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::edit::raise_version;
use super::{Issue, Repo, RepoMut, Signature, id_of_name};
use crate::Time;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub labels: Vec<Label>,
    pub milestones: Vec<Milestone>,
    pub tags: BTreeMap<String, Tag>,
    /// The bytes of code in each.
    pub languages: BTreeMap<String, u64>,
    /// Custom properties: each a string or a list of strings.
    pub properties: BTreeMap<String, serde_json::Value>,
    /// By the start of the day.
    pub views: BTreeMap<Time, u64>,
    pub clones: BTreeMap<Time, u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Label {
    pub id: u64,
    pub name: String,
    pub color: &'static str,
    pub description: Option<String>,
    pub archived_at: Option<Time>,
    /// `None` if it is as old as its repository.
    pub updated_at: Option<Time>,
}

#[derive(Clone, Debug, Default)]
pub struct Milestone {
    pub id: u64,
    pub number: u64,
    pub title: String,
    pub closed_at: Option<Time>,
    /// `None` if it is as old as its repository.
    pub updated_at: Option<Time>,
}

#[derive(Clone, Debug)]
pub struct Tag {
    /// The commit's.
    pub sha: String,
    /// The tagger and the message.
    pub annotation: Option<(Signature, String)>,
}

impl Label {
    /// Its id follows from its name, and so is the same in every repository.
    pub fn named(name: &str) -> Self {
        Self { id: id_of_name(name), name: name.into(), color: "ededed", ..Self::default() }
    }
}

impl Milestone {
    /// Its id follows from its title, and so is the same in every repository.
    pub fn titled(number: u64, title: &str) -> Self {
        Self { id: id_of_name(title), number, title: title.into(), ..Self::default() }
    }

    pub(crate) fn description(&self) -> String {
        format!("about {}", self.title)
    }
}

impl Repo {
    /// An item may carry a label that the repository does not list.
    pub(crate) fn label(&self, name: &str) -> Cow<'_, Label> {
        let listed = self.inventory.labels.iter().find(|it| it.name == name);
        listed.map_or_else(|| Cow::Owned(Label::named(name)), Cow::Borrowed)
    }

    /// The issues and pulls of a milestone that are closed, or open.
    pub(crate) fn items_of(&self, milestone: u64, closed: bool) -> impl Iterator<Item = &Issue> {
        self.issues.current.values().map(|it| &**it).filter(move |it| {
            it.closed_at.is_some() == closed
                && it.milestone.as_ref().is_some_and(|it| it.number == milestone)
        })
    }
}

/// Labels and milestones, by id. An edit moves `updated_at`, and no timestamp of any item.
impl RepoMut<'_> {
    /// Returns the id.
    pub fn add_label(&mut self, name: &str) -> u64 {
        let (id, updated_at) = (self.next_id(), Some(self.now));
        let description = Some(format!("label {id} v1"));
        self.inventory.labels.push(Label { id, description, updated_at, ..Label::named(name) });
        id
    }

    pub fn edit_label(&mut self, id: u64, change: impl FnOnce(&mut Label)) -> bool {
        let now = self.now;
        let Some(label) = self.inventory.labels.iter_mut().find(|it| it.id == id) else {
            return false;
        };
        label.updated_at = Some(now);
        label.description.iter_mut().for_each(raise_version);
        change(label);
        true
    }

    /// Returns the id.
    pub fn add_milestone(&mut self, title: &str) -> u64 {
        let (id, updated_at) = (self.next_id(), Some(self.now));
        let number = self.inventory.milestones.last().map_or(1, |it| it.number + 1);
        self.inventory.milestones.push(Milestone {
            id,
            updated_at,
            ..Milestone::titled(number, title)
        });
        id
    }

    pub fn edit_milestone(&mut self, id: u64, change: impl FnOnce(&mut Milestone)) -> bool {
        let now = self.now;
        let Some(milestone) = self.inventory.milestones.iter_mut().find(|it| it.id == id) else {
            return false;
        };
        milestone.updated_at = Some(now);
        raise_version(&mut milestone.title);
        change(milestone);
        true
    }
}
