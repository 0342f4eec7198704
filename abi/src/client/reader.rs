//! A reader handle with `Drop`.

use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, from_ffi_and_data_type};
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader, StructArray};
use arrow_schema::{ArrowError, DataType, SchemaRef};

use super::Connection;
use crate::table::PzReader;
use crate::{ReadState, Result, Stats};

/// One read, and an iterator over its batches that ends after the first error. Clones share the
/// read, so that another thread can cancel it.
#[derive(Clone, Debug)]
pub struct Reader {
    handle: Arc<Handle>,
    schema: SchemaRef,
    failed: bool,
}

#[derive(Debug)]
struct Handle {
    connection: Connection,
    pointer: *mut PzReader,
}

// SAFETY: a reader is usable from any thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: this is the pointer's last use.
        unsafe { (self.connection.plugin().table.reader_close)(self.pointer) }
    }
}

impl Reader {
    /// # Safety
    /// `pointer` is an open reader of `connection` that nothing else owns.
    pub(super) unsafe fn new(connection: Connection, pointer: *mut PzReader) -> Result<Self> {
        let plugin = connection.plugin();
        let handle = Arc::new(Handle { connection, pointer });
        // SAFETY: the handle is open, and the output is valid.
        let schema = plugin
            .call_for_schema(|output| unsafe { (plugin.table.reader_schema)(pointer, output) })?;
        Ok(Self { handle, schema, failed: false })
    }

    /// The schema of its batches.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// Blocks for the next batch; `None` is the end. After an error, it gives that error again.
    pub fn next_batch(&self) -> Result<Option<RecordBatch>> {
        let plugin = self.handle.connection.plugin();
        // SAFETY: the handle is open, and the output is valid.
        let array = plugin.call(FFI_ArrowArray::empty(), |output| unsafe {
            (plugin.table.next_batch)(self.handle.pointer, output.cast())
        })?;
        if array.is_released() {
            return Ok(None);
        }
        let data_type = DataType::Struct(self.schema.fields().clone());
        // SAFETY: a batch is a struct array of the reader's schema.
        let data = unsafe { from_ffi_and_data_type(array, data_type) }?;
        Ok(Some(StructArray::from(data).into()))
    }

    /// Where a feed stands after the batches taken so far.
    pub fn state(&self) -> Result<ReadState> {
        let (plugin, pointer) = (self.handle.connection.plugin(), self.handle.pointer);
        // SAFETY: the handle is open, and the output is valid.
        plugin.call_for_json(|output| unsafe { (plugin.table.reader_state)(pointer, output) })
    }

    /// What the read has cost so far.
    pub fn stats(&self) -> Result<Stats> {
        let (plugin, pointer) = (self.handle.connection.plugin(), self.handle.pointer);
        // SAFETY: the handle is open, and the output is valid.
        plugin.call_for_json(|output| unsafe { (plugin.table.reader_stats)(pointer, output) })
    }

    /// Makes a blocked or later [`next_batch`](Self::next_batch) fail as cancelled.
    pub fn cancel(&self) {
        // SAFETY: the handle is open.
        unsafe { (self.handle.connection.plugin().table.reader_cancel)(self.handle.pointer) }
    }

    /// The remaining batches, for arrow's writers and consumers. They end after an error.
    pub fn into_arrow(self) -> impl RecordBatchReader + Send {
        let schema = self.schema();
        let batches = self.map(|batch| batch.map_err(|e| ArrowError::ExternalError(e.into())));
        RecordBatchIterator::new(batches, schema)
    }
}

impl Iterator for Reader {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        self.next_batch().inspect_err(|_| self.failed = true).transpose()
    }
}
