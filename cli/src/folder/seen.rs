//! The keys that a `--full` has met. They are on disk, so that it can span runs, and need memory
//! for only one file's keys at a time.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Key, Place};
use crate::disk::{self, cannot_write, if_present};

const EXTENSION: &str = "keys";

#[derive(Debug)]
pub(crate) struct Seen(pub(super) PathBuf);

impl Seen {
    pub(crate) fn add(&self, place: &Place, keys: &[Key]) -> Result<()> {
        let path = self.0.join(place.path(EXTENSION));
        // The line break comes first, to end a line that a crash left unfinished.
        let line = format!("\n{}", serde_json::to_string(keys)?);
        let append = || {
            disk::create_parents(&path)?;
            let mut file = File::options().create(true).append(true).open(&path)?;
            file.write_all(line.as_bytes())?;
            file.sync_all()?;
            disk::sync_parent(&path)
        };
        append().with_context(|| cannot_write(&path))
    }

    /// An unfinished line is left out: the token had not passed its rows, so they came again.
    pub(crate) fn keys(&self, place: &Place) -> Result<HashSet<Key>> {
        let bytes = if_present(fs::read(self.0.join(place.path(EXTENSION))))?.unwrap_or_default();
        let lines = bytes.split(|byte| *byte == b'\n');
        Ok(lines
            .filter_map(|line| serde_json::from_slice::<Vec<Key>>(line).ok())
            .flatten()
            .collect())
    }

    /// Notes that the repository was read, even if it had no row.
    pub(crate) fn add_repository(&self, id: u64) -> Result<()> {
        fs::create_dir_all(self.0.join(id.to_string())).with_context(|| cannot_write(&self.0))
    }

    pub(crate) fn has_repository(&self, id: u64) -> bool {
        self.0.join(id.to_string()).is_dir() && !self.partial_mark(id).exists()
    }

    /// Notes that some of the repository's rows were withheld, so that none may be dropped.
    pub(crate) fn add_partial(&self, id: u64) -> Result<()> {
        let path = self.partial_mark(id);
        if path.exists() {
            return Ok(());
        }
        let create = disk::create_parents(&path).and_then(|()| File::create(&path));
        create.and_then(|_| disk::sync_parent(&path)).with_context(|| cannot_write(&path))
    }

    fn partial_mark(&self, id: u64) -> PathBuf {
        self.0.join(format!("{id}.partial"))
    }

    pub(crate) fn clear(&self) -> Result<()> {
        disk::remove_all(&self.0)
    }
}
