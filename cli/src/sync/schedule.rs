//! Shares `--max-time` among the reads. Time that one does not use goes to the others.

use std::time::{Duration, Instant};

use super::Job;
use super::turn::{Ending, Turn};
use crate::source::Source;

const SHORTEST_TURN: Duration = Duration::from_secs(1);

pub(super) struct Clock {
    started: Instant,
    allowed: Option<Duration>,
}

impl Clock {
    pub(super) fn start(allowed: Option<Duration>) -> Self {
        Self { started: Instant::now(), allowed }
    }

    pub(super) fn left(&self) -> Option<Duration> {
        Some(self.allowed?.saturating_sub(self.started.elapsed()))
    }

    fn has_time_to_share(&self) -> bool {
        self.left().is_some_and(|left| left >= SHORTEST_TURN)
    }
}

/// Every read gets one turn. Those that ran out of time get more while there is some.
pub(super) fn run(source: &Source, jobs: &mut [Job<'_>], clock: &Clock) {
    let reads =
        |(index, job): (usize, &Job<'_>)| (0..job.plan.reads.len()).map(move |it| (index, it));
    let mut waiting: Vec<_> = jobs.iter().enumerate().flat_map(reads).collect();
    // How many shares make a turn. It grows while a rate limit outlasts every turn.
    let mut shares = 1;
    for round in 0.. {
        let (turns, mut has_worked) = (std::mem::take(&mut waiting), false);
        for (done, &(job, read)) in turns.iter().enumerate() {
            let Job { plan, shelf: Some(shelf), tally } = &mut jobs[job] else { continue };
            if source.is_interrupted() || (round > 0 && !clock.has_time_to_share()) {
                return;
            }
            let fraction = (shares as f64 / (turns.len() - done) as f64).min(1.0);
            let time = clock
                .left()
                .map(|left| left.min(Duration::MAX / 2).mul_f64(fraction).max(SHORTEST_TURN));
            let charged = tally.charged_requests;
            match Turn::new(source, shelf, &plan.reads[read], tally, time).take() {
                Ending::Over => {}
                Ending::OutOfTime => waiting.push((job, read)),
                Ending::Hopeless => return,
            }
            has_worked |= tally.charged_requests > charged;
        }
        if waiting.is_empty() || (!has_worked && shares >= turns.len()) {
            return;
        }
        shares = if has_worked { 1 } else { shares * 2 };
    }
}
