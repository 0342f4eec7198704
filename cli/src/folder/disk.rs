//! Changes to files that are whole and durable, or do not happen.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::{NamedTempFile, TempDir};

use crate::output::temporary_in;

#[derive(Debug)]
pub(super) struct Disk {
    /// Outside every kind's folder, so that no query meets a draft.
    drafts: PathBuf,
}

impl Disk {
    /// Clears away what a killed run left.
    pub(super) fn new(drafts: PathBuf) -> Result<Self> {
        remove_all(&drafts)?;
        fs::create_dir(&drafts).with_context(|| cannot_write(&drafts))?;
        Ok(Self { drafts })
    }

    pub(super) fn draft(&self) -> io::Result<NamedTempFile> {
        temporary_in(&self.drafts)
    }

    pub(super) fn draft_folder(&self) -> io::Result<TempDir> {
        tempfile::tempdir_in(&self.drafts)
    }

    pub(super) fn put_json(&self, path: &Path, value: &impl Serialize) -> Result<()> {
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

pub(super) fn publish(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    create_parents(path)?;
    draft.persist(path)?;
    sync_parent(path)
}

pub(super) fn create_parents(path: &Path) -> io::Result<()> {
    let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) else { return Ok(()) };
    create_parents(folder)?;
    fs::create_dir(folder)?;
    sync_parent(folder)
}

/// Without this, a power cut could keep a token and lose the rename that came before it.
pub(super) fn sync_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}

/// Swaps two folders in one step.
pub(super) fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?;
    sync_parent(b)
}

pub(super) fn remove_all(folder: &Path) -> Result<()> {
    if_present(fs::remove_dir_all(folder)).map(drop).with_context(|| cannot_write(folder))
}

pub(super) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path, fix: &str) -> Result<Option<T>> {
    let shown = path.display();
    let bytes = if_present(fs::read(path)).with_context(|| format!("cannot read {shown}"))?;
    let value = bytes.map(|bytes| serde_json::from_slice(&bytes)).transpose();
    value.map_err(|error| anyhow!("{shown} is damaged ({error}); {fix}"))
}

pub(super) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
