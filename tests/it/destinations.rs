//! The conformance suite, on the destinations that need no server.

use pz_github_sync::{Delta, Folder};
use pz_github_tests::conformance;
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
