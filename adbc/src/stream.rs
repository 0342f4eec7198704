//! A read, as the host's stream and as its statement sees it.

use std::sync::{Arc, OnceLock};

use adbc_core::error::Result;
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};
use pz_plugin_abi::{self as abi, ReadSpec, client};

use crate::error::{for_stream, from_plugin};
use crate::fork::ProcessLocal;
use crate::session::Session;

pub(crate) type Batches = Box<dyn RecordBatchReader + Send>;

pub(crate) fn one_batch(batch: RecordBatch) -> Batches {
    let schema = batch.schema();
    Box::new(RecordBatchIterator::new([Ok(batch)], schema))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// The host has taken every batch, and seen the end.
    Complete,
    /// It failed, or the host released the stream early.
    Stopped,
}

#[derive(Debug)]
pub(crate) struct Read {
    session: Arc<Session>,
    reader: ProcessLocal<client::Reader>,
    schema: SchemaRef,
    end: OnceLock<End>,
}

impl Read {
    pub(crate) fn open(session: &Arc<Session>, spec: &ReadSpec) -> Result<Arc<Self>> {
        let reader = session.call(|connection| connection.open(spec))?;
        let (schema, reader) = (reader.schema(), ProcessLocal::new(reader));
        Ok(Arc::new(Self { session: session.clone(), reader, schema, end: OnceLock::new() }))
    }

    pub(crate) fn into_stream(self: Arc<Self>) -> Batches {
        Box::new(Stream(self))
    }

    pub(crate) fn reader(&self) -> Result<&client::Reader> {
        self.reader.get().map_err(from_plugin)
    }

    pub(crate) fn end(&self) -> Option<End> {
        self.end.get().copied()
    }

    fn next_batch(&self) -> abi::Result<Option<RecordBatch>> {
        let reader = self.reader.get()?;
        self.session.block_on(|| reader.next_batch(), || reader.cancel())
    }
}

/// Unlike the reader's own iterator, it does not end after an error, so a host that asks again
/// cannot take a failed read for a complete one.
struct Stream(Arc<Read>);

impl Iterator for Stream {
    type Item = std::result::Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.0.next_batch().map_err(for_stream).transpose();
        match next {
            Some(Ok(_)) => {}
            Some(Err(_)) => _ = self.0.end.set(End::Stopped),
            None => _ = self.0.end.set(End::Complete),
        }
        next
    }
}

impl RecordBatchReader for Stream {
    fn schema(&self) -> SchemaRef {
        self.0.schema.clone()
    }
}

impl Drop for Stream {
    /// The statement still holds the reader, which must not go on fetching.
    fn drop(&mut self) {
        _ = self.0.reader.get().map(client::Reader::cancel);
        _ = self.0.end.set(End::Stopped);
    }
}
