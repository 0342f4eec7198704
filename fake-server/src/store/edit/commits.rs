//! Changes to commits, branches and tags.

use std::sync::Arc;

use super::{AUTHORS, RepoMut};
use crate::{Account, Commit, RefChanges, Signature, Tag, User};

/// Commits and branches. A revision is a branch or a sha.
impl RepoMut<'_> {
    /// Commits on top of a branch. A new branch starts with no parent. Returns the sha.
    pub fn add_commit(&mut self, branch: &str, adjust: impl FnOnce(&mut Commit)) -> String {
        let mut commit = self.new_commit(self.graph.find(branch).map(|tip| tip.sha.clone()));
        adjust(&mut commit);
        let sha = commit.sha.clone();
        self.graph.commits.insert(sha.clone(), Arc::new(commit));
        self.set_branch(branch, &sha);
        sha
    }

    pub(super) fn new_commit(&mut self, parent: Option<String>) -> Commit {
        let sha = self.next_sha();
        let user = User::numbered(self.last_id % AUTHORS);
        let author = Signature {
            name: user.login.clone(),
            email: format!("{}@example.com", user.login),
            date: self.now,
            account: Account::Linked(user),
        };
        Commit {
            message: format!("commit {} v1", &sha[..7]),
            sha,
            parents: Vec::from_iter(parent),
            committer: author.clone(),
            author,
            additions: 1 + self.last_id % 40,
            deletions: self.last_id % 7,
            changed_files: Some(1 + self.last_id % 3),
            ..Commit::default()
        }
    }

    /// Makes a merge commit. The commits that it brings in keep their dates.
    pub fn merge(&mut self, branch: &str, revision: &str) -> Option<String> {
        let other = self.graph.find(revision)?.sha.clone();
        Some(self.add_commit(branch, |commit| commit.parents.push(other)))
    }

    /// Creates a branch, or pushes to it with force.
    pub fn set_branch(&mut self, branch: &str, revision: &str) -> bool {
        let Some(tip) = self.graph.find(revision) else { return false };
        let due = self.due(0);
        self.graph.branches.write(branch.into(), Some(tip), due);
        self.note_push(RefChanges::All);
        true
    }

    pub fn delete_branch(&mut self, branch: &str) -> bool {
        let (existed, due) = (self.graph.branches.current.contains_key(branch), self.due(0));
        self.graph.branches.write(branch.into(), None, due);
        if existed {
            self.note_push(RefChanges::TagsAndDeletions);
        }
        existed
    }

    /// Creates a lightweight tag, or moves it.
    pub fn set_tag(&mut self, name: &str, revision: &str) -> bool {
        let Some(commit) = self.graph.find(revision) else { return false };
        self.inventory.tags.insert(name.into(), Tag { sha: commit.sha.clone(), annotation: None });
        self.note_push(RefChanges::TagsAndDeletions);
        true
    }

    pub fn delete_tag(&mut self, name: &str) -> bool {
        let existed = self.inventory.tags.remove(name).is_some();
        if existed {
            self.note_push(RefChanges::TagsAndDeletions);
        }
        existed
    }

    fn note_push(&mut self, ignored_from: RefChanges) {
        if self.quirks.pushed_at_ignores < ignored_from {
            self.pushed_at = Some(self.now);
        }
    }

    /// Forgets the commits that no branch reaches. Until then they can be asked for by sha.
    pub fn collect_garbage(&mut self) {
        self.graph.collect_garbage();
    }
}
