//! The Rust programs in `examples/` that use the two libraries.

use fake_github::{Kind, TOKEN};
use pz_github_tests::REPO;
use xtask::Profile;

use super::{Ran, Shell};

fn run(shell: &Shell, example: &str, arguments: &[&str]) -> Ran {
    let mut command =
        shell.command_of(xtask::build(Profile::Debug).unwrap().named(example).unwrap());
    command.env("GH_TOKEN", TOKEN).arg(shell.rig.server.url()).args(arguments);
    Ran::from(command.output().unwrap()).exits(0)
}

#[test]
fn the_example_of_core_reads_a_kind() {
    let shell = Shell::with_rows(&[Kind::Pulls], 3);
    shell.rig.server.state().repo(REPO).add_pull(|issue, pull| {
        (issue.closed_at, pull.merged_at) = (Some(issue.created_at), Some(issue.created_at));
    });
    run(&shell, "read_kind", &[REPO]).prints("1 of 4 pull requests were merged");
}

#[test]
fn the_example_of_sync_keeps_a_folder() {
    let shell = Shell::with_rows(&[Kind::Issues], 3);
    run(&shell, "sync_folder", &["acme/*", "lake"]).prints("issues: 3 added, 0 changed, UpToDate");
    shell.rig.server.state().repo(REPO).edit_issue(2, |_| {});
    run(&shell, "sync_folder", &["acme/*", "lake"]).prints("issues: 0 added, 1 changed, UpToDate");
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}
