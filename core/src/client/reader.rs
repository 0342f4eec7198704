//! One read: a scan on the client's thread, and the caller's end of its channel.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::resolve::{self, Read};
use super::{Checkpoint, Client, ReadOptions};
use crate::error::{Cause, Error};
use crate::github::{Session, SessionConfig};
use crate::scan::{self, BatchSender, Delivery, Message};
use crate::{Level, ParentOutcome, RepoOutcome, Stats};

/// One read. As an iterator it gives the batches, and [`next_update`](Self::next_update) gives all
/// that a copy needs. It runs one page ahead of the caller, and dropping it stops it.
pub struct Reader {
    read: Arc<Read>,
    session: Arc<Session>,
    cancel: CancellationToken,
    demand: Arc<Semaphore>,
    batch_size: (Option<u64>, Option<u64>),
    /// Held while `next_update` blocks, so the other calls do not use it.
    receiver: Mutex<Receiver>,
    state: Mutex<ReaderState>,
}

/// One step of a read.
#[derive(Debug)]
#[non_exhaustive]
pub enum Update {
    /// Rows of one repository.
    Rows(Rows),
    /// How far the read has got in a repository. It comes after the rows that it speaks of.
    Repository(RepoOutcome),
    /// A feed of commits has found that its ref no longer reaches some, as after a force push. It
    /// comes before the checkpoint moves past them.
    Rewritten {
        /// Whose history.
        repository_id: u64,
        /// Their values in the column `sha`. None if GitHub can no longer tell which they are.
        commits: Option<Vec<String>>,
    },
}

/// A batch, perhaps an empty one, and what is known of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rows {
    /// The rows.
    pub batch: RecordBatch,
    /// Whose they are. It is 0 if the read had no need to look that up.
    pub repository_id: u64,
    /// The parents that end with this batch, childless ones too.
    pub parents: Vec<ParentOutcome>,
    /// Columns in which a null may be a value that GitHub withheld, and should not overwrite a
    /// stored one.
    pub unknown_columns: Vec<&'static str>,
    /// Whether the [checkpoint](Reader::checkpoint) has moved.
    pub has_moved: bool,
}

enum Event {
    Message(Message),
    /// Whether the read has caught up. A channel that closes without this was cancelled.
    End(Result<bool, Error>),
}

struct Receiver {
    events: mpsc::Receiver<Event>,
    has_started: bool,
    /// What is left of a page that is larger than a batch.
    rest: Option<Delivery>,
}

#[derive(Default)]
struct ReaderState {
    /// None until the feed has moved.
    checkpoint: Option<Checkpoint>,
    outcomes: BTreeMap<u64, RepoOutcome>,
    end: Option<Result<bool, Error>>,
}

impl Reader {
    pub(super) fn open(client: &Client, read: Read, options: &ReadOptions) -> Self {
        let (shared, entity) = (&client.0.shared, read.entity.to_string());
        let config = SessionConfig {
            max_duration: options.max_seconds.map(Duration::from_secs),
            ..resolve::session_config(format!("reading {entity}"), &read.entity.target, shared)
        };
        let session = Arc::new(Session::new(shared.clone(), config));
        let (read, demand) = (Arc::new(read), Arc::new(Semaphore::new(0)));
        let (sender, events) = mpsc::channel();

        let span = tracing::info_span!("read", %entity);
        let (messages, reporting) = (sender.clone(), session.clone());
        let label = options.label.clone().unwrap_or(entity);
        let send = move |message| {
            let has_rows = matches!(message, Message::Rows(_));
            drop(messages.send(Event::Message(message)));
            if has_rows {
                let stats = reporting.stats.lock().clone();
                reporting.shared.hooks.progress(&label, &stats);
            }
        };
        let batches = BatchSender::new(send, demand.clone(), options.limit);
        let work = work(read.clone(), session.clone(), batches).instrument(span);
        let (cancel, end) = (client.new_work(), move |end| drop(sender.send(Event::End(end))));
        client.0.runtime.spawn(cancel.clone(), options.timeout, work, end);

        Self {
            state: Mutex::default(),
            receiver: Mutex::new(Receiver { events, has_started: false, rest: None }),
            batch_size: options.batch_size,
            read,
            session,
            cancel,
            demand,
        }
    }

    /// The schema of its batches.
    pub fn schema(&self) -> SchemaRef {
        self.read.plan.decoder.schema.clone()
    }

    /// Blocks for the next step. None at the end, and after an error.
    pub fn next_update(&self) -> Result<Option<Update>, Error> {
        let mut receiver = self.receiver.lock();
        if self.state.lock().end.is_some() {
            return Ok(None);
        }
        if !std::mem::replace(&mut receiver.has_started, true) {
            self.demand.add_permits(1);
        }
        let event = match receiver.rest.take() {
            _ if self.cancel.is_cancelled() => None,
            Some(rest) => return Ok(Some(self.take(rest, &mut receiver))),
            None => receiver.events.recv().ok(),
        };
        match event.unwrap_or_else(|| Event::End(Err(self.session.report(&Cause::Cancelled)))) {
            Event::Message(Message::Rows(delivery)) => {
                self.demand.add_permits(1);
                Ok(Some(self.take(*delivery, &mut receiver)))
            }
            Event::Message(Message::Outcome(outcome)) => {
                self.state.lock().outcomes.insert(outcome.id, outcome.clone());
                Ok(Some(Update::Repository(outcome)))
            }
            Event::Message(Message::Rewrite(repository_id, commits)) => {
                Ok(Some(Update::Rewritten { repository_id, commits }))
            }
            Event::End(end) => self.state.lock().end.insert(end).clone().map(|_| None),
        }
    }

    /// Where a feed stands after the rows taken so far. Store it once they are stored.
    pub fn checkpoint(&self) -> Option<Checkpoint> {
        let state = self.state.lock();
        let is_first_end = matches!(state.end, Some(Ok(_))) && self.read.plan.is_feed();
        let known = state.checkpoint.as_ref().or(self.read.prior.as_ref()).cloned();
        known.or_else(|| is_first_end.then(|| self.unmoved_checkpoint()))
    }

    /// Whether it has ended with nothing left to read.
    pub fn is_caught_up(&self) -> bool {
        self.state.lock().end == Some(Ok(true))
    }

    /// The last outcome so far of each repository that it has listed or looked up.
    pub fn outcomes(&self) -> Vec<RepoOutcome> {
        self.state.lock().outcomes.values().cloned().collect()
    }

    /// What it has cost so far.
    pub fn stats(&self) -> Stats {
        self.session.stats.lock().clone()
    }

    /// Makes a blocked or later call fail as cancelled.
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// As many of the rows as make a batch. The checkpoint moves with the last of them.
    fn take(&self, delivery: Delivery, receiver: &mut Receiver) -> Update {
        let (count, fit) = (delivery.batch.num_rows(), self.rows_that_fit(&delivery.batch));
        let mut rows = Rows {
            // A slice makes each array anew, which for a few rows takes more than they do.
            batch: if count > fit { delivery.batch.slice(0, fit) } else { delivery.batch.clone() },
            repository_id: delivery.repository_id,
            parents: Vec::new(),
            unknown_columns: delivery.coverage.unknown_columns.clone(),
            has_moved: count <= fit && delivery.checkpoint.is_some(),
        };
        self.session.stats.lock().rows += count.min(fit) as u64;
        if count > fit {
            receiver.rest =
                Some(Delivery { batch: delivery.batch.slice(fit, count - fit), ..delivery });
            return Update::Rows(rows);
        }
        rows.parents = delivery.coverage.into_outcomes();
        if let Some(moved) = delivery.checkpoint {
            let checkpoint = &mut self.state.lock().checkpoint;
            checkpoint
                .get_or_insert_with(|| self.unmoved_checkpoint())
                .set(rows.repository_id, moved);
        }
        Update::Rows(rows)
    }

    fn unmoved_checkpoint(&self) -> Checkpoint {
        Checkpoint::after(self.read.prior.as_ref(), &self.read.entity, &self.read.plan)
    }

    fn rows_that_fit(&self, batch: &RecordBatch) -> usize {
        let [rows, bytes] = <[_; 2]>::from(self.batch_size).map(|it| it.filter(|max| *max > 0));
        let by_bytes = bytes.map(|max| {
            let sizes =
                batch.columns().iter().filter_map(|it| it.to_data().get_slice_memory_size().ok());
            (max / (sizes.sum::<usize>() / batch.num_rows().max(1)).max(1) as u64).max(1)
        });
        rows.into_iter()
            .chain(by_bytes)
            .min()
            .and_then(|it| it.try_into().ok())
            .unwrap_or(usize::MAX)
    }
}

async fn work(read: Arc<Read>, session: Arc<Session>, sender: BatchSender) -> Result<bool, Error> {
    if let Some(warning) = &read.warning {
        session.log(Level::Warning, warning);
    }
    if read.prior.as_ref().is_some_and(|prior| !prior.covers(&read.plan)) {
        session.log(
            Level::Warning,
            "'start_date' is earlier, 'lookback_days' longer or 'merges' new; reading all again",
        );
    }
    let prior = read.prior.as_ref().and_then(|prior| prior.resume(&read.entity, &read.plan));
    scan::run(&read.plan, &session, &sender, prior).await.map_err(|cause| session.report(&cause))
}

impl Iterator for Reader {
    type Item = Result<RecordBatch, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        std::iter::from_fn(|| self.next_update().transpose()).find_map(|update| match update {
            Ok(Update::Rows(rows)) => (rows.batch.num_rows() > 0).then_some(Ok(rows.batch)),
            Ok(_) => None,
            Err(error) => Some(Err(error)),
        })
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("entity", &self.read.entity.to_string())
            .finish_non_exhaustive()
    }
}
