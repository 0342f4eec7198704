//! The values of a few columns of a row, as one text that can be compared and stored.

use anyhow::{Context, Result};
use arrow_array::RecordBatch;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use serde_json::Value;

pub(crate) type Key = String;

const SEPARATOR: &str = "\0";
const NULL: &str = "\u{1}";

/// One for each row.
pub(crate) fn keys(batch: &RecordBatch, columns: &[String]) -> Result<Vec<Key>> {
    let options = FormatOptions::new().with_null(NULL);
    let formatter = |name: &String| {
        let column = batch.column_by_name(name).with_context(|| format!("no column '{name}'"))?;
        Ok(ArrayFormatter::try_new(column, &options)?)
    };
    let formatters = columns.iter().map(formatter).collect::<Result<Vec<_>>>()?;
    let key = |row| {
        let values: Vec<_> = formatters.iter().map(|it| it.value(row).to_string()).collect();
        values.join(SEPARATOR)
    };
    Ok((0..batch.num_rows()).map(key).collect())
}

/// The key of a row that holds these values.
pub(crate) fn key_of(values: &[Value]) -> Key {
    let text = |value: &Value| match value {
        Value::Null => NULL.to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    values.iter().map(text).collect::<Vec<_>>().join(SEPARATOR)
}
