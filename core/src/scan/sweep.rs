//! The checkpoint of a walk through a sorted list, which REST and GraphQL move in the same steps.

use super::Scan;
use super::checkpoint::{ResumePoint, Sweep};
use crate::error::Result;
use crate::time::Time;

impl Scan<'_> {
    /// The sweep that an earlier run began. One by update is worth finishing only for a first read:
    /// it cannot stop early, since that order does not hold.
    pub(super) async fn begun_first_read(&mut self) -> Result<Option<ResumePoint>> {
        if self.checkpoint.sweep.is_some() {
            self.identify().await?;
        }
        if !self.checkpoint.by_creation && self.useful_lower_bound().is_some() {
            self.checkpoint.sweep = None;
        }
        Ok(self.checkpoint.sweep.as_ref().map(|sweep| sweep.resume_point.clone()))
    }

    /// Where each of this run's sweeps starts. One that an earlier run began is finished first, and
    /// a new one then reads what has changed since. Call [`Self::begin_sweep`] before each.
    pub(super) async fn sweeps(&mut self) -> Result<Vec<Option<ResumePoint>>> {
        if self.checkpoint.sweep.is_some() {
            self.identify().await?;
        }
        let begun = self.checkpoint.sweep.iter().map(|sweep| Some(sweep.resume_point.clone()));
        Ok(begun.chain([None]).collect())
    }

    /// Gives when the oldest row that may still change was created, as far as the sweep has come.
    pub(super) fn begin_sweep(&mut self) -> Option<Time> {
        self.reset_lower_bound();
        self.checkpoint.sweep.as_ref().and_then(|sweep| sweep.unfinished)
    }

    /// A sweep ends at a row that sorts at or below this.
    pub(super) fn sweep_bottom(&self) -> Option<Time> {
        if !self.plan.list.source.looks_back() {
            return self.lower_bound();
        }
        let oldest = self.lower_bound()? - self.plan.lookback;
        Some(self.checkpoint.unfinished.map_or(oldest, |created| oldest.min(created)).just_before())
    }

    /// Moves the checkpoint to a sweep's resume point, or to its end.
    pub(super) fn mark_sweep(
        &mut self,
        resume_point: Option<ResumePoint>,
        unfinished: Option<Time>,
        is_last: bool,
    ) {
        let top = self.checkpoint.sweep.as_ref().map_or(self.cutoff(), |sweep| sweep.top);
        if is_last {
            self.checkpoint.advance_to(top);
            self.checkpoint.unfinished = unfinished;
            (self.checkpoint.sweep, self.checkpoint.by_creation) = (None, false);
        } else if let Some(resume_point) = resume_point {
            self.checkpoint.sweep = Some(Sweep { top, resume_point, unfinished });
        }
    }
}
