//! The host's callbacks, as the client's hooks.

use std::sync::Arc;
use std::time::Duration;

use futures_channel::oneshot;
use pz_github_core::{Deferred, Error, Hooks, Level, RateLimit, Stats, Wait};
use pz_plugin_abi::{Budget, Host, LogLevel, Progress, Resume, Ticket};

use crate::translate;

const GATE_LABEL: &str = "github.request";

pub(crate) struct HostHooks(pub(crate) Arc<dyn Host>);

impl Hooks for HostHooks {
    fn log(&self, level: Level, context: &str, message: &str) {
        let (level, label) = match level {
            Level::Info => (LogLevel::Info, ""),
            // pz shows only warnings.
            Level::Note => (LogLevel::Warning, "note: "),
            _ => (LogLevel::Warning, ""),
        };
        let colon = if context.is_empty() { "" } else { ": " };
        self.0.log(level, &format!("github: {context}{colon}{label}{message}"));
    }

    fn progress(&self, label: &str, stats: &Stats) {
        let mut progress = Progress::default();
        (progress.name, progress.stats) = (label.to_owned(), translate::stats(stats));
        self.0.progress(&progress);
    }

    fn rate_limit(&self, limit: &RateLimit) {
        let mut budget = Budget::default();
        (budget.resource, budget.reset_unix_ms) =
            (limit.resource.clone(), limit.reset.timestamp_millis());
        (budget.limit, budget.remaining) = (limit.limit, limit.remaining);
        self.0.budget(&budget);
    }

    fn before_request(&self, id: u64) -> Deferred<bool> {
        let answer = answer(|ticket| self.0.gate(id, GATE_LABEL, ticket));
        Box::pin(async { answer.await != Wait::Cancel })
    }

    fn after_request(&self, id: u64, failure: Option<&Error>) {
        self.0.gate_done(id, failure.cloned().map(translate::error).as_ref());
    }

    fn wait(&self, duration: Duration, reason: &str) -> Deferred<Wait> {
        answer(|ticket| self.0.wait(duration, reason, ticket))
    }
}

fn answer(ask: impl FnOnce(Ticket)) -> Deferred<Wait> {
    let (sender, receiver) = oneshot::channel();
    // Nobody listens any more if the read was cancelled.
    ask(Ticket::new(|how| sender.send(how).unwrap_or_default()));
    Box::pin(async {
        match receiver.await {
            Ok(Resume::Now) => Wait::Over,
            Ok(Resume::WhenDue) => Wait::Sleep,
            _ => Wait::Cancel,
        }
    })
}
