//! Parquet as `read` and `sync` write it.

use std::io::Write;

use anyhow::Result;
use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

/// A row group is held in memory until it is written.
const ROW_GROUP_BYTES: usize = 32 << 20;

pub(crate) struct ParquetWriter<W: Write + Send>(pub(crate) ArrowWriter<W>);

impl<W: Write + Send> ParquetWriter<W> {
    pub(crate) fn new(sink: W, schema: SchemaRef) -> Result<Self> {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Self(ArrowWriter::try_new(sink, schema, Some(properties))?))
    }

    pub(crate) fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.0.write(batch)?;
        if self.0.memory_size() > ROW_GROUP_BYTES {
            self.0.flush()?;
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<W> {
        Ok(self.0.into_inner()?)
    }
}
