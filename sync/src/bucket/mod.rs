//! Objects under a prefix of S3, Azure or GCS, or files under a folder, through blocking calls.

mod clouds;
mod errors;
mod http;
mod upload;

use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use chrono::{DateTime, Utc};
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{Error::NotFound, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode};
use tokio::runtime::{self, Runtime};

pub use upload::Upload;

use crate::error::{Context, usage};
use crate::{Result, Variables};

#[derive(Debug)]
pub(crate) struct Bucket {
    store: Arc<dyn ObjectStore>,
    prefix: Path,
    shown: String,
    runtime: Arc<Runtime>,
}

#[derive(Clone, Debug)]
pub(crate) struct Object {
    /// Without the prefix.
    pub(crate) name: String,
    pub(crate) size: u64,
    /// By the store's clock.
    pub(crate) written_at: DateTime<Utc>,
}

impl Bucket {
    pub(crate) fn at(address: &str, variables: &Variables) -> Result<Self> {
        let malformed = || {
            usage!(
                "a bucket's address is s3://BUCKET/PATH, az://CONTAINER/PATH or gs://BUCKET/PATH, \
                 and its credential comes from the environment"
            )
        };
        let (scheme, rest) = address.split_once("://").ok_or_else(malformed)?;
        let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        if name.is_empty() || !is_name || prefix.contains(['?', '@']) {
            return Err(malformed());
        }
        let prefix = Path::parse(prefix).map_err(|_| malformed())?;
        let store = clouds::open(scheme, name, variables).ok_or_else(malformed)??;
        Self::new(store, prefix, address.trim_end_matches('/').to_owned())
    }

    /// The folder need not exist.
    pub(crate) fn on_disk(folder: &std::path::Path) -> Result<Self> {
        if folder.exists() && !folder.is_dir() {
            return Err(usage!("{} is not a folder; name a new or empty one", folder.display()));
        }
        // The library takes no `..`, and can resolve only what exists.
        let absolute = std::path::absolute(folder).or_cannot("use", folder.display())?;
        let resolved = absolute.ancestors().find_map(|part| {
            Some(part.canonicalize().ok()?.join(absolute.strip_prefix(part).ok()?))
        });
        let prefix = Path::from_absolute_path(resolved.unwrap_or(absolute));
        let store = Arc::new(LocalFileSystem::new().with_fsync(true));
        Self::new(store, prefix.or_cannot("use", folder.display())?, folder.display().to_string())
    }

    fn new(store: Arc<dyn ObjectStore>, prefix: Path, shown: String) -> Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self { store, prefix, runtime: runtime.or_cannot("use", &shown)?.into(), shown })
    }

    pub(crate) fn folder(&self, name: &str) -> Self {
        let (store, runtime) = (self.store.clone(), self.runtime.clone());
        Self { store, prefix: self.path(name), shown: format!("{self}/{name}"), runtime }
    }

    pub(crate) fn get(&self, name: &str) -> Result<Option<Bytes>> {
        let get = async { self.store.get(&self.path(name)).await?.bytes().await };
        self.run("read", name, async { if_present(get.await) })
    }

    pub(crate) fn size(&self, name: &str) -> Result<Option<u64>> {
        let head = async { if_present(self.store.head(&self.path(name)).await) };
        Ok(self.run("read", name, head)?.map(|it| it.size))
    }

    pub(crate) fn put(&self, name: &str, content: impl Into<Bytes>) -> Result<()> {
        self.run("write", name, self.store.put(&self.path(name), content.into().into())).map(drop)
    }

    /// False if there is such an object. That may be this call's own, from a try whose answer was lost.
    pub(crate) fn create(&self, name: &str, content: Bytes) -> Result<bool> {
        self.run("write", name, async {
            match self
                .store
                .put_opts(&self.path(name), content.into(), PutMode::Create.into())
                .await
            {
                Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
                result => result.map(|_| true),
            }
        })
    }

    pub(crate) fn rename(&self, from: &str, to: &str) -> Result<()> {
        let rename =
            async { if_present(self.store.rename(&self.path(from), &self.path(to)).await) };
        self.run("move", from, rename).map(drop)
    }

    pub(crate) fn delete<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Result<()> {
        let paths = Vec::from_iter(names.into_iter().map(|name| Ok(self.path(name))));
        let deleted = self.store.delete_stream(stream::iter(paths).boxed()).map(if_present);
        self.run("delete in", "", deleted.try_collect::<Vec<_>>()).map(drop)
    }

    /// At every depth.
    pub(crate) fn list(&self) -> Result<Vec<Object>> {
        let all: Vec<_> =
            self.run("list", "", self.store.list(Some(&self.prefix)).try_collect())?;
        let object = |it: ObjectMeta| Object {
            name: self.name(&it.location),
            size: it.size,
            written_at: it.last_modified,
        };
        Ok(all.into_iter().map(object).collect())
    }

    /// The folders and the objects right under it. An empty object is some store's mark for a folder.
    pub(crate) fn entries(&self) -> Result<Vec<String>> {
        let listed = self.run("list", "", self.store.list_with_delimiter(Some(&self.prefix)))?;
        let objects = listed.objects.iter().filter(|it| it.size > 0).map(|it| &it.location);
        Ok(listed.common_prefixes.iter().chain(objects).map(|path| self.name(path)).collect())
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.parts().chain(name.split('/').map(Into::into)).collect()
    }

    fn name(&self, path: &Path) -> String {
        let name = path.as_ref().strip_prefix(self.prefix.as_ref()).unwrap_or_default();
        name.trim_start_matches('/').to_owned()
    }

    fn run<T>(
        &self,
        verb: &str,
        name: &str,
        call: impl Future<Output = object_store::Result<T>>,
    ) -> Result<T> {
        let result = self.runtime.block_on(call).map_err(|error| errors::explain(&error));
        result
            .or_cannot(verb, format_args!("{self}{}{name}", if name.is_empty() { "" } else { "/" }))
    }
}

impl fmt::Display for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

fn if_present<T>(result: object_store::Result<T>) -> object_store::Result<Option<T>> {
    match result {
        Err(NotFound { .. }) => Ok(None),
        result => result.map(Some),
    }
}
