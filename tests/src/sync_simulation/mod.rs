//! A seeded simulation of whole syncs. Night after night the `world` changes, credentials come and
//! go, runs are killed and files damaged. The `oracle` holds the copy to three promises:
//!
//! 1. No living row is removed, or listed as deleted.
//! 2. When `status` says that all is well, `verify --deep` agrees as far as the evidence goes.
//! 3. Once the troubles end, the copy becomes equal to GitHub without a full sync.

mod crash;
mod oracle;
mod run;
mod world;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use pz_github_sync::{Destination, Folder};
use rayon::prelude::*;

pub use run::Report;

/// Opens the copy that belongs to a seed's own empty folder, as a new process would.
pub type Open<'a> = &'a (dyn Fn(&Path) -> Box<dyn Destination> + Sync);

/// What many seeds came to.
#[derive(Debug, Default)]
pub struct Summary {
    /// How often each thing happened.
    pub tally: BTreeMap<&'static str, u64>,
    pub failures: Vec<String>,
}

/// Files are damaged only in a copy on disk.
pub fn folder(path: &Path) -> Box<dyn Destination> {
    Box::new(Folder::new(path))
}

pub fn run(seed: u64, open: Open<'_>) -> Report {
    run::seed(seed, open)
}

/// Runs these seeds on all cores.
pub fn simulate(seeds: Range<u64>, open: Open<'_>) -> Summary {
    let one = |seed| (seed, catch_unwind(AssertUnwindSafe(|| run(seed, open))).ok());
    let mut summary =
        Summary { tally: world::names().map(|it| (it, 0)).collect(), ..Summary::default() };
    let short =
        |(seed, report): (u64, Option<Report>)| (seed, report.map(|it| (it.events, it.breach)));
    for (seed, report) in seeds.into_par_iter().map(one).map(short).collect::<Vec<_>>() {
        let (events, breach) = report.unwrap_or((Vec::new(), Some("panicked".to_owned())));
        events.into_iter().for_each(|name| *summary.tally.entry(name).or_default() += 1);
        summary.failures.extend(breach.map(|breach| {
            format!("seed {seed}: {breach}\n  replay: cargo xtask simulate --syncs --seeds 1 --first {seed}")
        }));
    }
    summary
}
