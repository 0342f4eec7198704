//! The gate that every request of a live check passes. It also keeps the warnings, which have names.

use std::future::ready;

use parking_lot::Mutex;

use super::LiveCheck;
use crate::{Deferred, Error, ErrorKind, Hooks, Level};

#[derive(Default)]
pub(super) struct Budget(Mutex<Ledger>);

#[derive(Default)]
struct Ledger {
    spent: u64,
    /// Where the present allowance ends.
    allowed_until: Option<u64>,
    is_limited: bool,
    warnings: Vec<String>,
}

impl Ledger {
    fn is_over(&self) -> bool {
        self.is_limited || self.spent >= LiveCheck::MAX_REQUESTS
    }
}

impl Budget {
    pub(super) fn spent(&self) -> u64 {
        self.0.lock().spent
    }

    pub(super) fn is_over(&self) -> bool {
        self.0.lock().is_over()
    }

    /// Lets `work` send so many requests at most, and gives its warnings.
    pub(super) fn allow<T>(&self, requests: u64, work: impl FnOnce() -> T) -> (T, Vec<String>) {
        {
            let mut ledger = self.0.lock();
            (ledger.allowed_until, ledger.warnings) = (Some(ledger.spent + requests), Vec::new());
        }
        let result = work();
        (result, std::mem::take(&mut self.0.lock().warnings))
    }
}

impl Hooks for Budget {
    fn log(&self, level: Level, _: &str, message: &str) {
        self.0.lock().warnings.extend((level == Level::Warning).then(|| message.to_owned()));
    }

    fn before_request(&self, _: u64) -> Deferred<bool> {
        let mut ledger = self.0.lock();
        let may_go = !ledger.is_over() && ledger.allowed_until.is_none_or(|end| ledger.spent < end);
        ledger.spent += u64::from(may_go);
        Box::pin(ready(may_go))
    }

    fn after_request(&self, _: u64, failure: Option<&Error>) {
        self.0.lock().is_limited |= failure.is_some_and(|it| it.kind == ErrorKind::RateLimited);
    }
}
