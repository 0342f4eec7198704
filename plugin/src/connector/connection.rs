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
use crate::github::Client;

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
        Read::resolve(spec, &self.client.secrets)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        export::Connection::cancel(self);
    }
}

impl export::Connection for Connection {
    fn check(&self) -> abi::Result<Check> {
        let (sender, receiver) = mpsc::channel();
        let done = move |result| drop(sender.send(result));
        self.runtime.spawn(self.new_work(), check::run(self.client.clone()), done);
        receiver
            .recv()
            .map_err(|_| self.client.secrets.report(check::CONTEXT, &Error::Cancelled))?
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

    fn plan(&self, spec: &ReadSpec, _max_partitions: u32) -> abi::Result<Vec<ReadSpec>> {
        // The pages of one list can only be read in turn.
        self.resolve(spec).map(|_| vec![spec.clone()])
    }

    fn open(&self, spec: &ReadSpec) -> abi::Result<Box<dyn export::Reader>> {
        Ok(Box::new(Reader::open(self, self.resolve(spec)?, spec)))
    }

    fn cancel(&self) {
        std::mem::take(&mut *self.work.lock()).cancel();
    }
}
