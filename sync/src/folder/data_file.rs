//! Reading and writing one Parquet file, with errors that name it.

use std::fs::File;
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::disk::StagedFile;
use crate::error::{Context, Result};
use crate::files::{self, ParquetWriter};

/// Rows up to this size wait in memory, since most merges end with nothing to write.
const MAX_WAITING_BYTES: usize = 8 << 20;

/// A file's next content.
pub(super) struct Writer<'a> {
    path: &'a Path,
    staging: &'a Path,
    schema: SchemaRef,
    waiting: Vec<RecordBatch>,
    bytes: usize,
    file: Option<ParquetWriter<StagedFile>>,
    pub(super) rows: u64,
}

impl<'a> Writer<'a> {
    pub(super) fn new(path: &'a Path, staging: &'a Path, schema: SchemaRef) -> Self {
        Self { path, staging, schema, waiting: Vec::new(), bytes: 0, file: None, rows: 0 }
    }

    pub(super) fn write(&mut self, batch: RecordBatch) -> Result<()> {
        self.rows += batch.num_rows() as u64;
        self.bytes += batch.get_array_memory_size();
        self.waiting.push(batch);
        if self.bytes > MAX_WAITING_BYTES {
            self.file = Some(self.flush()?);
        }
        Ok(())
    }

    pub(super) fn publish(mut self) -> Result<()> {
        let staged = self.flush()?.finish().or_cannot("write", self.path.display())?;
        staged.publish(self.path).or_cannot("write", self.path.display())
    }

    fn flush(&mut self) -> Result<ParquetWriter<StagedFile>> {
        let create = || ParquetWriter::new(StagedFile::new_in(self.staging)?, self.schema.clone());
        let mut file =
            self.file.take().map_or_else(create, Ok).or_cannot("write", self.path.display())?;
        self.waiting
            .drain(..)
            .try_for_each(|it| file.write(&it))
            .or_cannot("write", self.path.display())?;
        Ok(file)
    }
}

/// Reads only the footer.
pub(super) fn open(path: &Path) -> Result<ParquetRecordBatchReaderBuilder<File>> {
    let file = File::open(path).or_cannot("read", path.display())?;
    files::open(file, path.display())
}

/// A file's rows in the columns of `schema`.
pub(super) fn read(
    path: &Path,
    schema: SchemaRef,
) -> Result<impl Iterator<Item = Result<RecordBatch>> + use<>> {
    let file = File::open(path).or_cannot("read", path.display())?;
    files::read(file, path.display().to_string(), schema)
}
