//! Spreads commits over the cores, a git for each range, and gives their records back in order.

use std::collections::VecDeque;
use std::sync::Arc;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;

use super::diff::Diffs;
use super::{Detail, Id, Record, Repository, failure};
use crate::error::{Error, Result};

const MOST_CORES: usize = 8;
/// Enough commits to pay for starting a git, and few enough for the cores to end together.
const RANGE: std::ops::RangeInclusive<usize> = 50..=500;
/// How far a range may run ahead of the reader.
const BYTES_AHEAD: u32 = 3 << 20;
const BYTES_OF_A_RECORD: usize = 300;

/// None ends a range. The permit is the record's share of [`BYTES_AHEAD`].
type Message = Result<Option<(Record, OwnedSemaphorePermit)>>;

/// Dropping it ends every git.
pub(crate) struct Records {
    repository: Repository,
    detail: Detail,
    waiting: std::vec::IntoIter<Id>,
    range: usize,
    started: VecDeque<UnboundedReceiver<Message>>,
    most_started: usize,
    /// Taken in the order of starting, so the range that the reader waits for is never behind.
    cores: Arc<Semaphore>,
    tasks: JoinSet<()>,
}

impl Records {
    pub(crate) fn new(repository: &Repository, commits: Vec<Id>, detail: Detail) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_CORES);
        Self {
            repository: repository.clone(),
            detail,
            range: (commits.len() / (4 * cores)).clamp(*RANGE.start(), *RANGE.end()),
            waiting: commits.into_iter(),
            started: VecDeque::new(),
            most_started: 2 * cores,
            cores: Arc::new(Semaphore::new(cores)),
            tasks: JoinSet::new(),
        }
    }

    pub(crate) async fn next(&mut self) -> Result<Option<Record>> {
        loop {
            self.start_ranges();
            let Some(range) = self.started.front_mut() else { return Ok(None) };
            match range.recv().await.ok_or_else(|| failure::unreadable("a range"))?? {
                Some((record, _share)) => return Ok(Some(record)),
                None => drop(self.started.pop_front()),
            }
            while self.tasks.try_join_next().is_some() {}
        }
    }

    fn start_ranges(&mut self) {
        while self.started.len() < self.most_started && self.waiting.len() > 0 {
            let ids = self.waiting.by_ref().take(self.range).collect();
            let (sender, receiver) = unbounded_channel();
            let (repository, detail) = (self.repository.clone(), self.detail);
            let core = self.cores.clone().acquire_owned();
            self.tasks.spawn(async move {
                let _core = core.await;
                let end = pump(&repository, ids, detail, &sender).await;
                drop(sender.send(end.map(|()| None)));
            });
            self.started.push_back(receiver);
        }
    }
}

async fn pump(
    repository: &Repository,
    ids: Vec<Id>,
    detail: Detail,
    sender: &UnboundedSender<Message>,
) -> Result<()> {
    let room = Arc::new(Semaphore::new(BYTES_AHEAD as usize));
    let mut diffs = Diffs::start(repository, ids, detail).await?;
    while let Some(record) = diffs.next().await? {
        let text = match &record {
            Record::Change(_, change) => {
                change.path.len() + change.patch.as_ref().map_or(0, String::len)
            }
            Record::End(commit) => commit.message.len(),
        };
        let bytes = (BYTES_OF_A_RECORD + text).min(BYTES_AHEAD as usize) as u32;
        let share = room.clone().acquire_many_owned(bytes).await.map_err(|_| Error::Cancelled)?;
        drop(sender.send(Ok(Some((record, share)))));
    }
    Ok(())
}
