//! Decides by a repository's fingerprint whether it needs a visit. One that is skipped keeps its
//! checkpoint, so a wrong signal delays a change and never loses it.

use std::collections::BTreeSet;
use std::time::Duration;

use super::fingerprint::{Fingerprint, digest};
use super::repo_set::Listed;
use super::{List, ReadPlan, RepoCheckpoint, Signal, Watch};
use crate::time::Time;

const DAY: Duration = Duration::from_hours(24);
/// A probe can be wrong, so a repository that it does not see whole is visited this often.
const PROBE_DAYS: u64 = 7;
/// Runs do not start at the same minute each night.
const LATE_START: Duration = Duration::from_hours(12);
const ACTIVITY: [Signal; 2] = [Signal::Push, Signal::Updates("pullRequests")];

impl List {
    /// Those that are of use to a read that may or may not put off its visits.
    pub(crate) fn signals(&self, can_put_off: bool) -> BTreeSet<Signal> {
        let watched = match self.watch {
            Watch::Nothing => Vec::new(),
            Watch::Rows(signal) | Watch::Hint(signal) => vec![signal],
            Watch::Parents(signals) => signals.iter().copied().filter(|_| can_put_off).collect(),
            Watch::Activity => ACTIVITY.into_iter().filter(|_| can_put_off).collect(),
            Watch::History => {
                [Signal::Head].into_iter().chain(can_put_off.then_some(Signal::Push)).collect()
            }
        };
        watched.into_iter().chain(self.probe.map(Signal::Updates)).collect()
    }

    /// Whether the fingerprint shows that the list has no row.
    fn is_empty_in(&self, fingerprint: &Fingerprint) -> bool {
        let (Watch::Rows(signal) | Watch::Hint(signal)) = self.watch else { return false };
        fingerprint.get(&signal).is_some_and(|it| it.is_empty)
    }

    /// What to remember of a fingerprint after a complete visit. None if it is too young to vouch
    /// for that: a second change in the same second would look like none.
    pub(super) fn digest_in(&self, fingerprint: &Fingerprint, cutoff: Time) -> Option<u64> {
        let (Watch::Rows(signal) | Watch::Hint(signal)) = self.watch else { return None };
        fingerprint.get(&signal).filter(|it| it.newest_update <= Some(cutoff)).map(|it| it.digest)
    }

    /// Whether there is no sign of a change since a visit, after which `digest` was remembered.
    pub(super) fn seems_unchanged(
        &self,
        fingerprint: &Fingerprint,
        visited: Time,
        digest: Option<u64>,
    ) -> bool {
        let is_quiet = |signal: &Signal| {
            fingerprint.get(signal).and_then(|it| it.newest_update).is_some_and(|it| it <= visited)
        };
        match self.watch {
            Watch::Nothing => self.probe.is_none(),
            Watch::Rows(signal) | Watch::Hint(signal) => {
                fingerprint.get(&signal).is_some_and(|it| Some(it.digest) == digest)
            }
            Watch::Parents(signals) => signals.iter().all(is_quiet),
            Watch::Activity => ACTIVITY.iter().all(is_quiet),
            Watch::History => is_quiet(&Signal::Push),
        }
    }
}

pub(super) fn can_skip(
    plan: &ReadPlan,
    listed: &Listed,
    checkpoint: &RepoCheckpoint,
    fingerprint: &Fingerprint,
    cutoff: Time,
) -> bool {
    let (list, id) = (&plan.list, listed.repo.id);
    let has_work = checkpoint.sweep.is_some()
        || !checkpoint.unreadable.is_empty()
        || checkpoint.has_failed
        || checkpoint.target.is_some()
        || checkpoint.range.is_some();
    if has_work || list.feature.is_some_and(|it| it.check(&listed.features, None).is_err()) {
        return false;
    }
    let is_recent = |days| checkpoint.visited.is_some_and(|it| !is_due(id, it, cutoff, days));
    if let Some(probed) = list.probe.and_then(|it| fingerprint.get(&Signal::Updates(it))) {
        // The checkpoint, not the newest time seen, which would miss a change that is listed late.
        let lower_bound = plan.lower_bound(checkpoint).unwrap_or(Time::EPOCH);
        let days = if plan.recheck_days == 0 { PROBE_DAYS } else { plan.recheck_days };
        return probed.newest_update.is_some_and(|it| it <= lower_bound)
            && (probed.is_exact || is_recent(days));
    }
    let is_same = match list.watch {
        Watch::Rows(signal) => fingerprint
            .get(&signal)
            .is_some_and(|it| it.is_exact && Some(it.digest) == checkpoint.digest),
        Watch::History if plan.git_ref.is_none() => {
            let mut tips = checkpoint
                .tip
                .iter()
                .cloned()
                .chain(checkpoint.tips.iter().map(ToString::to_string));
            let tip = tips.next().filter(|_| tips.next().is_none());
            match fingerprint.get(&Signal::Head) {
                Some(head) => return tip.is_some_and(|tip| digest(&tip) == head.digest),
                None => false,
            }
        }
        _ => false,
    };
    let is_empty = list.is_empty_in(fingerprint);
    let can_put_off = is_recent(plan.recheck_days)
        && checkpoint.unfinished.is_none()
        && checkpoint
            .visited
            .is_some_and(|it| list.seems_unchanged(fingerprint, it, checkpoint.digest));
    is_same || is_empty || can_put_off
}

/// Each repository has its own day of the period, so that no night has them all.
pub(super) fn is_due(id: u64, visited: Time, now: Time, days: u64) -> bool {
    let Some(own_day) = id.checked_rem(days) else { return true };
    let (start, period) = (Time::EPOCH + DAY * own_day as u32, DAY * days as u32);
    let turn = |time: Time| time.since(start).as_secs() / period.as_secs();
    let waited = now.since(visited);
    waited >= period - LATE_START || (turn(now) != turn(visited) && waited >= LATE_START)
}
