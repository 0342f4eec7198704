//! `status`, `verify` and `forget`.

use std::fs;

use fake_github::{Clock, HOUR, Kind};
use pz_github_tests::REPO;
use serde_json::json;

use super::Shell;
use super::folder::{files, select};

impl Shell {
    fn contents(&self) -> Vec<(std::path::PathBuf, Vec<u8>)> {
        files(self.home.path())
            .into_iter()
            .map(|path| (path.clone(), fs::read(path).unwrap()))
            .collect()
    }
}

#[test]
fn status_tells_what_is_there_without_a_request_or_a_write() {
    let shell = Shell::with_rows(&[Kind::Issues, Kind::Comments], 3);
    shell.run("status lake").exits(2).says("holds no copy").in_one_line();
    shell.ok("sync acme/* --to lake");
    assert!(shell.rig.server.state().repo(REPO).delete_issue(1));
    shell.next_night("").exits(0);
    let (before, _) = (shell.contents(), shell.rig.traffic());

    let text = shell
        .ok("status lake")
        .prints("lake is a copy of acme/*")
        .prints("Nothing needs attention")
        .stdout;
    let line: Vec<_> =
        text.lines().find(|it| it.starts_with("issues ")).unwrap().split_whitespace().collect();
    assert_eq!(
        (&line[1..4], line[7..].join(" ")),
        (&["1", "3", "1"][..], "counted up to date".to_owned())
    );
    let status = shell.ok("status lake --json").json();
    // When the first request was sent, rounded down.
    let synced_at = fake_github::format_time(shell.rig.server.state().clock.now() - 1);
    let issues = json!({"kind": "issues", "state": "up_to_date", "repositories": 1, "rows": 3,
        "deleted": 1, "synced_at": synced_at, "evidence": "counted"});
    assert_eq!((&status["kinds"][0], status["kinds"].as_array().unwrap().len()), (&issues, 14));
    assert_eq!((shell.contents(), shell.rig.traffic().requests), (before, 0));
    let table =
        select(&shell.path("lake/_status"), ["kind", "repo", "rows", "evidence", "problem"]);
    assert!(table.contains(&["issues", REPO, "3", "counted", ""].map(String::from)), "{table:?}");
    assert!(table.contains(&["-/repos", "acme", "1", "read", ""].map(String::from)), "{table:?}");
}

#[test]
fn status_names_an_old_or_damaged_copy_and_its_remedy_mends_it() {
    let shell = Shell::with_rows(&[Kind::Issues], 3);
    let lake = "my 'lake'";
    let run = |line: &str| super::Ran::from(shell.command(line).arg(lake).output().unwrap());
    let mut first = shell.command("sync acme/app --kinds issues");
    assert!(first.args(["--to", lake]).status().unwrap().success());
    let old = run("status --max-age 36h").exits(3).prints("too old");
    shell.rig.server.state().clock = Clock::real();
    shell.follow(&old, "").exits(0);
    run("status --max-age 36h").exits(0);

    let id = shell.rig.server.state().repo(REPO).id();
    fs::write(shell.path(&format!("{lake}/issues/{id}/0000000.parquet")), "").unwrap();
    fs::remove_dir_all(shell.path(&format!("{lake}/_status"))).unwrap();
    shell.follow(&run("status").exits(3).prints("acme/app/issues has lost rows"), "").exits(0);
    run("verify --deep").exits(0);
    assert_eq!(select(&shell.path(&format!("{lake}/_status")), ["rows"]), [["3"]]);
}

#[test]
fn verify_names_what_differs_changes_nothing_and_gives_the_command_that_mends_it() {
    let shell = Shell::with_rows(&[Kind::Issues, Kind::Labels], 3);
    shell.ok("sync acme/* --to lake --kinds issues,labels,-/repos");
    shell.ok("verify lake").prints("counts agree").prints("try --deep");
    let rows = shell.rig.server.state().repo(REPO).truth(Kind::Issues);
    assert!(shell.rig.server.state().repo(REPO).delete_issue(1));
    assert!(
        shell.rig.server.state().repo(REPO).edit_issue_quietly(2, |it| it.title = "other".into())
    );
    shell.rig.server.state().repo(REPO).add(Kind::Labels);
    shell.rig.advance(HOUR);
    let before = shell.contents();

    let by_count =
        shell.run("verify lake").exits(3).prints("acme/app/issues: 1 row only in the copy");
    let found = shell.run("verify lake --deep --kinds issues --json").exits(3).json();
    let keys =
        |row: usize| json!({"count": 1, "keys": [{"id": rows[row].key.parse::<u64>().unwrap()}]});
    let [difference] = &found["differences"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!((&difference["extra"], &difference["changed"]), (&keys(0), &keys(1)));
    shell
        .run("verify lake --deep")
        .exits(3)
        .prints("acme/app/labels: 1 row only on GitHub: {\"id\":");
    shell.run("verify lake --kinds pulls").exits(2).says("does not sync pulls").in_one_line();
    assert_eq!(shell.contents(), before);

    shell.follow(&by_count, "").exits(0);
    shell.ok("verify lake");
    shell
        .follow(&shell.run("verify lake --deep").exits(3).prints("with other values"), "")
        .exits(0);
    shell.ok("verify lake --deep").prints("No difference found");
    assert_eq!(shell.count("issues"), 3);
}

#[test]
fn forget_asks_first_and_takes_the_position_with_the_rows() {
    let shell = Shell::with_rows(&[Kind::Issues, Kind::Runs], 2);
    shell.rig.server.state().create_repo("acme/site").add(Kind::Issues);
    shell.ok("sync acme/* --to lake --kinds issues,actions/runs");
    let before = shell.contents();
    shell.run("forget lake acme/app").exits(2).says("may not be able to send 2").says("add --yes");
    shell.run("forget lake acme/apps --yes").exits(2).says("holds nothing of").in_one_line();
    assert_eq!(shell.contents(), before);

    shell
        .ok("forget lake https://github.com/Acme/App --kinds issues --yes")
        .says("Removed 2 rows")
        .says("reads it again");
    assert_eq!((shell.count("issues"), shell.count("actions_runs")), (1, 2));
    shell.run("status lake").exits(3);
    shell.next_night("").exits(0);
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}

#[test]
fn a_forgotten_repository_that_is_gone_leaves_no_trace() {
    for targets in ["acme/*", "acme/app acme/site"] {
        let shell = Shell::with_rows(&[Kind::Issues], 2);
        shell.rig.server.state().create_repo("acme/site").add(Kind::Issues);
        shell.ok(&format!("sync {targets} --to lake --kinds issues"));
        let id = shell.rig.server.state().repo(REPO).id();
        assert!(shell.rig.server.state().store.delete(REPO));
        shell.next_night("").exits(3);
        shell.ok(&format!("forget lake {id} --yes")).says("may not be able to send 2");
        shell.ok("status lake");
        assert_eq!(select(&shell.path("lake/_status"), ["repo"]), [["acme/site"]]);
        shell.next_night("").exits(0);
        assert_eq!(shell.issues(), shell.truth(Kind::Issues));
    }
}
