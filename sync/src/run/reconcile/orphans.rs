//! Children whose parent is not in its table. One that was deleted before it was stored, or while its
//! row was lost, has left no record.

use std::collections::{BTreeMap, HashSet};

use pz_github_core::Parents;

use super::Reconciler;
use crate::Result;
use crate::keys::Key;
use crate::state::{Evidence, Missing, Proof, Reason, Removal, Source};
use crate::store::Store;

/// A child's key, and its cursor in microseconds, by its parent's number.
type Orphans = BTreeMap<i64, Vec<(Key, Option<i64>)>>;

const GONE: Proof = Proof::Confirmed(Reason::ParentGone);

pub(super) fn find(it: &mut Reconciler<'_>, parents: &[&Store]) -> Result<()> {
    let (Some(mut declared), Some(set)) = (it.feed.store.parents.clone(), it.set) else {
        return Ok(());
    };
    let has_start = |parent: &&Store| {
        it.feed.run.config.options.read_options(parent.kind, |_| true).start().is_some()
    };
    let has_all_kinds = parents.len() == declared.kinds.len();
    declared.kind_column.take_if(|name| has_all_kinds || !it.feed.store.has_column(name));
    let can_tell = has_all_kinds || declared.kind_column.is_some();
    if !it.is_trusted() || parents.is_empty() || !can_tell || parents.iter().any(has_start) {
        return Ok(());
    }
    let by_id = it.has_ids() && !it.feed.store.kind.needs_credential();
    let (mut suspects, mut doubted) = (Vec::new(), BTreeMap::new());
    for source in it.sources() {
        // Where GitHub can be asked, the parents' table need only be worth the question.
        let is_checked = |parent: &&Store| {
            parent.state.sources.get(&source).is_some_and(|it| {
                it.synced_at >= Some(set.time())
                    && (by_id || declared.can_be_chosen || it.evidence() >= Some(Evidence::Counted))
            })
        };
        let state = it.feed.store.state.source(&source);
        let rows = Some(state.rows);
        if state.rows == 0 || state.rows_with_parents == rows || !parents.iter().all(is_checked) {
            continue;
        }
        let orphans = orphans(it.feed.store, &source, &declared, parents)?;
        let keys = || orphans.values().flatten().map(|(key, _)| key.clone());
        if by_id {
            suspects.extend(it.suspects(&source, &keys().collect())?);
        } else if declared.can_be_chosen {
            keys().for_each(|key| note(it, &source, key, Proof::None));
            doubted.extend(
                source.repository().filter(|_| !orphans.is_empty()).map(|id| (id, orphans.clone())),
            );
        } else {
            // A younger one's parent may have come after its own kind was read.
            let settled = Some((set.time() - it.feed.read.settle()).timestamp_micros());
            let old = orphans.values().flatten().filter(|(_, time)| *time < settled);
            old.for_each(|(key, _)| note(it, &source, key.clone(), GONE));
        }
        it.feed.store.state.source(&source).rows_with_parents = rows.filter(|_| orphans.is_empty());
    }
    it.confirm_by_id(&suspects);
    // Those that come again are no longer missing.
    let numbers = doubted.iter().map(|(id, orphans)| (*id, orphans.keys().copied().collect()));
    let read = it.feed.read_parents(set, numbers.collect())?;
    for (id, orphans) in doubted {
        let missing = &mut it.feed.store.state.source(&Source::Repository(id)).missing;
        for (key, _) in orphans.into_values().flatten() {
            let found = missing.remove(&key).filter(|_| read.contains(&id));
            missing.extend(found.map(|found| (key, Missing { proof: GONE, ..found })));
        }
    }
    Ok(())
}

fn note(it: &mut Reconciler<'_>, source: &Source, key: Key, proof: Proof) {
    let missing = Missing { removal: Removal::AsConfigured, parent: None, proof };
    it.feed.store.state.source(source).note_missing(key, missing);
}

fn orphans(
    store: &Store,
    source: &Source,
    declared: &Parents,
    parents: &[&Store],
) -> Result<Orphans> {
    let (mut known, mut orphans) = (HashSet::new(), Orphans::new());
    for (parent, name) in parents.iter().filter_map(|it| Some((it, it.number_column?))) {
        parent.scan_numbers(source, None, [name], |_, [number]| known.extend(number))?;
    }
    // The column is given where only one of two kinds is synced.
    let is_second = parents.iter().any(|it| declared.kinds.get(1) == Some(&it.kind));
    let is_synced = |kind| declared.kind_column.is_none() || kind == Some(i64::from(is_second));
    let columns = [Some(declared.column), store.kind.cursor(), declared.kind_column];
    let columns = columns.map(|name| name.unwrap_or(declared.column));
    store.scan_numbers(source, None, columns, |key, [number, time, kind]| {
        if let Some(number) = number.filter(|number| !known.contains(number) && is_synced(kind)) {
            orphans.entry(number).or_default().push((key, time));
        }
    })?;
    Ok(orphans)
}
