//! What GitHub holds, typed, with no knowledge of how an API shows it.

mod edit;
mod graph;
mod items;
mod repo;
mod table;
mod verbatim;

use std::collections::BTreeMap;

pub use edit::RepoMut;
pub use graph::{Account, Commit, Signature};
pub(crate) use items::id_of_name;
pub use items::{Comment, Issue, Kind, Milestone, Pull, Release, Run, User};
pub use repo::{Repo, Row};
pub(crate) use table::Rows;
pub(crate) use verbatim::Fields;
pub use verbatim::Verbatim;

use crate::Time;

const FIRST_REPO_ID: u64 = 700_000_001;

/// Every repository. Names are `owner/name`, in any letter case.
#[derive(Debug, Default)]
pub struct Store {
    repos: BTreeMap<u64, Repo>,
    /// Lower-case names, former ones included.
    ids_by_name: BTreeMap<String, u64>,
    repos_created: u64,
}

impl Store {
    /// Finds a repository by its present name or a former one.
    pub fn get(&self, full_name: &str) -> Option<&Repo> {
        self.repos.get(&self.id_of(full_name)?)
    }

    pub fn repos(&self) -> impl Iterator<Item = &Repo> {
        self.repos.values()
    }

    /// Renames or transfers a repository. The old name redirects until it is used again.
    pub fn rename(&mut self, from: &str, to: &str) -> bool {
        let Some(repo) = self.get_mut(from) else { return false };
        repo.set_full_name(to);
        let id = repo.id;
        self.ids_by_name.insert(to.to_lowercase(), id);
        true
    }

    pub fn delete(&mut self, full_name: &str) -> bool {
        self.id_of(full_name).and_then(|id| self.repos.remove(&id)).is_some()
    }

    /// A repository that has this name already is deleted: the new one has another id.
    pub(crate) fn create(&mut self, full_name: &str, now: Time) -> &mut Repo {
        if self.get(full_name).is_some_and(|repo| repo.is_named(full_name)) {
            self.delete(full_name);
        }
        let id = FIRST_REPO_ID + self.repos_created;
        self.repos_created += 1;
        self.ids_by_name.insert(full_name.to_lowercase(), id);
        let first_item_id = self.repos_created * 10_000_000_000;
        self.repos.entry(id).or_insert(Repo::new(id, full_name, now, first_item_id))
    }

    pub(crate) fn get_mut(&mut self, full_name: &str) -> Option<&mut Repo> {
        self.by_id(self.id_of(full_name)?)
    }

    pub(crate) fn by_id(&mut self, id: u64) -> Option<&mut Repo> {
        self.repos.get_mut(&id)
    }

    fn id_of(&self, full_name: &str) -> Option<u64> {
        self.ids_by_name.get(&full_name.to_lowercase()).copied()
    }
}
