//! Decides by a repository's fingerprint whether it needs a visit. One that is skipped keeps its
//! checkpoint, so a wrong signal delays a change and never loses it.
//!
//! Only a signal that has shown the rows themselves, to the end of their list, spares every visit.
//! A count or an order can be wrong for good, so with those a visit comes after some days.

use std::collections::BTreeSet;
use std::time::Duration;

use super::fingerprint::{Fingerprint, digest};
use super::owner_lists::Share;
use super::repo_set::Listed;
use super::{List, ReadPlan, RepoCheckpoint, Signal, Watch};
use crate::time::{DAY, Time};

/// Without `recheck_days`, a repository that is skipped by an order is visited this often.
const PROBE_DAYS: u64 = 7;
/// Runs do not start at the same minute each night.
const LATE_START: Duration = Duration::from_hours(12);
const ACTIVITY: [Signal; 2] = [Signal::Push, Signal::Updates("pullRequests")];
/// Stands for a complete visit where there is no digest to remember.
const NO_DIGEST: u64 = 0;

impl List {
    /// Those that are of use to a read that may or may not put off its visits.
    pub(super) fn signals(&self, can_put_off: bool) -> BTreeSet<Signal> {
        let watched = match self.watch {
            Watch::Rows(signal) | Watch::Hint(signal) | Watch::Parent(signal) => vec![signal],
            // Its count tells which lists can share a query.
            Watch::Sign(signal) if can_put_off || self.source.graph().is_some() => vec![signal],
            Watch::Parents(signals) if can_put_off => signals.to_vec(),
            Watch::Activity | Watch::Runs if can_put_off => ACTIVITY.to_vec(),
            Watch::History if can_put_off => vec![Signal::Head, Signal::Push],
            Watch::History => vec![Signal::Head],
            _ => Vec::new(),
        };
        watched.into_iter().chain(self.probe.map(Signal::Updates)).collect()
    }

    /// Whether the fingerprint shows that the list has no row.
    fn is_empty_in(&self, fingerprint: &Fingerprint) -> bool {
        let (Watch::Rows(signal) | Watch::Hint(signal) | Watch::Parent(signal)) = self.watch else {
            return false;
        };
        fingerprint.get(signal).is_some_and(|it| it.is_empty)
    }

    /// The digest of its signal, and the last update that this shows.
    fn sign_in(&self, fingerprint: &Fingerprint) -> Option<(u64, Option<Time>)> {
        match (self.watch, fingerprint.shares.get(self.path)) {
            (Watch::Rows(signal) | Watch::Hint(signal) | Watch::Sign(signal), _) => {
                fingerprint.get(signal).map(|it| (it.digest, it.newest_update))
            }
            (_, Some(Share::Alerts(it))) => Some((it.digest, Some(it.newest_update))),
            _ => None,
        }
    }

    /// What to remember of a fingerprint after a complete visit. None if it is too young to vouch
    /// for that: a second change in the same second would look like none.
    pub(super) fn digest_in(&self, fingerprint: &Fingerprint, cutoff: Time) -> Option<u64> {
        match self.sign_in(fingerprint) {
            Some((digest, newest_update)) => Some(digest).filter(|_| newest_update <= Some(cutoff)),
            None if matches!(self.watch, Watch::Rows(_) | Watch::Hint(_)) => None,
            None => Some(NO_DIGEST),
        }
    }

    /// Whether there is no sign of a change since a visit, after which `digest` was remembered.
    pub(super) fn seems_unchanged(
        &self,
        fingerprint: &Fingerprint,
        visited: Time,
        digest: Option<u64>,
    ) -> bool {
        let is_quiet = |signal: &Signal| {
            fingerprint.get(*signal).and_then(|it| it.newest_update).is_some_and(|it| it <= visited)
        };
        // A visit that was cut short has left rows behind that no signal shows.
        let Some(digest) = digest else { return false };
        let is_same = self.sign_in(fingerprint).map(|(now, _)| now == digest);
        match self.watch {
            Watch::Nothing => self.probe.is_none(),
            Watch::Rows(_) | Watch::Hint(_) => is_same == Some(true),
            Watch::Sign(_) | Watch::OwnerAlerts => is_same != Some(false),
            // Its share costs nothing to read.
            Watch::OwnerRows => !fingerprint.shares.contains_key(self.path),
            Watch::Parent(signal) => is_quiet(&signal),
            Watch::Parents(signals) => signals.iter().all(is_quiet),
            Watch::Activity | Watch::Runs => ACTIVITY.iter().all(is_quiet),
            Watch::History => is_quiet(&Signal::Push),
        }
    }
}

/// `latest_run` is that of the checkpoint's workflows.
pub(super) fn can_skip(
    plan: &ReadPlan,
    listed: &Listed,
    checkpoint: &RepoCheckpoint,
    fingerprint: &Fingerprint,
    latest_run: Option<Time>,
    cutoff: Time,
) -> bool {
    let (list, id) = (&plan.list, listed.repo.id);
    let has_work = checkpoint.sweep.is_some()
        || !checkpoint.unreadable.is_empty()
        || checkpoint.has_failed
        || checkpoint.target.is_some()
        || checkpoint.range.is_some();
    if has_work || list.is_switched_off(&listed.features) {
        return false;
    }
    let is_recent = |days| checkpoint.visited.is_some_and(|it| !is_due(id, it, cutoff, days));
    let is_checked = is_recent(probe_days(plan.recheck_days));
    if let Some(probed) = list.probe.and_then(|it| fingerprint.get(Signal::Updates(it))) {
        // The checkpoint, not the newest time seen, which would miss a change that is listed late.
        let lower_bound = plan.lower_bound(checkpoint).unwrap_or(Time::EPOCH);
        return probed.newest_update.is_some_and(|it| it <= lower_bound)
            && (probed.is_exact || is_checked);
    }
    let is_same = match (list.watch, fingerprint.shares.get(list.path)) {
        (Watch::Rows(signal), _) => fingerprint
            .get(signal)
            .is_some_and(|it| it.is_exact && Some(it.digest) == checkpoint.digest),
        (Watch::OwnerAlerts, Some(Share::Alerts(it))) if it.is_whole => {
            return Some(it.digest) == checkpoint.digest && (!checkpoint.is_off || is_checked);
        }
        (Watch::OwnerAlerts, Some(Share::Alerts(it))) => {
            let is_quiet = Some(it.newest_update) <= checkpoint.visited;
            return checkpoint.digest.is_some() && is_quiet && is_checked;
        }
        (Watch::History, _) if plan.git_ref.is_none() => {
            let mut tips = checkpoint
                .tip
                .iter()
                .cloned()
                .chain(checkpoint.tips.iter().map(ToString::to_string));
            let tip = tips.next().filter(|_| tips.next().is_none());
            match fingerprint.get(Signal::Head) {
                Some(head) => return tip.is_some_and(|tip| digest(&tip) == head.digest),
                None => false,
            }
        }
        _ => false,
    };
    // A deployment that has succeeded is unfinished until the next one, which its signal shows.
    let is_followed = checkpoint.unfinished.is_some() && !matches!(list.watch, Watch::Hint(_));
    let can_put_off = is_recent(plan.recheck_days)
        && !is_followed
        && latest_run <= checkpoint.visited
        && checkpoint
            .visited
            .is_some_and(|it| list.seems_unchanged(fingerprint, it, checkpoint.digest));
    is_same || list.is_empty_in(fingerprint) || can_put_off
}

fn probe_days(recheck_days: u64) -> u64 {
    if recheck_days == 0 { PROBE_DAYS } else { recheck_days }
}

/// No repository that is skipped by an order had its last visit longer ago.
pub(super) fn longest_wait(recheck_days: u64) -> Duration {
    DAY * (probe_days(recheck_days) + 1) as u32
}

/// Each repository has its own day of the period, so that no night has them all.
pub(super) fn is_due(id: u64, visited: Time, now: Time, days: u64) -> bool {
    let Some(own_day) = id.checked_rem(days) else { return true };
    let (start, period) = (Time::EPOCH + DAY * own_day as u32, DAY * days as u32);
    let turn = |time: Time| time.since(start).as_secs() / period.as_secs();
    let waited = now.since(visited);
    waited >= period - LATE_START || (turn(now) != turn(visited) && waited >= LATE_START)
}
