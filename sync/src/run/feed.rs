//! One read's time slice: rows go to the table as they come, and the checkpoint follows them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use pz_github_core::{Checkpoint, Outcome, ReadOptions, Reader, RepoOutcome, RepoSet, Update};
use serde::{Deserialize, Serialize};

use super::buffer::WriteBuffer;
use super::plan::Read;
use super::read_ahead::ReadAhead;
use super::trust::Trust;
use super::{Deadline, Run, reading};
use crate::packed::Packed;
use crate::state::{Evidence, Removal, Source, Time};
use crate::store::Store;
use crate::{Error, Event, KindReport, ProblemKind, Result};

/// A repository that is read whole starts over each time, so a very short slice would be of no use.
const SHORTEST_WHOLE_READ: Duration = Duration::from_secs(5);

/// How far a read has got in this run.
#[derive(Default)]
pub(crate) struct Progress {
    /// It is waiting for a slice.
    pub(super) is_due: bool,
    pub(super) is_done: bool,
    pub(super) trust: Trust,
    pub(super) error: Option<Error>,
    /// When it last had a slice.
    pub(super) attempted_at: Option<Time>,
    pub(super) sources: Packed<Sources>,
    /// It has asked whether deleted rows are back.
    pub(super) has_rechecked: bool,
    /// The first refusal, and whether any repository was not refused.
    refusal: Option<String>,
    has_read_any: bool,
    /// How many were visited although they had been read before, and showed no activity.
    pub(super) idle_visits: u64,
}

/// The repositories or the owner of a read, by what has happened to them in this run.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sources {
    /// No later slice needs to visit these.
    visited: BTreeSet<Source>,
    /// Those of them that gave all that they have.
    pub(super) caught_up: BTreeSet<Source>,
    /// Those whose reading from the start began in this run.
    pub(super) reread: BTreeSet<Source>,
    /// Those that have been given a second visit.
    doubted: BTreeSet<Source>,
    /// Those in which a feed has brought rows.
    active: BTreeSet<Source>,
}

impl Progress {
    pub(super) fn new(trust: Trust, error: Option<Error>) -> Self {
        Self { is_due: error.is_none(), trust, error, ..Self::default() }
    }
}

pub(super) struct FeedSync<'a> {
    pub(super) run: &'a Run<'a>,
    pub(super) store: &'a mut Store,
    pub(super) read: &'a Read,
    pub(super) progress: &'a mut Progress,
    pub(super) report: &'a mut KindReport,
    pub(super) slice: Deadline,
}

impl FeedSync<'_> {
    /// Whether nothing is left to read. `set` is None for an owner.
    pub(super) fn catch_up(&mut self, set: Option<&RepoSet>) -> Result<bool> {
        set.filter(|_| self.store.kind.cursor().is_none())
            .into_iter()
            .for_each(|set| self.put_off(set));
        loop {
            let is_due = |id| !self.progress.sources.visited.contains(&Source::Repository(id));
            let (due, visited) =
                (set.map(|set| set.only(is_due)), self.progress.sources.visited.len());
            let is_over =
                due.as_ref().map_or(visited > 0, |due| due.iter().len() == 0 && visited > 0);
            if is_over {
                self.conclude(set);
                return Ok(true);
            }
            let mut again = BTreeSet::new();
            if !self.read_once(due, &mut again)? {
                return Ok(false);
            }
            if again.is_empty() {
                self.conclude(set);
                return Ok(true);
            }
        }
    }

    /// Has a source read from its start: in this run, unless that has done so or cannot.
    pub(super) fn read_again(&mut self, source: &Source, removal: Removal) {
        self.store.state.source(source).read_again(removal);
        let progress = &mut *self.progress;
        if (progress.is_done || progress.is_due) && !progress.sources.reread.contains(source) {
            (progress.is_due, progress.is_done) = (true, false);
            progress.sources.visited.remove(source);
            progress.sources.caught_up.remove(source);
        }
    }

    /// Reads all children of these parents, apart from the feed. Gives the repositories in which
    /// that has worked.
    pub(super) fn read_parents(
        &mut self,
        set: &RepoSet,
        parents: BTreeMap<u64, Vec<i64>>,
    ) -> Result<BTreeSet<u64>> {
        if parents.is_empty() || self.slice.has_passed() || self.run.options.cancel.is_cancelled() {
            return Ok(BTreeSet::new());
        }
        let options = self.read.options_for(self.store).timeout(self.slice.left());
        let options = options.within(set.only(|id| parents.contains_key(&id))).parents(parents);
        let (reader, mut buffer) =
            (self.run.client.read(&self.read.entity, &options)?, self.buffer());
        // What has failed is tried again by the next run.
        while let Ok(Some(update)) = reader.next_update() {
            if let Update::Rows(rows) = update {
                buffer.add(self.store, Source::Repository(rows.repository_id), &rows)?;
            }
            if buffer.is_due() {
                buffer.commit(self.store)?;
            }
        }
        buffer.commit(self.store)?;
        self.report.rows_read += reader.stats().rows;
        self.report.requests.count(&reader.stats());
        let is_read = |it: &RepoOutcome| {
            matches!(it.outcome, Outcome::Complete | Outcome::Partial) && it.unreadable == 0
        };
        Ok(reader.outcomes().into_iter().filter(is_read).map(|it| it.id).collect())
    }

    /// A kind without a feed has no checkpoint that could spare a repository its visit.
    fn put_off(&mut self, set: &RepoSet) {
        let (kind, Read { entity, options }) = (self.store.kind, self.read);
        for id in set
            .chosen_by(entity, options)
            .into_iter()
            .filter(|_| self.progress.trust == Trust::Same)
        {
            let (source, name) = (Source::Repository(id), self.run.listings.names.get(&id));
            let is_named = name == self.store.state.names.get(&id);
            let Some(state) = self.store.state.sources.get_mut(&source) else { continue };
            let is_settled = is_named && state.problem.is_none() && state.evidence().is_some();
            let last = state.read_at.filter(|_| is_settled).map(|time| (time, state.digest));
            if last.is_some_and(|last| set.can_put_off(kind, options, id, last))
                && self.progress.sources.visited.insert(source)
            {
                (state.evidence, state.synced_at) = (Evidence::Hinted, Some(set.time()));
                self.progress.has_read_any = true;
                self.store.state.feed(entity.target()).repositories.insert(id);
                self.run.observer.event(Event::Advanced { entity, rows: 0, repositories: 1 });
            }
        }
    }

    fn buffer(&self) -> WriteBuffer {
        WriteBuffer::new(self.read, self.progress.trust.proof(self.run))
    }

    fn conclude(&mut self, set: Option<&RepoSet>) {
        if let Some(reason) =
            self.progress.refusal.as_ref().filter(|_| set.is_some() && !self.progress.has_read_any)
        {
            let error = Error::Storage(format!(
                "reading {}: none of the repositories can be read, for example {reason}",
                self.read.entity
            ));
            self.run.observer.event(Event::Failed(self.progress.error.insert(error)));
        }
    }

    /// What came before a failure is committed too. `again` gets those that need a second visit.
    fn read_once(&mut self, set: Option<RepoSet>, again: &mut BTreeSet<Source>) -> Result<bool> {
        let (entity, time) =
            (&self.read.entity, set.as_ref().map_or(self.run.client.now(), RepoSet::time));
        let mut buffer = self.buffer();
        let checkpoint = self.prepare(set.as_ref(), time, &mut buffer)?;
        let reader =
            self.run.client.read(entity, &self.options().resume(checkpoint).within(set))?;
        // A cancel just before this had no reader to reach.
        if self.run.options.cancel.is_cancelled() {
            reader.cancel();
        }
        self.run.observer.event(Event::Started(entity));
        let result = self.drain(&reader, time, &mut buffer, again);
        self.run.observer.event(Event::Ended(entity));
        self.report.rows_read += reader.stats().rows;
        self.report.requests.count(&reader.stats());
        result.map(|()| reader.is_caught_up())
    }

    /// Begins a reading for each source that is to be read from its start, and gives the checkpoint.
    fn prepare(
        &mut self,
        set: Option<&RepoSet>,
        time: Time,
        buffer: &mut WriteBuffer,
    ) -> Result<Option<Checkpoint>> {
        let target = self.read.entity.target();
        let token = self.store.state.feed(target).token.as_deref();
        let mut checkpoint =
            token.map(str::parse::<Checkpoint>).transpose().map_err(|mut error| {
                error.context = format!("reading {}", self.read.entity);
                error
            })?;
        let sources: Vec<_> = match set {
            Some(set) => set.iter().map(|(id, _)| Source::Repository(id)).collect(),
            None => vec![self.source(0)],
        };
        for source in sources {
            let has_position = checkpoint
                .as_ref()
                .is_some_and(|it| source.repository().is_none_or(|id| it.contains(id)));
            if !has_position || self.store.state.source(&source).reread.is_some() {
                match source.repository() {
                    Some(id) => checkpoint.iter_mut().for_each(|it| it.forget(id)),
                    None => checkpoint = None,
                }
                reading::begin(self.store, &source, target, time)?;
                self.progress.sources.reread.insert(source.clone());
            }
            if let Some(reading) = &mut self.store.state.source(&source).reading {
                reading.is_doubtful |= self.progress.trust != Trust::Same;
            }
        }
        set.iter()
            .flat_map(|set| set.iter())
            .for_each(|(id, name)| buffer.name(self.store, id, name));
        self.store.state.feed(target).token = checkpoint.as_ref().map(Checkpoint::to_string);
        Ok(checkpoint)
    }

    fn options(&self) -> ReadOptions {
        let options = self.read.options_for(self.store);
        match self.slice.left() {
            Some(left) if options.feed == Some(true) => {
                let seconds = (left.as_secs_f64().round() as u64).clamp(1, u32::MAX.into());
                let own = options.max_seconds.unwrap_or(u64::MAX);
                options.max_seconds(seconds.min(own))
            }
            left => options.timeout(left.map(|left| left.max(SHORTEST_WHOLE_READ))),
        }
    }

    fn drain(
        &mut self,
        reader: &Reader,
        time: Time,
        buffer: &mut WriteBuffer,
        again: &mut BTreeSet<Source>,
    ) -> Result<()> {
        let mut ahead = ReadAhead::new(reader);
        loop {
            let (update, entity) = (ahead.next_update(), &self.read.entity);
            let is_last = !matches!(update, Ok(Some(_)));
            let (rows, repositories) = match &update {
                Ok(Some(Update::Rows(rows))) => {
                    let source = self.source(rows.repository_id);
                    if rows.batch.num_rows() > 0 && self.store.kind.cursor().is_some() {
                        self.progress.sources.active.insert(source.clone());
                    }
                    buffer.add(self.store, source, rows)?;
                    (rows.batch.num_rows() as u64, 0)
                }
                Ok(Some(Update::Repository(outcome))) => {
                    (0, self.note(outcome, time, buffer, again)?.into())
                }
                Ok(Some(Update::Rewritten { repository_id, commits })) => {
                    let source = self.source(*repository_id);
                    match commits {
                        Some(commits) => buffer.note_rewrite(source, commits),
                        None => self.store.state.source(&source).read_again(Removal::AsConfigured),
                    }
                    (0, 0)
                }
                _ => (0, 0),
            };
            self.run.observer.event(Event::Advanced { entity, rows, repositories });
            if is_last || (!ahead.is_ahead() && buffer.is_due()) {
                let token = reader.checkpoint().as_ref().map(Checkpoint::to_string);
                self.store.state.feed(entity.target()).token = token;
                if is_last {
                    buffer.commit(self.store)?;
                    return Ok(update.map(drop)?);
                }
                ahead.during(|| buffer.commit(self.store))?;
            }
        }
    }

    /// Takes note of how far the read has got in a repository. True if it is done with it.
    fn note(
        &mut self,
        outcome: &RepoOutcome,
        time: Time,
        buffer: &mut WriteBuffer,
        again: &mut BTreeSet<Source>,
    ) -> Result<bool> {
        let (source, target) = (self.source(outcome.id), self.read.entity.target());
        let reason = outcome.reason.as_deref().unwrap_or_default();
        if let Source::Repository(id) = source {
            let known = &mut self.store.state.feed(target).repositories;
            _ = if outcome.outcome == Outcome::Excluded {
                known.remove(&id)
            } else {
                known.insert(id)
            };
            buffer.name(self.store, id, &outcome.name);
        }
        let state = self.store.state.source(&source);
        state.problem = match outcome.outcome {
            Outcome::Complete | Outcome::Unchanged => None,
            Outcome::Partial if outcome.unreadable > 0 => ProblemKind::UnreadableItem.with(reason),
            Outcome::Partial => ProblemKind::Partial.with(reason),
            Outcome::SwitchedOff => ProblemKind::SwitchedOff.with(reason),
            Outcome::Refused if state.rows == 0 => {
                ProblemKind::NeverRead.with(format!("cannot be read: {reason}"))
            }
            Outcome::Refused | Outcome::Failed => ProblemKind::Unreadable
                .with(format!("cannot be read, and its rows are kept: {reason}")),
            Outcome::Excluded => {
                reading::abandon(state, target);
                return Ok(self.progress.sources.visited.insert(source));
            }
            _ => {
                outcome.reason.iter().for_each(|_| reading::note_gap(state));
                state.has_gap |= outcome.reason.is_some() && outcome.unreadable == 0;
                return Ok(false);
            }
        };
        match outcome.outcome {
            Outcome::Complete | Outcome::Unchanged | Outcome::Partial => {
                let is_idle = outcome.outcome == Outcome::Complete
                    && state.synced_at.is_some()
                    && !self.progress.sources.active.contains(&source);
                self.progress.idle_visits += u64::from(is_idle);
                state.synced_at = state.synced_at.max(Some(time));
                self.progress.has_read_any = true;
                if outcome.outcome == Outcome::Partial {
                    reading::note_gap(state);
                    state.has_gap |= outcome.unreadable == 0;
                }
                let is_read = self.progress.sources.reread.contains(&source)
                    && outcome.outcome != Outcome::Partial;
                state.evidence = if is_read { Evidence::Read } else { Evidence::Hinted };
                let set = self.run.listings.of(target).and_then(Result::ok);
                let is_remembered =
                    self.store.kind.cursor().is_none() && self.read.options.recheck_days > Some(0);
                state.digest = set
                    .filter(|_| is_remembered)
                    .and_then(|set| set.digest(self.store.kind, outcome.id));
                let proof = self.progress.trust.proof(self.run);
                // A feed leaves a row that changes under it to its next run, and that is no deletion.
                let is_in_doubt = reading::end(self.store, &source, self.read, proof)?
                    && self.read.options.feed == Some(true);
                let is_rewritten = self.store.state.source(&source).reread.is_some()
                    && !self.progress.sources.reread.contains(&source);
                if is_rewritten
                    || (is_in_doubt && self.progress.sources.doubted.insert(source.clone()))
                {
                    again.insert(source);
                    return Ok(false);
                }
                self.progress.sources.caught_up.insert(source.clone());
            }
            Outcome::Refused => {
                _ = self.progress.refusal.get_or_insert(format!("{}: {reason}", outcome.name))
            }
            _ => {}
        }
        Ok(self.progress.sources.visited.insert(source))
    }

    fn source(&self, repository_id: u64) -> Source {
        Source::of(&self.read.entity, repository_id)
    }
}
