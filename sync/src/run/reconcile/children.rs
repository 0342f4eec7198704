//! What a kind's feed cannot know, and its parents' table can: that a parent is gone, that one has
//! come with old children, or that one has moved and so may have lost a comment.

use std::collections::{BTreeMap, BTreeSet};

use pz_github_core::Presence;

use super::Reconciler;
use crate::Result;
use crate::state::{Followed, Missing, Proof, Reason, Removal, Source, Time};
use crate::store::Store;

/// What has happened to one repository's parents since their children last looked.
#[derive(Default)]
struct News {
    gone: BTreeSet<i64>,
    arrived: BTreeSet<i64>,
    moved: BTreeSet<i64>,
    /// To be stored once all that is dealt with.
    marks: BTreeMap<String, Followed>,
}

pub(super) fn follow(it: &mut Reconciler<'_>, parents: &[&Store]) -> Result<()> {
    let (Some(declared), Some(set), true) =
        (it.feed.store.parents.clone(), it.set, it.is_trusted())
    else {
        return Ok(());
    };
    let (mut all, mut suspects) = (BTreeMap::new(), Vec::new());
    for source in it.sources() {
        let mut news = news(it, &source, parents)?;
        if news.marks.is_empty() {
            continue;
        }
        it.feed.store.state.source(&source).rows_with_parents = None;
        let (mut of_moved, mut lost) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        let (store, wanted) = (&mut *it.feed.store, &news.gone | &news.moved);
        if !wanted.is_empty() {
            let anchors = Some(wanted).filter(|_| store.spec.anchor == Some(declared.column));
            store.scan_numbers(
                &source,
                anchors,
                [declared.column],
                |key, [number]| match number {
                    Some(number) if news.gone.contains(&number) => lost.push(key),
                    Some(number) if news.moved.contains(&number) => {
                        of_moved.entry(number).or_default().push(key)
                    }
                    _ => {}
                },
            )?;
        }
        let state = store.state.source(&source);
        let (removal, proof) = (Removal::AsConfigured, Proof::Confirmed(Reason::ParentGone));
        lost.into_iter()
            .for_each(|key| state.note_missing(key, Missing { removal, parent: None, proof }));
        let pages = state.rows / 100;

        if it.has_ids() {
            let parent_of = BTreeMap::from_iter(
                of_moved.iter().flat_map(|(n, keys)| keys.iter().map(move |it| (it, *n))),
            );
            let found = it.suspects(&source, &parent_of.keys().copied().cloned().collect())?;
            suspects.extend(found.into_iter().filter_map(|it| Some((*parent_of.get(&it.1)?, it))));
        } else {
            news.arrived.extend(of_moved.into_keys());
        }
        // REST takes a request for each parent, and for a hundred rows of the whole list.
        let is_dear = match declared.can_be_chosen {
            true => !it.feed.store.kind.needs_credential() && news.arrived.len() as u64 > pages + 1,
            false => !news.arrived.is_empty() && it.feed.read.options.start().is_none(),
        };
        if is_dear {
            it.feed.read_again(&source, Removal::AsConfigured);
        }
        if is_dear || !declared.can_be_chosen {
            news.arrived.clear();
        }
        all.insert(source, news);
    }

    let (numbers, suspects): (Vec<_>, Vec<_>) = suspects.into_iter().unzip();
    for (((source, ..), number), presence) in
        suspects.iter().zip(numbers).zip(it.confirm_by_id(&suspects))
    {
        if matches!(presence, Presence::Hidden | Presence::Unknown) {
            all.get_mut(source).map(|news| news.arrived.insert(number));
        }
    }
    let wanted = all.iter().filter(|(_, news)| !news.arrived.is_empty());
    let wanted = wanted.filter_map(|(source, it)| {
        Some((source.repository()?, Vec::from_iter(it.arrived.clone())))
    });
    let read = it.feed.read_parents(set, wanted.collect())?;
    for (source, news) in all {
        let state = it.feed.store.state.source(&source);
        match news.arrived.is_empty() || source.repository().is_some_and(|id| read.contains(&id)) {
            true => state.followed.extend(news.marks),
            false => {
                state.held =
                    crate::ProblemKind::Behind.with("has yet to follow its parents' changes")
            }
        }
    }
    Ok(())
}

fn news(it: &Reconciler<'_>, source: &Source, parents: &[&Store]) -> Result<News> {
    let (store, mut news) = (&it.feed.store, News::default());
    let Some(own) = store.state.sources.get(source) else { return Ok(news) };
    // A reading from the start has brought all that there is.
    let is_fresh = it.feed.progress.sources.reread.contains(source);
    // Other children come again whenever their parent moves.
    let follows_moves =
        !store.kind.needs_credential() && store.parents.as_ref().is_some_and(|it| it.can_be_chosen);
    for parent in parents {
        let Some(state) = parent.state.sources.get(source).filter(|it| it.revision > 0) else {
            continue;
        };
        let Followed(revision, synced_at) =
            own.followed.get(parent.kind.name()).copied().unwrap_or_default();
        if revision == state.revision {
            continue;
        }
        // The parents' table has been made anew if its revision has fallen.
        let is_new = |at: u64| at > revision || state.revision < revision;
        news.gone.extend(
            state.deleted.values().filter(|it| is_new(it.revision)).filter_map(|it| it.number),
        );
        if !is_fresh {
            news.arrived.extend(
                state.arrived.iter().filter(|(_, (at, _))| is_new(*at)).map(|(number, _)| number),
            );
            let since = synced_at
                .max(own.read_at)
                .or(state.synced_at)
                .filter(|_| follows_moves && own.rows > 0);
            news.moved.extend(moved(
                parent,
                source,
                since.map(|time| time - it.feed.read.settle()),
            )?);
        }
        news.marks.insert(parent.kind.name().to_owned(), Followed(state.revision, state.synced_at));
    }
    news.arrived = &news.arrived - &news.gone;
    Ok(news)
}

fn moved(parent: &Store, source: &Source, since: Option<Time>) -> Result<Vec<i64>> {
    let mut moved = Vec::new();
    if let (Some(since), Some(number), Some(cursor)) =
        (since, parent.number_column, parent.kind.cursor())
    {
        parent.scan_numbers(source, None, [number, cursor], |_, [number, time]| {
            moved.extend(number.filter(|_| time >= Some(since.timestamp_micros())));
        })?;
    }
    Ok(moved)
}
