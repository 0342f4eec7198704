//! Syncs that are refused, fail, or stop early.

use std::fs;
use std::process::{Child, Command};
use std::sync::mpsc;
use std::time::Duration;

use fake_github::{Config, Fault, Kind, Reply};
use pz_github_tests::REPO;

use super::folder::files;
use super::{Ran, Shell};

impl Shell {
    /// Starts a sync of 30 issues, and returns once it hangs on a page after the first few.
    fn hanging_sync(&self) -> Child {
        let (hung, hanging) = mpsc::channel();
        let mut state = self.rig.server.state();
        state.generate("acme/big", &[Kind::Issues], 30);
        state.set_hook(move |state, _| {
            (state.traffic.requests > 7).then(|| hung.send(()).map(|()| Fault::Hang).ok()).flatten()
        });
        drop(state);
        let child = self.command("sync acme/big --to lake --kinds issues --set per_page=3").spawn();
        hanging.recv_timeout(Duration::from_mins(2)).unwrap();
        self.rig.server.state().clear_hook();
        child.unwrap()
    }
}

#[test]
fn a_second_sync_is_refused_and_ctrl_c_keeps_what_was_read() {
    let shell = Shell::new();
    let first = shell.hanging_sync();
    shell.run("sync --to lake").exits(1).says("another sync is running").in_one_line();

    let interrupt = format!("kill -INT {}", first.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    Ran::from(first.wait_with_output().unwrap()).exits(130).says("To go on");
    assert!((1..30).contains(&shell.issues().len()));
    shell.ok("sync --to lake");
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}

#[test]
fn a_folder_that_is_not_ours_is_left_alone() {
    let shell = Shell::new();
    fs::write(shell.path("notes.txt"), "mine").unwrap();
    shell.run("sync acme/app --to .").exits(2).says("new or empty folder").in_one_line();
    shell.run("sync acme/app --to notes.txt").exits(2).says("not a folder").in_one_line();
    assert_eq!(files(shell.home.path()), [shell.path("notes.txt")]);

    fs::write(shell.path("pz-github.json"), r#"{"format": 2, "targets": 7}"#).unwrap();
    shell.run("sync --to .").exits(1).says("upgrade pz-github").in_one_line();
}

#[test]
fn a_folder_belongs_to_one_server() {
    let mut shell = Shell::new();
    shell.ok("sync acme/app --to lake --kinds issues");
    let _first = std::mem::take(&mut shell.rig);
    shell.run("sync --to lake").exits(2).says("another folder").in_one_line();
}

#[test]
fn one_failing_kind_does_not_stop_the_others() {
    let shell = Shell::with_rows(&[Kind::Issues, Kind::Pulls], 2);
    shell.rig.server.state().set_hook(|_, request| {
        request.path().ends_with("/issues").then(|| Reply::json(422, "{}").into())
    });
    shell.run("sync acme/app --to lake --kinds issues,pulls").exits(1).says("failed");
    assert_eq!(shell.synced("pulls", ["id", "title"]).len(), 2);
}

#[test]
fn a_repository_that_is_no_longer_visible_keeps_its_rows_and_shows_in_the_status() {
    for target in ["acme/*", "acme/app acme/site"] {
        let shell = Shell::with_rows(&[Kind::Issues], 2);
        shell.rig.server.state().create_repo("acme/site").add_issue(|_| {});
        shell.ok(&format!("sync {target} --to lake --kinds issues"));
        shell.rig.server.state().repo(REPO).settings.hidden = true;
        shell.run("sync --to lake --full").exits(3).says("acme/app is no longer visible");
        assert_eq!(shell.issues().len(), 3);

        let id = shell.rig.server.state().repo(REPO).id();
        fs::remove_dir_all(shell.path(&format!("lake/issues/{id}"))).unwrap();
        // A repository that is named must not pass for up to date.
        shell.run("sync --to lake").exits(if target == "acme/*" { 0 } else { 1 });
    }
}

#[test]
fn max_time_gives_every_kind_a_share() {
    let shell = Shell::serving(Config { latency: Duration::from_millis(100), ..Config::default() });
    shell.rig.server.state().generate("acme/big", &[Kind::Issues, Kind::Pulls], 300);
    let line = "sync acme/big --to lake --kinds issues,pulls --set per_page=3 --max-time 2s";
    shell.run(line).exits(3).says("behind");
    assert!(!shell.issues().is_empty() && !shell.synced("pulls", ["id", "title"]).is_empty());
    shell.ok("sync --to lake --set per_page=100 --max-time 1h");
    assert_eq!(shell.synced("pulls", ["id", "title"]), shell.truth(Kind::Pulls));
}

#[test]
fn a_full_sync_that_fails_at_its_first_request_is_done_by_the_next_run() {
    let shell = Shell::with_rows(&[Kind::Issues], 3);
    shell.ok("sync acme/app --to lake --kinds issues");
    assert!(shell.rig.server.state().repo(REPO).delete_issue(2));
    shell.rig.server.state().set_hook(|_, _| Some(Reply::json(422, "{}").into()));
    shell.run("sync --to lake --full").exits(1);
    shell.rig.server.state().clear_hook();
    shell.ok("sync --to lake");
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}
