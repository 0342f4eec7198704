//! What GitHub holds, typed, with no knowledge of how an API shows it.

mod actions;
mod activity;
mod alerts;
mod boards;
mod checks;
mod departures;
mod discussions;
mod edit;
mod graph;
mod ids;
mod inventory;
mod items;
mod links;
mod owner;
mod people;
mod quirks;
mod repo;
mod settings;
mod table;
mod verbatim;

use std::collections::BTreeMap;

pub use actions::{Job, Workflow};
pub use activity::{Deployment, DeploymentStatus, Event, EventType, Review, ReviewComment};
pub use alerts::{Alert, AlertState, Scanner};
pub use boards::{ItemContent, ProjectField, ProjectItem};
pub use checks::{CheckRun, CheckSuite, Checks, CommitStatus};
pub(crate) use departures::Departure;
pub use departures::Transfer;
pub use discussions::{Discussion, DiscussionComment};
pub use edit::RepoMut;
pub use graph::{Account, Commit, Signature};
pub use ids::node_id;
pub(crate) use ids::{id_of_name, parse_node_id};
pub use inventory::{Inventory, Label, Milestone, Tag};
pub(crate) use items::association;
pub use items::{Asset, ChangedFile, Comment, Issue, Pull, Release, Run, User};
pub use links::Link;
pub(crate) use links::{Reaction, reactions};
pub use owner::{Member, Owner, OwnerMut, Project};
pub use people::{Star, Team};
pub use quirks::{Breakage, Quirks, RefChanges, Symptom};
pub use repo::Repo;
pub use settings::Settings;
pub(crate) use table::Rows;
pub use verbatim::Verbatim;
pub(crate) use verbatim::{Fields, RecordedList};

use crate::Time;

const FIRST_REPO_ID: u64 = 700_000_001;
const ITEM_IDS_PER_REPO: u64 = 10_000_000_000;

/// Every owner and repository. Names are `owner/name`, in any letter case.
#[derive(Debug, Default)]
pub struct Store {
    repos: BTreeMap<u64, Repo>,
    /// Lower-case names, former ones included.
    ids_by_name: BTreeMap<String, u64>,
    repos_created: u64,
    /// By lower-case login.
    owners: BTreeMap<String, Owner>,
    /// From the former id of a transferred issue to its next one.
    forwarded_ids: BTreeMap<u64, u64>,
}

impl Store {
    /// Finds a repository by its present name or a former one.
    pub fn get(&self, full_name: &str) -> Option<&Repo> {
        self.repos.get(&self.id_of(full_name)?)
    }

    pub fn repos(&self) -> impl Iterator<Item = &Repo> {
        self.repos.values()
    }

    pub fn repos_of(&self, owner: &str) -> impl Iterator<Item = &Repo> {
        self.repos().filter(move |repo| repo.is_owned_by(owner))
    }

    pub fn owner(&self, login: &str) -> Option<&Owner> {
        self.owners.get(&login.to_lowercase())
    }

    /// Renames or transfers a repository. The old name redirects until it is used again.
    pub fn rename(&mut self, from: &str, to: &str) -> bool {
        let Some(now) = self.get(from).map(|repo| repo.created_at) else { return false };
        let owned_by_user = !self.owner_for(to, now).is_organization();
        let Some(repo) = self.get_mut(from) else { return false };
        repo.set_full_name(to);
        repo.owned_by_user = owned_by_user;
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
        let mut repo = Repo::new(id, full_name, now, self.repos_created * ITEM_IDS_PER_REPO);
        repo.owned_by_user = !self.owner_for(full_name, now).is_organization();
        self.repos.entry(id).or_insert(repo)
    }

    /// An owner that exists already keeps what it has, and becomes this type of account.
    pub(crate) fn add_owner(&mut self, account: User, now: Time) -> &mut Owner {
        for repo in self.repos.values_mut().filter(|repo| repo.is_owned_by(&account.login)) {
            repo.owned_by_user = account.account_type == "User";
        }
        let entry = self.owners.entry(account.login.to_lowercase());
        let owner = entry.or_insert_with(|| Owner::new(account.clone(), now));
        owner.account = account;
        owner
    }

    /// An owner that is not known yet is taken for an organisation.
    fn owner_for(&mut self, full_name: &str, now: Time) -> &Owner {
        let login = full_name.split_once('/').map_or(full_name, |(owner, _)| owner);
        let entry = self.owners.entry(login.to_lowercase());
        entry.or_insert_with(|| Owner::new(User::organization(login), now))
    }

    pub(crate) fn owner_mut(&mut self, login: &str) -> Option<&mut Owner> {
        self.owners.get_mut(&login.to_lowercase())
    }

    pub(crate) fn owners(&self) -> impl Iterator<Item = &Owner> {
        self.owners.values()
    }

    pub(crate) fn owner_by_id(&self, id: u64) -> Option<&Owner> {
        self.owners().find(|owner| owner.account.id == id)
    }

    pub(crate) fn repo_by_id(&self, id: u64) -> Option<&Repo> {
        self.repos.get(&id)
    }

    /// Where to look for an item: first where its id was issued, since a test may set any id.
    pub(crate) fn repos_that_may_hold(&self, item_id: u64) -> impl Iterator<Item = &Repo> {
        let issuer = self.repo_by_id(FIRST_REPO_ID - 1 + item_id / ITEM_IDS_PER_REPO);
        issuer.into_iter().chain(self.repos())
    }

    /// Lists every change that is due, so that a query can read many repositories at once.
    pub(crate) fn catch_up(&mut self, now: Time) {
        for repo in self.repos.values_mut() {
            repo.issues.listing.at(now);
            repo.comments.listing.at(now);
            repo.review_comments.listing.at(now);
            repo.releases.listing.at(now);
            repo.runs.listing.at(now);
            repo.deployments.listing.at(now);
            repo.graph.branches.listing.at(now);
            repo.checks.listing.at(now);
            repo.discussions.listing.at(now);
            repo.stargazers.listing.at(now);
            repo.alerts.iter_mut().for_each(|it| _ = it.listing.at(now));
        }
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
