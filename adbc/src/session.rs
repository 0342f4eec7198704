//! What a connection shares with its statements and results, which may outlive it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use adbc_core::error::Result;
use arrow_schema::Schema;
use pz_plugin_abi::{self as abi, ReadSpec, client};

use crate::error::from_plugin;
use crate::fork::ProcessLocal;
use crate::interrupt::Watch;
use crate::log::Log;

#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub(crate) log: Arc<Log>,
    pub(crate) cancels_on_interrupt: AtomicBool,
}

#[derive(Debug)]
pub(crate) struct Session {
    pub(crate) plugin: client::Plugin,
    pub(crate) connection: ProcessLocal<client::Connection>,
    pub(crate) settings: Settings,
}

impl Session {
    pub(crate) fn call<T>(
        &self,
        call: impl FnOnce(&client::Connection) -> abi::Result<T>,
    ) -> Result<T> {
        self.connection.get().and_then(call).map_err(from_plugin)
    }

    pub(crate) fn schema(&self, spec: &ReadSpec) -> Result<Schema> {
        self.call(|connection| connection.schema(spec)).map(Arc::unwrap_or_clone)
    }

    pub(crate) fn cancel(&self) -> Result<()> {
        self.connection.get().map(client::Connection::cancel).map_err(from_plugin)
    }

    /// Runs a call that may wait for long, and that `cancel` ends. The calls of one piece of work
    /// share a `watch`.
    pub(crate) fn block_on<T>(
        &self,
        watch: &mut Option<Watch>,
        call: impl FnOnce() -> abi::Result<T>,
        cancel: impl Fn() + Sync,
    ) -> abi::Result<T> {
        if self.settings.cancels_on_interrupt.load(Ordering::Relaxed) {
            watch.get_or_insert_with(Watch::start).run(call, cancel)
        } else {
            call()
        }
    }
}
