//! What a copy needs in order to check itself: counts, rows by their ids, and who is asking.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};

use super::{Client, Entity, ReadOptions, Target, resolve};
use crate::error::{Cause, Error};
use crate::github::{Credential, FEW_RETRIES, Request, Response, Session};
use crate::scan::{self, Count, Interest, Presence, RepoSet, Signal};
use crate::{Kind, Stats};

/// Asks about one target without reading its rows.
pub struct Inspector {
    client: Client,
    session: Arc<Session>,
}

/// Who a credential stands for, and what it may read as far as GitHub tells. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Access {
    /// A login or an installation, in words. None without a credential.
    account: Option<String>,
    /// A classic token's scopes, or an installation's permissions.
    grants: BTreeSet<String>,
}

impl Client {
    /// No wait of its calls starts that would pass `max_time`.
    pub fn inspect(&self, target: &Target, max_time: Option<Duration>) -> Inspector {
        let mut session = self.session(format!("checking {target}"), target);
        session.config.max_duration = max_time;
        Inspector { client: self.clone(), session: Arc::new(session) }
    }
}

impl Inspector {
    /// Adds to the set the counts and signs of change that these reads of it can use, at a query
    /// for 25 to 100 repositories, and the organization's own lists. The reads then also share
    /// first pages that several of them need. What GitHub refuses or fails to give is left out.
    pub fn fingerprint<'r>(
        &self,
        set: &RepoSet,
        reads: impl IntoIterator<Item = (&'r Entity, &'r ReadOptions)>,
    ) -> Result<RepoSet, Error> {
        let (mut interests, mut counts, mut ids) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for (entity, options) in reads.into_iter().filter(|_| !self.client.is_anonymous()) {
            interests.extend(entity.target.is_wildcard().then(|| Interest {
                kind: entity.kind.name,
                list: resolve::list(entity.kind, options),
                recheck_days: options.recheck_days_of(entity.kind),
                settle: options.feed_settle(),
            }));
            counts.extend(entity.kind.count.map(|(signal, _)| signal));
            ids.extend(set.chosen_by(entity, options));
        }
        let set = set.clone();
        self.client.block_on(self.session.clone(), |session| {
            set.surveyed(interests, counts, ids, session).boxed()
        })
    }

    /// Looks for rows of a kind that [has node ids](Kind::has_node_ids), at a query for 100. Each is
    /// given by the id of a repository in the set, and its own `node_id`.
    pub fn find(
        &self,
        kind: &'static Kind,
        set: &RepoSet,
        rows: Vec<(u64, String)>,
    ) -> Result<Vec<Presence>, Error> {
        let set = set.clone();
        self.client.block_on(self.session.clone(), move |session| {
            async move { scan::find(session, &kind.list, &set, &rows).await }.boxed()
        })
    }

    /// For each of up to 100 times, how many of a repository's rows have a cursor at or after it,
    /// in one query. None where GitHub cannot count so.
    pub fn counts_since(
        &self,
        kind: &Kind,
        set: &RepoSet,
        repository: u64,
        times: &[DateTime<Utc>],
    ) -> Result<Option<Vec<u64>>, Error> {
        let Some((signal, _)) = kind.count else { return Ok(None) };
        let (set, times) = (set.clone(), Vec::from_iter(times.iter().map(|it| (*it).into())));
        self.client.block_on(self.session.clone(), move |session| {
            async move { scan::counts_since(session, signal, (&set, repository), &times).await }
                .boxed()
        })
    }

    /// It takes one request at most.
    pub fn access(&self) -> Result<Access, Error> {
        self.client.block_on(self.session.clone(), |session| access(session).boxed())
    }

    /// What its calls have cost so far.
    pub fn stats(&self) -> Stats {
        self.session.stats.lock().clone()
    }
}

async fn access(session: &Session) -> Result<Access, Cause> {
    #[derive(Deserialize)]
    struct User {
        login: String,
    }
    let decode = |response: Response, _| {
        let scopes = response.header("x-oauth-scopes").unwrap_or_default().split(',');
        let scopes = scopes.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        Ok((Some(response.json::<User>()?.login), scopes.collect()))
    };
    let request = Request::get(session.api().join(["user"])).retries(FEW_RETRIES);
    let (account, grants) = match &session.shared.config.credential {
        Credential::Anonymous => (None, BTreeSet::new()),
        Credential::App(app) => {
            let (id, permissions) = app.permissions(session).await?;
            (Some(format!("installation {id}")), permissions)
        }
        Credential::Token(_) => match session.send(|_| request.clone(), decode).await {
            // One from an App or from Actions belongs to no user.
            Err(error)
                if !error.is_limit() && error.refusal().is_some_and(|it| it.status == 403) =>
            {
                (Some("an installation".to_owned()), BTreeSet::new())
            }
            found => found?,
        },
    };
    Ok(Access { account, grants })
}

impl Access {
    /// Whether it is known to see less. Another account may see more or less.
    pub fn is_weaker_than(&self, other: &Self) -> bool {
        let has_fewer_grants = self.grants.is_subset(&other.grants) && self.grants != other.grants;
        match &self.account {
            None => other.account.is_some(),
            // A fine-grained token tells no scopes.
            Some(_) => has_fewer_grants && !self.grants.is_empty(),
        }
    }
}

impl RepoSet {
    /// GitHub's count of a repository's rows, if the [fingerprint](Inspector::fingerprint) has it.
    pub fn count(&self, kind: &Kind, repository: u64) -> Option<Count> {
        self.counted(repository, kind.count?.0)
    }

    /// For a kind without a feed: what to remember of a repository once its rows are read whole.
    pub fn digest(&self, kind: &Kind, repository: u64) -> Option<u64> {
        self.digest_of(&kind.list, repository)
    }

    /// For such a kind: whether the options allow a repository to be left out now. It was last read
    /// whole at `read_at`, with that [digest](Self::digest).
    pub fn can_put_off(
        &self,
        kind: &Kind,
        options: &ReadOptions,
        repository: u64,
        (read_at, digest): (DateTime<Utc>, Option<u64>),
    ) -> bool {
        self.seems_unchanged(
            &kind.list,
            repository,
            (read_at.into(), digest),
            options.recheck_days_of(kind),
        )
    }

    /// The ids of those that a read with these options takes.
    pub fn chosen_by(&self, entity: &Entity, options: &ReadOptions) -> Vec<u64> {
        match entity.target.is_wildcard() {
            true => self.chosen(&resolve::filter(options)),
            false => self.iter().map(|(id, _)| id).collect(),
        }
    }

    /// About how many requests it takes to read a repository's rows, by the fingerprint: all, or those
    /// that have changed since a time. Where that has no count, it is the least that it takes.
    pub fn requests_to_read(
        &self,
        kind: &Kind,
        repository: u64,
        since: Option<DateTime<Utc>>,
    ) -> u64 {
        let signal = kind.count.map(|(it, _)| it).or(kind.list.probe.map(Signal::Updates));
        let size = kind.list.source.graph().map_or(100, |graph| graph.list.size as u64);
        match (signal.and_then(|signal| self.counted(repository, signal)), since) {
            (Some(count), None) => {
                count.rows.div_ceil(size).max(count.newest_update.is_none().into())
            }
            (Some(count), Some(since)) => count.newest_update.is_none_or(|it| it > since).into(),
            (None, _) => 1,
        }
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").finish_non_exhaustive()
    }
}
