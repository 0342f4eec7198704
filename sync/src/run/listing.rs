//! Each target's repositories, listed once for all kinds.

use std::collections::{BTreeMap, BTreeSet};

use pz_github_core::{Client, ErrorKind, Remedy, RepoSet, Target};

use super::Deadline;
use super::plan::KindPlan;
use crate::{Error, Requests, Result, SyncConfig};

#[derive(Default)]
pub(crate) struct Listings {
    by_target: BTreeMap<Target, Result<RepoSet>>,
    /// The name of every repository that any target has.
    pub(crate) names: BTreeMap<u64, String>,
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

    /// None for an owner.
    pub(crate) fn of(&self, target: &Target) -> Option<Result<&RepoSet, &Error>> {
        self.by_target.get(target).map(Result::as_ref)
    }

    /// Each once, and not those of a missing repository.
    pub(super) fn errors(&self) -> impl Iterator<Item = &Error> {
        let mut seen = BTreeSet::new();
        let errors = self.by_target.values().filter_map(|listed| listed.as_ref().err());
        errors.filter(move |error| !is_missing(error) && seen.insert(error.to_string()))
    }
}

/// Whether the server is right, and does not have the target.
pub(crate) fn is_missing(error: &Error) -> bool {
    matches!(error, Error::GitHub(it) if it.kind == ErrorKind::NotFound && it.remedy != Some(Remedy::CheckUrl))
}
