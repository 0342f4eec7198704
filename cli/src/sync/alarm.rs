//! A time limit for a read that has none of its own.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pz_plugin_abi::client::Reader;

/// Cancels the reader if `work` takes longer than `time`.
pub(super) fn with_alarm<T>(
    reader: &Reader,
    time: Option<Duration>,
    work: impl FnOnce() -> T,
) -> T {
    let Some(time) = time else { return work() };
    let (_working, ended) = mpsc::channel::<()>();
    let reader = reader.clone();
    thread::spawn(move || {
        if ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout) {
            reader.cancel();
        }
    });
    work()
}
