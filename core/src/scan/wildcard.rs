//! `owner/*/kind`: which of an owner's repositories it stands for.

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::repo_set::Listed;
use super::{ReadPlan, RepoSet};
use crate::Level;
use crate::error::Result;
use crate::github::Session;
use crate::time::Time;

#[derive(Debug)]
pub(crate) struct Wildcard {
    /// Reads the owner's repositories.
    pub(crate) listing: ReadPlan,
    pub(crate) filter: Filter,
    /// Takes the place of the listing.
    pub(crate) partition: Option<Partition>,
}

#[derive(Debug)]
pub(crate) struct Filter {
    /// Name patterns. No `include` means all.
    pub(crate) include: Vec<String>,
    pub(crate) exclude: Vec<String>,
    pub(crate) forks: bool,
    pub(crate) archived: bool,
}

/// Some of a wildcard's repositories. It holds no secret, and can be sent to another process.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Partition {
    /// When the plan was made, so that all its partitions share one cutoff.
    pub(crate) began: Time,
    /// The ids mean nothing elsewhere, and the names may be private.
    pub(crate) server: Option<String>,
    pub(crate) repositories: Vec<Listed>,
}

impl Wildcard {
    /// The repositories that the options choose, and the others.
    pub(super) async fn list(
        &self,
        set: Option<&RepoSet>,
        session: &Session,
    ) -> Result<(Vec<Listed>, Vec<Listed>)> {
        if let Some(partition) = &self.partition {
            return Ok((partition.repositories.clone(), Vec::new()));
        }
        let all = match set {
            Some(set) => set.clone(),
            None => RepoSet::list(&self.listing, session).await?,
        };
        let (chosen, others): (Vec<_>, _) =
            all.listed.iter().cloned().partition(|listed| self.filter.chooses(listed));
        if set.is_none_or(|set| set.is_first_use()) {
            self.filter.warnings(&all.listed).for_each(|it| session.log(Level::Warning, it));
        }
        Ok((chosen, others))
    }
}

impl Filter {
    pub(super) fn chooses(&self, listed: &Listed) -> bool {
        (self.forks || !listed.is_fork)
            && (self.archived || listed.features.archived != Some(true))
            && self.chooses_name(&listed.repo.full_name)
    }

    pub(crate) fn chooses_name(&self, name: &str) -> bool {
        (self.include.is_empty() || self.include.iter().any(|it| matches(it, name)))
            && !self.exclude.iter().any(|it| matches(it, name))
    }

    fn warnings(&self, all: &[Listed]) -> impl Iterator<Item = String> {
        const NONE: &str =
            "there is no repository to read; check what the credential can see, and 'forks'";
        let is_idle =
            |pattern: &&String| !all.iter().any(|it| matches(pattern, &it.repo.full_name));
        let idle = self.include.iter().chain(&self.exclude).filter(is_idle);
        let none = (!all.iter().any(|listed| self.chooses(listed))).then(|| NONE.to_owned());
        idle.map(|pattern| format!("the pattern '{pattern}' matches no repository")).chain(none)
    }
}

/// A pattern may be written with its owner.
fn matches(pattern: &str, full_name: &str) -> bool {
    let [pattern, name] = [pattern, full_name].map(|text| text.rsplit('/').next().unwrap_or(text));
    WildMatch::new_case_insensitive(pattern).matches(name)
}
