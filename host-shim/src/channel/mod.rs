//! The reverse channel, which carries the plugin's callbacks to pz and pz's grants back.

mod budget;
mod gate;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use futures_util::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use pz_plugin_abi::{Budget, Error, Host, LogLevel, Resume, Ticket};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_util::sync::CancellationToken;
use tonic::{Status, Streaming};

use crate::messages::{
    Event, GateAcquire, GateBudget, GateComplete, HostChannelDown, HostChannelUp, LogEvent,
};
use crate::text::printable;
use crate::translate::error_detail;
use budget::Quota;
use gate::Gate;

pub(crate) struct Channel {
    /// Callbacks must not block, so it has no bound. It stays short all the same: events come of
    /// requests, and no request is sent before pz has read this far and granted it.
    /// `None` ends the channel, after the events before it.
    outbox: UnboundedSender<Option<Event>>,
    /// Calls may arrive before pz opens the channel. Their events wait here.
    unopened: Mutex<Option<UnboundedReceiver<Option<Event>>>>,
    gate: Gate,
    quota: Mutex<Quota>,
    connections: AtomicU64,
}

impl Channel {
    pub(crate) fn new() -> Self {
        let (outbox, events) = unbounded_channel();
        Self {
            outbox,
            unopened: Mutex::new(Some(events)),
            gate: Gate::new(),
            quota: Mutex::default(),
            connections: AtomicU64::new(0),
        }
    }

    /// The callbacks for one connection of the plugin.
    pub(crate) fn host(self: &Arc<Self>) -> Arc<dyn Host> {
        let connection = self.connections.fetch_add(1, Ordering::Relaxed);
        Arc::new(Callbacks { channel: self.clone(), connection })
    }

    /// Answers HostChannel. The stream ends when pz ends its side, or on `stopping`.
    pub(crate) fn open(
        self: &Arc<Self>,
        grants: Streaming<HostChannelDown>,
        stopping: CancellationToken,
    ) -> Result<impl Stream<Item = Result<HostChannelUp, Status>> + use<>, Status> {
        let events = self.unopened.lock().take();
        let mut events = events.ok_or_else(|| Status::already_exists("the channel opens once"))?;
        let channel = self.clone();
        tokio::spawn(async move {
            stopping.run_until_cancelled(channel.attend(grants)).await;
            channel.gate.close();
            drop(channel.outbox.send(None));
        });
        let events = stream::poll_fn(move |context| events.poll_recv(context).map(Option::flatten));
        Ok(events.map(|event| Ok(HostChannelUp { event: Some(event) })))
    }

    async fn attend(&self, mut grants: Streaming<HostChannelDown>) {
        let mut renewals = tokio::time::interval(budget::RENEWAL_PERIOD);
        loop {
            tokio::select! {
                message = grants.next() => match message {
                    Some(Ok(HostChannelDown { gate_grant: Some(grant) })) => {
                        self.gate.grant(&grant.request_id);
                    }
                    Some(Ok(_from_a_later_pz)) => {}
                    Some(Err(_)) | None => return,
                },
                _ = renewals.tick() => self.report_budget(|quota, now| quota.hold(now)),
            }
        }
    }

    /// Sends under the lock, since the report that pz gets last is the one that counts.
    fn report_budget(&self, report: impl FnOnce(&mut Quota, SystemTime) -> Option<GateBudget>) {
        let mut quota = self.quota.lock();
        if let Some(budget) = report(&mut quota, SystemTime::now()) {
            self.send(Event::GateBudget(budget));
        }
    }

    /// Once the channel has ended, there is nobody to tell.
    fn send(&self, event: Event) {
        drop(self.outbox.send(Some(event)));
    }
}

struct Callbacks {
    channel: Arc<Channel>,
    connection: u64,
}

impl Callbacks {
    /// The plugin's numbers are unique on a connection, and pz's must be in the process.
    fn request_id(&self, request: u64) -> String {
        format!("{}-{request}", self.connection)
    }
}

impl Host for Callbacks {
    fn log(&self, level: LogLevel, message: &str) {
        let level = match level {
            LogLevel::Debug => 1,
            LogLevel::Info => 2,
            _ => 3,
        };
        self.channel.send(Event::Log(LogEvent { level, message: printable(message) }));
    }

    fn budget(&self, budget: &Budget) {
        self.channel.report_budget(|quota, now| quota.update(budget, now));
    }

    fn gate(&self, request: u64, label: &str, ticket: Ticket) {
        let request_id = self.request_id(request);
        self.channel.gate.hold(request_id.clone(), ticket);
        // For an idempotent request pz would retry by itself, and fall silent when it gives up.
        let acquire = GateAcquire { request_id, op_label: label.to_owned(), idempotent: false };
        self.channel.send(Event::GateAcquire(acquire));
    }

    fn gate_done(&self, request: u64, failure: Option<&Error>) {
        let request_id = self.request_id(request);
        if self.channel.gate.finish(&request_id) {
            let transient_error = failure.map(error_detail);
            self.channel.send(Event::GateComplete(GateComplete { request_id, transient_error }));
        }
    }

    fn wait(&self, duration: Duration, _reason: &str, ticket: Ticket) {
        self.channel.report_budget(|quota, now| quota.plugin_waits(duration, now));
        ticket.resume(Resume::WhenDue);
    }
}
