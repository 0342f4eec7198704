//! ADBC has no way to report a warning, and one may say that a repository was skipped. So
//! warnings go to standard error, unless the host asks to collect the log itself.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use pz_plugin_abi::{Host, LogLevel};
use serde_json::{Value, json};

use crate::error::printable;

#[derive(Debug, Default)]
pub(crate) struct Log {
    pub(crate) is_kept: AtomicBool,
    lines: Mutex<Vec<Value>>,
}

impl Log {
    /// Reading removes nothing: a driver manager asks again when its buffer was too small.
    pub(crate) fn to_json(&self) -> String {
        json!(*self.lines.lock()).to_string()
    }

    pub(crate) fn remove_first(&self, count: usize) {
        let mut lines = self.lines.lock();
        let count = count.min(lines.len());
        lines.drain(..count);
    }
}

impl Host for Log {
    fn log(&self, level: LogLevel, message: &str) {
        let message = printable(message);
        if self.is_kept.load(Ordering::Relaxed) {
            let level = match level {
                LogLevel::Debug => "debug",
                LogLevel::Info => "info",
                _ => "warning",
            };
            self.lines.lock().push(json!({"level": level, "message": message}));
        } else if level >= LogLevel::Warning {
            drop(writeln!(io::stderr(), "warning: {message}"));
        }
    }
}
