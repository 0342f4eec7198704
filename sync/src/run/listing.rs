//! What is asked once for all kinds: each target's repositories, their fingerprints, and who asks.

use std::collections::{BTreeMap, BTreeSet};

use pz_github_core::{Access, Client, ErrorKind, Remedy, RepoSet, Target};

use super::Deadline;
use super::plan::KindPlan;
use crate::{Error, Requests, Result, SyncConfig};

#[derive(Default)]
pub(crate) struct Listings {
    by_target: BTreeMap<Target, Result<RepoSet>>,
    /// The name of every repository that any target has.
    pub(crate) names: BTreeMap<u64, String>,
    /// By owner. One that GitHub did not tell is left out.
    pub(crate) access: BTreeMap<String, Access>,
    pub(crate) requests: Requests,
}

impl Listings {
    /// Fails only for a new target that is mistyped, which must not be remembered.
    pub(crate) fn take(
        client: &Client,
        plans: &[KindPlan],
        last: Option<&SyncConfig>,
        deadline: &Deadline,
    ) -> Result<Self> {
        let reads =
            plans.iter().filter(|plan| !plan.kind.is_of_owner()).flat_map(|plan| &plan.reads);
        let (mut listings, mut fatal) = (Self::default(), None);
        for target in reads.map(|read| read.entity.target()).collect::<BTreeSet<_>>() {
            if deadline.has_passed() && !listings.by_target.is_empty() {
                break;
            }
            let is_new = last.is_none_or(|last| !last.targets.contains(&target.to_string()));
            let listed =
                fatal.clone().map_or_else(|| client.repositories(target, deadline.left()), Err);
            match &listed {
                Ok(set) => {
                    listings.names.extend(set.iter().map(|(id, name)| (id, name.to_owned())));
                    listings.requests.count(set.stats());
                }
                Err(error)
                    if is_new
                        && matches!(error.kind, ErrorKind::NotFound | ErrorKind::Unauthorized) =>
                {
                    return Err(error.clone().into());
                }
                Err(error) if error.kind == ErrorKind::Cancelled => {
                    return Err(error.clone().into());
                }
                Err(error)
                    if matches!(error.kind, ErrorKind::Unauthorized | ErrorKind::RateLimited) =>
                {
                    fatal = Some(error.clone());
                }
                Err(_) => {}
            }
            listings.by_target.insert(target.clone(), listed.map_err(Error::from));
        }
        Ok(listings)
    }

    /// Takes a third of the time at most, since the reads can do without.
    pub(crate) fn take_fingerprints(
        &mut self,
        client: &Client,
        plans: &[KindPlan],
        deadline: &Deadline,
    ) {
        let share = Deadline::start(deadline.left().map(|left| left / 3));
        for (target, listed) in &mut self.by_target {
            let Ok(set) = listed else { continue };
            let reads = plans.iter().flat_map(|plan| &plan.reads);
            let reads = reads.filter(|read| read.entity.target() == target && !share.has_passed());
            let inspector = client.inspect(target, share.left());
            let taken = inspector.fingerprint(set, reads.map(|it| (&it.entity, &it.options)));
            self.requests.count(&inspector.stats());
            // Only cancelling makes it fail.
            let Ok(taken) = taken else { return };
            *set = taken;
        }
    }

    /// Asks who the credential is for each owner, since an App has an installation for each.
    pub(crate) fn ask_access(&mut self, client: &Client, plans: &[KindPlan], deadline: &Deadline) {
        let targets = plans.iter().flat_map(|plan| &plan.reads).map(|read| read.entity.target());
        let targets = targets.filter(|it| self.of(it).is_none_or(|listed| listed.is_ok()));
        let by_owner: BTreeMap<_, _> = targets.map(|it| (it.owner(), it)).collect();
        for (owner, target) in by_owner {
            let inspector = client.inspect(target, deadline.left());
            let access = inspector.access();
            self.requests.count(&inspector.stats());
            self.access.extend(access.ok().map(|it| (owner.to_owned(), it)));
            if deadline.has_passed() {
                return;
            }
        }
    }

    /// None for an owner, and for a target that there was no time to list.
    pub(crate) fn of(&self, target: &Target) -> Option<Result<&RepoSet, &Error>> {
        self.by_target.get(target).map(Result::as_ref)
    }

    /// Each once, and not those of a missing repository.
    pub(crate) fn errors(&self) -> impl Iterator<Item = &Error> {
        let mut seen = BTreeSet::new();
        let errors = self.by_target.values().filter_map(|listed| listed.as_ref().err());
        errors.filter(move |error| !is_missing(error) && seen.insert(error.to_string()))
    }
}

/// Whether the server is right, and does not have the target.
pub(crate) fn is_missing(error: &Error) -> bool {
    matches!(error, Error::GitHub(it) if it.kind == ErrorKind::NotFound && it.remedy != Some(Remedy::CheckUrl))
}
