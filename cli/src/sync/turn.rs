//! One read's turn: rows go to the shelf as they come, and the token follows them.

use std::time::{Duration, Instant};

use anyhow::Result;
use arrow_array::RecordBatch;
use pz_plugin_abi::client::Reader;
use pz_plugin_abi::{self as abi, ErrorCode, Part, PartOutcome, ReadSpec, ReadState};

use super::alarm::with_alarm;
use super::full::Reach;
use super::pending::Pending;
use super::plan::Read;
use super::summary::Tally;
use crate::catalog::is_of_owner;
use crate::folder::{Feed, Shelf};
use crate::source::{Source, switched_off};

/// A kind that is read whole starts over each time, so a very short turn would be of no use.
const SHORTEST_WHOLE_READ: Duration = Duration::from_secs(5);
/// A read with one of these stops where the user said, and gets no second turn.
const OWN_LIMITS: [&str; 2] = ["max_requests", "max_seconds"];
const MOST_SECONDS: u64 = u32::MAX as u64;

pub(super) enum Ending {
    /// The tally says how it went.
    Over,
    OutOfTime,
    /// Every other read would fail in the same way.
    Hopeless,
}

pub(super) struct Turn<'a, 'f> {
    source: &'a Source,
    shelf: &'a mut Shelf<'f>,
    read: &'a Read,
    tally: &'a mut Tally,
    time: Option<Duration>,
    started: Instant,
    was_found: bool,
}

impl<'a, 'f> Turn<'a, 'f> {
    pub(super) fn new(
        source: &'a Source,
        shelf: &'a mut Shelf<'f>,
        read: &'a Read,
        tally: &'a mut Tally,
        time: Option<Duration>,
    ) -> Self {
        Self { source, shelf, read, tally, time, started: Instant::now(), was_found: false }
    }

    pub(super) fn take(mut self) -> Ending {
        let error = match self.catch_up() {
            Ok(true) => {
                self.tally.finished_reads += 1;
                return Ending::Over;
            }
            Ok(false) if OWN_LIMITS.iter().any(|it| self.read.spec.options.contains_key(*it)) => {
                return Ending::Over;
            }
            Ok(false) => return Ending::OutOfTime,
            Err(error) => error,
        };
        let Some(error) = error.downcast_ref::<abi::Error>() else {
            self.tally.fail(self.source, &error);
            return Ending::Over;
        };
        match error.code {
            ErrorCode::Cancelled => return Ending::OutOfTime,
            ErrorCode::NotFound if self.is_out_of_sight(error) => self.tally.finished_reads += 1,
            _ => self.tally.fail(self.source, &self.source.explain(error)),
        }
        match error.code {
            ErrorCode::Unauthorized => Ending::Hopeless,
            ErrorCode::RateLimited if self.source.is_anonymous() => Ending::Hopeless,
            _ => Ending::Over,
        }
    }

    /// Whether the target itself is not found, after it has given rows.
    fn is_out_of_sight(&mut self, error: &abi::Error) -> bool {
        let is_of_url = error.hint.as_ref().is_some_and(|hint| hint.contains("'url'"));
        !self.was_found && !is_of_url && self.note_missing(&[])
    }

    /// Whether nothing is left to read.
    fn catch_up(&mut self) -> Result<bool> {
        let mut state = self.read_once()?;
        if !(self.feed().full && state.caught_up) {
            return Ok(state.caught_up);
        }
        // A feed leaves a row that changes under it to its next run, and that is no deletion.
        let first = std::mem::replace(&mut state, self.read_once()?);
        if state.caught_up {
            let parts = if state.parts.is_empty() { first.parts } else { state.parts };
            self.end_full(&parts)?;
        }
        Ok(state.caught_up)
    }

    fn end_full(&mut self, parts: &[Part]) -> Result<()> {
        let mut read = ids(parts, &[PartOutcome::Complete, PartOutcome::Unchanged]);
        if parts.is_empty() && !self.read.target.is_wildcard() {
            read.extend(&self.feed().repositories);
        }
        read.retain(|id| self.shelf.seen.has_repository(*id));
        for part in parts.iter().filter(|part| part.outcome == PartOutcome::Unchanged) {
            let is_in_doubt =
                !read.contains(&part.id) && !self.shelf.places(Some(part.id))?.is_empty();
            if is_in_doubt && self.proves_empty(part) {
                read.push(part.id);
            }
        }
        self.tally.dropped += Reach::new(self.shelf, self.read, &read)?.drop_unseen()?;
        self.feed().full = false;
        self.shelf.save()?;
        if self.shelf.state.feeds.values().all(|feed| !feed.full) {
            self.shelf.seen.clear()?;
        }
        Ok(())
    }

    /// A wildcard passes over a repository that reports no rows, which one that refuses the kind
    /// does too. Only a read of it alone tells the two apart.
    fn proves_empty(&mut self, part: &Part) -> bool {
        let spec = self.read.spec.clone().option("repos", part.name.as_str());
        let Ok(reader) = self.source.open(&spec) else { return false };
        let is_empty = matches!(with_alarm(&reader, self.time, || reader.next_batch()), Ok(None));
        self.tally.count(&reader.stats().unwrap_or_default());
        let parts = reader.state().unwrap_or_default().parts;
        is_empty && ids(&parts, &[PartOutcome::Complete]) == [part.id]
    }

    fn read_once(&mut self) -> Result<ReadState> {
        let spec = self.spec();
        let reader = self.source.open(&spec)?;
        let alarm = self.time.filter(|_| !self.is_feed()).map(|it| it.max(SHORTEST_WHOLE_READ));
        let state = with_alarm(&reader, alarm, || self.drain(&reader));
        self.tally.count(&reader.stats()?);
        let state = match state {
            Ok(state) => state,
            Err(error) => {
                let mut state = reader.state()?;
                self.was_found = !state.parts.is_empty();
                self.keep_partial(&state.parts)?;
                let reason = switched_off(&reader).ok_or(error)?;
                if !self.read.target.is_wildcard() {
                    self.source.meter.say(format_args!("note: skipping {}: {reason}", spec.name));
                }
                state.caught_up = true;
                state
            }
        };
        self.keep_partial(&state.parts)?;
        if !is_of_owner(self.shelf.kind) {
            self.note_parts(&state.parts)?;
        }
        Ok(state)
    }

    /// Keeps a `--full` from dropping rows that GitHub has only withheld.
    fn keep_partial(&mut self, parts: &[Part]) -> Result<()> {
        let is_partial = |part: &&Part| {
            part.reason.is_some()
                && matches!(part.outcome, PartOutcome::Partial | PartOutcome::Unfinished)
        };
        let is_full = self.feed().full;
        parts
            .iter()
            .filter(is_partial)
            .filter(|_| is_full)
            .try_for_each(|it| self.shelf.seen.add_partial(it.id))
    }

    fn spec(&mut self) -> ReadSpec {
        let columns: Vec<_> =
            self.shelf.schema.fields().iter().map(|it| it.name().clone()).collect();
        let mut spec = self.read.spec.clone().option("columns", columns.clone());
        (spec.columns, spec.prior_token) = (Some(columns), self.feed().token.clone());
        if let Some(time) = self.time.filter(|_| self.is_feed()) {
            let left = time.saturating_sub(self.started.elapsed()).as_secs_f64().round() as u64;
            let own = spec.options.get("max_seconds").and_then(|it| it.as_str()?.parse().ok());
            spec = spec
                .option("max_seconds", left.clamp(1, MOST_SECONDS).min(own.unwrap_or(u64::MAX)));
        }
        spec
    }

    /// What came before a failure is committed too.
    fn drain(&mut self, reader: &Reader) -> Result<ReadState> {
        let mut pending = Pending::default();
        loop {
            let next = reader.next_batch();
            let state = reader.state()?;
            if let Ok(Some(batch)) = &next {
                self.source.meter.add_rows(batch.num_rows());
                let batch =
                    RecordBatch::try_new(self.shelf.schema.clone(), batch.columns().to_vec());
                pending.add(self.shelf, &batch?, &state.unknown_columns)?;
            }
            let is_last = !matches!(next, Ok(Some(_)));
            let is_due = is_last || (self.is_feed() && pending.is_due());
            pending.complete(self.shelf, &state.completed_parents)?;
            for parent in &state.incomplete_parents {
                pending.leave_incomplete(&parent.key);
                let repository = parent.key.first().and_then(|id| id.as_u64());
                if let Some(id) = repository.filter(|_| self.feed().full) {
                    self.shelf.seen.add_partial(id)?;
                }
            }
            let read = ids(&state.parts, &[PartOutcome::Complete]);
            if !self.is_feed() && state.caught_up && !read.is_empty() {
                self.tally.dropped +=
                    Reach::new(self.shelf, self.read, &read)?.replace(&mut pending)?;
            }
            if is_due {
                self.commit(&mut pending, &state)?;
            }
            if is_last {
                return Ok(next.map(|_| state)?);
            }
        }
    }

    fn commit(&mut self, pending: &mut Pending, state: &ReadState) -> Result<()> {
        let is_full = self.feed().full;
        let before = std::mem::replace(&mut self.feed().token, state.token.clone());
        // Another target's commit must not save a token whose rows were not written.
        let dropped =
            pending.commit(self.shelf, is_full).inspect_err(|_| self.feed().token = before)?;
        self.tally.dropped += dropped;
        Ok(())
    }

    /// Follows renames, and keeps track of which repositories are in sight.
    fn note_parts(&mut self, parts: &[Part]) -> Result<()> {
        for Part { id, name, outcome, reason, .. } in parts {
            self.tally.in_sight.insert(*id);
            let has_rows = || self.shelf.places(Some(*id)).is_ok_and(|files| !files.is_empty());
            if *outcome == PartOutcome::Failed || (*outcome == PartOutcome::Refused && has_rows()) {
                self.tally.unread.insert(name.clone(), reason.clone().unwrap_or_default());
            }
            if *outcome == PartOutcome::Excluded {
                self.feed().repositories.remove(id);
                continue;
            }
            self.feed().repositories.insert(*id);
            if *outcome == PartOutcome::Complete && self.feed().full {
                self.shelf.seen.add_repository(*id)?;
            }
            if self.shelf.state.names.get(id) != Some(name) {
                self.shelf.rename(*id, name)?;
                self.shelf.state.names.insert(*id, name.clone());
            }
        }
        // An idle read of one repository does not look it up.
        if self.read.target.is_wildcard() || !parts.is_empty() {
            self.note_missing(parts);
        }
        self.shelf.save()
    }

    /// Whether the target has rows of a repository that `parts` lacks.
    fn note_missing(&mut self, parts: &[Part]) -> bool {
        let mut missing = self.feed().repositories.clone();
        for part in parts {
            missing.remove(&part.id);
        }
        missing.retain(|id| self.shelf.places(Some(*id)).is_ok_and(|files| !files.is_empty()));
        self.tally.missing.extend(&missing);
        !missing.is_empty()
    }

    fn feed(&mut self) -> &mut Feed {
        self.shelf.state.feeds.entry(self.read.target.to_string()).or_default()
    }

    fn is_feed(&self) -> bool {
        self.read.spec.options.contains_key("feed")
    }
}

fn ids(parts: &[Part], outcomes: &[PartOutcome]) -> Vec<u64> {
    parts.iter().filter(|part| outcomes.contains(&part.outcome)).map(|part| part.id).collect()
}
