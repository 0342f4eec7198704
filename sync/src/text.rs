//! Text and JSON in the forms that every destination can hold and give back.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::FieldRef;
use pz_github_core::Kind;
use serde_json::Value;

use crate::Result;

/// Puts U+FFFD for what PostgreSQL refuses, since one such comment would stop a feed for good.
pub(crate) fn storable(batch: &RecordBatch, kind: Option<&Kind>) -> Result<RecordBatch> {
    rewrite(batch, kind, storable_json)
}

/// The same whether or not the rows have been through PostgreSQL, which also reorders JSON's keys.
pub(crate) fn comparable(batch: &RecordBatch, kind: &Kind) -> Result<RecordBatch> {
    rewrite(batch, Some(kind), |json| {
        let json = storable_json(json);
        serde_json::from_str(&json).map_or(json, |mut value: Value| {
            value.sort_all_objects();
            value.to_string().into()
        })
    })
}

pub(crate) fn is_json(kind: Option<&Kind>, column: &str) -> bool {
    kind.is_some_and(|kind| kind.columns().any(|it| it.name == column && it.data_type == "json"))
}

fn rewrite(
    batch: &RecordBatch,
    kind: Option<&Kind>,
    of_json: fn(&str) -> Cow<'_, str>,
) -> Result<RecordBatch> {
    let column = |(column, field): (&ArrayRef, &FieldRef)| -> ArrayRef {
        let Some(texts) = column.as_string_opt::<i32>() else { return column.clone() };
        let clean = if is_json(kind, field.name()) { of_json } else { storable_text };
        match texts.iter().flatten().any(|it| matches!(clean(it), Cow::Owned(_))) {
            true => Arc::new(StringArray::from_iter(texts.iter().map(|it| it.map(clean)))),
            false => column.clone(),
        }
    };
    let columns = batch.columns().iter().zip(batch.schema_ref().fields()).map(column);
    Ok(RecordBatch::try_new(batch.schema(), columns.collect())?)
}

fn storable_text(text: &str) -> Cow<'_, str> {
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}

/// Replaces the escapes of NUL and of lone surrogates.
fn storable_json(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut clean, mut next) = (Cow::from(json), 0);
    for (at, _) in json.match_indices('\\') {
        next = match (unit(at), unit(at + 6)) {
            _ if at < next => next,
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at + 12,
            (Some(0 | 0xd800..=0xdfff), _) => {
                clean.to_mut().replace_range(at..at + 6, "\\ufffd");
                at + 6
            }
            _ => at + 2,
        };
    }
    clean
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_jsonb_refuses_is_replaced() {
        assert_eq!(
            storable_json(
                r#"["\u0000\\u0000\\\u0000","\ud83d\uDE00\ude00\ud83d\ud83d\ude00é\ud83d"]"#
            ),
            r#"["\ufffd\\u0000\\\ufffd","\ud83d\uDE00\ufffd\ufffd\ud83d\ude00é\ufffd"]"#
        );
    }
}
