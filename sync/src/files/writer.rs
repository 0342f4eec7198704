//! Parquet as `read` and `sync` write it.

use std::io::Write;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;

/// A row group is held in memory until it is written.
const ROW_GROUP_BYTES: usize = 32 << 20;
/// A column that fills this has values that seldom repeat, and hashing more of them gains nothing.
const DICTIONARY_BYTES: usize = 32 << 10;

/// Writes Parquet with Snappy, in bounded memory.
#[derive(Debug)]
pub struct ParquetWriter<W: Write + Send>(ArrowWriter<W>);

impl<W: Write + Send> ParquetWriter<W> {
    /// A file with these columns.
    pub fn new(sink: W, schema: SchemaRef) -> Result<Self> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_page_size_limit(DICTIONARY_BYTES)
            .build();
        Ok(Self(ArrowWriter::try_new(sink, schema, Some(properties))?))
    }

    /// Adds rows.
    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.0.write(batch)?;
        if self.0.memory_size() > ROW_GROUP_BYTES {
            self.0.flush()?;
        }
        Ok(())
    }

    /// What has been written so far.
    pub fn sink(&mut self) -> &mut W {
        self.0.inner_mut()
    }

    /// Ends the file.
    pub fn finish(self) -> Result<W> {
        self.0.into_inner()
    }
}
