//! Plans and tickets. pz plans a read, asks for a ticket, shows it on the data socket, and asks
//! afterwards how the stream ended. Plans are kept until the process exits.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use pz_plugin_abi::client::Reader;
use pz_plugin_abi::{Error, ErrorCode, ReadSpec, Result, Stats};
use ring::rand::{SystemRandom, generate};

use crate::messages::Partition;

pub(crate) type Ticket = [u8; 16];

#[derive(Default)]
pub(crate) struct Reads {
    plans: Mutex<HashMap<String, Vec<Arc<PlannedRead>>>>,
    tickets: Mutex<HashMap<Ticket, Arc<Stream>>>,
}

impl Reads {
    /// Keeps a plan, and lists its partitions for pz.
    pub(crate) fn add_plan(&self, op: String, specs: Vec<ReadSpec>, feed: bool) -> Vec<Partition> {
        let ids = (0..specs.len()).map(|index| index.to_string());
        let planned = |spec| Arc::new(PlannedRead { spec, feed, opened: Mutex::default() });
        self.plans.lock().insert(op, specs.into_iter().map(planned).collect());
        ids.map(|partition_id| Partition { partition_id, sync_state: feed }).collect()
    }

    pub(crate) fn find(&self, op: &str, partition: &str) -> Option<Arc<PlannedRead>> {
        self.plans.lock().get(op)?.get(partition.parse::<usize>().ok()?).cloned()
    }

    pub(crate) fn issue_ticket(&self, read: &PlannedRead, reader: Reader) -> Result<Ticket> {
        let ticket = generate::<Ticket>(&SystemRandom::new())
            .map_err(|_| Error::new(ErrorCode::Internal, "the system gave no random bytes"))?
            .expose();
        self.tickets.lock().insert(ticket, read.add_stream(reader));
        Ok(ticket)
    }

    pub(crate) fn spend_ticket(&self, ticket: &Ticket) -> Option<Arc<Stream>> {
        self.tickets.lock().remove(ticket)
    }

    pub(crate) fn cancel(&self, op: &str) {
        let plan = self.plans.lock().get(op).cloned();
        plan.iter().flatten().for_each(|read| read.cancel());
    }
}

/// One partition of a plan.
pub(crate) struct PlannedRead {
    pub(crate) spec: ReadSpec,
    pub(crate) feed: bool,
    opened: Mutex<Opened>,
}

#[derive(Default)]
struct Opened {
    streams: Vec<Arc<Stream>>,
    /// Cancel may overtake the call that opens a stream.
    cancelled: bool,
}

impl PlannedRead {
    /// How its latest stream ended, if it has.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        match &*self.opened.lock().streams.last()?.0.lock() {
            Stage::Open(_) => None,
            Stage::Ended(outcome) => Some(outcome.clone()),
        }
    }

    fn add_stream(&self, reader: Reader) -> Arc<Stream> {
        let mut opened = self.opened.lock();
        if opened.cancelled {
            reader.cancel();
        }
        let stream = Arc::new(Stream(Mutex::new(Stage::Open(reader))));
        opened.streams.push(stream.clone());
        stream
    }

    fn cancel(&self) {
        let mut opened = self.opened.lock();
        opened.cancelled = true;
        opened.streams.iter().filter_map(|stream| stream.reader()).for_each(|open| open.cancel());
    }
}

/// What a ticket is good for.
pub(crate) struct Stream(Mutex<Stage>);

enum Stage {
    Open(Reader),
    Ended(Outcome),
}

#[derive(Clone)]
pub(crate) struct Outcome {
    /// A feed's token, or why the stream tore.
    pub(crate) token: Result<Option<String>>,
    pub(crate) stats: Stats,
}

impl Stream {
    pub(crate) fn reader(&self) -> Option<Reader> {
        match &*self.0.lock() {
            Stage::Open(reader) => Some(reader.clone()),
            Stage::Ended(_) => None,
        }
    }

    /// Keeps the outcome and lets go of the reader, with its buffers.
    pub(crate) fn end(&self, outcome: Outcome) {
        *self.0.lock() = Stage::Ended(outcome);
    }
}
