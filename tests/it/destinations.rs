//! The conformance suite and the simulation of whole syncs, on the destinations that need no server.

use pz_github_sync::{Delta, Folder};
use pz_github_tests::{conformance, sync_simulation};
use tempfile::TempDir;

#[test]
fn a_folder_conforms() {
    let root = TempDir::new().unwrap();
    conformance::check(|name| Box::new(Folder::new(root.path().join(name))));
}

#[test]
fn delta_on_disk_conforms() {
    let root = TempDir::new().unwrap();
    conformance::check(|name| Box::new(Delta::on_disk(root.path().join(name)).unwrap()));
}

#[test]
fn delta_on_disk_passes_the_simulation() {
    let summary = sync_simulation::simulate(0..30, &|it| Box::new(Delta::on_disk(it).unwrap()));
    assert!(summary.failures.is_empty(), "{}", summary.failures.join("\n"));
}
