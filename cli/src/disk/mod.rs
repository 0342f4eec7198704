//! Changes to files that are whole and durable, or do not happen.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::{NamedTempFile, TempDir};

#[derive(Debug)]
pub(crate) struct Disk {
    /// Outside every kind's folder, so that no query meets a draft.
    drafts: PathBuf,
}

impl Disk {
    /// Clears away what a killed run left.
    pub(crate) fn new(drafts: PathBuf) -> Result<Self> {
        remove_all(&drafts)?;
        fs::create_dir(&drafts).with_context(|| cannot_write(&drafts))?;
        Ok(Self { drafts })
    }

    pub(crate) fn draft(&self) -> io::Result<NamedTempFile> {
        temporary_in(&self.drafts)
    }

    pub(crate) fn draft_folder(&self) -> io::Result<TempDir> {
        tempfile::tempdir_in(&self.drafts)
    }

    pub(crate) fn put_json(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        let text = serde_json::to_string_pretty(value)? + "\n";
        if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        let put = self.draft().and_then(|mut draft| {
            draft.write_all(text.as_bytes())?;
            publish(draft, path)
        });
        put.with_context(|| cannot_write(path))
    }
}

/// With the permissions of an ordinary new file, which it is to become.
pub(crate) fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    // tempfile's own would be private on Unix, and marked as temporary on Windows.
    let create = |path: &Path| fs::File::create_new(path);
    tempfile::Builder::new().prefix(".pz-github-").make_in(folder, create)
}

pub(crate) fn publish(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    create_parents(path)?;
    // Unlike `persist`, this can replace a file that a query has open on Windows.
    let mut draft = draft.into_temp_path();
    rename(&draft, path)?;
    draft.disable_cleanup(true);
    Ok(())
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    system::rename(from, to)?;
    sync_parent(to)
}

pub(crate) fn create_parents(path: &Path) -> io::Result<()> {
    let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) else { return Ok(()) };
    create_parents(folder)?;
    fs::create_dir(folder)?;
    sync_parent(folder)
}

/// Without this, a power cut could keep a token and lose the rename that came before it.
pub(crate) fn sync_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), system::sync_folder)
}

/// Puts the folder `new` in the place of `old`, in one step if the file system can. If not, `new`
/// first goes to `waiting`, from where [`finish_replacing`] takes it, also after a crash.
pub(crate) fn replace_folder(old: &Path, new: &Path, waiting: &Path) -> io::Result<()> {
    if system::exchange(new, old)? { sync_parent(old) } else { replace_in_steps(old, new, waiting) }
}

fn replace_in_steps(old: &Path, new: &Path, waiting: &Path) -> io::Result<()> {
    create_parents(waiting)?;
    rename(new, waiting)?;
    rename(old, new)?;
    finish_replacing(old, waiting)
}

/// If `old` is still there, the replacement had not begun, and it may have changed since.
pub(crate) fn finish_replacing(old: &Path, waiting: &Path) -> io::Result<()> {
    match (waiting.try_exists()?, old.try_exists()?) {
        (true, false) => rename(waiting, old),
        (true, true) => fs::remove_dir_all(waiting),
        (false, _) => Ok(()),
    }
}

pub(crate) fn remove_all(folder: &Path) -> Result<()> {
    if_present(fs::remove_dir_all(folder)).map(drop).with_context(|| cannot_write(folder))
}

pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, fix: &str) -> Result<Option<T>> {
    let shown = path.display();
    let bytes = if_present(fs::read(path)).with_context(|| format!("cannot read {shown}"))?;
    let value = bytes.map(|bytes| serde_json::from_slice(&bytes)).transpose();
    value.map_err(|error| anyhow!("{shown} is damaged ({error}); {fix}"))
}

pub(crate) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_that_stops_at_any_step_leaves_one_whole_folder() {
        for (steps, survivor) in ["old", "old", "new", "new"].into_iter().enumerate() {
            let root = TempDir::new().unwrap();
            let [old, new, waiting] = ["old", "new", "waiting"].map(|it| root.path().join(it));
            for file in [old.join("old"), new.join("new")] {
                create_parents(&file).and_then(|()| fs::write(file, "")).unwrap();
            }
            if steps == 3 {
                replace_in_steps(&old, &new, &waiting).unwrap();
            } else {
                let renames = [(&new, &waiting), (&old, &new)].into_iter().take(steps);
                renames.for_each(|(from, to)| fs::rename(from, to).unwrap());
                finish_replacing(&old, &waiting).unwrap();
            }
            let files = fs::read_dir(&old).unwrap().map(|file| file.unwrap().file_name());
            assert_eq!(Vec::from_iter(files), [survivor]);
            assert!(!waiting.exists());
        }
    }
}
