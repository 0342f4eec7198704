//! A synced folder, as `docs/sync-folder.md` describes it. Every change is one rename, so a reader
//! or a crash never meets half a file.

mod data_file;
mod keys;
mod layout;
mod merge;
mod seen;
mod shelf;
mod state;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

pub(crate) use keys::{Key, key_of, keys};
pub(crate) use layout::{OWNER, Place};
pub(crate) use seen::Seen;
pub(crate) use shelf::Shelf;
pub(crate) use state::{Feed, State};

use crate::disk::{self, Disk};
use crate::exit::usage;
use crate::settings::Settings;

/// Raise it for any change that an older build would misread, and keep reading the older ones.
const FORMAT: u32 = 1;
const MANIFEST: &str = "pz-github.json";
const PRIVATE: &str = ".pz-github";
/// What a folder may hold and still count as empty.
const HARMLESS: [&str; 3] = [PRIVATE, "lost+found", ".DS_Store"];

/// The last sync's arguments.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub(crate) targets: Vec<String>,
    /// Empty for the default kinds.
    pub(crate) kinds: Vec<String>,
    pub(crate) options: Settings,
}

#[derive(Serialize, Deserialize)]
struct Manifest<T> {
    format: u32,
    #[serde(flatten)]
    recipe: T,
}

/// Holds the folder's lock.
#[derive(Debug)]
pub(crate) struct Folder {
    root: PathBuf,
    disk: Disk,
    _lock: File,
}

impl Folder {
    /// The folder and its recipe, if it was synced before. Nothing is created.
    pub(crate) fn find(root: &Path) -> Result<Option<(Self, Recipe)>> {
        if read_recipe(root)?.is_none() {
            refuse_if_foreign(root)?;
            return Ok(None);
        }
        // Only what is read under the lock is sure to be current.
        let folder = Self::lock(root)?;
        Ok(read_recipe(root)?.map(|recipe| (folder, recipe)))
    }

    pub(crate) fn create(root: &Path) -> Result<Self> {
        let folder = Self::lock(root)?;
        if read_recipe(root)?.is_some() {
            bail!("another sync has just created {}; run this one again", root.display());
        }
        Ok(folder)
    }

    fn lock(root: &Path) -> Result<Self> {
        let (private, shown) = (root.join(PRIVATE), root.display());
        let lock = fs::create_dir_all(&private).and_then(|()| File::create(private.join("lock")));
        let lock = lock.with_context(|| format!("cannot write to {shown}"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another sync is running on {shown}; wait for it to end")
            }
            locked => locked.with_context(|| format!("cannot lock {shown}"))?,
        }
        Ok(Self { root: root.to_owned(), disk: Disk::new(private.join("tmp"))?, _lock: lock })
    }

    pub(crate) fn remember(&self, recipe: &Recipe) -> Result<()> {
        self.disk.put_json(&self.root.join(MANIFEST), &Manifest { format: FORMAT, recipe })
    }

    fn private(&self, name: &str) -> PathBuf {
        self.root.join(PRIVATE).join(name)
    }
}

fn read_recipe(root: &Path) -> Result<Option<Recipe>> {
    let (path, fix) = (root.join(MANIFEST), "restore it, or sync to a new folder");
    if !root.is_dir() {
        return Ok(None);
    }
    match disk::read_json::<Manifest<serde_json::Value>>(&path, fix)? {
        Some(Manifest { format, .. }) if format != FORMAT => {
            bail!(
                "{} has format {format}, and this version knows {FORMAT}; upgrade pz-github",
                root.display()
            )
        }
        _ => Ok(disk::read_json::<Manifest<Recipe>>(&path, fix)?.map(|it| it.recipe)),
    }
}

fn refuse_if_foreign(root: &Path) -> Result<()> {
    let shown = root.display();
    if !root.exists() {
        return Ok(());
    }
    if !root.is_dir() {
        return Err(usage!("{shown} is not a folder; give --to a new or empty one"));
    }
    for entry in fs::read_dir(root).with_context(|| format!("cannot read {shown}"))? {
        let name = entry?.file_name();
        if !HARMLESS.iter().any(|harmless| name == *harmless) {
            return Err(usage!(
                "{shown} holds files that pz-github did not write; give --to a new or empty folder"
            ));
        }
    }
    Ok(())
}
