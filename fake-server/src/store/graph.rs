//! Commits and branches, walked as git walks them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashSet};
use std::sync::Arc;

use super::table::{Rows, Table};
use super::{User, Verbatim};
use crate::Time;

const CACHED_LOGS: usize = 16;
const SHORTEST_ABBREVIATION: usize = 7;

#[derive(Clone, Debug, Default)]
pub struct Commit {
    pub sha: String,
    pub parents: Vec<String>,
    pub message: String,
    pub author: Signature,
    /// Its date is the one that lists sort and filter by.
    pub committer: Signature,
    pub verified: bool,
    /// Why its signature is not valid, such as `UNKNOWN_KEY`. Without one it is verified or unsigned.
    pub signature_flaw: Option<&'static str>,
    /// Seconds east of UTC, which GraphQL shows in the dates of its git identities.
    pub utc_offset: i32,
    pub additions: u64,
    pub deletions: u64,
    /// `None` if the diff is too large for GitHub to count.
    pub changed_files: Option<u64>,
    pub verbatim: Option<Verbatim>,
}

impl Commit {
    pub fn set_date(&mut self, date: Time) {
        self.author.date = date;
        self.committer.date = date;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub name: String,
    pub email: String,
    pub date: Time,
    pub account: Account,
}

/// The GitHub account behind a git identity.
#[derive(Clone, Debug, Default)]
pub enum Account {
    Linked(User),
    #[default]
    Unlinked,
    /// Unlinked too, but shown as `{}` in place of `null`.
    Blank,
}

/// How a head differs from a base.
#[derive(Debug)]
pub(crate) struct Comparison {
    pub merge_base: Arc<Commit>,
    /// What only the head has, oldest first.
    pub ahead: Vec<Arc<Commit>>,
    pub behind_by: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub commits: BTreeMap<String, Arc<Commit>>,
    pub branches: Table<Commit, String>,
    /// The history of a sha never changes, so paging can reuse one walk.
    logs: BTreeMap<(String, Time), Rows<Commit>>,
}

impl Graph {
    /// A branch as it truly is, or a sha.
    pub(crate) fn find(&self, revision: &str) -> Option<Arc<Commit>> {
        self.branches.current.get(revision).or_else(|| self.commits.get(revision)).cloned()
    }

    /// A branch as it is listed at `now`, or a sha, which may be abbreviated.
    pub(crate) fn resolve(&mut self, revision: &str, now: Time) -> Option<Arc<Commit>> {
        let branch =
            ["refs/heads/", "heads/"].iter().find_map(|prefix| revision.strip_prefix(prefix));
        if let Some(tip) = self.branches.listing.at(now).get(branch.unwrap_or(revision)) {
            return Some(Arc::clone(tip));
        }
        let (sha, commit) = self.commits.range(revision.to_owned()..).next()?;
        let matches = revision.len() >= SHORTEST_ABBREVIATION && sha.starts_with(revision);
        (matches || sha == revision).then(|| Arc::clone(commit))
    }

    pub(crate) fn log(&mut self, tip: &Commit, since: Time) -> Rows<Commit> {
        let key = (tip.sha.clone(), since);
        if let Some(log) = self.logs.get(&key) {
            return Arc::clone(log);
        }
        if self.logs.len() >= CACHED_LOGS {
            self.logs.clear();
        }
        let log: Rows<Commit> = self.walk([tip], since).into();
        self.logs.insert(key, Arc::clone(&log));
        log
    }

    /// The default order of `git log`: always the newest of the commits met so far. A commit
    /// older than `since` also hides those behind it, whatever their dates.
    pub(crate) fn walk<'a>(
        &'a self,
        tips: impl IntoIterator<Item = &'a Commit>,
        since: Time,
    ) -> Vec<Arc<Commit>> {
        let mut met = HashSet::new();
        let mut queue = BinaryHeap::new();
        let mut log = Vec::new();
        let mut next: Vec<&String> = tips.into_iter().map(|tip| &tip.sha).collect();
        loop {
            for commit in next.drain(..).filter_map(|sha| self.commits.get(sha)) {
                if commit.committer.date >= since && met.insert(&commit.sha) {
                    queue.push((commit.committer.date, Reverse(met.len()), &commit.sha));
                }
            }
            let Some((_, _, sha)) = queue.pop() else { return log };
            let commit = &self.commits[sha];
            next.extend(&commit.parents);
            log.push(Arc::clone(commit));
        }
    }

    /// `None` if the two have no common ancestor.
    pub(crate) fn compare(&mut self, base: &Commit, head: &Commit) -> Option<Comparison> {
        let (base_log, head_log) = (self.log(base, Time::MIN), self.log(head, Time::MIN));
        let in_base: HashSet<_> = base_log.iter().map(|commit| &commit.sha).collect();
        let (shared, ahead): (Vec<_>, Vec<_>) =
            head_log.iter().rev().cloned().partition(|commit| in_base.contains(&commit.sha));
        // Dates can lie, so the newest shared commit may be the parent of another.
        let parents: HashSet<_> = shared.iter().flat_map(|commit| &commit.parents).collect();
        let merge_base = shared.iter().rfind(|commit| !parents.contains(&commit.sha))?.clone();
        Some(Comparison { merge_base, ahead, behind_by: base_log.len() - shared.len() })
    }

    pub(crate) fn collect_garbage(&mut self) {
        let reachable = self.walk(self.branches.listing.versions().map(Arc::as_ref), Time::MIN);
        self.commits = reachable.into_iter().map(|commit| (commit.sha.clone(), commit)).collect();
        self.logs.clear();
    }
}
