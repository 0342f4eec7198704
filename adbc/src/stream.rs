//! A read, as the host's stream and as its statement sees it.

use std::sync::{Arc, OnceLock};

use adbc_core::error::Result;
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};
use pz_plugin_abi::{ReadSpec, client};

use crate::error::{for_stream, from_plugin};
use crate::fork::ProcessLocal;
use crate::interrupt::Watch;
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
        Box::new(Stream { read: self, watch: None })
    }

    pub(crate) fn reader(&self) -> Result<&client::Reader> {
        self.reader.get().map_err(from_plugin)
    }

    pub(crate) fn end(&self) -> Option<End> {
        self.end.get().copied()
    }
}

/// Unlike the reader's own iterator, it does not end after an error, so a host that asks again
/// cannot take a failed read for a complete one.
struct Stream {
    read: Arc<Read>,
    watch: Option<Watch>,
}

impl Stream {
    fn finish(&mut self, end: End) {
        self.read.end.get_or_init(|| end);
        self.watch = None;
    }
}

impl Iterator for Stream {
    type Item = std::result::Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.read.reader.get().and_then(|reader| {
            self.read.session.block_on(&mut self.watch, || reader.next_batch(), || reader.cancel())
        });
        match next {
            Ok(Some(_)) => {}
            Ok(None) => self.finish(End::Complete),
            Err(_) => self.finish(End::Stopped),
        }
        next.map_err(for_stream).transpose()
    }
}

impl RecordBatchReader for Stream {
    fn schema(&self) -> SchemaRef {
        self.read.schema.clone()
    }
}

impl Drop for Stream {
    /// The statement still holds the reader, which must not go on fetching.
    fn drop(&mut self) {
        _ = self.read.reader.get().map(client::Reader::cancel);
        self.finish(End::Stopped);
    }
}
