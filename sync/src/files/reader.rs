//! Reading Parquet that may be damaged.

use std::fmt::Display;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::reader::ChunkReader;

use crate::error::{Context, Error, Result};
use crate::keys::conform;

const BATCH_ROWS: usize = 512;

/// Reads only the footer. `place` is for errors.
pub(crate) fn open<F: ChunkReader + 'static>(
    file: F,
    place: impl Display,
) -> Result<ParquetRecordBatchReaderBuilder<F>> {
    guarded(place, || ParquetRecordBatchReaderBuilder::try_new(file))
}

/// A file's rows in the columns of `schema`.
pub(crate) fn read(
    file: impl ChunkReader + 'static,
    place: String,
    schema: SchemaRef,
) -> Result<impl Iterator<Item = Result<RecordBatch>>> {
    let file = open(file, &place)?;
    let wanted = ProjectionMask::columns(
        file.parquet_schema(),
        schema.fields().iter().map(|it| it.name().as_str()),
    );
    let mut batches =
        guarded(&place, || file.with_projection(wanted).with_batch_size(BATCH_ROWS).build())?;
    let next = move || guarded(&place, || batches.next().transpose()).transpose();
    Ok(std::iter::from_fn(next).map(move |batch| conform(&batch?, &schema)))
}

/// The items, or the error that stands in for them.
pub(crate) fn flatten<T>(
    items: Result<impl Iterator<Item = Result<T>>>,
) -> impl Iterator<Item = Result<T>> {
    let (items, error) = items.map_or_else(|error| (None, Some(Err(error))), |it| (Some(it), None));
    items.into_iter().flatten().chain(error)
}

/// Tells bad bytes, on which the decoder can also panic, from a failure of the system such as a
/// limit on open files.
fn guarded<T, E: Display>(place: impl Display, read: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let damaged = |why: &str| Error::Damaged(format!("{place} is damaged ({why})"));
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
    match result.map_err(|_| damaged("it cannot be decoded"))? {
        // Arrow's reader keeps only the text of the error behind its own.
        Err(error) if !error.to_string().contains("(os error ") => Err(damaged(&error.to_string())),
        result => result.or_cannot("read", &place),
    }
}
