//! A reading of one repository from its start. What is stored and does not come again is missing.

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::TimestampMicrosecondType;
use pz_github_core::{Kind, Target};

use super::Run;
use super::plan::Read;
use crate::Result;
use crate::keys::hash;
use crate::state::{Missing, Proof, Reading, Removal, Seen, Source, SourceState, Time};
use crate::store::Store;

/// Has read again what this run is asked to, and what the period of re-reading makes due.
pub(super) fn schedule(run: &Run<'_>, store: &mut Store) {
    let asked = run.options.reread.iter().filter(|it| it.kind() == store.kind);
    let asked = Vec::from_iter(asked.map(|it| it.target()));
    for source in Vec::from_iter(store.state.sources.keys().cloned()) {
        let name = source.repository().and_then(|id| run.listings.names.get(&id));
        let name = name.cloned().unwrap_or_else(|| store.state.name(&source));
        let is_asked = asked.iter().any(|target| crate::config::is_in_target(&name, target));
        // Each repository and kind has its own time in the period, so that no run has them all.
        let phase = hash(&format!("{} {}", store.kind.name(), String::from(source.clone())));
        let state = store.state.source(&source);
        let is_due = run.config.reread_seconds.is_some_and(|period| {
            let turn = |time: Time| (time.timestamp().unsigned_abs() + phase % period) / period;
            let last =
                if state.has_gap { state.synced_at } else { state.read_at.or(state.synced_at) };
            state.reading.is_none() && last.is_some_and(|it| turn(it) < turn(run.client.now()))
        });
        if is_asked || is_due {
            state.read_again(Removal::AsConfigured);
        }
    }
}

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
    let (target, is_partial, is_doubtful) = (target.to_string(), false, false);
    state.reading = Some(Reading { target, began, removal, seen, is_partial, is_doubtful });
    Ok(())
}

/// GitHub has withheld something, so absence proves nothing.
pub(super) fn note_gap(state: &mut SourceState) {
    state.reading.iter_mut().for_each(|reading| reading.is_partial = true);
}

/// The target does not choose the repository, though another may.
pub(super) fn abandon(state: &mut SourceState, target: &Target) {
    if let Some(reading) = state.reading.take_if(|it| it.target == target.to_string()) {
        state.reread = reading.seen.map(|_| reading.removal);
    }
}

/// Ends the read's own reading, if it has one. True if that has found rows missing. `proof` is what
/// this run can give.
pub(super) fn end(store: &mut Store, source: &Source, read: &Read, proof: Proof) -> Result<bool> {
    let (target, state) = (read.entity.target().to_string(), store.state.source(source));
    let Some(reading) = state.reading.take_if(|it| it.target == target) else { return Ok(false) };
    if !reading.is_partial {
        (state.read_at, state.has_gap) = (Some(reading.began), false);
        state.revision += u64::from(store.kind.counted_from().is_some());
        let (has_rows, removal) =
            (state.rows > 0, read.options.start().is_none().then_some(reading.removal));
        for deletion in state.deleted.values_mut().filter(|it| it.removal.is_some()) {
            deletion.removal = deletion.removal.max(removal).filter(|_| has_rows);
        }
    }
    // Its count is about to be taken for right, so what did not come is at least asked for by id.
    let is_counted = store.kind.counted_from().is_some() && store.kind.has_node_ids();
    let Some(seen) = reading.seen.filter(|_| is_counted || !reading.is_partial) else {
        return Ok(false);
    };
    let times = bounded_columns(store.kind, read);
    let mut missing = Vec::new();
    store.scan(source, None, &times, |batch, keys| {
        let is_missing = |(row, key): &(usize, _)| {
            !seen.contains(key) && is_within(store.kind, read, &batch, *row)
        };
        missing.extend(keys.into_iter().enumerate().filter(is_missing).map(|(_, key)| key));
        Ok(())
    })?;
    let (state, proof) = (
        store.state.source(source),
        if reading.is_doubtful || reading.is_partial { Proof::None } else { proof },
    );
    for key in missing {
        state.note_missing(key, Missing { removal: reading.removal, parent: None, proof });
    }
    Ok(!state.missing.is_empty())
}

/// A read may stop at its start by creation too, so both times must be within it.
fn bounded_columns(kind: &Kind, read: &Read) -> Vec<&'static str> {
    [kind.cursor(), kind.anchor()]
        .into_iter()
        .flatten()
        .filter(|_| read.options.start().is_some())
        .collect()
}

/// Whether a reading should bring the stored row, if GitHub still has it.
pub(crate) fn is_within(kind: &Kind, read: &Read, batch: &RecordBatch, row: usize) -> bool {
    is_from(batch, row, &bounded_columns(kind, read), read.options.start())
}

pub(super) fn is_from(
    batch: &RecordBatch,
    row: usize,
    columns: &[&str],
    start: Option<Time>,
) -> bool {
    let mut times = columns.iter().filter_map(|name| {
        batch.column_by_name(name)?.as_primitive_opt::<TimestampMicrosecondType>()
    });
    times.all(|times| {
        arrow_array::Array::is_valid(times, row)
            && Some(times.value(row)) >= start.map(|it| it.timestamp_micros())
    })
}
