//! One repository.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::departures::{Comments, Departure};
use super::graph::Graph;
use super::table::{Listing, Rows, Table};
use super::{
    Alert, Checks, Comment, Commit, Deployment, Discussion, Event, Inventory, Issue, Pull, Quirks,
    RecordedList, Release, ReviewComment, Run, Settings, Star, Team, User, Workflow,
};
use crate::{Lists, Time};

/// Events with their items, the highest id first.
pub(crate) type EventLog = Arc<[(Arc<Issue>, Arc<Event>)]>;

#[derive(Debug, Default)]
pub struct Repo {
    /// Hidden from anonymous callers and from installations on other accounts.
    pub private: bool,
    /// Anonymous callers see draft releases too, which on GitHub they never do.
    pub public_drafts: bool,
    pub default_branch: String,
    pub stars: u64,
    pub created_at: Time,
    pub pushed_at: Option<Time>,
    /// Seconds by which later changes reach filtered lists of runs after the plain list.
    pub run_index_lag: Time,
    pub settings: Settings,
    pub quirks: Quirks,
    pub teams: Vec<Team>,
    pub workflows: Vec<Workflow>,
    pub inventory: Inventory,
    pub lists: Lists,
    pub(crate) id: u64,
    pub(crate) owner: String,
    pub(super) owned_by_user: bool,
    pub(crate) name: String,
    pub(crate) issues: Table<Issue>,
    pub(crate) comments: Table<Comment>,
    pub(crate) review_comments: Table<ReviewComment>,
    pub(crate) deployments: Table<Deployment>,
    pub(crate) releases: Table<Release>,
    pub(crate) runs: Table<Run>,
    pub(crate) run_index: Listing<Run>,
    pub(crate) graph: Graph,
    /// By sha.
    pub(crate) checks: Table<Checks, String>,
    /// By number.
    pub(crate) discussions: Table<Discussion>,
    /// By the user's id.
    pub(crate) stargazers: Table<Star>,
    /// For each scanner, by number.
    pub(crate) alerts: [Table<Alert>; 3],
    /// By path.
    pub(crate) recorded: BTreeMap<String, RecordedList>,
    /// With the view of the issues that it was made from.
    event_log: (Rows<Issue>, EventLog),
    /// What git is served from.
    pub(crate) git_dir: Option<std::path::PathBuf>,
    /// Issue ids by number and by being a pull, since imported rows may give a number to both.
    pub(super) issue_ids: BTreeMap<(u64, bool), u64>,
    pub(super) issue_ids_of_pulls: BTreeMap<u64, u64>,
    /// The parent's number and the id of every comment and review comment that there ever was.
    pub(super) comment_ids: BTreeSet<(u64, u64)>,
    /// By number: the issues and pulls that are no longer shown.
    pub(crate) departures: BTreeMap<u64, Departure>,
    pub(super) hidden_comments: Comments,
    pub(super) last_id: u64,
    pub(crate) last_number: u64,
    pub(super) last_run_number: u64,
    pub(super) last_alert_numbers: [u64; 3],
}

impl Repo {
    pub(super) fn new(id: u64, full_name: &str, now: Time, first_item_id: u64) -> Self {
        let mut repo = Self {
            id,
            default_branch: "main".into(),
            created_at: now,
            last_id: first_item_id,
            ..Self::default()
        };
        repo.set_full_name(full_name);
        repo
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn full_name(&self) -> String {
        format!("{}/{}", self.owner, self.name)
    }

    /// An issue or a pull.
    pub fn issue(&self, number: u64) -> Option<&Issue> {
        self.numbered(number, false).or_else(|| self.numbered(number, true))
    }

    pub fn pull(&self, number: u64) -> Option<&Pull> {
        self.numbered(number, true)?.pull.as_ref()
    }

    pub fn review_comment(&self, id: u64) -> Option<&ReviewComment> {
        self.review_comments.get(&id)
    }

    pub fn deployment(&self, id: u64) -> Option<&Deployment> {
        self.deployments.get(&id)
    }

    pub fn comment(&self, id: u64) -> Option<&Comment> {
        self.comments.get(&id)
    }

    pub fn release(&self, id: u64) -> Option<&Release> {
        self.releases.get(&id)
    }

    pub fn run(&self, id: u64) -> Option<&Run> {
        self.runs.get(&id)
    }

    /// The commits that a branch or sha reaches, in the order of `git log`.
    pub fn log(&self, revision: &str) -> Vec<Arc<Commit>> {
        self.graph.walk(self.graph.find(revision).as_deref(), Time::MIN)
    }

    pub(crate) fn updated_at(&self) -> Time {
        self.settings.updated_at.unwrap_or(self.created_at)
    }

    pub(crate) fn visibility(&self) -> &'static str {
        match (self.private, self.settings.internal) {
            (false, _) => "public",
            (true, true) => "internal",
            (true, false) => "private",
        }
    }

    pub(crate) fn owner_account(&self) -> User {
        if self.owned_by_user { User::named(&self.owner) } else { User::organization(&self.owner) }
    }

    pub(crate) fn is_owned_by(&self, login: &str) -> bool {
        self.owner.eq_ignore_ascii_case(login)
    }

    pub(crate) fn is_shared_with(&self, login: &str) -> bool {
        self.settings.collaborators.iter().any(|it| it.eq_ignore_ascii_case(login))
    }

    /// An issue or pull as lists show it.
    pub(crate) fn shown(&self, number: u64, is_pull: bool) -> Option<&Issue> {
        self.issues.listing.shown().get(self.issue_ids.get(&(number, is_pull))?).map(Arc::as_ref)
    }

    pub(crate) fn pull_by_id(&self, id: u64) -> Option<&Issue> {
        self.issues.find(self.issue_ids_of_pulls.get(&id)?)
    }

    pub(crate) fn conversation(&self, item: &Issue) -> Vec<&Comment> {
        let mut comments = self.comments_in(&self.comments, item);
        comments.retain(|it| it.on_pull == item.pull.is_some());
        comments
    }

    /// The review comments of each thread.
    pub(crate) fn threads(&self, pull: &Issue) -> Vec<Vec<&ReviewComment>> {
        let mut threads = BTreeMap::<_, Vec<_>>::new();
        for comment in self.comments_in(&self.review_comments, pull) {
            threads.entry(comment.in_reply_to_id.unwrap_or(comment.id)).or_default().push(comment);
        }
        threads.into_values().collect()
    }

    pub(crate) fn closed_by(&self, pull: &Pull) -> Vec<&Issue> {
        pull.closes.iter().filter_map(|number| self.numbered(*number, false)).collect()
    }

    /// The comments that go with one version of an item, by id. The latest has them all, listed or
    /// not, so that a reader who has seen it has missed none.
    pub(crate) fn comments_in<'a, T>(&self, table: &'a Table<T>, item: &Issue) -> Vec<&'a T> {
        let is_latest =
            self.issues.current.get(&item.id).is_some_and(|it| std::ptr::eq(&**it, item));
        let comments = if is_latest { &table.current } else { table.listing.shown() };
        self.comment_ids_of(item.number)
            .filter_map(|id| comments.get(&id).map(Arc::as_ref))
            .collect()
    }

    pub(super) fn comment_ids_of(&self, number: u64) -> impl Iterator<Item = u64> {
        self.comment_ids.range((number, 0)..=(number, u64::MAX)).map(|(_, id)| *id)
    }

    /// The events of the items that are shown at `now`.
    pub(crate) fn event_log(&mut self, now: Time) -> EventLog {
        let items = self.issues.listing.view(now, "by id".into(), |it| Some(it.id));
        if !Arc::ptr_eq(&items, &self.event_log.0) {
            let mut log = Vec::new();
            for item in items.iter() {
                log.extend(item.events.iter().map(|it| (Arc::clone(item), Arc::clone(it))));
            }
            log.sort_by_key(|(_, event)| std::cmp::Reverse(event.id));
            self.event_log = (items, log.into());
        }
        Arc::clone(&self.event_log.1)
    }

    pub(crate) fn is_named(&self, full_name: &str) -> bool {
        self.full_name().eq_ignore_ascii_case(full_name)
    }

    pub(super) fn set_full_name(&mut self, full_name: &str) {
        let (owner, name) = full_name.split_once('/').unwrap_or((full_name, ""));
        (self.owner, self.name) = (owner.into(), name.into());
    }

    pub(crate) fn numbered(&self, number: u64, is_pull: bool) -> Option<&Issue> {
        self.issues.current.get(self.issue_ids.get(&(number, is_pull))?).map(Arc::as_ref)
    }
}
