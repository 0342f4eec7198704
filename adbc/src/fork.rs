//! A forked process inherits the plugin's handles, but not the thread behind them. Using or
//! closing one there would wait for ever.

use std::{mem, process};

use pz_plugin_abi::{Error, ErrorCode, Result};

/// A handle that other processes can neither use nor drop.
#[derive(Debug)]
pub(crate) struct ProcessLocal<T> {
    process: u32,
    handle: Option<T>,
}

impl<T> ProcessLocal<T> {
    pub(crate) fn new(handle: T) -> Self {
        Self { process: process::id(), handle: Some(handle) }
    }

    pub(crate) fn get(&self) -> Result<&T> {
        self.handle.as_ref().filter(|_| self.process == process::id()).ok_or_else(|| {
            let message = "github: this was opened before the process forked; open it again here";
            Error::new(ErrorCode::InvalidState, message)
        })
    }
}

impl<T> Drop for ProcessLocal<T> {
    fn drop(&mut self) {
        if self.process != process::id() {
            mem::forget(self.handle.take());
        }
    }
}
