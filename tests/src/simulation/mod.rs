//! A seeded simulation that holds reads to their promises while data changes and requests fail.
//!
//! A seed gives a [`Scenario`]: one of the `kinds`, one of the `ways` of reading, and a server.
//! `run` syncs again and again. Before each request the `world` changes rows or `repositories`, or
//! injects one of the `faults` or `quirks`, and notes the truth in its `history`. The `oracle` judges every
//! read by that.

mod client;
mod faults;
mod history;
mod kinds;
mod oracle;
mod quirks;
mod repositories;
mod run;
mod scenario;
mod tally;
mod ways;
mod world;

use std::ops::Range;
use std::panic::catch_unwind;

use rayon::prelude::*;

pub use client::{Client, Delivery, plugin};
pub use history::{Fact, Key};
pub use kinds::{SUBJECTS, Subject};
pub use oracle::{Breach, Promise};
pub use run::{Report, run};
pub use scenario::{Credential, Scenario};
pub use tally::Tally;

/// What many seeds came to.
#[derive(Debug)]
pub struct Summary {
    pub tally: Tally,
    /// A line for each seed that broke a promise, with the command that replays it.
    pub failures: Vec<String>,
}

/// Runs the plugin through these seeds, on all cores. Each seed picks one of the subjects.
pub fn simulate(subjects: &[&'static Subject], seeds: Range<u64>) -> Summary {
    let one = |seed| {
        let scenario = Scenario::among(subjects, seed);
        let kind = scenario.subject.name;
        let (tally, failure) = match catch_unwind(|| run(scenario, plugin)) {
            Ok(report) => (report.tally, report.breach.map(|breach| breach.to_string())),
            Err(_) => (Tally::default(), Some("panicked".to_owned())),
        };
        let replay = format!("cargo xtask simulate --seeds 1 --first {seed} --kind {kind}");
        (tally, failure.map(|failure| format!("seed {seed}: {failure}\n  replay: {replay}")))
    };
    let mut summary = Summary { tally: Tally::of_nothing(subjects), failures: Vec::new() };
    for (tally, failure) in seeds.into_par_iter().map(one).collect::<Vec<_>>() {
        summary.tally.absorb(tally);
        summary.failures.extend(failure);
    }
    summary
}

fn one_in(rng: &mut fastrand::Rng, chances: u32) -> bool {
    rng.u32(..chances) == 0
}

fn pick<T: Clone>(rng: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}
