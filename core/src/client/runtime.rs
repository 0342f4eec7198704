//! The client's own thread. Callers' threads only ever wait on a channel, so it does not matter
//! whether they are inside a runtime of their own.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::thread::JoinHandle;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::runtime::{Builder, Handle};
use tokio_util::sync::CancellationToken;
use tracing::instrument::WithSubscriber;

use crate::error::Error;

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

    /// Gives the work's result to `done`, and a panic as an error. If the work is cancelled or its
    /// time is up, `done` is dropped without a call.
    pub(super) fn spawn<T>(
        &self,
        cancel: CancellationToken,
        timeout: Option<Duration>,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
        done: impl FnOnce(Result<T, Error>) + Send + 'static,
    ) {
        // The caller's subscriber, which may be set for its thread alone.
        let work = AssertUnwindSafe(work.with_current_subscriber()).catch_unwind();
        self.handle.spawn(async move {
            let work = tokio::time::timeout(timeout.unwrap_or(Duration::MAX), work);
            if let Some(Ok(result)) = cancel.run_until_cancelled(work).await {
                done(result.unwrap_or_else(|panic| Err(panicked(&*panic))));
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

fn panicked(payload: &(dyn Any + Send)) -> Error {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let message = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Error::internal(format_args!("the read panicked: {message}"))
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
            runtime.spawn(CancellationToken::new(), None, work, move |result| {
                sender.send(result).unwrap()
            });
        }
        let error = results.recv().unwrap().unwrap_err();
        assert_eq!(error.to_string(), "the read panicked: attempt to divide by zero");
        assert_eq!(results.recv().unwrap(), Ok(3));
    }
}
