//! One read: a scan on the connection's thread, and the host's end of its channel.

use std::sync::{Arc, mpsc};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parking_lot::Mutex;
use pz_plugin_abi::{
    self as abi, IncompleteParent, LogLevel, Progress, ReadSpec, ReadState, Stats, export,
};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::connection::Connection;
use super::read::Read;
use super::runtime::internal;
use super::token::Token;
use crate::error::Error;
use crate::github::Session;
use crate::scan::{self, Chunk, Coverage, Outlet};

/// Encoding a token takes time for each repository. So while a read is under way, its token is
/// encoded anew only after a move for this many of them. An older token is as safe.
const REPOSITORIES_PER_MOVE: usize = 64;

enum Event {
    Chunk(Box<Chunk>),
    /// Whether the read has caught up. A channel that closes without this was cancelled.
    End(abi::Result<bool>),
}

pub(super) struct Reader {
    read: Arc<Read>,
    session: Arc<Session>,
    cancel: CancellationToken,
    demand: Arc<Semaphore>,
    batch_rows: Option<u64>,
    batch_bytes: Option<u64>,
    /// Held while `next_batch` blocks, so the other calls do not use it.
    intake: Mutex<Intake>,
    standing: Mutex<Standing>,
}

struct Intake {
    events: mpsc::Receiver<Event>,
    has_started: bool,
    /// What is left of a page that is larger than a batch.
    rest: Option<Chunk>,
}

#[derive(Default)]
struct Standing {
    /// None until the feed has moved.
    token: Option<Token>,
    /// That token as it was last encoded, and how often it has moved since.
    encoded: Option<(String, usize)>,
    has_ended: bool,
    has_failed: bool,
    caught_up: bool,
    /// What the last call of `next_batch` has found out.
    last_batch: ReadState,
}

impl Reader {
    pub(super) fn open(connection: &Connection, read: Read, spec: &ReadSpec) -> Self {
        let session =
            Arc::new(Session::new(connection.client.clone(), read.terms(&connection.client)));
        let (read, demand) = (Arc::new(read), Arc::new(Semaphore::new(0)));
        let (sender, events) = mpsc::channel();

        let (chunks, reporting, name) = (sender.clone(), session.clone(), spec.name.clone());
        let send = move |chunk| {
            drop(chunks.send(Event::Chunk(Box::new(chunk))));
            let mut progress = Progress::default();
            (progress.name, progress.stats) = (name.clone(), reporting.stats.lock().clone());
            reporting.client.host.progress(&progress);
        };
        let work =
            work(read.clone(), session.clone(), Outlet::new(send, demand.clone(), spec.limit));
        let cancel = connection.new_work();
        connection
            .runtime
            .spawn(cancel.clone(), work, move |end| drop(sender.send(Event::End(end))));

        Self {
            standing: Mutex::default(),
            intake: Mutex::new(Intake { events, has_started: false, rest: None }),
            batch_rows: spec.batch_rows.filter(|rows| *rows > 0),
            batch_bytes: spec.batch_bytes.filter(|bytes| *bytes > 0),
            read,
            session,
            cancel,
            demand,
        }
    }

    /// The next chunk, or None at the end.
    fn receive(&self, intake: &mut Intake) -> abi::Result<Option<Chunk>> {
        let cancelled = || self.session.report(&Error::Cancelled);
        if self.standing.lock().has_ended {
            return Ok(None);
        }
        if self.cancel.is_cancelled() {
            return Err(cancelled());
        }
        if let Some(rest) = intake.rest.take() {
            return Ok(Some(rest));
        }
        if !std::mem::replace(&mut intake.has_started, true) {
            self.demand.add_permits(1);
        }
        match intake.events.recv().map_err(|_| cancelled())? {
            Event::Chunk(chunk) => {
                self.demand.add_permits(1);
                Ok(Some(*chunk))
            }
            Event::End(caught_up) => {
                let mut standing = self.standing.lock();
                (standing.caught_up, standing.has_ended) = (caught_up?, true);
                Ok(None)
            }
        }
    }

    /// The host has all of the chunk's rows.
    fn pass(&self, chunk: Chunk) {
        let mut standing = self.standing.lock();
        let key = |number: i64| vec![chunk.repository_id.into(), number.into()];
        let Coverage { completed, incomplete, .. } = chunk.coverage;
        standing.last_batch.completed_parents.extend(completed.into_iter().map(key));
        for (number, outcome, reason) in incomplete {
            let mut parent = IncompleteParent::default();
            (parent.key, parent.outcome, parent.reason) = (key(number), outcome, reason);
            standing.last_batch.incomplete_parents.push(parent);
        }
        if let Some(position) = chunk.checkpoint {
            let token = standing.token.get_or_insert_with(|| self.unmoved_token());
            token.set(chunk.repository_id, position);
            standing.encoded.iter_mut().for_each(|(_, moves)| *moves += 1);
        }
    }

    fn token(&self, standing: &mut Standing) -> std::io::Result<Option<String>> {
        let is_over = standing.has_ended || standing.has_failed;
        let unmoved = (standing.has_ended && self.read.job.is_feed()).then(|| self.unmoved_token());
        let token = standing.token.as_ref().or(self.read.prior_token.as_ref()).or(unmoved.as_ref());
        let Some(token) = token else { return Ok(None) };
        let allowed = if is_over { 0 } else { token.len() / REPOSITORIES_PER_MOVE };
        let encoded = match standing.encoded.take().filter(|(_, moves)| *moves <= allowed) {
            Some(encoded) => encoded,
            None => (token.encode()?, 0),
        };
        Ok(Some(standing.encoded.insert(encoded).0.clone()))
    }

    fn unmoved_token(&self) -> Token {
        Token::after(self.read.prior_token.as_ref(), &self.read.entity, &self.read.job)
    }

    fn rows_that_fit(&self, batch: &RecordBatch) -> usize {
        let bytes =
            batch.columns().iter().filter_map(|it| it.to_data().get_slice_memory_size().ok());
        let row_bytes = (bytes.sum::<usize>() / batch.num_rows().max(1)).max(1) as u64;
        let by_bytes = self.batch_bytes.map(|bytes| (bytes / row_bytes).max(1));
        let most = self.batch_rows.into_iter().chain(by_bytes).min();
        most.and_then(|rows| rows.try_into().ok()).unwrap_or(usize::MAX)
    }
}

async fn work(read: Arc<Read>, session: Arc<Session>, outlet: Outlet) -> abi::Result<bool> {
    if let Some(warning) = &read.warning {
        session.log(LogLevel::Warning, warning);
    }
    let prior = read.prior_token.as_ref();
    if prior.is_some_and(|token| !token.covers(&read.job)) {
        session.log(
            LogLevel::Warning,
            "'start_date' is earlier, 'lookback_days' longer or 'merges' new; reading all again",
        );
    }
    let resume = prior.and_then(|token| token.resume(&read.entity, &read.job));
    scan::run(&read.job, &session, &outlet, resume).await.map_err(|error| session.report(&error))
}

impl export::Reader for Reader {
    fn schema(&self) -> SchemaRef {
        self.read.job.decoder.schema.clone()
    }

    fn next_batch(&self) -> abi::Result<Option<RecordBatch>> {
        let mut intake = self.intake.lock();
        self.standing.lock().last_batch = ReadState::default();
        let fail = |_: &abi::Error| self.standing.lock().has_failed = true;
        while let Some(chunk) = self.receive(&mut intake).inspect_err(fail)? {
            let unknown = chunk.coverage.unknown_columns.iter().map(|name| (*name).to_owned());
            self.standing.lock().last_batch.unknown_columns = unknown.collect();
            let (rows, fit) = (chunk.batch.num_rows(), self.rows_that_fit(&chunk.batch));
            let batch = chunk.batch.slice(0, rows.min(fit));
            if rows > fit {
                intake.rest = Some(Chunk { batch: chunk.batch.slice(fit, rows - fit), ..chunk });
            } else {
                self.pass(chunk);
            }
            if rows > 0 {
                self.session.stats.lock().rows += batch.num_rows() as u64;
                return Ok(Some(batch));
            }
        }
        Ok(None)
    }

    fn state(&self) -> abi::Result<ReadState> {
        let mut standing = self.standing.lock();
        let mut state = standing.last_batch.clone();
        state.token = self.token(&mut standing).map_err(internal)?;
        state.caught_up = standing.caught_up;
        if standing.has_ended || standing.has_failed {
            state.parts = self.session.parts.lock().values().cloned().collect();
        }
        Ok(state)
    }

    fn stats(&self) -> Stats {
        self.session.stats.lock().clone()
    }

    fn cancel(&self) {
        self.cancel.cancel();
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
