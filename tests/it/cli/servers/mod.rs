//! Destinations on real servers, and read by other projects' programs. These tests run only when
//! asked for, as `.ci/run` does.

mod buckets;
mod kills;
mod postgres;

use std::process::Command;

use pz_github_sync::Destination;
use pz_github_tests::servers::{Store, output};
use pz_github_tests::{conformance, sync_simulation};

use super::Shell;

/// The conformance suite, and the simulation of whole syncs, on the places that `open` names.
fn conform(open: impl Fn(&str) -> Box<dyn Destination> + Sync) {
    conformance::check(&open);
    let seeds = std::env::var("SYNC_SEEDS").map_or(6, |it| it.parse().unwrap());
    let summary = sync_simulation::simulate(0..seeds, &|folder| {
        open(&folder.file_name().unwrap().to_string_lossy().replace('.', "seed_"))
    });
    assert!(summary.failures.is_empty(), "{}", summary.failures.join("\n"));
}

impl Shell {
    fn with_store(mut self, store: &Store) -> Self {
        self.variables.extend(store.variables.clone());
        self
    }

    /// Fails unless `reader` finds all that the folder `lake` holds, and no more. Gives the numbers
    /// of tables and rows.
    #[track_caller]
    fn compare(&self, reader: &str, address: &str) -> (usize, usize) {
        let mut python = self.python();
        python.arg(xtask::workspace_root().join("tests/support/compare_tables.py"));
        let printed = output(python.args([reader, address]).arg(self.path("lake")));
        let (tables, rows) = printed.trim().split_once(' ').unwrap();
        (tables.parse().unwrap(), rows.parse().unwrap())
    }

    fn python(&self) -> Command {
        let mut python = self.command_of("python3".as_ref());
        python.env("AWS_EC2_METADATA_DISABLED", "true").env("PGCLIENTENCODING", "UTF8");
        python
    }
}
