//! Spreads commits over the cores, and gives their records back in order.
//!
//! Each core is a lane with one git, which takes every nth stripe of the commits. A git for each
//! stripe would take twice the CPU: a new one must rebuild every blob from its chain of deltas.

use std::sync::Arc;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;

use super::diff::Diffs;
use super::{Detail, Id, Record, Repository, failure};
use crate::error::{Cause, Result};

const MAX_LANES: usize = 8;
/// Enough commits to pay for starting a git, and few enough for their patches to fit ahead.
const STRIPE: usize = 100;
/// How far a lane may run ahead of the reader.
const BYTES_AHEAD: u32 = 3 << 20;
const BYTES_OF_A_RECORD: usize = 300;

/// The permit is the record's share of [`BYTES_AHEAD`].
type Message = Result<(Record, OwnedSemaphorePermit)>;

/// Dropping it ends every git.
pub(crate) struct Records {
    lanes: Vec<UnboundedReceiver<Message>>,
    commits: usize,
    ended: usize,
    _pumps: JoinSet<()>,
}

impl Records {
    pub(crate) fn new(repository: &Repository, commits: &[Id], detail: Detail) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let count = commits.len().div_ceil(STRIPE).min(cores).min(MAX_LANES);
        let mut pumps = JoinSet::new();
        let start = |lane| {
            let ids = commits.chunks(STRIPE).skip(lane).step_by(count).flatten().copied().collect();
            let (repository, (sender, receiver)) = (repository.clone(), unbounded_channel());
            pumps.spawn(async move {
                if let Err(error) = pump(&repository, ids, detail, &sender).await {
                    drop(sender.send(Err(error)));
                }
            });
            receiver
        };
        let lanes = (0..count).map(start).collect();
        Self { lanes, commits: commits.len(), ended: 0, _pumps: pumps }
    }

    pub(crate) async fn next(&mut self) -> Result<Option<Record>> {
        if self.ended == self.commits {
            return Ok(None);
        }
        let lane = self.ended / STRIPE % self.lanes.len();
        let message = self.lanes[lane].recv().await;
        let (record, _share) = message.ok_or_else(|| failure::unreadable("all commits"))??;
        self.ended += usize::from(record.is_end());
        Ok(Some(record))
    }
}

async fn pump(
    repository: &Repository,
    ids: Vec<Id>,
    detail: Detail,
    sender: &UnboundedSender<Message>,
) -> Result<()> {
    let room = Arc::new(Semaphore::new(BYTES_AHEAD as usize));
    let mut diffs = Diffs::start(repository, ids, detail)?;
    while let Some(record) = diffs.next().await? {
        let text = match &record {
            Record::Change(_, change) => {
                change.path.len() + change.patch.as_ref().map_or(0, String::len)
            }
            Record::End(commit) => commit.message.len(),
        };
        let bytes = (BYTES_OF_A_RECORD + text).min(BYTES_AHEAD as usize) as u32;
        let share = room.clone().acquire_many_owned(bytes).await.map_err(|_| Cause::Cancelled)?;
        drop(sender.send(Ok((record, share))));
    }
    Ok(())
}
