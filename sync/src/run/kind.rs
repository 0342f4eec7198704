//! One kind in one run: its table, and how each of its reads has fared.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Utc;
use pz_github_core::{ErrorKind, Remedy};

use super::feed::{FeedSync, Progress};
use super::listing::is_missing;
use super::plan::{KindPlan, Read};
use super::trust::Trust;
use super::{Deadline, Run, columns, reading, reconcile};
use crate::metadata::Metadata;
use crate::problem::Advice;
use crate::state::{Removal, Source, Time};
use crate::store::Store;
use crate::{
    ChangeSet, Destination, Error, Event, KindReport, KindState, Problem, ProblemKind, Result,
};

pub(super) enum Ending {
    /// The state says how it went.
    Over,
    OutOfTime,
    /// Every other read would fail in the same way.
    Fatal,
}

pub(crate) struct KindSync {
    pub(crate) plan: KindPlan,
    /// After an error of the destination, the kind is over for this run.
    pub(crate) store: Result<Store>,
    pub(crate) report: KindReport,
    /// For each read.
    progress: Vec<Progress>,
}

impl KindSync {
    pub(super) fn open(run: &Run<'_>, plan: KindPlan) -> Self {
        let mut store = open_store(run, &plan, run.options.full && !plan.lacks_credential);
        if let Err(error) = &store {
            run.observer.event(Event::Failed(error));
        }
        let error = plan.lacks_credential.then(|| {
            Error::Usage(
                "was synced with a credential, and there is none now; sign in again".into(),
            )
        });
        let start = |read: &Read| {
            let Ok(store) = &mut store else {
                return Progress::new(Trust::default(), error.clone());
            };
            let mut progress =
                Progress::new(Trust::judge(run, read, &mut store.state), error.clone());
            let feed = store.state.feeds.get(&read.entity.target().to_string());
            progress.attempted_at = feed.and_then(|it| it.attempted_at);
            progress
        };
        let progress = plan.reads.iter().map(start).collect();
        let report = KindReport { kind: plan.kind.name(), ..KindReport::default() };
        let mut kind = Self { progress, plan, store, report };
        kind.release();
        kind
    }

    /// Frees most of its memory while other kinds have their turn.
    pub(super) fn release(&mut self) {
        self.store.iter_mut().for_each(Store::release);
        self.progress.iter_mut().for_each(|it| it.sources.pack());
    }

    /// How many repositories and owners its reads have to go through.
    pub(super) fn size(&self, run: &Run<'_>) -> u64 {
        let sets = self.plan.reads.iter().map(|read| run.listings.of(read.entity.target()));
        sets.map(|set| set.map_or(1, |set| set.map_or(0, |set| set.iter().len() as u64))).sum()
    }

    /// About how many of its requests went to visits that `recheck_days` would put off.
    pub(super) fn idle_requests(&self) -> u64 {
        let can_put_off = |read: &Read| {
            read.entity.target().is_wildcard()
                && !self.plan.kind.is_of_owner()
                && read.options.recheck_days.is_none()
        };
        let reads = self.plan.reads.iter().zip(&self.progress).filter(|(it, _)| can_put_off(it));
        reads.map(|(_, it)| it.idle_visits).sum::<u64>().min(self.report.requests.total())
    }

    /// Its reads that have work to do, each with when it last had time.
    pub(super) fn waiting(&self, run: &Run<'_>) -> impl Iterator<Item = (Option<Time>, usize)> {
        let is_listed = |target| self.plan.kind.is_of_owner() || run.listings.of(target).is_some();
        let reads = self.plan.reads.iter().zip(&self.progress).enumerate();
        reads.filter_map(move |(index, (read, progress))| {
            (self.store.is_ok() && progress.is_due && is_listed(read.entity.target()))
                .then_some((progress.attempted_at, index))
        })
    }

    pub(super) fn advance(&mut self, run: &Run<'_>, index: usize, slice: Deadline) -> Ending {
        let mut result = self.read(run, index, slice);
        if let Err(Error::Damaged(_)) = result {
            self.reopen(run);
            result = self.read(run, index, slice);
        }
        self.release();
        let (read, progress) = (&self.plan.reads[index], &mut self.progress[index]);
        progress.is_due = false;
        let has_own_limit = read.options.max_requests.or(read.options.max_seconds).is_some();
        let error = match result {
            Ok(true) => {
                progress.is_done = true;
                return Ending::Over;
            }
            // A read with a limit of its own stops where the user said.
            Ok(false) if has_own_limit => return Ending::Over,
            Ok(false) => return Ending::OutOfTime,
            Err(Error::GitHub(error)) if error.kind == ErrorKind::Cancelled => {
                return Ending::OutOfTime;
            }
            Err(Error::GitHub(mut error)) => {
                if error.kind == ErrorKind::InvalidState {
                    error.hint = Some("run once with --full to start over".to_owned());
                }
                error
            }
            Err(error) => {
                self.fail(run, error);
                return Ending::Over;
            }
        };
        let is_fatal = error.kind == ErrorKind::Unauthorized
            || (error.kind == ErrorKind::RateLimited && run.client.is_anonymous());
        run.observer.event(Event::Failed(progress.error.insert(error.into())));
        if is_fatal { Ending::Fatal } else { Ending::Over }
    }

    /// Whether nothing is left to read.
    fn read(&mut self, run: &Run<'_>, index: usize, slice: Deadline) -> Result<bool> {
        let (read, progress) = (&self.plan.reads[index], &mut self.progress[index]);
        let Ok(store) = &mut self.store else { return Ok(true) };
        let Ok(set) = run.listings.of(read.entity.target()).transpose() else { return Ok(true) };
        progress.attempted_at = Some(Utc::now());
        store.state.feed(read.entity.target()).attempted_at = progress.attempted_at;
        let mut feed = FeedSync { run, store, read, progress, report: &mut self.report, slice };
        match feed.catch_up(set) {
            Err(Error::GitHub(error)) if error.remedy == Some(Remedy::SwitchOn) => {
                let reason = error.causes.join("; ");
                run.observer.event(Event::Note(&format!("skipping {}: {reason}", read.entity)));
                // A read that fails at once has told of no owner.
                if set.is_none() {
                    let owner = Source::of(&read.entity, 0);
                    store.state.source(&owner).problem = ProblemKind::SwitchedOff.with(reason);
                }
                Ok(true)
            }
            result => result,
        }
    }

    /// After stored rows have turned out to be damaged.
    fn reopen(&mut self, run: &Run<'_>) {
        let children_synced_at =
            self.store.as_ref().map(|it| it.children_synced_at.clone()).unwrap_or_default();
        let store = open_store(run, &self.plan, false);
        self.replace_store(store.map(|store| Store { children_synced_at, ..store }));
        for progress in self.progress.iter_mut().filter(|it| it.error.is_none()) {
            *progress = Progress::new(progress.trust, None);
        }
    }

    fn reconcile(&mut self, run: &Run<'_>, parents: &[&Store]) -> Result<()> {
        let Ok(store) = &mut self.store else { return Ok(()) };
        for (read, progress) in self.plan.reads.iter().zip(&mut self.progress) {
            let Ok(set) = run.listings.of(read.entity.target()).transpose() else { continue };
            let (report, slice) = (&mut self.report, run.deadline);
            reconcile::run(FeedSync { run, store, read, progress, report, slice }, set, parents)?;
        }
        Ok(())
    }

    pub(crate) fn fail(&mut self, run: &Run<'_>, error: Error) {
        if self.store.is_ok() {
            run.observer.event(Event::Failed(&error));
            self.replace_store(Err(error));
        }
    }

    fn replace_store(&mut self, store: Result<Store>) {
        if let Ok(Store { committed, .. }) = std::mem::replace(&mut self.store, store) {
            self.report.count(&committed);
        }
    }

    /// Stores how the run has left each read.
    pub(super) fn finish(
        mut self,
        run: &Run<'_>,
        metadata: &mut Metadata,
    ) -> (KindReport, Vec<Problem>) {
        if let Err(error) = self.conclude(run) {
            self.fail(run, error);
        }
        if let Some(warning) = self.store.as_ref().ok().and_then(|it| it.table.warning()) {
            run.observer.event(Event::Warning(warning));
        }
        let problems = match &self.store {
            Ok(store) => store
                .state
                .problems(&self.plan.entities(), &Advice::new(run.destination, run.config)),
            Err(error) => vec![Problem::of_table(self.plan.kind.name(), error)],
        };
        let mut report = KindReport { state: KindState::of(&problems), ..self.report.clone() };
        if let Ok(store) = &self.store {
            report.count(&store.committed);
            metadata.add(store, &self.plan.entities());
        }
        (report, problems)
    }

    fn conclude(&mut self, run: &Run<'_>) -> Result<()> {
        let Ok(store) = &mut self.store else { return Ok(()) };
        for (read, progress) in self.plan.reads.iter().zip(&self.progress) {
            let (target, state) = (read.entity.target(), &mut *store.state);
            let listed = run.listings.of(target).transpose();
            let mut absent = BTreeSet::new();
            if listed.map_or_else(is_missing, |set| set.is_some()) {
                absent.clone_from(&state.feed(target).repositories);
                listed
                    .iter()
                    .flatten()
                    .flat_map(|set| set.iter())
                    .for_each(|(id, _)| _ = absent.remove(&id));
            }
            for id in absent {
                let is_chosen = !target.is_wildcard()
                    || read.options.chooses(&state.name(&Source::Repository(id)));
                // Another target has it after a transfer.
                if state.rows(id) > 0 && is_chosen && !run.listings.names.contains_key(&id) {
                    state.source(&Source::Repository(id)).problem = ProblemKind::NotVisible
                        .with("is no longer visible to this credential, and its rows are kept");
                } else {
                    state.feed(target).repositories.remove(&id);
                }
            }
            let feed = state.feed(target);
            progress.trust.remember(run, read, feed);
            feed.problem = match listed.err().or(progress.error.as_ref()) {
                Some(_) if listed.is_err_and(is_missing) && !feed.repositories.is_empty() => None,
                Some(error) => ProblemKind::Failed.with(error),
                None if progress.is_done => None,
                None => ProblemKind::Behind.with("is behind"),
            };
        }
        store.commit(ChangeSet::default())
    }
}

/// Tells each kind how far its children have got, before any of them reads on.
pub(super) fn note_children(kinds: &mut [KindSync]) {
    let mut stores = Vec::from_iter(kinds.iter_mut().filter_map(|it| it.store.as_mut().ok()));
    for at in 0..stores.len() {
        let Some(parents) = stores[at].parents.clone() else { continue };
        let sources = stores[at].state.sources.iter();
        let times =
            Vec::from_iter(sources.filter_map(|(id, it)| Some((id.clone(), it.synced_at?))));
        stores[at].release();
        for parent in stores.iter_mut().filter(|it| parents.kinds.contains(&it.kind)) {
            for (source, time) in &times {
                let latest = parent.children_synced_at.entry(source.clone()).or_default();
                *latest = *time.max(latest);
            }
        }
    }
}

/// Finds what GitHub has deleted, in parents before their children. True if there is more to read.
pub(super) fn reconcile_all(run: &Run<'_>, kinds: &mut [KindSync]) -> bool {
    let mut order = Vec::from_iter(0..kinds.len());
    order.sort_by_cached_key(|index| kinds[*index].plan.kind.parents().is_some());
    for index in order {
        let (before, rest) = kinds.split_at_mut(index);
        let Some((kind, after)) = rest.split_first_mut() else { continue };
        let of_kinds = kind.plan.kind.parents().map(|it| it.kinds).unwrap_or_default();
        let stores = before.iter().chain(&*after).filter_map(|it| it.store.as_ref().ok());
        let parents = Vec::from_iter(stores.filter(|it| of_kinds.contains(&it.kind)));
        match kind.reconcile(run, &parents) {
            Ok(()) => {}
            Err(Error::Damaged(_)) => kind.reopen(run),
            Err(error) => kind.fail(run, error),
        }
        kinds.iter_mut().for_each(KindSync::release);
    }
    !run.deadline.has_passed() && kinds.iter().any(|kind| kind.waiting(run).next().is_some())
}

/// Stores that a full sync is due, so that the next run does it if this one is cut short at once.
pub(super) fn announce_full(destination: &dyn Destination, plans: &[KindPlan]) {
    for plan in plans.iter().filter(|plan| !plan.lacks_credential) {
        // What is wrong with a table is reported when it is opened for the reading.
        let store = Store::open(destination, plan.kind).ok();
        if let Some(mut store) =
            store.filter(|it| it.table.schema().is_some() && it.table.losses().is_empty())
        {
            start_over(&mut store);
            drop(store.commit(ChangeSet::default()));
        }
    }
}

fn start_over(store: &mut Store) {
    store.state.feeds.values_mut().for_each(|feed| (feed.token, feed.full) = (None, false));
    store.state.sources.values_mut().for_each(|source| source.read_again(Removal::Always));
}

fn open_store(run: &Run<'_>, plan: &KindPlan, is_full: bool) -> Result<Store> {
    let mut store = Store::open(run.destination, plan.kind)?;
    for loss in store.table.losses() {
        run.observer
            .event(Event::Warning(&format!("{}; reading its rows again", loss.description)));
    }
    // Version 0.1 kept the keys that it had met apart from its tokens, so its `--full` starts over.
    if is_full || store.state.feeds.values().any(|feed| feed.full) {
        start_over(&mut store);
    }
    reading::schedule(run, &mut store);
    columns::evolve(run, plan, &mut store, is_full)?;
    let renames = names_given_up(run, &store);
    store.state.names.extend(renames.clone());
    store.commit(ChangeSet { renames, ..ChangeSet::default() }).map(|()| store)
}

/// A repository that is gone makes way for the one that has its name now. No real name has a `~`.
fn names_given_up(run: &Run<'_>, store: &Store) -> BTreeMap<u64, String> {
    let taken = BTreeSet::from_iter(run.listings.names.values().map(|it| it.to_lowercase()));
    let gone = store.state.names.iter().filter(|(id, _)| !run.listings.names.contains_key(id));
    let replaced = gone.filter(|(_, name)| taken.contains(&name.to_lowercase()));
    replaced.map(|(id, name)| (*id, format!("{name}~{id}"))).collect()
}
