//! Finds the rows that GitHub no longer has, once a feed has caught up, and records them.
//!
//! A row is first *missing*: a reading, a parent or a count has shown its absence. It is *deleted*
//! once that is confirmed, and then stays in the table or leaves it, as configured.

mod children;
pub(crate) mod count;
mod missing;
mod orphans;
mod returns;

use std::collections::{BTreeMap, HashMap, HashSet};

use chrono::TimeDelta;
use pz_github_core::{Error, ErrorKind, Inspector, Presence, RepoSet};

use super::feed::FeedSync;
use super::trust::Trust;
use crate::destination::NODE_ID;
use crate::keys::Key;
use crate::state::{Deletion, Missing, Proof, Reason, Removal, Source};
use crate::store::Store;
use crate::{ChangeSet, Event, Result};

/// How long a row that has left the table stays in `_deletions`, and one that is gone is looked for.
/// GitHub restores a repository for as long.
const RETENTION: TimeDelta = TimeDelta::days(90);

/// A stored row with its node id.
type Suspect = (Source, Key, String);

struct Reconciler<'a> {
    feed: FeedSync<'a>,
    /// None for an owner.
    set: Option<&'a RepoSet>,
    inspector: Inspector,
    /// Why the last question to GitHub failed. No further one is asked.
    failure: Option<Error>,
}

pub(super) fn run<'a>(
    feed: FeedSync<'a>,
    set: Option<&'a RepoSet>,
    parents: &[&Store],
) -> Result<()> {
    let inspector = feed.run.client.inspect(feed.read.entity.target(), feed.slice.left());
    let mut it = Reconciler { feed, set, inspector, failure: None };
    let steps = |it: &mut Reconciler<'_>| {
        for source in it.sources() {
            it.feed.store.count_rows_of_owner(&source)?;
            it.feed.store.state.source(&source).held = None;
        }
        children::follow(it, parents)?;
        it.record()?;
        orphans::find(it, parents)?;
        missing::confirm(it)?;
        it.record()?;
        count::compare(it)?;
        returns::recheck(it)?;
        it.remove()
    };
    let result = steps(&mut it);
    it.feed.report.requests.count(&it.inspector.stats());
    result
}

impl Reconciler<'_> {
    /// Those that have caught up in this run.
    fn sources(&self) -> Vec<Source> {
        self.feed.progress.sources.caught_up.iter().cloned().collect()
    }

    fn is_trusted(&self) -> bool {
        self.feed.progress.trust == Trust::Same
    }

    /// Whether rows can be looked for by id, although perhaps not now.
    fn has_ids(&self) -> bool {
        let (store, client) = (&self.feed.store, self.feed.run.client);
        let is_closed =
            |error: &Error| matches!(error.kind, ErrorKind::Forbidden | ErrorKind::NotFound);
        store.kind.has_node_ids()
            && store.has_column(NODE_ID)
            && !client.is_anonymous()
            && !self.failure.as_ref().is_some_and(is_closed)
    }

    /// None if there is no time for the question, or GitHub fails it. The next run asks again.
    fn ask<T>(
        &mut self,
        question: impl FnOnce(&Inspector, &RepoSet) -> Result<T, Error>,
    ) -> Option<T> {
        let run = self.feed.run;
        if self.failure.is_some() || run.deadline.has_passed() || run.options.cancel.is_cancelled()
        {
            return None;
        }
        let note_failure = |error: Error| {
            if error.kind != ErrorKind::Cancelled {
                let (entity, causes) = (&self.feed.read.entity, error.causes.join("; "));
                run.observer.event(Event::Warning(&format!(
                    "cannot look for deleted rows of {entity}: {causes}"
                )));
            }
            self.failure = Some(error);
        };
        question(&self.inspector, self.set?).map_err(note_failure).ok()
    }

    /// What GitHub says of each, in their order.
    fn find(&mut self, suspects: &[Suspect]) -> Vec<Presence> {
        let (kind, mut found) = (self.feed.store.kind, Vec::new());
        for some in suspects.chunks(100) {
            let row = |(source, _, id): &Suspect| (source.repository().unwrap_or(0), id.clone());
            let answer = self.ask(|it, set| it.find(kind, set, some.iter().map(row).collect()));
            found.extend(answer.unwrap_or_else(|| vec![Presence::Unknown; some.len()]));
        }
        found
    }

    /// Those of the source's rows with these keys.
    fn suspects(&self, source: &Source, keys: &HashSet<Key>) -> Result<Vec<Suspect>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let ids = self.feed.store.texts(source, None, NODE_ID, |key, _| keys.contains(key))?;
        Ok(ids.into_iter().map(|(key, id)| (source.clone(), key, id)).collect())
    }

    /// The same as [`find`](Self::find), and takes those that are not there for gone.
    fn confirm_by_id(&mut self, suspects: &[Suspect]) -> Vec<Presence> {
        let found = self.find(suspects);
        for ((source, key, _), presence) in suspects.iter().zip(&found) {
            let proof = Proof::Confirmed(match presence {
                Presence::Gone => Reason::NotFound,
                Presence::Moved => Reason::Transferred,
                _ => continue,
            });
            let missing = Missing { removal: Removal::AsConfigured, parent: None, proof };
            self.feed.store.state.source(source).note_missing(key.clone(), missing);
        }
        found
    }

    /// Takes the missing rows that are confirmed for deleted.
    fn record(&mut self) -> Result<()> {
        for source in self.sources().iter().filter(|_| self.feed.progress.trust == Trust::Same) {
            let store = &mut *self.feed.store;
            let is_confirmed = |_: &Key, it: &mut Missing| matches!(it.proof, Proof::Confirmed(_));
            let gone: BTreeMap<_, _> =
                store.state.source(source).missing.extract_if(.., is_confirmed).collect();
            if gone.is_empty() {
                continue;
            }
            let mut numbers = HashMap::new();
            if let Some(name) = store.number_column.or(store.parents.as_ref().map(|it| it.column)) {
                store.scan_numbers(source, None, [name], |key, [number]| {
                    numbers.extend(number.filter(|_| gone.contains_key(&key)).map(|it| (key, it)));
                })?;
            }
            // A list that is read whole shows by itself what is back.
            let may_return = |key: &Key| {
                gone.get(key).is_some_and(|it| it.proof == Proof::Confirmed(Reason::NotFound))
            };
            let mut ids = HashMap::new();
            if store.kind.cursor().is_some() && gone.keys().any(may_return) {
                ids.extend(store.texts(source, None, NODE_ID, |key, _| may_return(key))?);
            }
            let state = store.state.source(source);
            (state.revision, state.suspected) = (state.revision + 1, None);
            self.feed.report.deleted += gone.len() as u64;
            for (key, Missing { removal, proof, .. }) in gone {
                let deletion = Deletion {
                    reason: if let Proof::Confirmed(reason) = proof {
                        reason
                    } else {
                        Reason::NotListed
                    },
                    noticed_at: self.feed.run.client.now(),
                    revision: state.revision,
                    removal: Some(removal),
                    number: numbers.remove(&key),
                    node_id: ids.remove(&key).map(|id| (id, 0)),
                };
                state.deleted.insert(key, deletion);
            }
        }
        Ok(())
    }

    /// Takes the deleted rows that are to go out of the table.
    fn remove(&mut self) -> Result<()> {
        let (sources, run, store) = (self.sources(), self.feed.run, &mut *self.feed.store);
        let least = if run.config.remove_deleted { Removal::AsConfigured } else { Removal::Always };
        let is_due = |deletion: &Deletion| deletion.removal >= Some(least);
        let mut deletes = Vec::new();
        for source in &sources {
            let Some(state) = store.state.sources.get(source) else { continue };
            if state.deleted.values().any(is_due) {
                deletes.extend(
                    store.locate(source, |key| state.deleted.get(key).is_some_and(is_due))?,
                );
            }
        }
        // A row must not go before the record of why.
        if !deletes.is_empty() {
            store.commit(ChangeSet::default())?;
            store.commit(ChangeSet { deletes, ..ChangeSet::default() })?;
        }
        let oldest = run.client.now() - RETENTION;
        for source in &sources {
            store.count_rows_of_owner(source)?;
            let state = store.state.source(source);
            state.deleted.values_mut().filter(|it| is_due(it)).for_each(|it| it.removal = None);
            state.deleted.retain(|_, it| it.removal.is_some() || it.noticed_at > oldest);
            state.arrived.retain(|_, (_, time)| *time > oldest);
        }
        Ok(())
    }
}
