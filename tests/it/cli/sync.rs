//! What a sync keeps, replaces and drops.

use std::fs;

use fake_github::{DAY, HOUR, Kind, TOKEN, format_time, parse_time};
use pz_github_tests::{NOW, REPO};

use super::Shell;
use super::folder::{files, select};

#[test]
fn a_start_date_in_any_spelling_is_the_same_to_every_later_sync() {
    for date in ["2025-1-5", "2025-01-31 00:00:00 UTC"] {
        let shell = Shell::with_rows(&[Kind::Issues], 2);
        // In 2020.
        shell.rig.server.state().repo(REPO).at(1_600_000_000).add(Kind::Issues);
        let mut first = shell.command("sync acme/app --to lake --kinds issues");
        first.args(["--set", &format!("start_date={date}")]);
        super::Ran::from(first.output().unwrap()).exits(0);
        shell.ok("sync --to lake --full");
        assert_eq!(shell.issues().len(), 2, "{date}");
        shell.rig.server.state().repo(REPO).add(Kind::Issues);
        shell.ok("sync --to lake");
        assert_eq!(shell.issues().len(), 3, "{date}");
    }
}

#[test]
fn the_default_kinds_hold_the_truth_and_an_idle_sync_rewrites_no_data_file() {
    let shell = Shell::with_rows(&Kind::BASIC, 3);
    shell.rig.server.state().generate_pulls("acme/site", 12);
    // These are young, so every run is sent them again.
    Kind::of_repositories().for_each(|kind| shell.rig.server.state().repo(REPO).add(kind));
    shell.ok("sync acme/* --to lake").says("up to date");

    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
    assert_eq!(shell.synced("issues_comments", ["id", "body"]), shell.truth(Kind::Comments));
    assert_eq!(shell.reviews(), shell.truth(Kind::Reviews));
    let statuses = shell.synced("deployments_statuses", ["node_id", "description"]);
    assert_eq!(statuses, shell.truth(Kind::DeploymentStatuses));
    assert_eq!(select(&shell.path("lake/repos"), ["full_name"]).len(), 2);

    let before = shell.data_files();
    shell.rig.advance(60);
    shell.ok("sync --to lake");
    shell.ok("sync --to lake --full");
    assert_eq!(shell.data_files(), before);
}

#[test]
fn a_change_rewrites_only_its_own_file() {
    let shell = Shell::new();
    for number in [1, 999, 1000, 2500] {
        shell.rig.server.state().repo(REPO).add_issue(|issue| issue.number = number);
    }
    shell.ok("sync acme/app --to lake --kinds issues");
    let before = shell.data_files();
    shell.rig.advance(1);
    shell.rig.server.state().repo(REPO).edit_issue(1000, |_| {});
    shell.ok("sync --to lake");

    let changed = shell.data_files().into_iter().filter(|(path, now)| before[path] != *now);
    let changed: Vec<_> = changed.map(|(path, _)| path.file_name().unwrap().to_owned()).collect();
    assert_eq!(changed, ["0001000.parquet"]);
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}

#[test]
fn children_replace_their_parents_old_ones_and_a_whole_kind_is_replaced_whole() {
    let shell = Shell::with_rows(&[Kind::Pulls, Kind::Commits], 2);
    let review =
        |number| (number, shell.rig.server.state().repo(REPO).add_review(number, |_| {}).unwrap());
    let reviews = [review(1), review(1), review(2)];
    assert!(shell.rig.server.state().repo(REPO).set_branch("topic", "main"));
    shell.ok("sync acme/app --to lake --kinds pulls/reviews,branches");
    assert!(shell.rig.server.state().repo(REPO).delete_branch("topic"));

    for (number, id) in reviews {
        shell.rig.advance(1);
        assert!(shell.rig.server.state().repo(REPO).delete_review(number, id));
        shell.ok("sync --to lake");
        assert_eq!(shell.reviews(), shell.truth(Kind::Reviews));
        assert_eq!(shell.synced("branches", ["name", "head_sha"]), shell.truth(Kind::Branches));
    }
    assert_eq!(files(&shell.path("lake/pulls_reviews")).len(), 1, "the schema stays for queries");
}

#[test]
fn full_drops_deleted_rows_but_not_expired_early_or_unreadable_ones() {
    let shell = Shell::with_rows(&[Kind::Issues, Kind::Runs], 2);
    shell.rig.advance(10 * DAY);
    let recent = shell.rig.server.state().repo(REPO).add_issue(|_| {});
    shell.rig.server.state().create_repo("acme/site").add_issue(|_| {});
    shell.ok("sync acme/* --to lake --kinds issues,actions/runs");
    let mut expected = shell.issues();
    {
        let mut state = shell.rig.server.state();
        assert!(state.repo(REPO).delete_issue(1) && state.repo(REPO).delete_issue(recent));
        state.repo(REPO).expire_runs(NOW + DAY);
        state.repo("acme/site").settings.disabled = true;
    }
    shell.run("sync --to lake").exits(3);
    assert_eq!(shell.issues(), expected);

    let line = format!("sync --to lake --full --set issues:start_date={}", format_time(NOW + DAY));
    shell.run(&line).exits(3).says("acme/site/issues cannot be read, and its rows are kept");
    expected.retain(|_, title| !title.starts_with(&format!("issue {recent} ")));
    assert_eq!((expected.len(), shell.issues()), (3, expected));
    assert_eq!(shell.synced("actions_runs", ["id", "name"]).len(), 2);

    shell.rig.server.state().repo("acme/site").settings.disabled = false;
    shell.ok("sync --to lake --full --set issues:start_date=");
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}

#[test]
fn full_tells_a_repository_without_issues_from_one_that_has_turned_them_off() {
    let shell = Shell::with_rows(&[Kind::Issues], 1);
    shell.rig.server.state().create_repo("acme/site").add_issue(|_| {});
    shell.ok("sync acme/* --to lake --kinds issues");
    assert!(shell.rig.server.state().repo(REPO).delete_issue(1));
    shell.rig.server.state().repo("acme/site").settings.has_issues = false;
    shell.run("sync --to lake --full");
    assert_eq!(select(&shell.path("lake/issues"), ["repo"]), [["acme/site"]]);
}

#[test]
fn a_full_sync_can_span_runs() {
    let shell = Shell::with_rows(&[], 0);
    shell.rig.server.state().generate("acme/big", &[Kind::Issues], 30);
    shell.ok("sync acme/big --to lake --kinds issues --set per_page=5");
    assert!(shell.rig.server.state().repo("acme/big").delete_issue(3));
    shell.run("sync --to lake --full --set max_requests=3").exits(3).says("behind");
    assert_eq!(shell.issues().len(), 30);
    shell.ok("sync --to lake --set max_requests=");
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}

#[test]
fn a_renamed_repository_keeps_one_set_of_rows_and_no_name_makes_a_path() {
    let shell = Shell::with_rows(&[Kind::Issues], 3);
    shell.ok("sync acme/* --to lake --kinds issues");
    let (paths, hostile) = (files(shell.home.path()), "acme/..\\..\\escaped");
    assert!(shell.rig.server.state().store.rename(REPO, hostile));
    shell.ok("sync --to lake");
    assert_eq!(select(&shell.path("lake/issues"), ["repo"]), [[hostile]; 3]);
    assert_eq!(files(shell.home.path()).len(), paths.len());
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}

#[test]
fn a_folder_keeps_its_columns_until_full() {
    let shell = Shell::with_rows(&[Kind::Issues], 1);
    shell.rig.server.state().create_repo("acme/site").add_issue(|_| {});
    shell.ok("sync acme/app acme/site --to lake --kinds issues");
    let before = shell.data_files();
    shell.ok("sync acme/app --to lake --set extra_columns=raw").says("until a sync with --full");
    assert_eq!(shell.data_files(), before);

    shell.ok("sync --to lake --full");
    let mut rows = select(&shell.path("lake/issues"), ["repo", "raw"]);
    rows.sort();
    assert!(rows[0][1].contains("\"title\""), "{rows:?}");
    assert_eq!(rows[1], ["acme/site", ""]);
}

#[test]
fn the_folder_alone_repeats_the_sync_and_holds_no_secret() {
    let shell = Shell::with_rows(&[Kind::Issues, Kind::Commits], 2).anonymous();
    let options = format!("--set token={TOKEN} --set ref=main --set forks=true");
    shell.ok(&format!("sync acme/* acme/app --to lake --kinds issues,commits {options}"));
    for file in files(&shell.path("lake")) {
        assert!(!String::from_utf8_lossy(&fs::read(file).unwrap()).contains(TOKEN));
    }
    let manifest = fs::read_to_string(shell.path("lake/pz-github.json")).unwrap();
    assert!(manifest.contains(&shell.rig.server.url()));

    shell.rig.server.state().repo(REPO).add(Kind::Issues);
    let mut again = shell.command_of(super::program());
    super::Ran::from(again.args(["sync", "--to", "lake"]).output().unwrap()).exits(0);
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}

#[test]
fn without_a_credential_the_default_kinds_that_need_one_are_skipped() {
    let shell = Shell::with_rows(&[Kind::Issues], 2).anonymous();
    shell.ok("sync acme/app --to lake").says("skipping pulls/reviews").says("to sign in");
    assert_eq!(shell.issues().len(), 2);
    shell.run("sync --to lake --kinds pulls/reviews").exits(1).says("to sign in").in_one_line();
}

#[test]
fn a_stored_folder_of_format_1_opens_and_goes_on() {
    let mut shell = Shell::new();
    shell.rig.server = fake_github::Server::with_fixture().unwrap().into();
    let stored = xtask::workspace_root().join("tests/folders/format-1");
    for file in files(&stored) {
        let copy = shell.path("lake").join(file.strip_prefix(&stored).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
    let manifest = fs::read_to_string(stored.join("pz-github.json")).unwrap();
    let manifest = manifest.replace("http://127.0.0.1:8080", &shell.rig.server.url());
    fs::write(shell.path("lake/pz-github.json"), manifest).unwrap();
    {
        let mut state = shell.rig.server.state();
        state.clock =
            fake_github::Clock::manual(parse_time("2027-01-01T00:00:00Z").unwrap() + HOUR);
        assert!(state.repo("fixture/repo").edit_issue(2, |_| {}));
    }
    let (before, ran) = (shell.data_files(), shell.ok("sync --to lake"));

    let issues = ran.stderr.lines().find(|line| line.starts_with("issues ")).unwrap();
    assert_eq!(issues.split_whitespace().nth(1), Some("1"), "only the change is read");
    assert_eq!((shell.issues().len(), shell.issues()), (27, shell.truth(Kind::Issues)));
    assert_eq!(shell.synced("actions_runs", ["id", "name"]), shell.truth(Kind::Runs));
    let of_kinds =
        shell.data_files().into_keys().filter(|it| !it.starts_with(shell.path("lake/_deletions")));
    assert!(of_kinds.eq(before.into_keys()));
    let status = shell.ok("status lake --json").json();
    assert_eq!(
        (&status["kinds"][0]["rows"], &status["kinds"][0]["evidence"]),
        (&27.into(), &().into())
    );
}
