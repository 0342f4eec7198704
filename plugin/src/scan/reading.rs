//! What the scans of one read share.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use pz_plugin_abi::LogLevel;

use super::gaps::Failures;
use super::graph::Dialect;
use super::{Job, Outlet, Position};
use crate::error::{Error, Result};
use crate::github::Session;
use crate::time::{SECOND, Time};

pub(super) struct Reading<'a> {
    pub(super) job: &'a Job,
    pub(super) session: &'a Session,
    pub(super) outlet: &'a Outlet,
    pub(super) dialect: Dialect,
    pub(super) failures: Mutex<Failures>,
    warned: Mutex<HashSet<&'static str>>,
    advanced: AtomicBool,
}

impl<'a> Reading<'a> {
    pub(super) fn new(job: &'a Job, session: &'a Session, outlet: &'a Outlet) -> Self {
        let (dialect, failures, warned, advanced) = Default::default();
        Self { job, session, outlet, dialect, failures, warned, advanced }
    }

    /// Every change up to here was listed before the read began. Known from the first response on.
    pub(super) fn ceiling(&self) -> Time {
        self.job.ceiling(self.session.began().unwrap_or_else(|| self.session.now()))
    }

    /// Whether `max_requests` or `max_seconds` is reached.
    pub(super) fn is_spent(&self) -> bool {
        let requests = self.session.stats.lock().charged_requests;
        self.job.max_requests.is_some_and(|most| requests >= most)
            || self.session.terms.max_duration.is_some_and(|most| self.session.elapsed() >= most)
    }

    /// Whether the feed has moved on in any repository.
    pub(super) fn has_advanced(&self) -> bool {
        self.advanced.load(Ordering::Relaxed)
    }

    pub(super) fn note_advance(&self) {
        self.advanced.store(true, Ordering::Relaxed);
    }

    /// Needs GitHub's clock, so it comes after a response.
    pub(super) fn refuse_the_future(&self, position: &Position) -> Result<()> {
        let now = self.session.now();
        let watermark = self.job.bounds().and_then(|bounds| bounds.after);
        for (what, time) in [("watermark", watermark), ("feed's position", position.through)] {
            if let Some(time) = time.filter(|time| *time > now + SECOND) {
                return Err(Error::FromTheFuture { what, time, now });
            }
        }
        Ok(())
    }

    pub(super) fn warn_once(&self, topic: &'static str, message: impl std::fmt::Display) {
        if self.warned.lock().insert(topic) {
            self.session.log(LogLevel::Warning, message);
        }
    }
}
