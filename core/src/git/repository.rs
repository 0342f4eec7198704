//! A bare clone that is held for use.

use std::collections::HashSet;
use std::fmt::Display;
use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::cache::{self, Entry, Lock};
use super::process::{Process, git};
use super::{Cache, Id, failure};
use crate::error::{Cause, Result};

/// Each fetch adds a pack, and each pack slows every lookup.
const MAX_PACKS: usize = 30;
/// How long to wait for other reads to let go of a damaged clone.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub(crate) struct Repository {
    pub(super) entry: Entry,
    _hold: Arc<Lock>,
}

impl Repository {
    /// Makes an empty one if there is none, for ids like `sample`.
    pub(crate) async fn open(cache: &Cache, key: &str, sample: Id) -> Result<Self> {
        let (entry, started) =
            (cache.entry(&format!("{key} {}", sample.format()))?, Instant::now());
        loop {
            if let Some(hold) = entry.try_hold()? {
                return Ok(Self { entry, _hold: Arc::new(hold) });
            }
            match entry.try_seize()? {
                Some(_) if entry.is_sound() => {}
                Some(locks) => {
                    let doomed = entry.clone();
                    let _locks = cache::off_thread(move || doomed.clear().map(|()| locks)).await?;
                    let mut init = git(entry.git_dir());
                    init.args([
                        "init",
                        "--bare",
                        "--template=",
                        "--object-format",
                        sample.format(),
                    ]);
                    Process::lines(init).await?;
                    entry.approve()?;
                }
                None if started.elapsed() > PATIENCE => {
                    return Err(Cause::DamagedClone("another read still holds it".to_owned()));
                }
                None => cache::pause().await,
            }
        }
    }

    /// The next read will clone again.
    pub(crate) fn condemn(&self) -> Result<()> {
        self.entry.condemn()
    }

    /// Those of `commits` that are not here. Fetches arrive as whole packs, so a commit that is
    /// here has all that it reaches.
    pub(crate) async fn missing(&self, commits: &[Id]) -> Result<Vec<Id>> {
        let command = self.fed(&["cat-file", "--batch-check=%(objectname)"], commits)?;
        let mut known: HashSet<_> =
            Process::lines(command).await?.iter().filter_map(Id::parse).collect();
        Ok(commits.iter().copied().filter(|id| known.insert(*id)).collect())
    }

    /// Joins small packs. It drops no object, so other reads can go on.
    pub(super) async fn tidy(&self) -> Result<()> {
        if self.entry.packs() > MAX_PACKS {
            let repack = ["repack", "-dqn", "--geometric=2", "--no-write-bitmap-index"];
            Process::lines(self.git(&repack)).await?;
            Process::lines(self.git(&["pack-refs", "--all"])).await?;
        }
        Ok(())
    }

    pub(super) fn git(&self, arguments: &[&str]) -> Command {
        let mut command = git(self.entry.git_dir());
        command.args(arguments);
        command
    }

    /// With `lines` as its standard input.
    pub(super) fn fed(
        &self,
        arguments: &[&str],
        lines: impl IntoIterator<Item = impl Display>,
    ) -> Result<Command> {
        let write = || {
            let mut file = BufWriter::new(tempfile::tempfile()?);
            lines.into_iter().try_for_each(|line| writeln!(file, "{line}"))?;
            file.rewind()?;
            Ok(file.into_inner()?)
        };
        let mut command = self.git(arguments);
        command.stdin::<File>(write().map_err(failure::temporary_file)?);
        Ok(command)
    }
}
