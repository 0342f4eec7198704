//! A host that keeps the server's time, so that nothing sleeps, and notes what it is told.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use fake_github::Server;
use pz_plugin_abi::{Budget, Error, Host, LogLevel, Resume, Ticket};

#[derive(Debug)]
pub struct RecordingHost {
    server: Arc<Server>,
    events: Mutex<Events>,
}

#[derive(Debug, Default)]
pub struct Events {
    pub logs: Vec<(LogLevel, String)>,
    /// In seconds.
    pub waits: Vec<u64>,
    pub budgets: Vec<Budget>,
    /// The transient failures reported to the gate.
    pub failures: Vec<Error>,
    /// If set, the gate cancels the read once this many more requests have passed.
    pub requests_until_kill: Option<u64>,
}

impl Events {
    pub fn warnings(&self) -> Vec<String> {
        let warnings = self.logs.iter().filter(|(level, _)| *level == LogLevel::Warning);
        warnings.map(|(_, message)| message.clone()).collect()
    }
}

impl RecordingHost {
    pub fn new(server: Arc<Server>) -> Self {
        Self { server, events: Mutex::default() }
    }

    pub fn events(&self) -> MutexGuard<'_, Events> {
        self.events.lock().unwrap()
    }
}

impl Host for RecordingHost {
    fn log(&self, level: LogLevel, message: &str) {
        self.events().logs.push((level, message.to_owned()));
    }

    fn budget(&self, budget: &Budget) {
        self.events().budgets.push(budget.clone());
    }

    fn gate(&self, _: u64, _: &str, ticket: Ticket) {
        match &mut self.events().requests_until_kill {
            Some(0) => return ticket.resume(Resume::Cancel),
            Some(left) => *left -= 1,
            None => {}
        }
        ticket.resume(Resume::Now);
    }

    fn gate_done(&self, _: u64, failure: Option<&Error>) {
        self.events().failures.extend(failure.cloned());
    }

    fn wait(&self, duration: Duration, _: &str, ticket: Ticket) {
        let seconds = duration.as_secs_f64().ceil() as u64;
        self.events().waits.push(seconds);
        self.server.state().clock.advance(seconds.try_into().unwrap());
        ticket.resume(Resume::Now);
    }
}
