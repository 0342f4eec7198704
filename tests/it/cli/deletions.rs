//! What GitHub no longer has, found by ordinary syncs.

use fake_github::{Config, DAY, EventType, HOUR, Kind, Transfer};
use pz_github_tests::{NOW, REPO};

use super::Shell;
use super::folder::select;

impl Shell {
    fn evidence(&self, kind: &str) -> String {
        let rows = select(&self.path("lake/_status"), ["kind", "evidence"]);
        rows.into_iter().find(|[it, _]| it == kind).unwrap()[1].clone()
    }
}

#[test]
fn a_deleted_row_is_listed_and_stays_until_full_or_goes_at_once() {
    let kinds = [
        Kind::Issues,
        Kind::Pulls,
        Kind::Discussions,
        Kind::Releases,
        Kind::Deployments,
        Kind::Stargazers,
    ];
    let counts = |shell: &Shell| kinds.map(|kind| shell.count(kind.path()));
    for removal in ["--full", "--deleted remove"] {
        let shell = Shell::with_rows(&kinds, 3);
        shell.rig.server.state().repo(REPO).settings.has_discussions = true;
        shell.ok(&format!("sync acme/* --to lake --kinds {}", kinds.map(Kind::path).join(",")));
        let id = {
            let mut state = shell.rig.server.state();
            let mut repo = state.repo(REPO);
            let [issue, pull, discussion, release, deployment, star] =
                kinds.map(|it| repo.truth(it).remove(1));
            assert!(repo.delete_issue(issue.handle) && repo.delete_issue(pull.handle));
            assert!(
                repo.delete_discussion(discussion.handle) && repo.delete_release(release.handle)
            );
            assert!(repo.delete_deployment(deployment.handle) && repo.unstar(star.handle));
            issue.key
        };
        shell.next_night("").exits(0).says("1 now in _deletions");
        let listed = [
            "deployments not_listed 1",
            "discussions not_found 1",
            "issues not_found 1",
            "pulls not_found 1",
            "releases not_found 1",
            "stargazers not_listed 1",
        ];
        assert_eq!((counts(&shell), shell.deletions()), ([3; 6], listed.map(String::from).into()));
        let entries = select(&shell.path("lake/_deletions"), ["kind", "repo", "key", "noticed_at"]);
        let entry = entries.iter().find(|[kind, ..]| kind == "issues").unwrap();
        assert_eq!(entry[1..3], [REPO.to_owned(), format!(r#"{{"id":{id}}}"#)]);
        assert!(
            entry[3].starts_with(&fake_github::format_time(NOW + DAY + 2 * HOUR)[..19]),
            "{entry:?}"
        );
        shell.ok("verify lake --deep");

        shell.next_night(removal).exits(0);
        assert_eq!((counts(&shell), shell.deletions()), ([2; 6], listed.map(String::from).into()));
        assert!(shell.rig.server.state().repo(REPO).delete_issue(1));
        shell.next_night("").exits(0);
        assert_eq!(shell.count("issues"), if removal == "--full" { 2 } else { 1 });
        shell.rig.advance(91 * DAY);
        shell.next_night("").exits(0);
        assert_eq!(shell.deletions().len(), usize::from(removal == "--full"));
    }
}

#[test]
fn one_deleted_issue_among_fifty_thousand_takes_few_requests() {
    let shell = Shell::new();
    shell.rig.server.state().generate("acme/big", &[Kind::Issues], 50_000);
    shell.ok("sync acme/big --to lake --kinds issues --deleted remove");
    shell.next_night("").exits(0);
    shell.next_night("").exits(0);
    let idle = shell.rig.traffic().requests;
    assert!(shell.rig.server.state().repo("acme/big").delete_issue(31_234));
    shell.next_night("").exits(0);
    assert_eq!(shell.rig.traffic().requests - idle, 3);
    assert_eq!(
        (shell.count("issues"), shell.deletions()),
        (49_999, vec!["issues not_found 1".into()])
    );
    assert_eq!(shell.evidence("issues"), "counted");
}

#[test]
fn children_go_with_their_parent_and_come_back_with_it() {
    let shell = Shell::new();
    shell.rig.server.state().generate_pulls("acme/site", 3);
    shell.ok("sync acme/site --to lake --deleted remove");
    let tables = [
        "pulls",
        "pulls_stats",
        "pulls_reviews",
        "pulls_comments",
        "issues_comments",
        "pulls_timeline",
    ];
    let before = tables.map(|table| shell.count(table));
    assert!(shell.rig.server.state().repo("acme/site").hide_issue(2));
    shell.next_night("").exits(0);
    assert!(tables.iter().zip(before).all(|(table, rows)| shell.count(table) < rows));
    assert!(shell.deletions().contains(&"pulls/comments parent_gone 1".to_owned()));
    shell.ok("verify lake --deep");

    assert!(shell.rig.server.state().repo("acme/site").show_issue(2));
    shell.next_night("").exits(0);
    assert_eq!((tables.map(|table| shell.count(table)), shell.deletions()), (before, vec![]));
}

#[test]
fn a_comment_is_missed_when_its_parent_moves_and_comments_are_never_counted() {
    let shell = Shell::new();
    shell.rig.server.state().generate_pulls("acme/site", 3);
    shell.ok("sync acme/site --to lake");
    assert_eq!(shell.evidence("issues/comments"), "read");
    let comment = {
        let mut state = shell.rig.server.state();
        state.clock.advance(HOUR);
        let mut repo = state.repo("acme/site");
        let [comment, on_code] =
            [Kind::Comments, Kind::ReviewComments].map(|it| repo.truth(it)[0].handle);
        assert!(repo.hide_comment(comment) && repo.delete_review_comment(on_code));
        assert!((1..=3).all(|number| repo.edit_issue(number, |_| {})));
        comment
    };
    shell.next_night("").exits(0);
    let gone = [
        "issues/comments not_found 1",
        "pulls/comments not_listed 1",
        "pulls/conversation not_listed 1",
    ];
    assert_eq!(shell.deletions(), gone);
    assert_eq!([shell.evidence("issues/comments"), shell.evidence("pulls")], ["hinted", "counted"]);

    assert!(shell.rig.server.state().repo("acme/site").show_comment(comment));
    shell.next_night("").exits(0);
    assert_eq!(shell.deletions(), gone[1..]);
}

#[test]
fn a_transferred_issue_brings_its_older_comments_and_events() {
    for moves_updated_at in [true, false] {
        let shell = Shell::with_rows(&[Kind::Issues, Kind::Comments], 2);
        shell.rig.server.state().repo(REPO).add_event(2, EventType::Labeled, |_| {});
        shell.rig.server.state().generate("acme/site", &[Kind::Issues, Kind::Comments], 300);
        shell.rig.advance(DAY);
        shell.ok(
            "sync acme/* --to lake --kinds issues,issues/comments,issues/timeline --deleted remove",
        );
        let how = Transfer { moves_updated_at, old_id_resolves: true, keeps_child_ids: true };
        shell.rig.server.state().transfer_issue(REPO, 2, "acme/site", how).unwrap();
        shell.next_night("").exits(0);
        assert_eq!(shell.issues(), shell.truth(Kind::Issues));
        assert_eq!(shell.synced("issues_comments", ["id", "body"]), shell.truth(Kind::Comments));
        assert_eq!(select(&shell.path("lake/issues_timeline"), ["repo"]), [["acme/site"]]);
        assert!(shell.deletions().contains(&"issues transferred 1".to_owned()));
    }
}

#[test]
fn commits_that_a_force_push_left_behind_are_listed() {
    for is_collected in [false, true] {
        let shell = Shell::with_rows(&[Kind::Commits], 5);
        shell.ok("sync acme/app --to lake --kinds commits --deleted remove");
        {
            let mut state = shell.rig.server.state();
            let mut repo = state.repo(REPO);
            assert!(repo.set_branch("main", &repo.log("main")[2].sha.clone()));
            repo.add(Kind::Commits);
            is_collected.then(|| repo.collect_garbage());
        }
        shell.next_night("").exits(0);
        assert_eq!(shell.synced("commits", ["sha", "message"]), shell.truth(Kind::Commits));
        assert_eq!(
            shell.deletions(),
            [if is_collected { "commits not_listed 2" } else { "commits force_push 2" }]
        );
    }
}

#[test]
fn a_count_that_is_off_for_good_is_remembered_and_still_shows_a_deletion() {
    for (error, since) in [(2, ""), (-1, ""), (0, "--since 2000-01-01")] {
        let shell = Shell::with_rows(&[Kind::Issues], 5);
        shell.rig.server.state().repo(REPO).at(86_400).add_issue(|_| {});
        shell.rig.server.state().repo(REPO).quirks.count_errors.insert("issues", error);
        shell.ok(&format!("sync acme/app --to lake --kinds issues {since}"));
        let report = shell.next_night("--json").exits(0).json();
        assert_eq!((&report["kinds"][0]["rows_read"], shell.rig.traffic().queries), (&0.into(), 1));
        assert_eq!(shell.evidence("issues"), "counted");
        shell.ok("verify lake");
        assert!(shell.rig.server.state().repo(REPO).delete_issue(3));
        shell.next_night("").exits(0);
        assert_eq!(shell.deletions(), ["issues not_found 1"]);
    }
}

#[test]
fn a_refused_field_costs_only_its_own_signal() {
    let shell = Shell::new();
    shell.rig.server.state().generate_organization("wide", 30, &[Kind::Issues, Kind::Pulls], 2);
    let user = fake_github::Caller::User(fake_github::LOGIN.into());
    shell.rig.server.state().accounts.withhold(&user, fake_github::Permission::Deployments);
    shell.run("sync wide/* --to lake --kinds issues,deployments");
    assert!(shell.rig.server.state().repo("wide/repo-29").delete_issue(1));
    shell.next_night("");
    assert_eq!(shell.deletions(), ["issues not_found 1"]);
}

#[test]
fn a_fingerprint_that_times_out_is_asked_for_in_smaller_parts() {
    let time = fake_github::ServerTime {
        repository: std::time::Duration::from_millis(500),
        ..Default::default()
    };
    let shell = Shell::serving(Config { server_time: Some(time), ..Config::default() });
    shell.rig.server.state().generate_organization("wide", 40, &[Kind::Issues], 2);
    shell.ok("sync wide/* --to lake --kinds issues,releases");
    shell.next_night("").exits(0);
    assert_eq!(shell.rig.traffic().timeouts, 1);
    assert_eq!(shell.ok("status lake --json").json()["kinds"][0]["evidence"], "counted");
}

#[test]
fn rereading_finds_silent_changes_within_its_period_and_is_spread_over_it() {
    let shell = Shell::new();
    shell.rig.server.state().generate_organization("wide", 20, &[Kind::Issues], 1);
    shell.rig.advance(HOUR);
    shell.ok("sync wide/* --to lake --kinds issues --reread 5d");
    for n in 1..=20 {
        shell
            .rig
            .server
            .state()
            .repo(&format!("wide/repo-{n}"))
            .edit_issue_quietly(1, |it| it.title = "new".into());
    }
    let changed = [(); 5].map(|()| {
        shell.next_night("--json").exits(0).json()["kinds"][0]["changed"].as_u64().unwrap()
    });
    assert!(
        changed.iter().sum::<u64>() == 20 && changed.iter().all(|rows| *rows <= 10),
        "{changed:?}"
    );
    shell.next_night("--reread off").exits(0);
    assert_eq!(shell.next_night("--json").json()["kinds"][0]["rows_read"], 0);
    shell.run("sync --to lake --reread often").exits(2).says("30d").in_one_line();
    shell.run("sync --to lake --reread wide/repo-1/pulls").exits(2).says("not among").in_one_line();
}

#[test]
fn a_repository_made_again_under_its_name_is_kept_apart_until_it_is_forgotten() {
    for target in ["acme/*", REPO] {
        let shell = Shell::with_rows(&[Kind::Issues], 2);
        shell.ok(&format!("sync {target} --to lake --kinds issues"));
        let old = shell.rig.server.state().repo(REPO).id();
        assert!(shell.rig.server.state().store.delete(REPO));
        shell.rig.server.state().create_repo(REPO).add(Kind::Issues);
        let ran =
            shell.next_night("").exits(3).says(&format!("acme/app~{old} is no longer visible"));
        let mut names = select(&shell.path("lake/issues"), ["repo"]).concat();
        names.sort();
        assert_eq!(names, [REPO.to_owned(), format!("{REPO}~{old}"), format!("{REPO}~{old}")]);
        shell.run("forget lake acme/app --yes").exits(2).says(&old.to_string()).in_one_line();

        shell.follow(&ran, if target == REPO { "--yes" } else { "" }).exits(0);
        shell.next_night("").exits(0);
        assert_eq!(shell.count("issues"), if target == REPO { 1 } else { 3 });
    }
}

#[test]
fn a_row_that_came_just_after_the_count_is_missed_when_it_goes() {
    let shell = Shell::with_rows(&[Kind::Issues], 2);
    shell.rig.server.state().set_hook(|state, request| {
        if request.path().ends_with("/issues") && state.repo(REPO).issue(3).is_none() {
            state.clock.advance(5);
            state.repo(REPO).add(Kind::Issues);
        }
        None
    });
    shell.ok("sync acme/app --to lake --kinds issues");
    shell.rig.server.state().clear_hook();
    assert!(shell.count("issues") == 3 && shell.rig.server.state().repo(REPO).delete_issue(3));
    shell.next_night("").exits(0);
    assert_eq!(shell.deletions(), ["issues not_found 1"]);
}

#[test]
fn a_transferred_issue_brings_its_comments_although_their_feed_was_ahead() {
    let shell = Shell::with_rows(&[Kind::Issues, Kind::Comments], 2);
    shell.rig.server.state().create_repo("acme/site").add_issue(|_| {});
    shell.ok("sync acme/* --to lake --kinds issues,issues/comments --deleted remove");
    shell.rig.advance(2 * HOUR);
    shell.rig.server.state().repo("acme/site").add_comment(1, |_| {});
    let number = shell.rig.server.state().repo("acme/site").add_issue(|_| {});
    shell.rig.server.state().repo("acme/site").add_comment(number, |_| {});
    shell.rig.advance(2 * HOUR);
    shell.rig.server.state().repo(REPO).add_comment(1, |_| {});
    shell.next_night("--drop-kinds issues").exits(0);

    let how = Transfer { moves_updated_at: true, old_id_resolves: true, keeps_child_ids: true };
    shell.rig.server.state().transfer_issue("acme/site", number, REPO, how).unwrap();
    shell.next_night("--add-kinds issues").exits(0);
    assert_eq!(shell.synced("issues_comments", ["id", "body"]), shell.truth(Kind::Comments));
}

#[test]
fn comments_of_an_issue_that_was_never_stored_are_missed_without_pulls() {
    let shell = Shell::with_rows(&[Kind::Issues], 2);
    (1..=2).for_each(|number| _ = shell.rig.server.state().repo(REPO).add_comment(number, |_| {}));
    shell.rig.server.state().generate_pulls("acme/site", 3);
    shell.ok("sync acme/* --to lake --kinds issues/comments");
    assert!(shell.rig.server.state().repo(REPO).delete_issue(2));
    shell.next_night("--add-kinds issues").exits(0);
    assert_eq!(shell.deletions(), ["issues/comments not_found 1"]);

    // The fingerprint, and whether that comment is back. Those of pull requests are no orphans.
    shell.next_night("").exits(0);
    assert_eq!(shell.rig.traffic().queries, 2);
}

#[test]
fn comments_of_a_discussion_that_was_never_stored_are_missed_although_the_count_is_off() {
    let shell = Shell::with_rows(&[Kind::Discussions, Kind::DiscussionComments], 2);
    shell.rig.server.state().repo(REPO).quirks.count_errors.insert("discussions", 2);
    shell.ok("sync acme/app --to lake --kinds discussions/comments");
    let comments = shell.rig.server.state().repo(REPO).truth(Kind::DiscussionComments);
    let first = comments[0].parent;
    let lost = comments.iter().filter(|it| it.parent == first).count();
    assert!(shell.rig.server.state().repo(REPO).delete_discussion(first.unwrap()));
    shell.next_night("--add-kinds discussions").exits(0);
    assert_eq!(shell.deletions(), [format!("discussions/comments parent_gone {lost}")]);
}
