use fake_github::{Cap, Config, DAY, Ending, Kind, format_time};
use serde_json::json;

use crate::client::{NOW, REPO, get, list, send, server_with, start, url, walk, walk_kind};

#[test]
fn every_list_agrees_with_the_truth_in_both_sizes() {
    let markers = ["/title", "/title", "/body", "/commit/message", "/name", "/name"];
    for slim in [false, true] {
        let server = start(Config { slim, ..Config::default() }, &Kind::BASIC, 20);
        for (kind, marker) in Kind::BASIC.into_iter().zip(markers) {
            let mut served: Vec<_> = (walk_kind(&server.url(), REPO, kind).iter())
                .filter(|row| row.get("pull_request").is_none())
                .map(|row| {
                    let key =
                        row["sha"].as_str().map_or_else(|| row["id"].to_string(), String::from);
                    (key, row.pointer(marker).unwrap().as_str().unwrap().to_owned())
                })
                .collect();
            let truth = server.state().repo(REPO).truth(kind);
            let mut truth: Vec<_> = truth.into_iter().map(|row| (row.key, row.marker)).collect();
            served.sort();
            truth.sort();
            assert_eq!((served.len(), served), (20, truth), "{kind:?}");
        }
    }
}

#[test]
fn pages_are_clamped_and_linked_by_repository_id() {
    let server = server_with(&[Kind::Pulls], 150);
    assert_eq!(list(&server, "pulls").rows().len(), 30);
    let first = list(&server, "pulls?per_page=500&unknown=1");
    assert_eq!(first.rows().len(), 100);
    let id = server.state().repo(REPO).id();
    let second = format!("{}/repositories/{id}/pulls?per_page=500&unknown=1&page=2", server.url());
    assert_eq!(
        (first.link("next"), first.link("last")),
        (Some(second.clone()), Some(second.clone()))
    );
    assert_eq!(get(&second).link("next"), None);
    assert_eq!(list(&server, "pulls?page=99").json(), json!([]));
    assert_eq!(list(&server, "pulls/").status, 404);
}

#[test]
fn defaults_are_githubs() {
    let server = server_with(&[Kind::Pulls], 3);
    server.state().repo(REPO).at(NOW + 1).edit_issue(1, |_| {});
    server.state().repo(REPO).at(NOW + 2).merge_pull(2);
    assert_eq!(list(&server, "pulls").column("number"), json!([3, 1]));
    let by_update = list(&server, "pulls?state=all&sort=updated&since=2030-01-01T00:00:00Z");
    assert_eq!(by_update.column("number"), json!([3, 1, 2]));
    let as_issues = list(&server, "issues?state=all&sort=updated");
    assert_eq!(as_issues.column("number"), json!([2, 1, 3]));
    assert_ne!(as_issues.rows()[0]["id"], by_update.rows()[2]["id"]);
    let since = format!("issues?state=all&since={}", format_time(NOW + 1));
    assert_eq!(list(&server, &since).column("number"), json!([2, 1]));
}

#[test]
fn an_update_between_pages_shifts_an_offset_but_not_a_cursor() {
    for (config, second_page) in [(Config::default(), [3, 4]), (Config::enterprise(), [4, 5])] {
        let by_cursor = config.issue_cursors;
        let server = start(config, &[Kind::Issues], 5);
        let first = list(&server, "issues?sort=updated&direction=asc&per_page=2");
        assert_eq!(first.link("last").is_none(), by_cursor);
        server.state().repo(REPO).at(NOW + 1).edit_issue(1, |_| {});
        assert_eq!(get(&first.link("next").unwrap()).column("number"), json!(second_page));
    }
}

#[test]
fn deep_issue_pages_need_a_cursor() {
    let server = server_with(&[Kind::Issues], 10);
    server.state().config.caps.issues_without_cursor = 4;
    assert!(
        list(&server, "issues?per_page=2&page=3").message().contains("cursor based pagination")
    );
    assert_eq!(walk(&url(&server, "issues?per_page=2")).len(), 10);
    assert_eq!(list(&server, "issues?after=nonsense").status, 422);
}

#[test]
fn a_cap_ends_in_each_of_its_ways() {
    let server = server_with(&[Kind::Comments], 10);
    for (ending, has_next, beyond) in [
        (Ending::Silent, false, 200),
        (Ending::SilentThenRefused, false, 422),
        (Ending::Refused, true, 422),
    ] {
        server.state().config.caps.comments = Cap { rows: 5, ending };
        let last = get(&list(&server, "issues/comments?per_page=2").link("last").unwrap());
        assert_eq!((last.rows().len(), last.link("next").is_some()), (1, has_next));
        assert_eq!(list(&server, "issues/comments?per_page=2&page=4").status, beyond);
    }
}

#[test]
fn a_late_change_shows_the_older_version_until_it_is_due() {
    let server = server_with(&[Kind::Issues], 2);
    {
        let mut state = server.state();
        let mut repo = state.repo(REPO);
        repo.listed_after(5).add(Kind::Issues);
        repo.listed_after(5).edit_issue(1, |_| {});
        repo.listed_after(5).edit_issue(2, |_| {});
        repo.edit_issue(2, |_| {});
        state.clock.advance(4);
    }
    assert_eq!(list(&server, "issues").column("title"), json!(["issue 2 v3", "issue 1 v1"]));
    server.state().clock.advance(1);
    assert_eq!(
        list(&server, "issues").column("title"),
        json!(["issue 3 v1", "issue 2 v3", "issue 1 v2"])
    );
}

#[test]
fn only_some_changes_move_an_issues_timestamp() {
    let server = server_with(&[Kind::Issues], 1);
    let updated = |seconds| json!([format_time(NOW + seconds)]);
    let comment = server.state().repo(REPO).at(NOW + 1).add_comment(1, |_| {});
    server.state().repo(REPO).at(NOW + 2).edit_comment(comment, |_| {});
    server.state().repo(REPO).at(NOW + 3).edit_issue_quietly(1, |issue| issue.reactions += 1);
    assert_eq!(list(&server, "issues").column("updated_at"), updated(1));
    assert_eq!(list(&server, "issues/comments").column("updated_at"), updated(2));
    server.state().repo(REPO).at(NOW + 4).delete_comment(comment);
    assert_eq!(list(&server, "issues").column("updated_at"), updated(4));
}

#[test]
fn releases_are_shuffled_by_seed_and_drafts_need_a_token() {
    let server = server_with(&[Kind::Releases], 20);
    server.state().repo(REPO).add_release(|release| release.published_at = None);
    let order = list(&server, "releases").column("id");
    assert_eq!(list(&server, "releases").column("id"), order);
    server.state().config.seed = 1;
    assert_ne!(list(&server, "releases").column("id"), order);
    assert_eq!(list(&server, "releases").rows().len(), 21);
    assert_eq!(send(&url(&server, "releases"), &[]).rows().len(), 20);
}

#[test]
fn runs_are_filtered_by_creation_in_every_form() {
    let server = server_with(&[], 0);
    (0..4).for_each(|day| server.state().repo(REPO).at(NOW + day * DAY + 5).add(Kind::Runs));
    for (created, numbers) in [
        ("%3E%3D2026-01-03T00:00:05Z", json!([4, 3])),
        ("%3E2026-01-03T00:00:05Z", json!([4])),
        ("%3C%3D2026-01-02T00:00:05Z", json!([2, 1])),
        ("%3C2026-01-02T00:00:05Z", json!([1])),
        ("2026-01-02T00:00:05Z..2026-01-03T00:00:05Z", json!([3, 2])),
        ("2026-01-02", json!([2])),
    ] {
        assert_eq!(
            list(&server, &format!("actions/runs?created={created}")).column("run_number"),
            numbers
        );
    }
    server.state().repo(REPO).expire_runs(NOW + DAY);
    server.state().config.caps.total_count = 2;
    let page = list(&server, "actions/runs");
    assert_eq!((page.rows().len(), &page.json()["total_count"]), (3, &json!(2)));
}

#[test]
fn a_rerun_keeps_its_place_and_reaches_the_filtered_list_late() {
    let server = server_with(&[Kind::Runs], 2);
    {
        let mut state = server.state();
        state.clock.advance(29 * DAY);
        let mut repo = state.repo(REPO);
        repo.run_index_lag = 60;
        repo.rerun(repo.truth(Kind::Runs)[0].handle);
    }
    let attempts = |query| list(&server, query).column("run_attempt");
    assert_eq!(attempts("actions/runs"), json!([1, 2]));
    assert_eq!(attempts("actions/runs?branch=main"), json!([1, 1]));
    server.state().clock.advance(60);
    assert_eq!(attempts("actions/runs?branch=main"), json!([1, 2]));
}

#[test]
fn repositories_are_renamed_hidden_and_recreated() {
    let server = server_with(&[Kind::Issues], 1);
    let id = get(&format!("{}/repos/ACME/App", server.url())).json()["id"].clone();
    server.state().store.rename(REPO, "acme/renamed");
    server.state().repo("acme/renamed").private = true;
    let moved = list(&server, "issues?state=all");
    let target = format!("{}/repositories/{id}/issues?state=all", server.url());
    assert_eq!((moved.status, moved.header("location")), (301, Some(target.as_str())));
    assert_eq!((get(&target).rows().len(), send(&target, &[]).status), (1, 404));
    server.state().create_repo("acme/renamed");
    assert_eq!(get(&target).status, 404);
}
