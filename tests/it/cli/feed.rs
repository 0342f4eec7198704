//! `read --state`.

use std::collections::BTreeSet;
use std::fs::{self, File};

use fake_github::{Fault, HOUR, Kind};
use pz_github_tests::REPO;

use super::folder::files;
use super::{Ran, Shell};

const READ: &str = "read acme/app/issues --columns number --set per_page=10 --state state";

#[test]
fn each_run_gives_what_is_new_even_in_a_table() {
    let shell = Shell::with_rows(&[Kind::Issues], 25);
    shell.ok(&format!("{READ} --format table")).prints("25");
    assert_eq!(shell.ok(READ).stdout, "");
    shell.rig.server.state().repo(REPO).edit_issue(7, |_| {});
    shell.rig.advance(2 * HOUR);
    assert_eq!(shell.ok(READ).stdout, "{\"number\":7}\n");
    assert_eq!(shell.ok(READ).stdout, "");
}

#[test]
fn a_failed_read_and_an_output_that_takes_nothing_save_no_position() {
    let shell = Shell::with_rows(&[Kind::Issues], 25);
    shell.rig.server.state().queue_passes(2);
    shell.rig.server.state().queue_fault(Fault::missing_permission("issues"));
    shell.run(&format!("{READ} -o a.csv")).exits(1);

    let (closed, pipe) = std::io::pipe().unwrap();
    drop(closed);
    Ran::from(shell.command(READ).stdout(pipe).output().unwrap()).exits(0);
    if let Ok(full) = File::options().write(true).open("/dev/full") {
        Ran::from(shell.command(READ).stdout(full).output().unwrap()).exits(1);
    }
    assert!(files(shell.home.path()).is_empty());
    assert_eq!(shell.ok(READ).stdout.lines().count(), 25);
}

#[test]
fn a_run_that_stops_early_ends_with_status_3_and_the_next_goes_on() {
    let shell = Shell::new();
    for _ in 0..45 {
        shell.rig.server.state().repo(REPO).add(Kind::Issues);
        shell.rig.advance(2 * HOUR);
    }
    let first = shell.run(&format!("{READ} --set max_requests=3")).exits(3).says("more to read");
    let rest = shell.ok(READ);
    assert!(rest.stdout.lines().count() < 45);
    assert_eq!(BTreeSet::from_iter(first.stdout.lines().chain(rest.stdout.lines())).len(), 45);
}

#[test]
fn a_file_that_is_not_this_feeds_is_refused_and_kept() {
    let shell = Shell::with_rows(&[Kind::Issues], 2);
    shell.ok("read acme/app/pulls --state state");
    for content in [fs::read_to_string(shell.path("state")).unwrap(), "my notes".to_owned()] {
        fs::write(shell.path("state"), &content).unwrap();
        let ran = shell.run(READ).says("give --state a new file").in_one_line();
        assert_ne!(ran.status, Some(0));
        assert_eq!(fs::read_to_string(shell.path("state")).unwrap(), content);
    }
}

#[test]
fn a_feed_without_a_file_warns() {
    let shell = Shell::with_rows(&[Kind::Issues], 2);
    shell.ok("read acme/app/issues --set feed=true").says("add --state FILE");
}
