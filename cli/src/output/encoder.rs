//! Batches to bytes. Arrow's writers fill a buffer, so that a closed pipe stays a plain I/O error.

use std::mem::take;

use anyhow::Result;
use arrow_array::RecordBatch;
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_json::writer::LineDelimited;
use arrow_schema::SchemaRef;

use super::{Format, Output, guard};
use crate::terminal;
use pz_github_sync::ParquetWriter;

pub(crate) enum Encoder {
    Table {
        schema: SchemaRef,
        batches: Vec<RecordBatch>,
        fits_screen: bool,
    },
    Csv {
        schema: SchemaRef,
        is_guarded: bool,
        has_header: bool,
    },
    Jsonl,
    Parquet(Box<ParquetWriter<Vec<u8>>>),
    ArrowFile(Box<FileWriter<Vec<u8>>>),
    /// A reader of a pipe cannot seek to a file's footer.
    ArrowStream(Box<StreamWriter<Vec<u8>>>),
}

impl Encoder {
    pub(crate) fn new(
        format: Format,
        schema: SchemaRef,
        output: &Output,
        guards_csv: bool,
    ) -> Result<Self> {
        let is_terminal = output.is_terminal();
        Ok(match format {
            Format::Table => Self::Table { schema, batches: Vec::new(), fits_screen: is_terminal },
            Format::Csv => {
                Self::Csv { schema, is_guarded: guards_csv || is_terminal, has_header: false }
            }
            Format::Jsonl => Self::Jsonl,
            Format::Parquet => Self::Parquet(ParquetWriter::new(Vec::new(), schema)?.into()),
            Format::Arrow if matches!(output, Output::File { .. } | Output::Object(_)) => {
                Self::ArrowFile(FileWriter::try_new(Vec::new(), &schema)?.into())
            }
            Format::Arrow => Self::ArrowStream(StreamWriter::try_new(Vec::new(), &schema)?.into()),
        })
    }

    /// The bytes that are ready after this batch.
    pub(crate) fn encode(&mut self, batch: RecordBatch) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self {
            Self::Table { batches, .. } => batches.push(batch),
            Self::Csv { is_guarded, has_header, .. } => {
                let batch = if *is_guarded { guard::for_csv(&batch)? } else { batch };
                let builder = arrow_csv::WriterBuilder::new().with_header(!*has_header);
                builder.build(&mut bytes).write(&batch)?;
                *has_header = true;
            }
            Self::Jsonl => {
                let builder = arrow_json::WriterBuilder::new().with_explicit_nulls(true);
                builder.build::<_, LineDelimited>(&mut bytes).write(&batch)?;
                bytes = terminal::for_json(&String::from_utf8(bytes)?).into_bytes();
            }
            Self::Parquet(writer) => {
                writer.write(&batch)?;
                bytes = take(writer.sink());
            }
            Self::ArrowFile(writer) => {
                writer.write(&batch)?;
                bytes = take(writer.get_mut());
            }
            Self::ArrowStream(writer) => {
                writer.write(&batch)?;
                bytes = take(writer.get_mut());
            }
        }
        Ok(bytes)
    }

    /// The last bytes, and the columns that a table had no room for.
    pub(crate) fn finish(mut self) -> Result<(Vec<u8>, Vec<String>)> {
        let bytes = match self {
            Self::Table { schema, batches, fits_screen } => {
                let (table, left_out) = terminal::preview(&schema, &batches, fits_screen)?;
                return Ok((format!("{table}\n").into_bytes(), left_out));
            }
            Self::Csv { ref schema, .. } => {
                let header_alone = RecordBatch::new_empty(schema.clone());
                self.encode(header_alone)?
            }
            Self::Jsonl => Vec::new(),
            Self::Parquet(writer) => writer.finish()?,
            Self::ArrowFile(writer) => writer.into_inner()?,
            Self::ArrowStream(writer) => writer.into_inner()?,
        };
        Ok((bytes, Vec::new()))
    }
}
