//! Ctrl-C for hosts that cannot see it themselves. Python acts on a signal only once its main
//! thread runs Python again, and a library that drains a stream may not return for hours.
//!
//! A handler is in place only while a read or a plan is under way. It counts the signal and
//! passes it on.

#[expect(unsafe_code, reason = "sets a signal handler")]
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod handler;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pz_plugin_abi::{Error, ErrorCode, Result};

/// A handler may not lock or allocate, so it cannot cancel. A thread looks at its count instead.
const POLL: Duration = Duration::from_millis(50);

static INTERRUPTS: AtomicUsize = AtomicUsize::new(0);

/// Notices Ctrl-C for as long as it lives, so also between two calls.
pub(crate) struct Watch {
    interrupts_before: usize,
    _handler: handler::Installed,
}

impl Watch {
    pub(crate) fn start() -> Self {
        let interrupts_before = INTERRUPTS.load(Ordering::SeqCst);
        Self { interrupts_before, _handler: handler::Installed::new() }
    }

    /// Runs `call`, and `cancel` once Ctrl-C has been pressed.
    pub(crate) fn run<T>(
        &self,
        call: impl FnOnce() -> Result<T>,
        cancel: impl Fn() + Sync,
    ) -> Result<T> {
        // The host may have set a handler of its own since the last call.
        let _handler = handler::Installed::new();
        let cancel_if_interrupted = || {
            if INTERRUPTS.load(Ordering::SeqCst) != self.interrupts_before {
                cancel();
            }
        };
        cancel_if_interrupted();
        thread::scope(|scope| {
            let (_running, returned) = mpsc::channel::<()>();
            let poll = move || {
                while returned.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    cancel_if_interrupted();
                }
            };
            thread::Builder::new().spawn_scoped(scope, poll).map_err(|error| {
                Error::new(ErrorCode::Internal, format!("github: cannot start a thread: {error}"))
            })?;
            call()
        })
    }
}
