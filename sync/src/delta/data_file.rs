//! Rows into files. A file has a range of positions, so that small repositories share one, a large
//! one has many, and a changed row costs one file.

use std::collections::BTreeMap;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_schema::DataType;
use arrow_select::interleave::interleave_record_batch;
use chrono::{DateTime, Datelike, SecondsFormat, Utc};
use serde_json::{Value, json};

use super::snapshot::{DataFile, Position, new_name};
use crate::bucket::Bucket;
use crate::destination::{REPO_ID, SYNCED_AT};
use crate::error::Context;
use crate::keys::{hash, integers, keys};
use crate::{ParquetWriter, Result, TableSpec};

pub(super) const DATA_PREFIX: &str = "part-";
/// Before compression. A file is split once it has twice as much. Larger ones would spare readers
/// requests, and make each changed row cost more.
const FILE_BYTES: usize = 2 << 20;

/// One for each row.
pub(super) fn positions(
    batch: &RecordBatch,
    spec: &TableSpec,
    anchor: Option<&str>,
) -> Result<Vec<Position>> {
    let ids = spec.is_by_repository.then(|| integers(batch, REPO_ID)).transpose()?;
    let places: Vec<_> = match anchor {
        Some(name) => integers(batch, name)?.iter().map(|it| it.unwrap_or(i64::MIN)).collect(),
        None => keys(batch, spec.key)?.iter().map(|key| hash(key).cast_signed()).collect(),
    };
    let id = |row| ids.as_ref().map_or(0, |ids| ids.value(row).cast_unsigned());
    Ok(places.into_iter().enumerate().map(|(row, place)| (id(row), place)).collect())
}

/// Writes the rows in order, to as many files as their size asks for.
pub(super) fn write(
    table: &Bucket,
    version: u64,
    spec: &TableSpec,
    anchor: Option<&str>,
    batches: &[RecordBatch],
) -> Result<Vec<DataFile>> {
    let mut rows = Vec::new();
    for (index, batch) in batches.iter().enumerate() {
        let own = positions(batch, spec, anchor)?.into_iter().zip(sizes(batch)).enumerate();
        rows.extend(own.map(|(row, (position, size))| (position, size, (index, row))));
    }
    rows.sort_by_key(|(position, ..)| *position);
    let total: usize = rows.iter().map(|(_, size, _)| size).sum();
    let share = total / (total / FILE_BYTES).max(1);
    let mut bytes = 0;
    let stay_together = |one: &(Position, usize, _), next: &(Position, usize, _)| {
        bytes += one.1;
        let stay = bytes < share || one.0 == next.0;
        bytes *= usize::from(stay);
        stay
    };

    let (batches, mut files) = (Vec::from_iter(batches), Vec::new());
    for rows in rows.chunk_by(stay_together) {
        let batch = interleave_record_batch(&batches, &Vec::from_iter(rows.iter().map(|it| it.2)))?;
        let mut writer =
            ParquetWriter::new(Vec::new(), batch.schema()).or_cannot("write", table)?;
        let content =
            writer.write(&batch).and_then(|()| writer.finish()).or_cannot("write", table)?;
        let mut file = DataFile {
            name: new_name(DATA_PREFIX, version, "parquet"),
            size: content.len() as u64,
            written_at: Utc::now().timestamp_millis(),
            start: rows[0].0,
            rows: BTreeMap::new(),
            stats: stats(&batch, spec)?.to_string(),
        };
        rows.iter().for_each(|((id, _), ..)| *file.rows.entry(*id).or_default() += 1);
        table.put(&file.name, content)?;
        files.push(file);
    }
    Ok(files)
}

/// About how many bytes each row has.
fn sizes(batch: &RecordBatch) -> Vec<usize> {
    let mut sizes = vec![4 * batch.num_columns(); batch.num_rows()];
    for texts in batch.columns().iter().filter_map(|column| column.as_string_opt::<i32>()) {
        sizes.iter_mut().zip(texts.offsets().lengths()).for_each(|(size, text)| *size += text);
    }
    sizes
}

/// The bounds of the columns by which a query can leave files out.
fn stats(batch: &RecordBatch, spec: &TableSpec) -> Result<Value> {
    let mut stats =
        json!({"numRecords": batch.num_rows(), "minValues": {}, "maxValues": {}, "nullCount": {}});
    let names = [Some(REPO_ID), spec.anchor, spec.kind.and_then(|it| it.cursor()), Some(SYNCED_AT)];
    for (name, column) in
        names.into_iter().flatten().filter_map(|it| Some((it, batch.column_by_name(it)?)))
    {
        stats["nullCount"][name] = column.null_count().into();
        // A time has only milliseconds here, so the upper bound is rounded up.
        let bound = |value: i64, extra: i64| match column.data_type() {
            DataType::Timestamp(..) => DateTime::from_timestamp_micros(value.saturating_add(extra))
                .filter(|time| (1..=9999).contains(&time.year()))
                .map(|time| Value::from(time.to_rfc3339_opts(SecondsFormat::Millis, true))),
            _ => Some(value.into()),
        };
        let values = integers(batch, name)?;
        let least = values.iter().flatten().min().and_then(|it| bound(it, 0));
        if let Some(bounds) = least.zip(values.iter().flatten().max().and_then(|it| bound(it, 999)))
        {
            (stats["minValues"][name], stats["maxValues"][name]) = bounds;
        }
    }
    Ok(stats)
}
