//! Keeps GitHub's text from acting in a spreadsheet, or in a terminal at the end of a pipe.

use std::sync::Arc;

use anyhow::Result;
use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch, StringArray};

use crate::terminal::is_hazard;

const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(super) fn for_csv(batch: &RecordBatch) -> Result<RecordBatch> {
    let guarded = |column: &ArrayRef| match column.as_string_opt::<i32>() {
        Some(texts) => Arc::new(texts.iter().map(|it| it.map(cell)).collect::<StringArray>()),
        None => column.clone(),
    };
    Ok(RecordBatch::try_new(batch.schema(), batch.columns().iter().map(guarded).collect())?)
}

fn cell(text: &str) -> String {
    let text = text.replace(|c| is_hazard(c) && !"\t\r\n".contains(c), "\u{fffd}");
    // Some spreadsheets trim a cell before they look at it.
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(FORMULA_STARTS);
    if is_formula { format!("'{text}") } else { text }
}
