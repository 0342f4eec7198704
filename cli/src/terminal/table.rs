//! Tables that fit the terminal.

use anyhow::Result;
use arrow_array::RecordBatch;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::Schema;
use comfy_table::{ColumnConstraint, ContentArrangement, Row, Table, Width, presets};

use super::one_line;

/// Long texts are cut to a width in this range, before any column is left out.
const CELL_WIDTHS: std::ops::RangeInclusive<u16> = 16..=60;
const MOST_CELL_CHARACTERS: usize = 200;
/// A border and the padding.
const COLUMN_OVERHEAD: u16 = 3;

fn screen_width() -> Option<u16> {
    console::Term::stdout().size_checked().map(|(_, columns)| columns)
}

/// Columns of text without borders, wrapped to the screen.
pub(crate) fn listing<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| one_line(&cell))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    if let Some(width) = screen_width() {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
    }
    table.trim_fmt()
}

/// A line for each row, with the names of the columns that found no room.
pub(crate) fn preview(
    schema: &Schema,
    batches: &[RecordBatch],
    fits_screen: bool,
) -> Result<(String, Vec<String>)> {
    let mut names: Vec<_> = schema.fields().iter().map(|field| field.name().clone()).collect();
    let rows = cells(batches)?;
    let natural = grid(&names, &rows).column_max_content_widths();
    let widths = fit(&natural, screen_width().filter(|_| fits_screen).unwrap_or(u16::MAX));
    let left_out = names.split_off(widths.len());
    let mut table = grid(&names, &rows);
    let exactly = |width| ColumnConstraint::Absolute(Width::Fixed(width + COLUMN_OVERHEAD - 1));
    table.set_constraints(widths.into_iter().map(exactly));
    Ok((table.to_string(), left_out))
}

fn cells(batches: &[RecordBatch]) -> Result<Vec<Vec<String>>> {
    let options = FormatOptions::new().with_timestamp_tz_format(Some("%Y-%m-%d %H:%M"));
    let mut rows = Vec::new();
    for batch in batches {
        let columns = batch.columns().iter().map(|it| ArrayFormatter::try_new(it, &options));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        for row in 0..batch.num_rows() {
            let texts = columns.iter().map(|column| column.value(row).to_string());
            rows.push(texts.map(|it| one_line(&format!("{it:.MOST_CELL_CHARACTERS$}"))).collect());
        }
    }
    Ok(rows)
}

fn grid(names: &[String], rows: &[Vec<String>]) -> Table {
    let line = |cells: &[String]| {
        let mut row = Row::from(cells.iter().take(names.len()));
        row.max_height(1);
        row
    };
    let mut table = Table::new();
    table.load_preset(presets::UTF8_FULL_CONDENSED).set_truncation_indicator("…");
    // With no place to break a line, a cell is cut at its edge and not after a word.
    table.set_delimiter('\0').set_header(line(names)).add_rows(rows.iter().map(|row| line(row)));
    table
}

/// The widths of the leading columns that fit.
fn fit(natural: &[u16], screen: u16) -> Vec<u16> {
    let cut_to = |most: u16| {
        let mut room = screen.saturating_sub(1);
        let fitting = natural.iter().map_while(|width| {
            let width = most.min(*width);
            room = room.checked_sub(width + COLUMN_OVERHEAD)?;
            Some(width)
        });
        fitting.collect::<Vec<_>>()
    };
    let widths = CELL_WIDTHS.map(cut_to).max_by_key(Vec::len).filter(|it| !it.is_empty());
    widths.unwrap_or_else(|| vec![screen.saturating_sub(COLUMN_OVERHEAD + 1).max(1)])
}
