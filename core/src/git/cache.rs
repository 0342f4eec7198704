//! The folder of clones, which processes share.
//!
//! | In `clones/<hash>/` | Is |
//! |---|---|
//! | `git/` | The bare repository |
//! | `sound` | There only while `git/` can be trusted, so a kill at any point leaves no half of one |
//! | `use.lock` | Shared by all who use the clone, and exclusive to remove it. Dated by the last use. |
//! | `fetch.lock` | Exclusive to write to it. A fetch only adds, so readers need not wait. |

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ring::digest::{SHA256, digest};
use walkdir::WalkDir;

use crate::error::{Cause, Result};

const LOCK_POLL: Duration = Duration::from_millis(25);

#[derive(Clone, Debug)]
pub(crate) struct Cache {
    /// None if no option names one and the user has none.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) most_bytes: u64,
}

/// The place of one clone.
#[derive(Clone, Debug)]
pub(super) struct Entry(PathBuf);

/// Closing the file would not end the lock while a process that the host has forked has it too.
#[derive(Debug)]
pub(super) struct Lock(pub(super) File);

impl Drop for Lock {
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

impl Cache {
    pub(super) fn entry(&self, key: &str) -> Result<Entry> {
        let name = hex::encode(&digest(&SHA256, key.as_bytes()).as_ref()[..16]);
        let entry = Entry(self.clones()?.join(name));
        let mut folder = DirBuilder::new();
        // On Windows it takes its parent's rights, and the user's cache folder is private.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        entry.checked(folder.recursive(true).create(&entry.0))?;
        Ok(entry)
    }

    fn clones(&self) -> Result<PathBuf> {
        let folder = self.folder.as_ref().map(|folder| folder.join("clones"));
        folder.ok_or_else(|| Cause::Disk("this user has no cache folder".to_owned()))
    }

    /// Removes the least recently used clones that nobody holds, until the rest fit.
    pub(super) async fn trim(&self) -> Result<()> {
        let (clones, most_bytes) = (self.clones()?, self.most_bytes);
        off_thread(move || {
            let folders = fs::read_dir(clones).into_iter().flatten().flatten();
            let mut entries: Vec<_> =
                folders.map(|it| Entry(it.path())).map(|it| (it.size(), it)).collect();
            entries.sort_by_cached_key(|(_, entry)| entry.last_used().ok());
            let mut total: u64 = entries.iter().map(|(size, _)| size).sum();
            for (size, entry) in entries.iter().filter(|(size, _)| *size > 0) {
                if total > most_bytes
                    && let Some(_locks) = entry.try_seize()?
                {
                    entry.clear()?;
                    total -= size;
                }
            }
            Ok(())
        })
        .await
    }
}

impl Entry {
    pub(super) fn git_dir(&self) -> PathBuf {
        self.0.join("git")
    }

    /// Keeps a sound clone from being removed. None if there is none, or it is being replaced.
    pub(super) fn try_hold(&self) -> Result<Option<Lock>> {
        let lock = self.try_lock("use.lock", File::try_lock_shared)?.filter(|_| self.is_sound());
        self.checked(lock.iter().try_for_each(|lock| lock.0.set_modified(SystemTime::now())))?;
        Ok(lock)
    }

    /// Shuts out everybody else. None if somebody is there.
    pub(super) fn try_seize(&self) -> Result<Option<(Lock, Lock)>> {
        let Some(using) = self.try_lock("use.lock", File::try_lock)? else { return Ok(None) };
        Ok(self.try_lock("fetch.lock", File::try_lock)?.map(|fetching| (using, fetching)))
    }

    /// Waits for other writers, then removes what one that was killed has left.
    pub(super) async fn lock_for_writing(&self) -> Result<Lock> {
        let lock = loop {
            match self.try_lock("fetch.lock", File::try_lock)? {
                Some(lock) => break lock,
                None => pause().await,
            }
        };
        for file in self.files() {
            let name = file.file_name().to_string_lossy();
            let is_temporary = name.starts_with("tmp_") || name.starts_with(".tmp-");
            if is_temporary || name.ends_with(".lock") || name.ends_with(".keep") {
                self.checked(fs::remove_file(file.path()))?;
            }
        }
        Ok(lock)
    }

    pub(super) fn is_sound(&self) -> bool {
        self.0.join("sound").exists()
    }

    pub(super) fn approve(&self) -> Result<()> {
        self.checked(fs::write(self.0.join("sound"), ""))
    }

    /// Makes the next user start afresh.
    pub(super) fn condemn(&self) -> Result<()> {
        self.checked(unless_missing(fs::remove_file(self.0.join("sound"))))
    }

    /// Blocks, and needs [`Self::try_seize`].
    pub(super) fn clear(&self) -> Result<()> {
        self.condemn()?;
        self.checked(unless_missing(fs::remove_dir_all(self.git_dir())))
    }

    pub(super) fn packs(&self) -> usize {
        self.files().filter(|file| file.path().extension().is_some_and(|it| it == "pack")).count()
    }

    pub(super) fn checked<T>(&self, result: io::Result<T>) -> Result<T> {
        result.map_err(|error| Cause::Disk(format!("{}: {error}", self.0.display())))
    }

    /// Lock files are never removed: two processes could then each lock their own.
    fn try_lock(
        &self,
        name: &str,
        lock: fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Option<Lock>> {
        let path = self.0.join(name);
        let file = self.checked(File::options().read(true).append(true).create(true).open(path))?;
        match lock(&file) {
            Ok(()) => Ok(Some(Lock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => self.checked(Err(error)),
        }
    }

    fn files(&self) -> impl Iterator<Item = walkdir::DirEntry> {
        WalkDir::new(self.git_dir()).into_iter().flatten().filter(|it| it.file_type().is_file())
    }

    fn size(&self) -> u64 {
        self.files().filter_map(|file| file.metadata().ok()).map(|it| it.len()).sum()
    }

    fn last_used(&self) -> io::Result<SystemTime> {
        Path::metadata(&self.0.join("use.lock"))?.modified()
    }
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Locks are polled, since a thread that waits for one could not be cancelled.
pub(super) async fn pause() {
    tokio::time::sleep(LOCK_POLL).await;
}

pub(super) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Cause::Cancelled)?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_ends_although_its_file_is_open_elsewhere() {
        let folder = tempfile::tempdir().unwrap();
        let entry = Entry(folder.path().to_owned());
        let (using, fetching) = entry.try_seize().unwrap().unwrap();
        let _inherited = [&using, &fetching].map(|lock| lock.0.try_clone().unwrap());
        assert!(entry.try_seize().unwrap().is_none());
        drop((using, fetching));
        assert!(entry.try_seize().unwrap().is_some());
    }
}
