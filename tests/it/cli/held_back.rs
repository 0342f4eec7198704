//! Rows that only seem to be gone, and the remedies that a sync gives for what it cannot read.

use fake_github::{Breakage, Caller, EventType, Kind, LOGIN, Permission, Symptom, TOKEN, node_id};
use pz_github_tests::REPO;

use super::Shell;

const ALL_SCOPES: [&str; 3] = ["repo", "read:org", "read:project"];

#[test]
fn a_list_that_comes_back_empty_removes_nothing() {
    for kind in [Kind::Issues, Kind::Releases, Kind::Deployments, Kind::Labels, Kind::Comments] {
        let (shell, table) = (Shell::with_rows(&[kind], 50), kind.path().replace('/', "_"));
        shell.ok(&format!("sync acme/app --to lake --kinds {} --deleted remove", kind.path()));
        shell.rig.server.state().repo(REPO).quirks.empty_lists.insert(kind.path());
        shell.next_night("--full").exits(3).says("keeps 50 rows that GitHub");
        let ran = shell.next_night("").exits(3).says("a removal is held back");
        shell.run("status lake").exits(3).prints("keeps 50 rows");
        assert_eq!((shell.count(&table), shell.deletions()), (50, vec![]));

        shell.rig.server.state().repo(REPO).quirks.empty_lists.clear();
        shell.follow(&ran, "").exits(0);
        assert_eq!((shell.count(&table), shell.deletions()), (50, vec![]));
    }
}

#[test]
fn a_large_removal_needs_ids_or_a_second_reading_or_the_flag() {
    for flag in ["", "--allow-mass-delete"] {
        let shell = Shell::with_rows(&[Kind::Commits, Kind::Tags, Kind::Issues], 100);
        shell.ok("sync acme/app --to lake --kinds tags,issues --deleted remove");
        let delete = |range: std::ops::Range<usize>| {
            let mut state = shell.rig.server.state();
            let mut repo = state.repo(REPO);
            assert!(
                repo.truth(Kind::Tags)[range.clone()].iter().all(|it| repo.delete_tag(&it.key))
            );
            assert!(repo.truth(Kind::Issues)[range].iter().all(|it| repo.delete_issue(it.handle)));
        };
        delete(0..20);
        shell.next_night("").exits(0);
        delete(0..21);
        let ran = shell.next_night(flag);
        if flag.is_empty() {
            let ran = ran.exits(3).says("acme/app/tags keeps 21 rows");
            assert_eq!((shell.count("tags"), shell.count("issues")), (80, 59));
            shell.follow(&ran, "").exits(0);
        }
        assert_eq!((shell.count("tags"), shell.count("issues")), (59, 59));
    }
}

fn with_a_private_repository() -> Shell {
    let shell = Shell::with_rows(&[Kind::Issues], 2);
    let mut state = shell.rig.server.state();
    state.accounts.set_scopes(TOKEN, &ALL_SCOPES);
    state.create_repo("acme/secret").private = true;
    state.repo(REPO).add_event(1, EventType::ProjectV2ItemStatusChanged, |_| {});
    drop(state);
    shell.ok("sync acme/* --to lake --deleted remove");
    assert_eq!((shell.count("repos"), shell.count("issues_timeline")), (2, 1));
    shell
}

#[test]
fn nights_without_the_token_fail_and_remove_nothing() {
    let mut shell = with_a_private_repository().anonymous();
    for arguments in ["", "--full"] {
        shell.next_night(arguments).exits(1).says("were synced before, and need a credential");
        shell.run("status lake").exits(3).prints("sign in again");
        assert_eq!((shell.count("repos"), shell.count("issues_timeline")), (2, 1));
    }
    shell.token = TOKEN;
    shell.next_night("").exits(0);
    assert_eq!(shell.deletions(), [""; 0]);
}

#[test]
fn a_weaker_token_removes_nothing_until_it_is_accepted_and_what_it_missed_comes_later() {
    for is_meant in [false, true] {
        let shell = with_a_private_repository();
        shell.rig.server.state().accounts.set_scopes(TOKEN, &["read:org"]);
        shell.rig.server.state().repo(REPO).add_event(
            2,
            EventType::ProjectV2ItemStatusChanged,
            |_| {},
        );
        shell.rig.server.state().repo(REPO).edit_issue(1, |_| {});
        shell.next_night("").exits(3);
        let ran = shell.next_night("--full").exits(3).says("the credential is weaker than before");
        assert_eq!((shell.count("repos"), shell.count("issues_timeline")), (2, 1));
        if is_meant {
            shell.next_night("--allow-mass-delete").exits(0);
            shell.next_night("").exits(0);
        } else {
            shell.rig.server.state().accounts.set_scopes(TOKEN, &ALL_SCOPES);
            shell.follow(&ran, "").exits(0);
        }
        assert_eq!(
            (shell.count("repos"), shell.count("issues_timeline")),
            if is_meant { (1, 1) } else { (2, 2) }
        );
    }
}

#[test]
fn a_repository_that_one_night_is_not_listed_stays_in_repos() {
    let (shell, user) = (with_a_private_repository(), Caller::User(LOGIN.into()));
    shell.rig.server.state().accounts.select_repos(&user, &[REPO]);
    shell.next_night("").exits(3);
    shell.rig.server.state().accounts.select_all_repos(&user);
    shell.next_night("").exits(0);
    assert_eq!((shell.count("repos"), shell.deletions()), (2, vec![]));
}

#[test]
fn nothing_is_confirmed_in_the_run_in_which_the_account_changes() {
    let mut shell = Shell::with_rows(&[Kind::Issues], 3);
    shell.ok("sync acme/app --to lake --kinds issues --deleted remove");
    shell.rig.server.state().accounts.add_token("other-token", "other");
    shell.token = "other-token";
    assert!(shell.rig.server.state().repo(REPO).delete_issue(2));
    let ran = shell.next_night("").exits(3).says("the credential has just changed");
    assert_eq!(shell.count("issues"), 3);
    shell.follow(&ran, "").exits(0);
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}

#[test]
fn an_app_that_loses_a_permission_is_a_weaker_credential() {
    let (shell, key) = (
        Shell::with_rows(&[Kind::Issues], 3).anonymous(),
        fake_github::AppKey::generate().unwrap(),
    );
    std::fs::write(shell.path("key.pem"), &key.pkcs1_pem).unwrap();
    shell.rig.server.state().accounts.add_app(7, &key.public_der);
    shell.rig.server.state().accounts.install_app(7, 70, "acme");
    shell
        .ok("sync acme/app --to lake --kinds issues --set app_id=7 --set private_key_file=key.pem");
    assert!(shell.rig.server.state().repo(REPO).delete_issue(1));
    shell.next_night("").exits(0);
    shell.rig.server.state().accounts.withhold(&Caller::Installation(70), Permission::Deployments);
    assert!(shell.rig.server.state().repo(REPO).delete_issue(2));
    shell.next_night("").exits(3).says("weaker");
    assert_eq!(shell.deletions(), ["issues not_found 1"]);
}

#[test]
fn a_refused_repository_is_named_from_the_first_sync_on() {
    let shell = Shell::with_rows(&[Kind::Issues], 1);
    shell.rig.server.state().create_repo("acme/site").add(Kind::Issues);
    let refuse =
        |is_refused| shell.rig.server.state().repo("acme/site").settings.disabled = is_refused;
    for status in [0, 3] {
        refuse(true);
        let ran = shell.run("sync acme/* --to lake --kinds issues --full").exits(status);
        let ran = ran.says("warning: acme/site/issues cannot be read");
        refuse(false);
        shell.follow(&ran, "").exits(0);
        assert_eq!(shell.issues(), shell.truth(Kind::Issues));
    }
}

#[test]
fn a_repository_that_is_gone_can_be_deselected_and_keeps_its_rows() {
    for targets in ["acme/* --set exclude_repos=old", "acme/app acme/site"] {
        let shell = Shell::with_rows(&[Kind::Issues], 1);
        ["acme/site", "acme/old"]
            .into_iter()
            .for_each(|it| shell.rig.server.state().create_repo(it).add(Kind::Issues));
        shell.ok(&format!("sync {targets} --to lake --kinds issues"));
        assert!(shell.rig.server.state().store.delete("acme/site"));
        shell.next_night("").exits(3);
        shell.follow(&shell.run("status lake").exits(3), "").exits(0);
        shell.ok("status lake");
        assert_eq!(shell.count("issues"), 2);
    }
}

#[test]
fn an_unreadable_item_and_a_sync_that_is_behind_are_mended_by_their_remedy() {
    let shell = Shell::with_rows(&[], 0);
    shell.rig.server.state().generate_pulls("acme/site", 12);
    let id = shell.rig.server.state().repo("acme/site").truth(Kind::Pulls)[1].key.parse().unwrap();
    let breakage = Breakage { field: Some("reviews"), symptom: Symptom::Error };
    shell.rig.server.state().broken.insert(node_id("PR", id), breakage);
    let ran =
        shell.run("sync acme/site --to lake --kinds pulls/reviews").exits(3).says("To look again");
    shell.rig.server.state().broken.clear();
    shell.follow(&ran, "").exits(0);
    assert_eq!(shell.reviews(), shell.truth(Kind::Reviews));

    let ran = shell
        .run("sync --to lake --full --set per_page=7 --set max_requests=1")
        .exits(3)
        .says("To go on");
    shell.follow(&ran, "--set max_requests=").exits(0);
}

#[test]
fn rows_that_github_still_counts_go_with_the_flag_that_the_message_names() {
    let shell = Shell::with_rows(&[Kind::Deployments], 2);
    shell.ok("sync acme/app --to lake --kinds deployments --deleted remove");
    {
        let mut state = shell.rig.server.state();
        let mut repo = state.repo(REPO);
        assert!(repo.truth(Kind::Deployments).iter().all(|it| repo.delete_deployment(it.handle)));
        repo.quirks.count_errors.insert("deployments", 2);
    }
    shell.next_night("--full").exits(3);
    let ran = shell.next_night("").exits(3).says("add --allow-mass-delete");
    assert_eq!(shell.count("deployments"), 2);
    shell.follow(&ran, "--allow-mass-delete").exits(0);
    assert_eq!(shell.count("deployments"), 0);
}
