//! A reading of one repository from its start. What is stored and does not come again is missing.

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::TimestampMicrosecondType;
use pz_github_core::Target;

use super::plan::Read;
use crate::Result;
use crate::state::{Missing, Reading, Removal, Seen, Source, SourceState, Time};
use crate::store::Store;

pub(super) fn begin(
    store: &mut Store,
    source: &Source,
    target: &Target,
    began: Time,
) -> Result<()> {
    store.count_rows_of_owner(source)?;
    let (kind, state) = (store.kind, store.state.source(source));
    let of_kind = if kind.cursor().is_none() { Removal::Always } else { Removal::AsConfigured };
    let asked = state.reread.take().max(state.reading.take().map(|earlier| earlier.removal));
    let seen = (state.rows > 0 && !kind.expires()).then(Seen::default);
    let removal = asked.map_or(of_kind, |asked| asked.max(of_kind));
    state.reading =
        Some(Reading { target: target.to_string(), began, removal, seen, is_partial: false });
    Ok(())
}

/// GitHub has withheld something, so absence says nothing.
pub(super) fn note_gap(state: &mut SourceState) {
    state.reading.iter_mut().for_each(|reading| (reading.seen, reading.is_partial) = (None, true));
}

/// The target does not choose the repository, though another may.
pub(super) fn abandon(state: &mut SourceState, target: &Target) {
    if let Some(reading) = state.reading.take_if(|it| it.target == target.to_string()) {
        state.reread = reading.seen.map(|_| reading.removal);
    }
}

/// Ends the read's own reading, if it has one. True if that has found rows missing.
pub(super) fn end(store: &mut Store, source: &Source, read: &Read) -> Result<bool> {
    let (target, state) = (read.entity.target().to_string(), store.state.source(source));
    let Some(reading) = state.reading.take_if(|it| it.target == target) else { return Ok(false) };
    if !reading.is_partial {
        state.read_at = Some(reading.began);
    }
    let Some(seen) = reading.seen else { return Ok(false) };
    // A read may stop at its start by creation too, so both times must be within it.
    let start = read.options.start();
    let times: Vec<_> = [store.kind.cursor(), store.kind.anchor()]
        .into_iter()
        .flatten()
        .filter(|_| start.is_some())
        .collect();
    let mut missing = Vec::new();
    store.scan(source, None, &times, |batch, keys| {
        let is_missing =
            |(row, key): &(usize, _)| !seen.contains(key) && is_within(&batch, *row, &times, start);
        missing.extend(keys.into_iter().enumerate().filter(is_missing).map(|(_, key)| key));
        Ok(())
    })?;
    let (state, is_any) = (store.state.source(source), !missing.is_empty());
    state
        .missing
        .extend(missing.into_iter().map(|key| (key, Missing { removal: reading.removal })));
    Ok(is_any)
}

fn is_within(batch: &RecordBatch, row: usize, columns: &[&str], start: Option<Time>) -> bool {
    let mut times = columns.iter().filter_map(|name| {
        batch.column_by_name(name)?.as_primitive_opt::<TimestampMicrosecondType>()
    });
    times.all(|times| {
        arrow_array::Array::is_valid(times, row)
            && Some(times.value(row)) >= start.map(|it| it.timestamp_micros())
    })
}
