//! Tells of `recheck_days` once, when it would have saved most of a run's requests.

use super::Run;
use super::kind::KindSync;
use crate::Event;

const DAYS: u64 = 7;
/// Fewer are not worth a change that is seen later.
const LEAST_SAVED: u64 = 40;

pub(super) fn suggest_recheck_days(run: &Run<'_>, kinds: &mut [KindSync]) {
    let spent = kinds.iter().map(|it| it.report.requests.total()).sum::<u64>()
        + run.listings.requests.total();
    let saved = kinds.iter().map(KindSync::idle_requests).sum::<u64>() * (DAYS - 1) / DAYS;
    let was_advised = |kind: &KindSync| {
        kind.store.iter().flat_map(|it| it.state.feeds.values()).any(|it| it.was_advised)
    };
    if saved < LEAST_SAVED || saved * 2 <= spent {
        return;
    }
    for kind in &mut *kinds {
        let is_known = was_advised(kind);
        kind.release();
        if is_known {
            return;
        }
    }
    for store in kinds.iter_mut().flat_map(|it| &mut it.store) {
        store.state.feeds.values_mut().for_each(|it| it.was_advised = true);
        store.release();
    }
    run.observer.event(Event::Note(&format!(
        "--set recheck_days={DAYS} would save about {saved} of these {spent} requests; a change that \
         leaves no sign, such as an edited comment, could then be {DAYS} days late"
    )));
}
