//! Which repository or owner a scan is of. A name can pass to another, so only the id tells.

use serde::Deserialize;
use url::Url;

use super::features::{Features, Owner};
use super::repo_set::Listed;
use super::{Repositories, Scan};
use crate::decode::RepoRef;
use crate::error::{Cause, QueryFault, Result};
use crate::github::{Request, Response};

/// A repository or an owner.
#[derive(Deserialize)]
struct Described {
    #[serde(flatten)]
    repo: RepoRef,
    #[serde(default)]
    node_id: String,
    #[serde(flatten)]
    features: Features,
    r#type: Option<String>,
}

impl Scan<'_> {
    /// Looks the repository up, if the read needs that. A feed starts over if the name has passed to
    /// another repository, so a method relies on its checkpoint only after this. Before it, a 304 can
    /// still end an idle run for free.
    pub(super) async fn identify(&mut self) -> Result<()> {
        if self.repo.is_some() || !(self.plan.is_feed() || self.plan.decoder.needs_repo()) {
            return Ok(());
        }
        self.look_up().await
    }

    pub(super) async fn look_up(&mut self) -> Result<()> {
        let Listed { repo, features, .. } = self.describe_repository().await?;
        // GraphQL gives an owner no id.
        if self.names().1.is_some() || self.repo.is_none() {
            self.adopt(repo)?;
        }
        self.features = Some(features);
        self.require_feature()
    }

    /// Or the owner.
    pub(super) async fn describe_repository(&self) -> Result<Listed> {
        let (owner, name) = self.names();
        let url = name.map_or(self.session.api().join(["users", owner]), |_| self.url([]));
        let request = Request::get(url).known(self.session.began().is_some()).retries(self.retries);
        let decode = |response: Response, _| response.json::<Described>();
        let Described { repo, node_id, mut features, r#type } =
            self.session.send(|_| request.clone(), decode).await?;
        if name.is_none() {
            features.owner = r#type.map(|r#type| Owner { r#type });
        }
        Ok(Listed { repo, node_id, features, is_fork: false })
    }

    /// Takes note of who GitHub says the repository is.
    pub(super) fn adopt(&mut self, repo: RepoRef) -> Result<()> {
        if self.repo.as_ref().is_some_and(|known| known.id != repo.id) {
            let message = "the name passed to another repository during the read".to_owned();
            return Err(Cause::Query { fault: QueryFault::NotFound, message });
        }
        if let Some(mut resume) = self.resume.take() {
            let checkpoint = resume.checkpoints.remove(&repo.id);
            match (&checkpoint, resume.former_entity) {
                (Some(_), _) => {}
                (None, Some(entity)) => {
                    return Err(Cause::BadToken(format!("was made for {entity}")));
                }
                (None, None) => self.warn_once(
                    "replaced",
                    "the name has passed to another repository; starting over",
                ),
            }
            self.start = checkpoint.unwrap_or_default();
            self.start_from(self.start.clone());
        }
        self.repo = Some(repo);
        Ok(())
    }

    /// The owner and the repository, as last heard.
    pub(super) fn names(&self) -> (&str, Option<&str>) {
        match self.repo.as_ref().and_then(|it| it.full_name.split_once('/')) {
            Some((owner, name)) => (owner, Some(name)),
            None => (&self.session.config.owner, self.session.config.repository.as_deref()),
        }
    }

    pub(super) fn is_in_wildcard(&self) -> bool {
        matches!(self.plan.target, Repositories::Wildcard(_))
    }

    /// An address under the repository.
    pub(super) fn url<'s>(&'s self, path: impl IntoIterator<Item = &'s str>) -> Url {
        let id = self.repo.as_ref().filter(|_| self.is_in_wildcard()).map(|it| it.id.to_string());
        let mut segments = match (&id, self.names()) {
            // Hours can pass between listing and visiting, and names change hands.
            (Some(id), _) => vec!["repositories", id],
            (None, (owner, Some(name))) => vec!["repos", owner, name],
            (None, (owner, None)) => vec!["orgs", owner],
        };
        path.into_iter().for_each(|segment| segments.push(segment));
        self.session.api().join(segments)
    }
}
