//! Rows to PostgreSQL's binary COPY, and back from a query.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type, TimestampMicrosecondType};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int32Array, Int64Array, RecordBatch,
    RecordBatchOptions, StringArray,
};
use arrow_schema::SchemaRef;
use postgres::Row;
use postgres::types::FromSql;

use super::sql::Type;
use crate::Result;
use crate::error::Context;

/// The signature, no flags and no extension.
pub(super) const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
pub(super) const TRAILER: &[u8] = b"\xff\xff";
/// PostgreSQL counts from the year 2000.
const EPOCH_MICROSECONDS: i64 = 946_684_800_000_000;
const JSONB_VERSION: &[u8] = &[1];

/// Appends a row whose columns are of these types.
pub(super) fn encode(batch: &RecordBatch, types: &[Type], row: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(&(types.len() as i16).to_be_bytes());
    for (column, sql_type) in batch.columns().iter().zip(types) {
        if column.is_null(row) {
            out.extend_from_slice(&(-1i32).to_be_bytes());
            continue;
        }
        let mut put = |prefix: &[u8], value: &[u8]| {
            out.extend_from_slice(&((prefix.len() + value.len()) as i32).to_be_bytes());
            out.extend_from_slice(prefix);
            out.extend_from_slice(value);
        };
        match sql_type {
            Type::Integer => put(&[], &column.as_primitive::<Int32Type>().value(row).to_be_bytes()),
            Type::Bigint => put(&[], &column.as_primitive::<Int64Type>().value(row).to_be_bytes()),
            Type::Double => {
                put(&[], &column.as_primitive::<Float64Type>().value(row).to_be_bytes())
            }
            Type::Boolean => put(&[], &[column.as_boolean().value(row).into()]),
            Type::Text => put(&[], column.as_string::<i32>().value(row).as_bytes()),
            Type::Jsonb => put(JSONB_VERSION, column.as_string::<i32>().value(row).as_bytes()),
            Type::Timestamptz => {
                let time = column.as_primitive::<TimestampMicrosecondType>().value(row);
                put(&[], &time.saturating_sub(EPOCH_MICROSECONDS).to_be_bytes());
            }
        }
    }
}

/// A time comes as microseconds, and JSON as text.
pub(super) fn decode(rows: &[Row], schema: &SchemaRef, types: &[Type]) -> Result<RecordBatch> {
    let mut columns = Vec::new();
    for (at, (field, sql_type)) in schema.fields().iter().zip(types).enumerate() {
        let values: ArrayRef = match sql_type {
            Type::Integer => Arc::new(Int32Array::from(column::<i32>(rows, at)?)),
            Type::Bigint | Type::Timestamptz => {
                Arc::new(Int64Array::from(column::<i64>(rows, at)?))
            }
            Type::Double => Arc::new(Float64Array::from(column::<f64>(rows, at)?)),
            Type::Boolean => Arc::new(BooleanArray::from(column::<bool>(rows, at)?)),
            Type::Text => Arc::new(StringArray::from(column::<&str>(rows, at)?)),
            Type::Jsonb => {
                let texts = column::<&str>(rows, at)?.into_iter();
                Arc::new(StringArray::from_iter(texts.map(|it| it.map(compact))))
            }
        };
        columns.push(arrow_cast::cast(&values, field.data_type())?);
    }
    let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
    Ok(RecordBatch::try_new_with_options(schema.clone(), columns, &options)?)
}

fn column<'r, T: FromSql<'r>>(rows: &'r [Row], at: usize) -> Result<Vec<Option<T>>> {
    let values = rows.iter().map(|row| row.try_get(at));
    values.collect::<Result<_, _>>().or_cannot("read", "a column whose type was changed")
}

/// Without the spaces that `jsonb` adds, as GitHub sends it.
fn compact(json: &str) -> String {
    let (mut is_in_string, mut is_escaped) = (false, false);
    let stays = |c: &char| {
        is_in_string ^= *c == '"' && !is_escaped;
        is_escaped = *c == '\\' && !is_escaped;
        is_in_string || *c != ' '
    };
    json.chars().filter(stays).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_stay_in_strings() {
        assert_eq!(compact(r#"{"a \" b": ["\\", " "]}"#), r#"{"a \" b":["\\"," "]}"#);
    }
}
