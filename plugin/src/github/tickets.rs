//! The host's gate and wait callbacks, as futures.

use std::time::Duration;

use pz_plugin_abi::{self as abi, Host, Resume, Ticket};
use tokio::sync::oneshot;

use crate::error::{Error, Result};

const GATE_LABEL: &str = "github.request";

async fn answer(ask: impl FnOnce(Ticket)) -> Result<Resume> {
    let (sender, receiver) = oneshot::channel();
    // Nobody listens any more if the read was cancelled.
    ask(Ticket::new(|how| sender.send(how).unwrap_or_default()));
    receiver.await.ok().filter(|how| *how != Resume::Cancel).ok_or(Error::Cancelled)
}

pub(super) async fn wait(host: &dyn Host, duration: Duration, reason: &str) -> Result<()> {
    let due = tokio::time::sleep(duration);
    if answer(|ticket| host.wait(duration, reason, ticket)).await? == Resume::WhenDue {
        due.await;
    }
    Ok(())
}

/// The host's leave to send one request. Dropping it reports the outcome.
pub(super) struct Pass<'a> {
    host: &'a dyn Host,
    request: u64,
    pub(super) failure: Option<abi::Error>,
}

impl<'a> Pass<'a> {
    pub(super) async fn obtain(host: &'a dyn Host, request: u64) -> Result<Self> {
        let pass = Self { host, request, failure: None };
        answer(|ticket| host.gate(request, GATE_LABEL, ticket)).await?;
        Ok(pass)
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.host.gate_done(self.request, self.failure.as_ref());
    }
}
