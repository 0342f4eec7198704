//! A local folder of Parquet files. Every change is one rename, so a reader or a crash never meets
//! half a file.

mod data_file;
mod disk;
mod inventory;
mod table;

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

pub use disk::StagedFile;

use crate::error::{Context, usage};
use crate::{Destination, Error, Result, SyncConfig, Table, TableSpec, manifest};

const MANIFEST: &str = "pz-github.json";
const PRIVATE: &str = ".pz-github";
/// What a folder may hold and still count as empty.
const HARMLESS: [&str; 3] = [PRIVATE, "lost+found", ".DS_Store"];

/// A folder in which `<kind>/**/*.parquet` holds exactly one current row per key.
#[derive(Debug)]
pub struct Folder {
    paths: Paths,
    lock: Mutex<Option<File>>,
}

#[derive(Clone, Debug)]
struct Paths(PathBuf);

impl Paths {
    fn private(&self, name: &str) -> PathBuf {
        self.0.join(PRIVATE).join(name)
    }

    /// Outside every table, so that no query meets a file that is being written.
    fn staging(&self) -> PathBuf {
        self.private("tmp")
    }
}

impl Folder {
    /// It must be new, empty, or synced before. Nothing is touched yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { paths: Paths(path.into()), lock: Mutex::default() }
    }

    /// Clears away what a killed run left.
    fn recover(&self) -> Result<()> {
        // The keys that a `--full` has met are in the state now.
        for leftover in [self.paths.staging(), self.paths.private("seen")] {
            disk::if_present(fs::remove_dir_all(&leftover))
                .or_cannot("write", leftover.display())?;
        }
        fs::create_dir(self.paths.staging()).or_cannot("write to", self)?;
        let waiting = self.paths.private("reshaped");
        for name in disk::entries(&waiting)? {
            disk::finish_replacing(&self.paths.0.join(&name), &waiting.join(&name))
                .or_cannot("write to", self)?;
        }
        Ok(())
    }
}

impl Destination for Folder {
    fn config(&self) -> Result<Option<SyncConfig>> {
        let (root, path) = (&self.paths.0, self.paths.0.join(MANIFEST));
        if root.exists() && !root.is_dir() {
            return Err(usage!("{self} is not a folder; give --to a new or empty one"));
        }
        let Some(text) = disk::read_text(&path)? else {
            return require_empty(root).map(|()| None);
        };
        manifest::read(&text, path.display()).map(Some)
    }

    fn lock(&self) -> Result<()> {
        let mut held = self.lock.lock();
        if held.is_some() {
            return Ok(());
        }
        let path = self.paths.private("lock");
        let file = fs::create_dir_all(self.paths.0.join(PRIVATE)).and_then(|()| File::create(path));
        let file = file.or_cannot("write to", self)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                return Err(Error::Conflict(format!(
                    "another sync is running on {self}; wait for it to end"
                )));
            }
            locked => locked.or_cannot("lock", self)?,
        }
        *held = Some(file);
        self.recover()
    }

    fn save_config(&self, config: &SyncConfig) -> Result<()> {
        disk::put(&self.paths.0.join(MANIFEST), &manifest::write(config)?, &self.paths.staging())
    }

    fn tables(&self) -> Result<Vec<String>> {
        let files = disk::entries(&self.paths.private("state"))?;
        Ok(files.iter().filter_map(|name| name.strip_suffix(".json")).map(str::to_owned).collect())
    }

    fn table(&self, spec: &TableSpec) -> Result<Box<dyn Table>> {
        Ok(Box::new(table::FolderTable::open(&self.paths, spec, self.lock.lock().is_some())?))
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.paths.0.display().fmt(f)
    }
}

fn require_empty(root: &Path) -> Result<()> {
    match disk::entries(root)?.iter().all(|name| HARMLESS.contains(&name.as_str())) {
        true => Ok(()),
        false => Err(usage!(
            "{} holds files that pz-github did not write; give --to a new or empty folder",
            root.display()
        )),
    }
}
