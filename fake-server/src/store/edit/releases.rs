//! Changes to releases.

use std::sync::Arc;

use super::{AUTHORS, RepoMut, raise_version};
use crate::{Release, User};

/// Releases, by id.
impl RepoMut<'_> {
    /// Publishes a release. Set `created_at` for one of an older commit. Returns the id.
    pub fn add_release(&mut self, adjust: impl FnOnce(&mut Release)) -> u64 {
        let id = self.next_id();
        let mut release = Release {
            id,
            tag_name: format!("v0.{id}.0"),
            target_commitish: self.default_branch.clone(),
            name: Some(format!("release {id} v1")),
            body: Some(format!("notes for release {id}")),
            author: Some(User::numbered(id % AUTHORS)),
            created_at: self.now,
            updated_at: Some(self.now),
            published_at: Some(self.now),
            ..Release::default()
        };
        adjust(&mut release);
        self.put_release(release)
    }

    /// Moves `updated_at`, and not `created_at`.
    pub fn edit_release(&mut self, id: u64, change: impl FnOnce(&mut Release)) -> bool {
        let now = self.now;
        self.edit_release_quietly(id, |release| {
            release.updated_at = Some(now);
            release.name.iter_mut().for_each(raise_version);
            change(release);
        })
    }

    /// A change that moves no timestamp, such as a download of an asset.
    pub fn edit_release_quietly(&mut self, id: u64, change: impl FnOnce(&mut Release)) -> bool {
        let Some(mut release) = self.release(id).cloned() else { return false };
        change(&mut release);
        self.put_release(release);
        true
    }

    pub fn delete_release(&mut self, id: u64) -> bool {
        let due = self.due(0);
        self.releases.write(id, None, due)
    }

    fn put_release(&mut self, release: Release) -> u64 {
        let (id, due) = (release.id, self.due(0));
        self.releases.write(id, Some(Arc::new(release)), due);
        id
    }
}
