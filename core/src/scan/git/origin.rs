//! A scan's repository as git sees it. It is cloned only once a commit is needed.

use crate::Level;
use serde::Deserialize;

use crate::decode::RepoRef;
use crate::error::{Cause, Result};
use crate::git::{Id, Refs, Remote, Repository};
use crate::github::Request;
use crate::scan::Scan;
use crate::scan::features::Features;

const EVERY_BRANCH: &str = "*";

pub(in crate::scan) struct Origin {
    remote: Remote,
    refs: Refs,
    default_branch: String,
    /// Has the id and not the name, so that a clone survives a rename.
    cache_key: String,
    clone: Option<Repository>,
}

#[derive(Deserialize)]
struct Described {
    id: u64,
    full_name: String,
    default_branch: Option<String>,
    #[serde(flatten)]
    features: Features,
}

impl Origin {
    /// Takes one API request.
    pub(super) async fn find(scan: &mut Scan<'_>) -> Result<Self> {
        let (session, config) = (scan.session, &scan.session.shared.config);
        let Described { id, full_name, default_branch, features } =
            session.json(Request::get(scan.url([])).known(session.began().is_some())).await?;
        let url = session.api().clone_url(&full_name);
        scan.adopt(RepoRef { id, full_name })?;
        scan.features = Some(features);
        scan.refuse_the_future()?;

        let cache_key = format!("{} {id}", url.origin().ascii_serialization());
        let remote = Remote::new(url, config.timeout, &config.extra_roots)?;
        let with_tags = scan.plan.git_ref.as_ref().is_some_and(|name| name != EVERY_BRANCH);
        let refs = session.transfer(|basic| remote.refs(basic, with_tags)).await?;
        let default_branch = format!("refs/heads/{}", default_branch.unwrap_or_default());
        Ok(Self { remote, refs, default_branch, cache_key, clone: None })
    }

    pub(super) fn default_tip(&self) -> Option<Id> {
        self.refs.find(&self.default_branch)
    }

    /// The commits that `ref` stands for, in order. An empty repository has none.
    pub(super) fn tips(&self, scan: &Scan<'_>) -> Result<Vec<Id>> {
        let name = match scan.plan.git_ref.as_deref() {
            _ if self.refs.is_empty() => return Ok(Vec::new()),
            Some(EVERY_BRANCH) => {
                let tips: std::collections::BTreeSet<_> = self.refs.branches().collect();
                return Ok(Vec::from_iter(tips));
            }
            Some("HEAD") | None => &self.default_branch,
            Some(name) => name,
        };
        let tip = self.refs.find(name).or_else(|| Id::parse(name));
        Ok(vec![tip.ok_or_else(|| Cause::UnknownRef(name.to_owned()))?])
    }

    /// The clone, with these commits in it. None if there are none.
    pub(super) async fn fetch(
        &mut self,
        scan: &Scan<'_>,
        commits: &[Id],
    ) -> Result<Option<Repository>> {
        let Some(sample) = commits.first() else { return Ok(None) };
        let cache = &scan.session.shared.config.cache;
        let clone = match self.clone.take() {
            Some(clone) => clone,
            None => Repository::open(cache, &self.cache_key, *sample).await?,
        };
        let (clone, remote) = (&*self.clone.insert(clone), &self.remote);
        if !clone.missing(commits).await?.is_empty() {
            let report = |line: &str| scan.log(Level::Info, format_args!("fetching: {line}"));
            let fetch = |basic| remote.fetch(basic, commits, (clone, cache), report);
            match (scan.session.transfer(fetch).await, &scan.plan.git_ref) {
                (Err(Cause::CommitGone), Some(name)) if Id::parse(name) == Some(*sample) => {
                    return Err(Cause::UnknownRef(name.clone()));
                }
                (result, _) => result?,
            }
        }
        Ok(Some(clone.clone()))
    }

    /// Those of an earlier run's commits that can still be had. After a force push a new clone
    /// lacks them, but GitHub keeps them for a while.
    pub(super) async fn recall(&mut self, scan: &Scan<'_>, commits: &[Id]) -> Result<Vec<Id>> {
        let gone = match (self.fetch(scan, commits).await, &self.clone) {
            (Err(Cause::CommitGone), Some(clone)) => clone.missing(commits).await?,
            (result, _) => result.map(|_| Vec::new())?,
        };
        Ok(commits.iter().copied().filter(|id| !gone.contains(id)).collect())
    }

    pub(super) fn abandon_clone(&mut self) -> Result<()> {
        self.clone.take().map_or(Ok(()), |clone| clone.condemn())
    }
}
