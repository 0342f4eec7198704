//! The way from a scan to its reader, which lets the scan run one page ahead and no further.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow_array::RecordBatch;
use tokio::sync::Semaphore;

use super::{Coverage, Position};
use crate::error::{Error, Result};

/// A page's rows, perhaps none.
#[derive(Debug)]
pub(crate) struct Chunk {
    pub(crate) batch: RecordBatch,
    pub(crate) repository_id: u64,
    /// Where the feed stands in that repository, once the host has the rows.
    pub(crate) checkpoint: Option<Position>,
    pub(crate) coverage: Coverage,
}

pub(crate) struct Outlet {
    send: Box<dyn Fn(Chunk) + Send + Sync>,
    /// The reader adds a permit to start the scan, and one for each chunk that it takes.
    demand: Arc<Semaphore>,
    limit: u64,
    rows: AtomicU64,
}

impl Outlet {
    pub(crate) fn new(
        send: impl Fn(Chunk) + Send + Sync + 'static,
        demand: Arc<Semaphore>,
        limit: Option<u64>,
    ) -> Self {
        Self { send: Box::new(send), demand, limit: limit.unwrap_or(u64::MAX), rows: 0.into() }
    }

    pub(super) fn rows(&self) -> u64 {
        self.rows.load(Ordering::Relaxed)
    }

    pub(super) async fn await_demand(&self) -> Result<()> {
        if self.rows() >= self.limit {
            return Err(Error::Stopped);
        }
        self.demand.acquire().await.map_err(|_| Error::Cancelled)?.forget();
        Ok(())
    }

    pub(super) async fn send(&self, mut chunk: Chunk) -> Result<()> {
        let room = usize::try_from(self.limit - self.rows()).unwrap_or(usize::MAX);
        if chunk.batch.num_rows() > room {
            (chunk.batch, chunk.checkpoint) = (chunk.batch.slice(0, room), None);
            chunk.coverage.completed.clear();
        }
        self.rows.fetch_add(chunk.batch.num_rows() as u64, Ordering::Relaxed);
        (self.send)(chunk);
        self.await_demand().await
    }
}
