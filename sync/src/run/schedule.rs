//! Shares the run's time among the reads. Time that one does not use goes to the others.

use std::time::Duration;

use super::kind::{Ending, KindSync};
use super::{Deadline, Run};

const SHORTEST_SLICE: Duration = Duration::from_secs(1);

/// The kinds of each of GitHub's two budgets take turns, and the two go side by side, so that REST goes
/// on while GraphQL waits. False if no further request is of use.
pub(super) fn run(run: &Run<'_>, kinds: &mut [KindSync]) -> bool {
    let is_apart =
        |kind: &&mut KindSync| kind.plan.kind.needs_credential() && run.client.concurrency() > 1;
    let (mut graphql, mut rest): (Vec<_>, Vec<_>) = kinds.iter_mut().partition(is_apart);
    let span = tracing::Span::current();
    std::thread::scope(|scope| {
        let other = scope.spawn(|| span.in_scope(|| take_turns(run, &mut graphql)));
        take_turns(run, &mut rest)
            & other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// While there is time, each read gets a slice of it, and those that ran out get more.
fn take_turns(run: &Run<'_>, kinds: &mut [&mut KindSync]) -> bool {
    let reads = |(index, kind): (usize, &&mut KindSync)| {
        Vec::from_iter(kind.waiting(run).map(|(since, read)| (since, index, read)))
    };
    let mut waiting: Vec<_> = kinds.iter().enumerate().flat_map(reads).collect();
    waiting.sort_unstable();
    // How many shares make a slice. It grows while a rate limit outlasts every slice.
    let mut shares = 1;
    for round in 0.. {
        let (slices, mut has_worked) = (std::mem::take(&mut waiting), false);
        for (done, &(since, kind, read)) in slices.iter().enumerate() {
            let is_over = match (round, done) {
                (0, 0) => false,
                (0, _) => run.deadline.has_passed(),
                _ => run.deadline.left().is_none_or(|left| left < SHORTEST_SLICE),
            };
            if is_over || run.options.cancel.is_cancelled() {
                return !run.options.cancel.is_cancelled();
            }
            let fraction = (shares as f64 / (slices.len() - done) as f64).min(1.0);
            let share =
                |left: Duration| left.min(Duration::MAX / 2).mul_f64(fraction).max(SHORTEST_SLICE);
            let charged = kinds[kind].report.requests.charged;
            match kinds[kind].advance(run, read, Deadline::start(run.deadline.left().map(share))) {
                Ending::Over => {}
                Ending::OutOfTime => waiting.push((since, kind, read)),
                Ending::Fatal => return false,
            }
            has_worked |= kinds[kind].report.requests.charged > charged;
        }
        if waiting.is_empty() || (!has_worked && shares >= slices.len()) {
            break;
        }
        shares = if has_worked { 1 } else { shares * 2 };
    }
    !run.options.cancel.is_cancelled()
}
