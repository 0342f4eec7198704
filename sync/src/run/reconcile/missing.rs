//! Decides which missing rows are gone, and holds back those that it cannot be sure of.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use pz_github_core::Presence;

use super::{Reconciler, count};
use crate::keys::Key;
use crate::problem::rows;
use crate::run::trust::Trust;
use crate::state::{Evidence, Missing, Proof, Reason, Removal, Source, SourceState};
use crate::{ProblemKind, Result};

/// Up to this many rows, a share of a tenth does not make a removal large.
const FEW: u64 = 20;
/// A credential can lose sight of one of these without any sign.
const REPOSITORIES: &str = "-/repos";

pub(super) fn confirm(it: &mut Reconciler<'_>) -> Result<()> {
    let states = &it.feed.store.state.sources;
    let (missing, living) = states.values().map(shares).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    let is_all_large =
        is_over_a_tenth(missing, living) || it.feed.store.kind.name() == REPOSITORIES;
    let is_large = |source: Source| {
        let (missing, living) = shares(states.get(&source).filter(|it| !it.missing.is_empty())?);
        let is_large = is_all_large || missing >= living || is_over_a_tenth(missing, living);
        Some((source, is_large && !it.feed.run.options.allow_mass_delete))
    };
    let sources = Vec::from_iter(it.sources().into_iter().filter_map(is_large));
    if !it.is_trusted() {
        for (source, _) in &sources {
            let count = it.feed.store.state.source(source).missing.len() as u64;
            hold_for_credential(it, source, count);
        }
        return Ok(());
    }
    among_children(it, &sources)?;
    if it.has_ids() {
        by_id(it, &sources)?;
    }
    // That may have shown that the credential cannot ask by id.
    if !it.has_ids() {
        sources.iter().try_for_each(|(source, is_large)| without_ids(it, source, *is_large))?;
    }
    Ok(())
}

pub(super) fn hold_for_credential(it: &mut Reconciler<'_>, source: &Source, count: u64) {
    let (kind, why) = match it.feed.progress.trust {
        Trust::Weaker => (ProblemKind::WeakerCredential, "the credential is weaker than before"),
        Trust::Changed => (ProblemKind::HeldBack, "the credential has just changed"),
        _ => (ProblemKind::HeldBack, "GitHub did not tell whose the credential is"),
    };
    let message = format!("keeps {} that GitHub does not show, since {why}", rows(count));
    it.feed.store.state.source(source).held = kind.with(message);
}

/// Its rows that are missing and not confirmed, and those that are not known to be deleted.
fn shares(state: &SourceState) -> (u64, u64) {
    let missing = state.missing.values().filter(|it| !matches!(it.proof, Proof::Confirmed(_)));
    (missing.count() as u64, state.rows.saturating_sub(state.kept_rows()))
}

fn is_over_a_tenth(missing: u64, living: u64) -> bool {
    missing > FEW && missing * 10 > living
}

fn is_proven(missing: &Missing, is_large: bool) -> bool {
    if is_large { missing.proof >= Proof::Twice } else { missing.proof > Proof::None }
}

fn accept(missing: &mut Missing) {
    missing.proof = missing.proof.max(Proof::Confirmed(Reason::NotListed));
}

/// Rows that were not among their parent's children. A second look needs only those parents.
fn among_children(it: &mut Reconciler<'_>, sources: &[(Source, bool)]) -> Result<()> {
    let mut parents = BTreeMap::new();
    for (source, is_large) in sources {
        let missing = it.feed.store.state.source(source).missing.values();
        let numbers = missing.filter(|it| !is_proven(it, *is_large)).filter_map(|it| it.parent);
        let numbers = Vec::from_iter(BTreeSet::from_iter(numbers));
        parents.extend(source.repository().filter(|_| !numbers.is_empty()).map(|id| (id, numbers)));
    }
    let read =
        it.set.map(|set| it.feed.read_parents(set, parents)).transpose()?.unwrap_or_default();
    for (source, is_large) in sources {
        let (state, mut doubted) = (it.feed.store.state.source(source), None);
        for missing in state.missing.values_mut().filter(|it| it.parent.is_some()) {
            match is_proven(missing, *is_large) {
                true => accept(missing),
                // Its parent is gone too, or cannot be read.
                false => (doubted, missing.parent) = (doubted.max(Some(missing.removal)), None),
            }
        }
        let is_read = source.repository().is_some_and(|id| read.contains(&id));
        doubted.iter().filter(|_| !is_read).for_each(|_| state.read_again(Removal::AsConfigured));
    }
    Ok(())
}

fn unconfirmed(state: &mut SourceState) -> impl Iterator<Item = (&Key, &mut Missing)> {
    state.missing.iter_mut().filter(|(_, it)| !matches!(it.proof, Proof::Confirmed(_)))
}

fn by_id(it: &mut Reconciler<'_>, sources: &[(Source, bool)]) -> Result<()> {
    let mut suspects = Vec::new();
    for (source, _) in sources {
        let keys = unconfirmed(it.feed.store.state.source(source)).map(|(key, _)| key.clone());
        let keys: HashSet<_> = keys.collect();
        let found = it.suspects(source, &keys)?;
        // The others were in a file that is lost, or were stored without their ids.
        let have_ids: HashSet<_> = found.iter().map(|(_, key, _)| key).collect();
        let missing = &mut it.feed.store.state.source(source).missing;
        missing.retain(|key, it| have_ids.contains(key) || it.proof > Proof::None);
        missing
            .iter_mut()
            .filter(|(key, _)| !have_ids.contains(key))
            .for_each(|(_, it)| accept(it));
        suspects.extend(found);
    }
    let mut unlisted = BTreeMap::<_, (u64, Option<Removal>)>::new();
    for ((source, key, _), presence) in suspects.iter().zip(it.confirm_by_id(&suspects)) {
        if matches!(presence, Presence::Present | Presence::Hidden) {
            let state = it.feed.store.state.source(source);
            let missing = state.missing.remove(key).filter(|it| it.proof > Proof::None);
            state.evidence = Evidence::Hinted;
            if presence == Presence::Present {
                let (count, removal) = unlisted.entry(source).or_default();
                (*count, *removal) = (*count + 1, missing.map(|it| it.removal).max(*removal));
            }
        }
    }
    for (source, is_large) in sources {
        let state = it.feed.store.state.source(source);
        let unknown = unconfirmed(state).count() as u64;
        // A list that lacks so much may also lack what is new, so its position is of no use.
        if let Some((count, Some(removal))) = unlisted.get(source).filter(|_| *is_large) {
            let message = format!("keeps {} that GitHub still has and did not list", rows(*count));
            state.held = ProblemKind::HeldBack.with(message);
            state.read_again(*removal);
        } else if unknown > 0 {
            let message = format!(
                "keeps {} that GitHub did not list, and could not be asked about",
                rows(unknown)
            );
            state.held = ProblemKind::HeldBack.with(message);
        }
    }
    Ok(())
}

fn without_ids(it: &mut Reconciler<'_>, source: &Source, is_large: bool) -> Result<()> {
    // GitHub's count is a second opinion, and outweighs any number of reads.
    let still_counted = if is_large { count::missing_still_counted(it, source)? } else { None };
    let state = it.feed.store.state.source(source);
    let is_contradicted = still_counted.is_some_and(|count| count * 2 > shares(state).0);
    let (mut held, mut removal) = (0, None);
    for (_, missing) in unconfirmed(state) {
        match !is_contradicted && is_proven(missing, is_large && still_counted != Some(0)) {
            true => accept(missing),
            false => (held, removal) = (held + 1, removal.max(Some(missing.removal))),
        }
    }
    let why = match is_contradicted {
        true => "counts and did not list",
        false => "did not list, until a second reading agrees",
    };
    state.held = ProblemKind::HeldBack
        .with(format!("keeps {} that GitHub {why}", rows(held)))
        .filter(|_| held > 0);
    removal.into_iter().for_each(|removal| it.feed.read_again(source, removal));
    Ok(())
}
