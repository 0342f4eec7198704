//! The stable patch ids of commits, from one git that diffs and one that hashes.

use super::failure::unreadable;
use super::process::{Output, Process};
use super::{Id, Repository};
use crate::error::Result;

pub(super) struct PatchIds {
    differ: Option<Process>,
    hashes: Output,
    /// A commit and its patch id, read before that commit's turn.
    ahead: Option<(Id, Id)>,
}

impl PatchIds {
    pub(super) fn start(repository: &Repository, commits: &[Id]) -> Result<Self> {
        let patches = ["diff-tree", "--stdin", "--root", "--patch", "-M", "-l1000", "--full-index"];
        let (differ, pipe) = Process::start_piped(repository.fed(&patches, commits)?)?;
        let mut hasher = repository.git(&["patch-id", "--stable"]);
        hasher.stdin(pipe);
        Ok(Self { differ: Some(differ), hashes: Process::start(hasher)?, ahead: None })
    }

    /// To be asked for each commit in turn. A merge and an empty commit have none.
    pub(super) async fn of(&mut self, commit: Id) -> Result<Option<Id>> {
        if self.ahead.is_none() {
            self.ahead = self.read().await?;
        }
        Ok(self.ahead.take_if(|(next, _)| *next == commit).map(|(_, patch)| patch))
    }

    async fn read(&mut self) -> Result<Option<(Id, Id)>> {
        let line = self.hashes.text(b'\n').await?;
        // If the differ died, the last hash is that of half a patch.
        if self.hashes.peek().await?.is_none()
            && let Some(differ) = self.differ.take()
        {
            differ.finish("").await?;
        }
        let pair = |line: &str| {
            let (patch, commit) = line.split_once(' ')?;
            Id::parse(commit).zip(Id::parse(patch))
        };
        line.map(|line| pair(&line).ok_or_else(|| unreadable("a patch id"))).transpose()
    }
}
