//! Changes to a repository, each moving the timestamps that it moves on GitHub.

mod commits;
mod deployments;
mod events;
mod issues;
mod mirror;
mod pulls;
mod releases;
mod runs;

use std::ops::{Deref, DerefMut};

use super::Repo;
use crate::{Time, digest};

pub(super) const AUTHORS: u64 = 20;

/// A repository, and the time at which changes to it happen.
///
/// An `add_*` method fills in a plausible row and lets a closure adjust it. A change to a row
/// that does not exist returns `false`.
#[derive(Debug)]
pub struct RepoMut<'a> {
    repo: &'a mut Repo,
    pub(crate) now: Time,
    delay: Time,
}

impl Deref for RepoMut<'_> {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        self.repo
    }
}

impl DerefMut for RepoMut<'_> {
    fn deref_mut(&mut self) -> &mut Repo {
        self.repo
    }
}

impl<'a> RepoMut<'a> {
    pub(crate) fn new(repo: &'a mut Repo, now: Time) -> Self {
        Self { repo, now, delay: 0 }
    }

    /// Changes made through the result are dated `time`, not by the clock.
    pub fn at(&mut self, time: Time) -> RepoMut<'_> {
        RepoMut { repo: self.repo, now: time, delay: self.delay }
    }

    /// Changes made through the result are listed `seconds` late. Until then, lists show the
    /// older version or no row.
    pub fn listed_after(&mut self, seconds: Time) -> RepoMut<'_> {
        RepoMut { repo: self.repo, now: self.now, delay: seconds }
    }

    pub(crate) fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn next_sha(&mut self) -> String {
        digest::hex(&[&self.next_id().to_be_bytes()])
    }

    pub(super) fn due(&self, lag: Time) -> Option<Time> {
        (self.delay + lag > 0).then_some(self.now + self.delay + lag)
    }
}

/// Turns `… v1` into `… v2`, so that two versions of a row from one second can be told apart.
pub(super) fn raise_version(marker: &mut String) {
    if let Some((text, version)) = marker.rsplit_once(" v")
        && let Ok(version) = version.parse::<u64>()
    {
        *marker = format!("{text} v{}", version + 1);
    }
}
