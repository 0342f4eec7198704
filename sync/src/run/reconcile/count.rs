//! Compares with GitHub's count. A feed that has caught up holds every row and perhaps more, so a
//! surplus is the number of rows that are gone, and a shortfall that of rows with old dates.

use std::collections::HashSet;
use std::ops::Range;

use chrono::DateTime;
use pz_github_core::Count;

use super::{Reconciler, Suspect, missing};
use crate::keys::Key;
use crate::problem::rows;
use crate::run::plan::Read;
use crate::state::{Counted, Evidence, Removal, Source};
use crate::store::Store;
use crate::{ProblemKind, Result};

/// As many rows as one query can ask for by id.
const SMALLEST_SLICE: usize = 100;
const MAX_SLICES: usize = 50;

/// The stored rows that a count should take in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stored {
    pub(crate) rows: i64,
    /// How many of them are missing.
    missing: i64,
    /// Some have come since the count.
    has_later: bool,
    /// The latest cursor of any row.
    newest: Option<i64>,
}

impl Stored {
    pub(crate) fn of(store: &Store, source: &Source, read: &Read, count: &Count) -> Result<Self> {
        let (mut stored, kind) = (Self::default(), store.kind);
        let Some((from, cursor)) = kind.counted_from().zip(kind.cursor()) else {
            return Ok(stored);
        };
        // An older row can enter the copy at any time, so those are left to the offset.
        let start = read.options.start().map_or(i64::MIN, |it| it.timestamp_micros());
        let missing = store.state.sources.get(source).map(|it| &it.missing);
        store.scan_numbers(source, None, [from, cursor], |key, [from, cursor]| {
            let is_counted =
                from.is_none_or(|it| (start..=count.time.timestamp_micros()).contains(&it));
            stored.has_later |= from > Some(count.time.timestamp_micros());
            stored.rows += i64::from(is_counted);
            stored.missing +=
                i64::from(is_counted && missing.is_some_and(|it| it.contains_key(&key)));
            stored.newest = stored.newest.max(cursor);
        })?;
        Ok(stored)
    }
}

/// What the copy should hold.
pub(crate) fn expected(store: &Store, source: &Source, count: &Count) -> i64 {
    let known = store.state.sources.get(source).and_then(|it| it.counted);
    count.rows.cast_signed() - known.map_or(0, |it| it.offset)
}

fn count(it: &Reconciler<'_>, source: &Source) -> Option<Count> {
    it.set?.count(it.feed.store.kind, source.repository()?)
}

/// How many more GitHub counts than would be left without the missing rows. None without a count.
pub(super) fn missing_still_counted(it: &Reconciler<'_>, source: &Source) -> Result<Option<u64>> {
    let (Some(count), store) = (count(it, source), &it.feed.store) else { return Ok(None) };
    let stored = Stored::of(store, source, it.feed.read, &count)?;
    Ok(Some(
        (expected(store, source, &count) - (stored.rows - stored.missing)).max(0).unsigned_abs(),
    ))
}

pub(super) fn compare(it: &mut Reconciler<'_>) -> Result<()> {
    let (mut differing, mut suspects) = (Vec::new(), Vec::new());
    for source in it.sources() {
        let Some(surplus) = difference(it, &source)? else { continue };
        if !it.is_trusted() {
            (surplus > 0)
                .then(|| missing::hold_for_credential(it, &source, surplus.unsigned_abs()));
            continue;
        }
        if surplus > 0 && it.has_ids() {
            suspects.extend(narrow_down(it, &source)?);
        }
        differing.push(source);
    }
    it.confirm_by_id(&suspects);
    it.record()?;
    for source in differing {
        if let Some(surplus) = difference(it, &source)? {
            let state = it.feed.store.state.source(&source);
            state.suspected =
                Some((state.counted.map_or(0, |it| it.offset) - surplus, state.read_at));
            it.feed.read_again(&source, Removal::AsConfigured);
        }
    }
    Ok(())
}

/// How many more rows the copy has than it should, if that calls for a search. Takes note of a count
/// that agrees, and of how far one is off after a complete reading.
fn difference(it: &mut Reconciler<'_>, source: &Source) -> Result<Option<i64>> {
    let (Some(count), is_trusted) = (count(it, source), it.is_trusted()) else { return Ok(None) };
    let (store, read) = (&mut *it.feed.store, it.feed.read);
    let state = store.state.source(source);
    let is_waiting =
        state.problem.as_ref().is_some_and(|it| it.kind == ProblemKind::UnreadableItem);
    if !state.missing.is_empty() || state.reread.is_some() || is_waiting {
        return Ok(None);
    }
    let (github, revision, stored_rows) = (count.rows, state.revision, state.rows);
    let is_same =
        |it: Counted| (it.github, it.revision, it.rows) == (github, revision, stored_rows);
    if state.counted.is_some_and(is_same) {
        state.evidence = state.evidence.max(Evidence::Counted);
        return Ok(None);
    }
    let stored = Stored::of(store, source, read, &count)?;
    let surplus = stored.rows - expected(store, source, &count);
    // GitHub can count a row before it lists it.
    let is_ahead = count.newest_update.is_some_and(|newest| {
        newest > count.time - read.settle() && Some(newest.timestamp_micros()) > stored.newest
    });
    let state = store.state.source(source);
    // A reading that took several runs has missed what happened behind it, so it can only confirm.
    let offset = github.cast_signed() - stored.rows;
    let is_read = it.feed.progress.sources.reread.contains(source)
        || state.suspected.is_some_and(|it| it.0 == offset && it.1 != state.read_at);
    if surplus < 0 && is_ahead {
        state.evidence = Evidence::Hinted;
        return Ok(None);
    } else if surplus < 0 && is_read && state.rows == 0 && read.options.start().is_none() {
        let message = format!("GitHub counts {}, and lists none", rows(github));
        (state.problem, state.read_at) = (ProblemKind::Partial.with(message), None);
        return Ok(None);
    } else if surplus != 0 && !(is_read && is_trusted) {
        return Ok(Some(surplus));
    }
    // The same count would not do for a later row, so the next run must compare again.
    state.revision += u64::from(stored.has_later);
    (state.counted, state.suspected) =
        (Some(Counted { github, revision, rows: stored_rows, offset }), None);
    state.evidence = state.evidence.max(Evidence::Counted);
    Ok(None)
}

/// The rows among which some are gone. Counts at many times cut the copy into slices, and those
/// that GitHub has fewer rows in are cut again.
fn narrow_down(it: &mut Reconciler<'_>, source: &Source) -> Result<Vec<Suspect>> {
    let (kind, mut rows) = (it.feed.store.kind, Vec::<(i64, Key)>::new());
    let (Some(cursor), Some(id)) = (kind.cursor(), source.repository()) else {
        return Ok(Vec::new());
    };
    it.feed.store.scan_numbers(source, None, [cursor], |key, [time]| {
        rows.push((time.unwrap_or_default().div_euclid(1_000_000), key));
    })?;
    rows.sort_unstable();
    let (mut open, mut keys) = (Vec::from([Range { start: 0, end: rows.len() }]), HashSet::new());
    while let Some(range) = open.pop() {
        let cuts = cut(&rows, range.clone());
        if cuts.len() <= 2 {
            keys.extend(rows[range].iter().map(|(_, key)| key.clone()));
            continue;
        }
        let time = |at: &usize| rows.get(*at).map_or_else(|| rows[at - 1].0 + 1, |(time, _)| *time);
        let times =
            Vec::from_iter(cuts.iter().filter_map(|at| DateTime::from_timestamp(time(at), 0)));
        let counts = match it.ask(|inspector, set| inspector.counts_since(kind, set, id, &times)) {
            Some(Some(counts)) => counts,
            // Asking for every row costs no more than reading the list, and needs no trust in it.
            Some(None) => {
                keys.extend(rows[range].iter().map(|(_, key)| key.clone()));
                continue;
            }
            None => break,
        };
        for (cut, count) in cuts.windows(2).zip(counts.windows(2)) {
            if count[0].saturating_sub(count[1]) < (cut[1] - cut[0]) as u64 {
                open.push(cut[0]..cut[1]);
            }
        }
    }
    it.suspects(source, &keys)
}

/// The ends of a range's slices. Rows of one second stay together.
fn cut(rows: &[(i64, Key)], range: Range<usize>) -> Vec<usize> {
    let step = range.len().div_ceil(MAX_SLICES).max(SMALLEST_SLICE);
    let first_of_its_second = |at: usize| rows.partition_point(|(time, _)| *time < rows[at].0);
    let mut cuts =
        Vec::from_iter(range.clone().step_by(step).map(first_of_its_second).chain([range.end]));
    cuts.dedup();
    cuts
}
