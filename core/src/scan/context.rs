//! What the scans of one read share.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Level;
use parking_lot::Mutex;

use super::gaps::Failures;
use super::graphql::ServerCapabilities;
use super::{BatchSender, ReadPlan, RepoCheckpoint};
use crate::error::{Cause, Result};
use crate::github::Session;
use crate::time::{SECOND, Time};

pub(super) struct ReadContext<'a> {
    pub(super) plan: &'a ReadPlan,
    pub(super) session: &'a Session,
    pub(super) sender: &'a BatchSender,
    pub(super) capabilities: ServerCapabilities,
    pub(super) failures: Mutex<Failures>,
    warned: Mutex<HashSet<&'static str>>,
    advanced: AtomicBool,
}

impl<'a> ReadContext<'a> {
    pub(super) fn new(plan: &'a ReadPlan, session: &'a Session, sender: &'a BatchSender) -> Self {
        let (capabilities, failures, warned, advanced) = Default::default();
        Self { plan, session, sender, capabilities, failures, warned, advanced }
    }

    /// Every change up to here was listed before the read began. Known from the first response on.
    pub(super) fn cutoff(&self) -> Time {
        self.plan.cutoff(self.session.began().unwrap_or_else(|| self.session.now()))
    }

    /// Whether `max_requests` or `max_seconds` is reached.
    pub(super) fn is_spent(&self) -> bool {
        let requests = self.session.stats.lock().charged_requests;
        self.plan.max_requests.is_some_and(|most| requests >= most) || self.session.is_out_of_time()
    }

    /// Whether the feed has moved on in any repository.
    pub(super) fn has_advanced(&self) -> bool {
        self.advanced.load(Ordering::Relaxed)
    }

    pub(super) fn note_advance(&self) {
        self.advanced.store(true, Ordering::Relaxed);
    }

    /// Needs GitHub's clock, so it comes after a response.
    pub(super) fn refuse_the_future(&self, checkpoint: &RepoCheckpoint) -> Result<()> {
        let now = self.session.now();
        let watermark = self.plan.bounds().and_then(|bounds| bounds.after);
        for (what, time) in
            [("watermark", watermark), ("feed's position", checkpoint.high_watermark)]
        {
            if let Some(time) = time.filter(|time| *time > now + SECOND) {
                return Err(Cause::FromTheFuture { what, time, now });
            }
        }
        Ok(())
    }

    pub(super) fn warn_once(&self, topic: &'static str, message: impl std::fmt::Display) {
        if self.warned.lock().insert(topic) {
            self.session.log(Level::Warning, message);
        }
    }
}
