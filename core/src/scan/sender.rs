//! The way from a scan to its reader, which lets the scan run one page ahead and no further.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow_array::RecordBatch;
use tokio::sync::Semaphore;

use super::{Coverage, RepoCheckpoint};
use crate::decode::RepoRef;
use crate::error::{Cause, Result};
use crate::{Outcome, RepoOutcome};

/// A page's rows, perhaps none.
#[derive(Debug)]
pub(crate) struct Delivery {
    pub(crate) batch: RecordBatch,
    pub(crate) repository_id: u64,
    /// Where the feed stands in that repository, once the host has the rows.
    pub(crate) checkpoint: Option<RepoCheckpoint>,
    pub(crate) coverage: Coverage,
}

#[derive(Debug)]
pub(crate) enum Message {
    Rows(Box<Delivery>),
    Outcome(RepoOutcome),
    Rewrite(u64, Option<Vec<String>>),
}

pub(crate) struct BatchSender {
    send: Box<dyn Fn(Message) + Send + Sync>,
    /// The reader adds a permit to start the scan, and one for each chunk that it takes.
    demand: Arc<Semaphore>,
    limit: u64,
    rows: AtomicU64,
}

impl BatchSender {
    pub(crate) fn new(
        send: impl Fn(Message) + Send + Sync + 'static,
        demand: Arc<Semaphore>,
        limit: Option<u64>,
    ) -> Self {
        Self { send: Box::new(send), demand, limit: limit.unwrap_or(u64::MAX), rows: 0.into() }
    }

    pub(super) fn send_outcome(&self, repo: &RepoRef, outcome: Outcome) {
        self.send_explained(repo, outcome, None, 0);
    }

    pub(super) fn send_explained(
        &self,
        repo: &RepoRef,
        outcome: Outcome,
        reason: Option<String>,
        unreadable: u64,
    ) {
        let (id, name) = (repo.id, repo.full_name.clone());
        (self.send)(Message::Outcome(RepoOutcome { id, name, outcome, reason, unreadable }));
    }

    pub(super) fn send_rewrite(&self, repository_id: u64, commits: Option<Vec<String>>) {
        if commits.as_ref().is_none_or(|commits| !commits.is_empty()) {
            (self.send)(Message::Rewrite(repository_id, commits));
        }
    }

    pub(super) fn rows(&self) -> u64 {
        self.rows.load(Ordering::Relaxed)
    }

    pub(super) async fn await_demand(&self) -> Result<()> {
        if self.rows() >= self.limit {
            return Err(Cause::Stopped);
        }
        self.demand.acquire().await.map_err(|_| Cause::Cancelled)?.forget();
        Ok(())
    }

    pub(super) async fn send(&self, mut delivery: Delivery) -> Result<()> {
        let room = usize::try_from(self.limit - self.rows()).unwrap_or(usize::MAX);
        if delivery.batch.num_rows() > room {
            (delivery.batch, delivery.checkpoint) = (delivery.batch.slice(0, room), None);
            delivery.coverage.completed.clear();
        }
        self.rows.fetch_add(delivery.batch.num_rows() as u64, Ordering::Relaxed);
        (self.send)(Message::Rows(Box::new(delivery)));
        self.await_demand().await
    }
}
