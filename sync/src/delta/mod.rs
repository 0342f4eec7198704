//! A Delta table for each kind, in a bucket or on disk. Each commit is one new entry in its log.

mod cleanup;
mod data_file;
mod log;
mod snapshot;
mod table;

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use pz_github_core::Kind;

use crate::bucket::Bucket;
use crate::destination::plain_name;
use crate::error::usage;
use crate::{Destination, Error, Result, SyncConfig, Table, TableSpec, Variables, manifest};

const MANIFEST: &str = "pz-github-delta.json";
const PROBE: &str = "_pz-github-probe";
/// What a place may hold and still count as empty.
const HARMLESS: [&str; 3] = [PROBE, "lost+found", ".DS_Store"];

/// Delta tables, which warehouses and query engines read in place.
///
/// Its calls block, and must not be made on the thread of an async runtime.
#[derive(Debug)]
pub struct Delta {
    bucket: Bucket,
    is_writer: AtomicBool,
}

impl Delta {
    /// Under `s3://BUCKET/PATH`, `az://CONTAINER/PATH` or `gs://BUCKET/PATH`, with the credential
    /// that the cloud's variables give, or else the machine's own. It does not connect yet.
    pub fn in_bucket(address: &str, variables: &Variables) -> Result<Self> {
        Bucket::at(address, variables).map(|bucket| Self { bucket, is_writer: false.into() })
    }

    /// In a folder that is new, empty, or synced so before. Nothing is touched yet.
    pub fn on_disk(folder: impl AsRef<Path>) -> Result<Self> {
        Bucket::on_disk(folder.as_ref()).map(|bucket| Self { bucket, is_writer: false.into() })
    }

    /// Whether a folder has been synced so.
    pub fn is_in(folder: impl AsRef<Path>) -> bool {
        folder.as_ref().join(MANIFEST).exists()
    }
}

impl Destination for Delta {
    fn is_shared(&self) -> bool {
        true
    }

    fn config(&self) -> Result<Option<SyncConfig>> {
        // Unlike a read, a listing tells a missing bucket from an empty one.
        let entries = self.bucket.entries()?;
        if let Some(bytes) = self.bucket.get(MANIFEST)? {
            let config =
                manifest::read(&String::from_utf8_lossy(&bytes), format!("{self}/{MANIFEST}"))?;
            return Ok(Some(manifest::for_sharing(&config)));
        }
        match entries.iter().all(|name| HARMLESS.contains(&name.as_str())) {
            true => Ok(None),
            false => Err(usage!(
                "{self} holds something else than Delta tables of pz-github; name a new or empty place"
            )),
        }
    }

    /// Takes no lock, and checks that the store would refuse the second of two commits.
    fn lock(&self) -> Result<()> {
        let create =
            || self.bucket.create(PROBE, "pz-github tests conditional writes with this.\n".into());
        if !self.is_writer.load(Ordering::Relaxed) && create()? && create()? {
            _ = self.bucket.delete([PROBE]);
            return Err(Error::Storage(format!(
                "{self} ignores conditional writes, so two syncs could damage a table; use a store \
                 that honours If-None-Match"
            )));
        }
        self.is_writer.store(true, Ordering::Relaxed);
        Ok(())
    }

    fn save_config(&self, config: &SyncConfig) -> Result<()> {
        let text = manifest::write(&manifest::for_sharing(config))?;
        if self.bucket.get(MANIFEST)?.is_some_and(|old| old == text) {
            return Ok(());
        }
        self.bucket.put(MANIFEST, text)
    }

    fn tables(&self) -> Result<Vec<String>> {
        let name = |folder: String| {
            let kind = Kind::all().map(Kind::table_name).find(|name| plain_name(name) == folder);
            kind.or((folder.starts_with('_') && folder != PROBE).then_some(folder))
        };
        Ok(self.bucket.entries()?.into_iter().filter_map(name).collect())
    }

    fn table(&self, spec: &TableSpec) -> Result<Box<dyn Table>> {
        let folder = self.bucket.folder(&plain_name(&spec.name));
        Ok(Box::new(table::DeltaTable::open(folder, spec, self.is_writer.load(Ordering::Relaxed))?))
    }
}

impl fmt::Display for Delta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bucket.fmt(f)
    }
}
