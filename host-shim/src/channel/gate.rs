//! Requests that wait for pz's leave, or have it.

use std::collections::HashMap;

use parking_lot::Mutex;
use pz_plugin_abi::{Resume, Ticket};

/// Each open request, with its ticket until it is granted; `None` once the channel has ended.
///
/// Resuming or dropping a ticket calls the plugin, so neither is done under the lock.
pub(super) struct Gate(Mutex<Option<HashMap<String, Option<Ticket>>>>);

impl Gate {
    pub(super) fn new() -> Self {
        Self(Mutex::new(Some(HashMap::new())))
    }

    /// Keeps a request waiting. If no grant can come any more, its read is cancelled.
    pub(super) fn hold(&self, request: String, ticket: Ticket) {
        let unwanted = match &mut *self.0.lock() {
            Some(open) => open.insert(request, Some(ticket)).flatten(),
            None => Some(ticket),
        };
        drop(unwanted);
    }

    /// Lets a request go, unless it was given up meanwhile.
    pub(super) fn grant(&self, request: &str) {
        let ticket = self.0.lock().as_mut().and_then(|open| open.get_mut(request)?.take());
        if let Some(ticket) = ticket {
            ticket.resume(Resume::Now);
        }
    }

    /// Forgets a request, and says whether it had been granted.
    pub(super) fn finish(&self, request: &str) -> bool {
        let entry = self.0.lock().as_mut().and_then(|open| open.remove(request));
        matches!(entry, Some(None))
    }

    /// Cancels the reads that wait, and those that come later.
    pub(super) fn close(&self) {
        let waiting = self.0.lock().take();
        drop(waiting);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Receiver, channel};

    use super::*;

    fn held(gate: &Gate, request: &str) -> Receiver<Resume> {
        let (answer, answers) = channel();
        gate.hold(request.to_owned(), Ticket::new(move |how| answer.send(how).unwrap()));
        answers
    }

    #[test]
    fn grants_come_in_any_order() {
        let gate = Gate::new();
        let (first, second) = (held(&gate, "1"), held(&gate, "2"));
        gate.grant("2");
        assert_eq!((first.try_recv().ok(), second.try_recv().ok()), (None, Some(Resume::Now)));
        assert!(gate.finish("2"));
        gate.close();
    }

    #[test]
    fn a_request_given_up_before_its_grant_is_not_completed() {
        let gate = Gate::new();
        let answers = held(&gate, "1");
        assert!(!gate.finish("1"));
        gate.grant("1");
        assert_eq!(answers.iter().collect::<Vec<_>>(), [Resume::Cancel]);
    }

    #[test]
    fn closing_cancels_waiting_and_later_requests() {
        let gate = Gate::new();
        let waiting = held(&gate, "1");
        gate.close();
        assert_eq!(waiting.try_recv(), Ok(Resume::Cancel));
        assert_eq!(held(&gate, "2").try_recv(), Ok(Resume::Cancel));
    }
}
