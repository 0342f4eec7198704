//! The client, and all else that callers hold.

mod check;
mod checkpoint;
mod inspect;
mod live;
mod mode;
mod options;
#[cfg(feature = "parsers")]
pub mod parsers;
mod reader;
mod resolve;
mod runtime;
mod selection;
mod target;

use std::fmt;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use arrow_schema::SchemaRef;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub use check::Check;
pub use checkpoint::Checkpoint;
pub use inspect::{Access, Inspector};
pub use live::{Finding, LiveCheck, Verdict};
pub use options::{ClientOptions, OptionSpec, ReadOptions};
pub use reader::{Reader, Rows, Update};
pub use target::{Entity, Target};

use crate::error::{Cause, Error, Result};
use crate::github::{Secrets, Session, Shared};
use crate::hooks::{Hooks, Level};
use crate::scan::{self, Partition, RepoSet};
use resolve::Read;
use runtime::Runtime;

/// A connection to one server. Its reads share the credential, the rate limits and one thread.
/// Dropping the last clone cancels them.
#[derive(Clone)]
pub struct Client(Arc<Inner>);

struct Inner {
    shared: Arc<Shared>,
    runtime: Runtime,
    /// The parent of all work under way. Cancelling replaces it.
    work: Mutex<CancellationToken>,
}

impl Client {
    /// Checks the options, and sends no request.
    pub fn new(options: &ClientOptions) -> Result<Self, Error> {
        Self::with_hooks(options, Arc::new(()))
    }

    /// The same, with callbacks.
    pub fn with_hooks(options: &ClientOptions, hooks: Arc<dyn Hooks>) -> Result<Self, Error> {
        let config = options.resolve()?;
        config.warning().inspect(|warning| hooks.log(Level::Warning, "", warning));
        let shared = Shared::new(config, hooks)
            .map_err(|cause| Secrets::default().report("setting up the connection", &cause))?;
        let runtime = Runtime::start().map_err(Error::internal)?;
        Ok(Self(Arc::new(Inner { shared: Arc::new(shared), runtime, work: Mutex::default() })))
    }

    /// Opens a read. The first request is sent when the first batch is asked for.
    pub fn read(&self, entity: &Entity, options: &ReadOptions) -> Result<Reader, Error> {
        Ok(Reader::open(self, Read::resolve(entity, options, &self.0.shared)?, options))
    }

    /// The schema of a read's batches. It finds all that is wrong with the read, without a request.
    pub fn schema(&self, entity: &Entity, options: &ReadOptions) -> Result<SchemaRef, Error> {
        Ok(Read::resolve(entity, options, &self.0.shared)?.plan.decoder.schema)
    }

    /// Lists a target's repositories once, for [several reads](ReadOptions::within). No wait starts
    /// that would pass `max_time`.
    pub fn repositories(
        &self,
        target: &Target,
        max_time: Option<Duration>,
    ) -> Result<RepoSet, Error> {
        let mut session = self.session(format!("listing {target}"), target);
        session.config.max_duration = max_time;
        self.block_on(session, |session| RepoSet::list(resolve::listing(), session).boxed())
    }

    /// Splits a read of a wildcard into at most `max` parts, which other processes can read. None
    /// for a read that stays whole.
    pub fn plan(
        &self,
        entity: &Entity,
        options: &ReadOptions,
        max: usize,
    ) -> Result<Option<Vec<Partition>>, Error> {
        let Read { plan, .. } = Read::resolve(entity, options, &self.0.shared)?;
        let session = self.session(format!("reading {entity}"), &entity.target);
        self.block_on(session, move |session| scan::partitions(plan, session, max).boxed())
    }

    /// Tries the credential, with no retry or wait.
    pub fn check(&self) -> Result<Check, Error> {
        self.block_on(check::session(self.0.shared.clone()), |session| check::run(session).boxed())
    }

    /// Cancels the calls under way and the open readers. Later ones work.
    pub fn cancel(&self) {
        std::mem::take(&mut *self.0.work.lock()).cancel();
    }

    /// GitHub's time, as its last answer told. Before any, this machine's.
    pub fn now(&self) -> chrono::DateTime<chrono::Utc> {
        self.0.shared.clock.now().into()
    }

    /// Makes text safe to show: without the credential and control characters, and not too long.
    pub fn redact(&self, text: &str) -> String {
        self.0.shared.secrets.scrub(text)
    }

    /// Whether it has no credential.
    pub fn is_anonymous(&self) -> bool {
        self.0.shared.config.credential.is_anonymous()
    }

    /// How many requests it may have in flight.
    pub fn concurrency(&self) -> usize {
        self.0.shared.config.concurrency
    }

    /// The host that people know the server by, with its port if that is unusual.
    pub fn server(&self) -> String {
        self.0.shared.config.api.server()
    }

    fn session(&self, context: String, target: &Target) -> Session {
        Session::new(
            self.0.shared.clone(),
            resolve::session_config(context, target, &self.0.shared),
        )
    }

    fn new_work(&self) -> CancellationToken {
        self.0.work.lock().child_token()
    }

    fn block_on<T: Send + 'static>(
        &self,
        session: impl Into<Arc<Session>>,
        work: impl for<'s> FnOnce(&'s Session) -> BoxFuture<'s, Result<T>> + Send + 'static,
    ) -> Result<T, Error> {
        let session = session.into();
        let (cancelled, (sender, receiver)) = (session.report(&Cause::Cancelled), mpsc::channel());
        let work = async move { work(&session).await.map_err(|cause| session.report(&cause)) };
        self.0.runtime.spawn(self.new_work(), None, work, move |end| drop(sender.send(end)));
        receiver.recv().map_err(|_| cancelled)?
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.work.get_mut().cancel();
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("server", &self.server()).finish_non_exhaustive()
    }
}
