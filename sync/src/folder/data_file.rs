//! Reading and writing one Parquet file, with errors that name it.

use std::fs::File;
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::disk::StagedFile;
use crate::error::{Context, Error, Result};
use crate::files::ParquetWriter;
use crate::keys::conform;

const BATCH_ROWS: usize = 512;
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
    guarded(path, || ParquetRecordBatchReaderBuilder::try_new(file))
}

/// A file's rows in the columns of `schema`.
pub(super) fn read(
    path: &Path,
    schema: SchemaRef,
) -> Result<impl Iterator<Item = Result<RecordBatch>> + use<>> {
    let (file, path) = (open(path)?, path.to_owned());
    let wanted = ProjectionMask::columns(
        file.parquet_schema(),
        schema.fields().iter().map(|it| it.name().as_str()),
    );
    let mut batches =
        guarded(&path, || file.with_projection(wanted).with_batch_size(BATCH_ROWS).build())?;
    let next = move || guarded(&path, || batches.next().transpose()).transpose();
    Ok(std::iter::from_fn(next).map(move |batch| conform(&batch?, &schema)))
}

/// Tells bad bytes, on which the decoder can also panic, from a failure of the system such as a
/// limit on open files.
fn guarded<T, E: std::fmt::Display>(path: &Path, read: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let damaged = |why: &str| Error::Damaged(format!("{} is damaged ({why})", path.display()));
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
    match result.map_err(|_| damaged("it cannot be decoded"))? {
        // Arrow's reader keeps only the text of the error behind its own.
        Err(error) if !error.to_string().contains("(os error ") => Err(damaged(&error.to_string())),
        result => result.or_cannot("read", path.display()),
    }
}
