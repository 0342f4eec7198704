//! What is asked about many repositories at once, so that few of them need a visit.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use super::fingerprint::{self, Fingerprint, Signal};
use super::repo_set::Listed;
use super::rest::SharedPages;
use super::workflow_runs::LatestRuns;
use super::{List, Watch, owner_lists, skip};
use crate::error::Result;
use crate::github::Session;
use crate::time::Time;

/// All reads of a set share one.
#[derive(Debug, Default)]
pub(super) struct Survey {
    /// By repository id.
    fingerprints: HashMap<u64, Arc<Fingerprint>>,
    /// The longest that any of the reads allows GitHub to list a change.
    pub(super) settle: Duration,
    pub(super) latest_runs: LatestRuns,
    pub(super) pages: SharedPages,
}

/// A read of a wildcard, as far as that decides what to ask about its repositories.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interest {
    pub(crate) kind: &'static str,
    pub(crate) list: List,
    pub(crate) recheck_days: u64,
    pub(crate) settle: Duration,
}

impl Survey {
    /// Also takes the signals in `counts`. Rows up to `since` may be left out.
    pub(super) async fn take(
        session: &Session,
        listed: &[&Listed],
        reads: &[Interest],
        mut counts: BTreeSet<Signal>,
        since: Option<Time>,
    ) -> Result<Self> {
        counts.extend(reads.iter().flat_map(|it| it.list.signals(it.recheck_days > 0)));
        let node_ids = Vec::from_iter(listed.iter().map(|it| it.node_id.as_str()));
        let taken = fingerprint::take(session, counts, since, &node_ids).await?;
        let taken = taken.into_iter().map(|signals| Fingerprint { signals, ..Default::default() });
        let mut taken = Vec::from_iter(listed.iter().map(|it| it.repo.id).zip(taken));
        for Interest { list, recheck_days, .. } in reads {
            if matches!(list.watch, Watch::OwnerAlerts | Watch::OwnerRows) {
                let period = skip::longest_wait(*recheck_days);
                let mut shares = owner_lists::read(session, list, listed, period).await?;
                for (id, fingerprint) in &mut taken {
                    fingerprint.shares.extend(shares.remove(id).map(|it| (list.path, it)));
                }
            }
        }
        let first_requests = |it: &Interest| {
            let kind = it.kind;
            it.list.first_requests(it.recheck_days > 0).map(move |path| (path, kind))
        };
        Ok(Self {
            fingerprints: taken.into_iter().map(|(id, it)| (id, Arc::new(it))).collect(),
            settle: reads.iter().map(|it| it.settle).max().unwrap_or_default(),
            latest_runs: LatestRuns::default(),
            pages: SharedPages::new(reads.iter().flat_map(first_requests)),
        })
    }

    /// It is empty where only a visit can tell.
    pub(super) fn fingerprint(&self, id: u64) -> Arc<Fingerprint> {
        self.fingerprints.get(&id).cloned().unwrap_or_default()
    }
}
