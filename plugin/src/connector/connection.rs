//! A configured connection.

use std::sync::{Arc, mpsc};

use arrow_schema::SchemaRef;
use parking_lot::Mutex;
use pz_plugin_abi::{self as abi, Check, ReadShape, ReadSpec, export};
use tokio_util::sync::CancellationToken;

use super::check;
use super::read::Read;
use super::reader::Reader;
use super::runtime::{Runtime, internal};
use crate::error::Error;
use crate::github::{Client, Session};
use crate::scan;

pub(super) struct Connection {
    pub(super) client: Arc<Client>,
    pub(super) runtime: Runtime,
    /// The parent of all work under way. Cancelling replaces it.
    work: Mutex<CancellationToken>,
}

impl Connection {
    pub(super) fn new(client: Client) -> abi::Result<Self> {
        let runtime = Runtime::start().map_err(internal)?;
        Ok(Self { client: Arc::new(client), runtime, work: Mutex::default() })
    }

    pub(super) fn new_work(&self) -> CancellationToken {
        self.work.lock().child_token()
    }

    fn resolve(&self, spec: &ReadSpec) -> abi::Result<Read> {
        Read::resolve(spec, &self.client)
    }

    fn block_on<T: Send + 'static>(
        &self,
        context: &str,
        work: impl Future<Output = abi::Result<T>> + Send + 'static,
    ) -> abi::Result<T> {
        let (sender, receiver) = mpsc::channel();
        self.runtime.spawn(self.new_work(), work, move |result| drop(sender.send(result)));
        receiver.recv().map_err(|_| self.client.secrets.report(context, &Error::Cancelled))?
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        export::Connection::cancel(self);
    }
}

impl export::Connection for Connection {
    fn check(&self) -> abi::Result<Check> {
        self.block_on(check::CONTEXT, check::run(self.client.clone()))
    }

    fn read_shape(&self, spec: &ReadSpec) -> abi::Result<ReadShape> {
        let (read, mut shape) = (self.resolve(spec)?, ReadShape::default());
        shape.kind = read.entity.kind.name.to_owned();
        shape.feed = read.job.is_feed();
        Ok(shape)
    }

    fn schema(&self, spec: &ReadSpec) -> abi::Result<SchemaRef> {
        Ok(self.resolve(spec)?.job.decoder.schema)
    }

    fn plan(&self, spec: &ReadSpec, max_partitions: u32) -> abi::Result<Vec<ReadSpec>> {
        let read = self.resolve(spec)?;
        let session = Session::new(self.client.clone(), read.terms(&self.client));
        let partitions = self.block_on(&session.terms.context.clone(), async move {
            let planned = scan::plan(&read.job, &session, max_partitions as usize).await;
            planned.map_err(|error| session.report(&error))
        })?;
        let with = |partition| {
            let mut part = spec.clone();
            part.partition = Some(serde_json::json!(partition));
            part
        };
        Ok(partitions.map_or_else(|| vec![spec.clone()], |all| all.into_iter().map(with).collect()))
    }

    fn open(&self, spec: &ReadSpec) -> abi::Result<Box<dyn export::Reader>> {
        Ok(Box::new(Reader::open(self, self.resolve(spec)?, spec)))
    }

    fn cancel(&self) {
        std::mem::take(&mut *self.work.lock()).cancel();
    }
}
