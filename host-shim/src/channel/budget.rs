//! The plugin's quotas as pz's one budget, which pauses every dataset of the connection at zero.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use pz_plugin_abi::Budget;

use crate::messages::GateBudget;
use crate::translate::int64;

/// pz honours a report of zero for 15 minutes at most.
pub(super) const RENEWAL_PERIOD: Duration = Duration::from_secs(10 * 60);

/// The quota that pz last heard of. Each method returns what pz should hear next, if anything.
#[derive(Default)]
pub(super) struct Quota(Option<Budget>);

impl Quota {
    /// While one quota is spent, news of another is kept back: it would lift the pause.
    pub(super) fn update(&mut self, budget: &Budget, now: SystemTime) -> Option<GateBudget> {
        let is_other = self.0.as_ref().is_some_and(|last| last.resource != budget.resource);
        if is_other && self.hold(now).is_some() {
            return None;
        }
        Some(report(self.0.insert(budget.clone())))
    }

    /// A reset is given by the service's clock, and pz reads it by this machine's. The plugin's
    /// wait for a spent quota needs no agreement between the two, so its end replaces the reset.
    pub(super) fn plugin_waits(&mut self, wait: Duration, now: SystemTime) -> Option<GateBudget> {
        let spent = self.0.as_mut().filter(|budget| budget.remaining == 0)?;
        spent.reset_unix_ms = unix_ms(now).saturating_add(int64(wait.as_millis()));
        Some(report(spent))
    }

    /// The report that keeps pz paused, for as long as the quota is spent.
    pub(super) fn hold(&self, now: SystemTime) -> Option<GateBudget> {
        let lasts = |last: &&Budget| last.remaining == 0 && last.reset_unix_ms > unix_ms(now);
        self.0.as_ref().filter(lasts).map(report)
    }
}

fn report(budget: &Budget) -> GateBudget {
    let remaining = budget.remaining.try_into().unwrap_or(i32::MAX);
    GateBudget { remaining, reset_at_unix_ms: budget.reset_unix_ms }
}

fn unix_ms(time: SystemTime) -> i64 {
    int64(time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(minute: u64) -> SystemTime {
        UNIX_EPOCH + Duration::from_secs(minute * 60)
    }

    fn budget(resource: &str, remaining: u64, reset: SystemTime) -> Budget {
        let mut budget = Budget::default();
        budget.resource = resource.to_owned();
        (budget.remaining, budget.reset_unix_ms) = (remaining, unix_ms(reset));
        budget
    }

    fn paused_until(reset: SystemTime) -> Option<GateBudget> {
        Some(GateBudget { remaining: 0, reset_at_unix_ms: unix_ms(reset) })
    }

    #[test]
    fn a_spent_quota_is_reported_again_until_its_reset() {
        let mut quota = Quota::default();
        assert_eq!(quota.update(&budget("a", 0, minute(50)), minute(0)), paused_until(minute(50)));
        assert_eq!(quota.hold(minute(40)), paused_until(minute(50)));
        assert_eq!(quota.hold(minute(50)), None);
    }

    #[test]
    fn only_the_spent_quota_itself_lifts_the_pause() {
        let mut quota = Quota::default();
        quota.update(&budget("a", 0, minute(50)), minute(0));
        assert_eq!(quota.update(&budget("b", 9, minute(60)), minute(1)), None);
        assert_eq!(quota.update(&budget("a", 7, minute(60)), minute(2)).unwrap().remaining, 7);
        assert_eq!(quota.hold(minute(3)), None);
    }

    #[test]
    fn the_pause_ends_with_the_plugins_wait_whatever_the_services_clock_says() {
        for reset_by_the_service in [minute(5), minute(900)] {
            let mut quota = Quota::default();
            quota.update(&budget("a", 0, reset_by_the_service), minute(100));
            let report = quota.plugin_waits(Duration::from_secs(30 * 60), minute(100));
            assert_eq!(report, paused_until(minute(130)));
            assert_eq!((quota.hold(minute(120)), quota.hold(minute(130))), (report, None));
        }
    }

    #[test]
    fn a_wait_with_budget_left_pauses_nobody_else() {
        let mut quota = Quota::default();
        quota.update(&budget("a", 1, minute(50)), minute(0));
        assert_eq!(quota.plugin_waits(Duration::from_secs(4), minute(1)), None);
    }
}
