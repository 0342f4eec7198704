//! Rows by their keys, and other ways to look into a batch.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{
    Array, ArrayRef, BooleanArray, Int64Array, RecordBatch, RecordBatchOptions, UInt64Array,
    new_null_array,
};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{DataType, FieldRef, SchemaRef};
use arrow_select::filter::filter_record_batch;
use arrow_select::take::take_record_batch;

use crate::{Error, Result};

/// The values of a few columns of a row, as one text that can be compared and stored.
pub(crate) type Key = String;

pub(crate) const SEPARATOR: char = '\0';
pub(crate) const NULL: &str = "\u{1}";

/// One for each row.
pub(crate) fn keys(batch: &RecordBatch, columns: &[&str]) -> Result<Vec<Key>> {
    let options = FormatOptions::new().with_null(NULL);
    let formatter = |name: &&str| Ok(ArrayFormatter::try_new(column(batch, name)?, &options)?);
    let formatters = columns.iter().map(formatter).collect::<Result<Vec<_>>>()?;
    let key = |row| {
        let mut key = Key::new();
        for (index, formatter) in formatters.iter().enumerate() {
            key.extend((index > 0).then_some(SEPARATOR));
            formatter.value(row).write(&mut key)?;
        }
        Ok(key)
    };
    (0..batch.num_rows()).map(key).collect()
}

/// The same in every build, since it is stored.
pub(crate) fn hash(text: &str) -> u64 {
    twox_hash::XxHash64::oneshot(0, text.as_bytes())
}

pub(crate) fn column<'b>(batch: &'b RecordBatch, name: &str) -> Result<&'b ArrayRef> {
    batch
        .column_by_name(name)
        .ok_or_else(|| Error::Storage(format!("the table has no column '{name}'")))
}

/// A time is in microseconds.
pub(crate) fn integers(batch: &RecordBatch, name: &str) -> Result<Int64Array> {
    Ok(arrow_cast::cast(column(batch, name)?, &DataType::Int64)?
        .as_primitive::<Int64Type>()
        .clone())
}

pub(crate) fn pick(batch: &RecordBatch, rows: Vec<u64>) -> Result<RecordBatch> {
    Ok(take_record_batch(batch, &UInt64Array::from(rows))?)
}

pub(crate) fn retain(
    batch: &RecordBatch,
    stays: impl IntoIterator<Item = bool>,
) -> Result<RecordBatch> {
    Ok(filter_record_batch(batch, &BooleanArray::from_iter(stays.into_iter().map(Some)))?)
}

/// The rows in other columns. Those that they lack are null.
pub(crate) fn conform(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
    let column = |field: &FieldRef| -> Result<ArrayRef> {
        Ok(match batch.column_by_name(field.name()) {
            Some(column) if column.data_type() == field.data_type() => column.clone(),
            Some(column) => arrow_cast::cast(column, field.data_type())?,
            None => new_null_array(field.data_type(), batch.num_rows()),
        })
    };
    let columns = schema.fields().iter().map(column).collect::<Result<_>>()?;
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    Ok(RecordBatch::try_new_with_options(schema.clone(), columns, &options)?)
}

/// These columns of a schema, in this order.
pub(crate) fn project(schema: &SchemaRef, columns: &[&str]) -> Result<SchemaRef> {
    let indexes =
        columns.iter().map(|name| schema.index_of(name)).collect::<Result<Vec<_>, _>>()?;
    Ok(Arc::new(schema.project(&indexes)?))
}

/// Replaces a column, if the batch has it.
pub(crate) fn with_column(
    batch: &RecordBatch,
    name: &str,
    values: &dyn Array,
) -> Result<RecordBatch> {
    let mut columns = batch.columns().to_vec();
    if let Ok(index) = batch.schema_ref().index_of(name) {
        columns[index] = arrow_cast::cast(values, columns[index].data_type())?;
    }
    Ok(RecordBatch::try_new(batch.schema(), columns)?)
}

/// A key as a JSON object of its columns.
pub(crate) fn to_json(key: &Key, columns: &[&str], schema: &SchemaRef) -> serde_json::Value {
    let entry = |(name, text): (&&str, &str)| {
        let is_integer = schema.field_with_name(name).is_ok_and(|it| it.data_type().is_integer());
        let number = text.parse::<i64>().ok().filter(|_| is_integer);
        let text = Some(text).filter(|text| *text != NULL);
        (name.to_string(), number.map_or_else(|| text.into(), serde_json::Value::from))
    };
    columns.iter().zip(key.splitn(columns.len(), SEPARATOR)).map(entry).collect()
}
