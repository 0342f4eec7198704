//! Asks whether rows that were not found are back. One that was hidden as spam returns with its old
//! dates, so no feed brings it.

use std::collections::BTreeMap;

use pz_github_core::Presence;

use super::{RETENTION, Reconciler};
use crate::Result;
use crate::state::Removal;

/// One query's worth, for each kind and run.
const MAX_ROWS: usize = 100;

pub(super) fn recheck(it: &mut Reconciler<'_>) -> Result<()> {
    let Some(set) = it.set.filter(|_| it.has_ids() && !it.feed.progress.has_rechecked) else {
        return Ok(());
    };
    it.feed.progress.has_rechecked = true;
    let (oldest, mut due) = (set.time() - RETENTION, Vec::new());
    for source in it.sources() {
        for (key, deletion) in &it.feed.store.state.source(&source).deleted {
            // What this run has noticed, it has just asked about.
            let is_due = (oldest..set.time()).contains(&deletion.noticed_at);
            let id = deletion.node_id.clone().filter(|_| is_due);
            due.extend(id.map(|(id, asked)| (asked, (source.clone(), key.clone(), id))));
        }
    }
    due.sort_unstable();
    let due = Vec::from_iter(due.into_iter().take(MAX_ROWS).map(|(_, suspect)| suspect));
    let by_parent = it.feed.store.parents.as_ref().is_some_and(|it| it.can_be_chosen);
    let (mut parents, mut back) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for ((source, key, _), presence) in due.iter().zip(it.find(&due)) {
        let Some(deletion) = it.feed.store.state.source(source).deleted.get_mut(key) else {
            continue;
        };
        deletion.node_id.iter_mut().for_each(|(_, asked)| *asked += 1);
        match (presence, source.repository().zip(deletion.number).filter(|_| by_parent)) {
            (Presence::Present, Some((id, number))) => {
                parents.entry(id).or_default().push(number);
                back.push((source, key));
            }
            // If no list has it even so, once is enough.
            (Presence::Present, None) => {
                deletion.node_id = None;
                it.feed.read_again(source, Removal::AsConfigured);
            }
            _ => {}
        }
    }
    parents.values_mut().for_each(|numbers| (numbers.sort_unstable(), numbers.dedup()).0);
    let read = it.feed.read_parents(set, parents)?;
    for (source, key) in
        back.into_iter().filter(|(it, _)| it.repository().is_some_and(|id| read.contains(&id)))
    {
        it.feed
            .store
            .state
            .source(source)
            .deleted
            .get_mut(key)
            .into_iter()
            .for_each(|it| it.node_id = None);
    }
    Ok(())
}
