//! Reading and writing one Parquet file, with errors that name it.

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_schema::SchemaRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use tempfile::NamedTempFile;

use super::layout::REPO;
use crate::disk::{self, Disk, cannot_write, if_present};
use crate::parquet_writer::ParquetWriter;

/// A file's next content. Dropping it leaves the file as it was.
pub(super) struct Draft {
    writer: ParquetWriter<NamedTempFile>,
    path: PathBuf,
    pub(super) rows: usize,
}

impl Draft {
    pub(super) fn new(disk: &Disk, path: &Path, schema: SchemaRef) -> Result<Self> {
        let file = disk.draft().with_context(|| cannot_write(path))?;
        Ok(Self { writer: ParquetWriter::new(file, schema)?, path: path.to_owned(), rows: 0 })
    }

    pub(super) fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.rows += batch.num_rows();
        self.writer.write(batch).with_context(|| cannot_write(&self.path))
    }

    pub(super) fn publish(self) -> Result<()> {
        let published = self.writer.finish().and_then(|file| Ok(disk::publish(file, &self.path)?));
        published.with_context(|| cannot_write(&self.path))
    }
}

pub(super) fn open_parquet(path: &Path) -> Result<Option<ParquetRecordBatchReaderBuilder<File>>> {
    let file = if_present(File::open(path));
    let file = file.with_context(|| format!("cannot read {}", path.display()))?;
    file.map(ParquetRecordBatchReaderBuilder::try_new).transpose().map_err(|it| damaged(path, it))
}

pub(super) fn has_other_name(path: &Path, name: &str) -> Result<bool> {
    let Some(file) = open_parquet(path)? else { return Ok(false) };
    let names = ProjectionMask::columns(file.parquet_schema(), [REPO]);
    for batch in file.with_projection(names).build()? {
        let batch = batch.map_err(|error| damaged(path, error))?;
        let names = batch.columns().iter().filter_map(|it| it.as_string_opt::<i32>());
        if names.flatten().any(|it| it != Some(name)) {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn damaged(path: &Path, error: impl Display) -> anyhow::Error {
    anyhow!("{} is damaged ({error}); delete it, and run once with --full", path.display())
}
