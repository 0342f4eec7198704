//! A reader as arrow's stream exporter needs it. That exporter aborts the process on a panic and
//! on a NUL in an error, so neither may reach it.

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};

use super::handles::{OpenReader, infallible};
use crate::raw::without_nul;

pub(super) struct Stream {
    schema: SchemaRef,
    reader: Option<Arc<OpenReader>>,
}

impl Stream {
    pub(super) fn new(reader: Arc<OpenReader>) -> Self {
        Self { schema: reader.schema.clone(), reader: Some(reader) }
    }
}

impl Iterator for Stream {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.reader.as_ref()?.next_batch();
        next.map_err(|error| ArrowError::ExternalError(without_nul(&error.message).into()))
            .transpose()
    }
}

impl RecordBatchReader for Stream {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        infallible(|| self.reader.take());
    }
}
