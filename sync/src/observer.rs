//! Watching a sync, and stopping it.

use std::sync::Arc;

use parking_lot::Mutex;
use pz_github_core::{Client, Entity};

use crate::Error;

/// Is told what a sync does, from any of its threads. `()` is one that does not look.
pub trait Observer: Sync {
    /// It should not block.
    fn event(&self, event: Event<'_>);
}

impl Observer for () {
    fn event(&self, _: Event<'_>) {}
}

/// Something that a person may want to see before the report.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The reads are planned.
    Planned {
        /// How many repositories they have to go through, summed over the kinds.
        repositories: u64,
    },
    /// A read has begun.
    Started(&'a Entity),
    /// It has given more rows, or is done with more repositories.
    Advanced {
        /// The read.
        entity: &'a Entity,
        /// Since the last such event.
        rows: u64,
        /// Likewise.
        repositories: u64,
    },
    /// It has ended or stopped.
    Ended(&'a Entity),
    /// Worth knowing, although nothing is wrong.
    Note(&'a str),
    /// The same about kinds that cannot be read without a credential, which the caller may know how
    /// to give.
    NeedsCredential(&'a str),
    /// Something needs attention.
    Warning(&'a str),
    /// A kind or a target has failed. The others go on.
    Failed(&'a Error),
}

/// Stops a sync from another thread. The sync first commits what it has read.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Mutex<(bool, Option<Client>)>>);

impl Cancel {
    /// Also cancels the other reads of the sync's client.
    pub fn cancel(&self) {
        let (is_cancelled, client) = &mut *self.0.lock();
        *is_cancelled = true;
        client.iter().for_each(Client::cancel);
    }

    /// Whether it was cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.lock().0
    }

    /// Makes it cancel this client's work. A sync does so itself.
    pub fn attach(&self, client: &Client) {
        self.0.lock().1 = Some(client.clone());
    }
}
