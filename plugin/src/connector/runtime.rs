//! The connection's own thread. Hosts' threads only ever wait on a channel, so it does not matter
//! whether they are inside a runtime of their own.

use std::panic::AssertUnwindSafe;
use std::thread::JoinHandle;
use std::time::Duration;

use futures_util::FutureExt;
use pz_plugin_abi::{self as abi, ErrorCode};
use tokio::runtime::{Builder, Handle};
use tokio_util::sync::CancellationToken;

/// How long closing waits for a name lookup, which cannot be interrupted.
const LOOKUP_GRACE: Duration = Duration::from_secs(1);

pub(super) struct Runtime {
    handle: Handle,
    stop: CancellationToken,
    thread: Option<JoinHandle<()>>,
}

impl Runtime {
    pub(super) fn start() -> std::io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let (handle, stop) = (runtime.handle().clone(), CancellationToken::new());
        let stopped = stop.clone().cancelled_owned();
        let thread = std::thread::Builder::new().name("pz-github".to_owned()).spawn(move || {
            runtime.block_on(stopped);
            runtime.shutdown_timeout(LOOKUP_GRACE);
        })?;
        Ok(Self { handle, stop, thread: Some(thread) })
    }

    /// Gives the work's result to `done`, and a panic as an error. If the work is cancelled, `done`
    /// is dropped without a call.
    pub(super) fn spawn<T>(
        &self,
        cancel: CancellationToken,
        work: impl Future<Output = abi::Result<T>> + Send + 'static,
        done: impl FnOnce(abi::Result<T>) + Send + 'static,
    ) {
        self.handle.spawn(async move {
            if let Some(result) =
                cancel.run_until_cancelled(AssertUnwindSafe(work).catch_unwind()).await
            {
                done(result.unwrap_or_else(|panic| Err(abi::Error::from_panic(&*panic))));
            }
        });
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.stop.cancel();
        drop(self.thread.take().map(JoinHandle::join));
    }
}

pub(super) fn internal(error: std::io::Error) -> abi::Error {
    abi::Error::new(ErrorCode::Internal, format!("github: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_fails_its_own_work_and_no_other() {
        let runtime = Runtime::start().unwrap();
        let (sender, results) = std::sync::mpsc::channel();
        for divisor in [0, 2] {
            let (work, sender) = (async move { Ok(6 / divisor) }, sender.clone());
            runtime
                .spawn(CancellationToken::new(), work, move |result| sender.send(result).unwrap());
        }
        let error = results.recv().unwrap().unwrap_err();
        assert_eq!(error.message, "the plugin panicked: attempt to divide by zero");
        assert_eq!(results.recv().unwrap(), Ok(3));
    }
}
