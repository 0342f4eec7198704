//! The counts and times by which a client learns that a repository has changed.

use fake_github::{Caller, Kind, Permission, RefChanges, RepoMut, Server, format_time, node_id};
use serde_json::{Value, json};

use crate::client::*;

pub(crate) const FINGERPRINT: &str = r#"... on Repository {
    id pushedAt isArchived archivedAt stargazerCount forkCount hasIssuesEnabled hasDiscussionsEnabled
    defaultBranchRef { name target { oid } }
    issues(first: 1, orderBy: { field: UPDATED_AT, direction: DESC }) { totalCount nodes { updatedAt } }
    pullRequests(first: 1, orderBy: { field: UPDATED_AT, direction: DESC }) { totalCount nodes { updatedAt } }
    discussions(first: 1, orderBy: { field: UPDATED_AT, direction: DESC }) { totalCount nodes { updatedAt } }
    milestones(first: 1, orderBy: { field: UPDATED_AT, direction: DESC }) { totalCount nodes { updatedAt } }
    releases(first: 5, orderBy: { field: CREATED_AT, direction: DESC }) { totalCount nodes { databaseId updatedAt } }
    deployments(first: 5, orderBy: { field: CREATED_AT, direction: DESC }) {
        totalCount nodes { databaseId updatedAt state latestStatus { id } } }
    branches: refs(refPrefix: "refs/heads/") { totalCount }
    tags: refs(refPrefix: "refs/tags/") { totalCount }
    labels { totalCount }
    commitComments { totalCount } }"#;

fn repo_id(server: &Server, name: &str) -> String {
    node_id("R", server.state().repo(name).id())
}

fn select(server: &Server, selection: &str) -> Value {
    query(server, &on_repo(selection)).data()["repository"].take()
}

#[test]
fn each_change_shows_in_its_part_of_the_fingerprint() {
    let server = server_with(&Kind::BASIC, 2);
    let (milestone, deployment) = {
        let mut state = server.state();
        let mut repo = state.repo(REPO);
        repo.add_discussion(|_| {});
        (["first", "second"].map(|it| repo.add_milestone(it))[0], repo.add_deployment(|_| {}))
    };
    let id = repo_id(&server, REPO);
    let take = || nodes(&server, json!([id]), FINGERPRINT).data()["nodes"][0].take();
    assert_eq!(take(), select(&server, FINGERPRINT));
    assert_eq!(take()["deployments"]["nodes"][0]["state"], "PENDING");

    let later = || json!(format_time(NOW + 5));
    let check = |pointer, expected: Value, change: &dyn Fn(&mut RepoMut)| {
        assert_ne!(take().pointer(pointer), Some(&expected), "{pointer}");
        change(&mut server.state().repo(REPO).at(NOW + 5));
        assert_eq!(take().pointer(pointer), Some(&expected), "{pointer}");
    };
    check("/issues/nodes/0/updatedAt", later(), &|it| _ = it.edit_issue(1, |_| {}));
    check("/pullRequests/nodes/0/updatedAt", later(), &|it| _ = it.edit_issue(3, |_| {}));
    check("/discussions/nodes/0/updatedAt", later(), &|it| _ = it.close_discussion(5));
    check("/milestones/nodes/0/updatedAt", later(), &|it| _ = it.edit_milestone(milestone, |_| {}));
    check("/releases/nodes/0/updatedAt", later(), &|it| it.add(Kind::Assets));
    check("/deployments/nodes/0/state", json!("ACTIVE"), &|it| {
        _ = it.add_deployment_status(deployment, |_| {})
    });
    check("/pushedAt", later(), &|it| it.add(Kind::Commits));
    check("/tags/totalCount", json!(1), &|it| _ = it.set_tag("v1", "main"));
    check("/labels/totalCount", json!(1), &|it| _ = it.add_label("bug"));
    check("/commitComments/totalCount", json!(2), &|it| {
        (0..2).for_each(|_| it.add(Kind::CommitComments))
    });
    check("/archivedAt", later(), &|it| it.set_archived(true));
}

#[test]
fn small_lists_agree_with_rest() {
    let server = server_with(&[], 0);
    {
        let mut state = server.state();
        let mut repo = state.repo(REPO);
        for kind in [Kind::Assets, Kind::Collaborators, Kind::Environments] {
            repo.add(kind);
        }
        let label = repo.add_label("bug");
        repo.at(NOW + 1).edit_label(label, |it| it.color = "ff0000");
        repo.add_milestone("first");
        repo.inventory.languages = [("C".into(), 7), ("Rust".into(), 5_000_000_000)].into();
    }
    let data = select(&server, "labels(first: 9) { nodes { id name color description updatedAt } }
        milestones(first: 9) { nodes { id title state openIssueCount } }
        languages(first: 9, orderBy: { field: SIZE, direction: DESC }) { edges { size node { name } } }
        collaborators(first: 9) { totalCount edges { permission node { login } } }
        environments { totalCount }
        releases(first: 9) { nodes { releaseAssets(first: 9) { totalCount nodes { id updatedAt downloadCount } } } }");
    let first = |path| list(&server, path).rows().remove(0);
    let (label, asset) = (first("labels"), &first("releases")["assets"][0]);
    assert_eq!(
        data["labels"]["nodes"],
        json!([{ "id": label["node_id"], "name": "bug", "color": label["color"],
        "description": label["description"], "updatedAt": format_time(NOW + 1) }])
    );
    assert_eq!(
        data["milestones"]["nodes"],
        json!([{ "id": first("milestones")["node_id"], "title": "first",
        "state": "OPEN", "openIssueCount": 0 }])
    );
    assert_eq!(each(&data["languages"]["edges"], "/size"), json!([5_000_000_000_u64, 7]));
    assert_eq!(
        data["collaborators"]["edges"],
        json!([{ "permission": "WRITE",
        "node": { "login": first("collaborators")["login"] } }])
    );
    assert_eq!(data["environments"]["totalCount"], 1);
    assert_eq!(
        data["releases"]["nodes"][0]["releaseAssets"]["nodes"],
        json!([{ "id": asset["node_id"],
        "updatedAt": asset["updated_at"], "downloadCount": asset["download_count"] }])
    );
}

#[test]
fn a_reply_joins_a_thread_and_an_edited_comment_comes_first() {
    let server = server_with(&[Kind::Issues, Kind::Pulls], 1);
    {
        let mut state = server.state();
        let mut repo = state.repo(REPO);
        let [root, _] = [(); 2].map(|()| repo.add_review_comment(2, |_| {}));
        repo.add_review_comment(2, |it| it.in_reply_to_id = root);
        let [first, _] = [(); 2].map(|()| repo.add_comment(1, |_| {}));
        repo.at(NOW + 1).edit_comment(first, |_| {});
    }
    let data = select(&server, "pullRequest(number: 2) { reviewThreads { totalCount } } issue(number: 1) {
        comments(first: 1, orderBy: { field: UPDATED_AT, direction: DESC }) { totalCount nodes { updatedAt } } }");
    assert_eq!(data["pullRequest"]["reviewThreads"]["totalCount"], 2);
    assert_eq!(
        data["issue"]["comments"],
        json!({ "totalCount": 2, "nodes": [{ "updatedAt": format_time(NOW + 1) }] })
    );
}

#[test]
fn a_switch_keeps_pushed_at_from_following_refs() {
    for (ignored, expected) in [
        (RefChanges::None, [1, 2, 3]),
        (RefChanges::TagsAndDeletions, [1, 1, 1]),
        (RefChanges::All, [0, 0, 0]),
    ] {
        let server = server_with(&[Kind::Commits], 1);
        server.state().repo(REPO).quirks.pushed_at_ignores = ignored;
        let changes: [fn(&mut RepoMut) -> bool; 3] = [
            |it| it.set_branch("x", "main"),
            |it| it.set_tag("v1", "x"),
            |it| it.delete_branch("x"),
        ];
        for ((second, change), expected) in (1..).zip(changes).zip(expected) {
            assert!(change(&mut server.state().repo(REPO).at(NOW + second)));
            let in_rest = at(&server, "/repos/acme/app").json()["pushed_at"].take();
            assert_eq!(in_rest, format_time(NOW + expected));
            assert_eq!(select(&server, "pushedAt")["pushedAt"], in_rest);
        }
    }
}

#[test]
fn a_forbidden_field_nulls_its_repository_unless_it_may_be_null() {
    let server = server_with(&[], 0);
    let ids = json!([repo_id(&server, REPO)]);
    server.state().repo(REPO).settings.is_read_only = true;
    let response =
        nodes(&server, ids.clone(), "... on Repository { name collaborators { totalCount } }");
    assert_eq!(response.json()["data"]["nodes"], json!([{ "name": "app", "collaborators": null }]));

    server.state().accounts.withhold(&Caller::fixture_user(), Permission::Issues);
    let response = nodes(&server, ids, FINGERPRINT);
    assert_eq!(response.json()["data"], json!({ "nodes": [null] }));
    let error = response.error();
    assert_eq!(
        (&error["type"], &error["path"]),
        (&json!("FORBIDDEN"), &json!(["nodes", 0, "issues"]))
    );
    assert_eq!(
        list(&server, "issues").header("x-accepted-github-permissions"),
        Some("issues=read")
    );
}

#[test]
fn one_query_takes_many_repositories_by_alias() {
    let server = server_with(&[], 0);
    server.state().generate_organization("wide", 99, &[Kind::Issues], 2);
    let alias = |i| format!(r#"r{i}: repository(owner: "wide", name: "repo-{i}") {{ ...counts }}"#);
    let aliases: String = (1..=100).map(alias).collect();
    let response = query(
        &server,
        &format!("{{ {aliases} }} fragment counts on Repository {{ issues {{ totalCount }} }}"),
    );
    let data = response.json()["data"].take();
    assert!((1..100).all(|i| data[format!("r{i}")]["issues"]["totalCount"] == 2));
    assert_eq!(response.error()["path"], json!(["r100"]));
}

#[test]
fn a_count_can_be_off_by_rows_that_are_old_and_closed() {
    let server = server_with(&[Kind::Releases], 3);
    server.state().repo(REPO).at(NOW + 9).add(Kind::Issues);
    server.state().repo(REPO).quirks.count_errors = [("issues", 2), ("releases", -1)].into();
    let since = |time| format!(r#"issues(filterBy: {{ since: "{}" }})"#, format_time(time));
    let lists =
        ["releases", "pullRequests", "issues", &since(0), &since(NOW + 1), "issues(states: OPEN)"];
    assert_eq!(lists.map(|it| count(&server, it)), [2, 0, 3, 3, 1, 1]);
}

#[test]
fn workflows_of_any_repositories_lead_to_their_runs() {
    let server = server_with(&[Kind::Runs], 2);
    let newest = {
        let mut state = server.state();
        state.create_repo("acme/site").add(Kind::Runs);
        let mut repo = state.repo(REPO);
        repo.add_workflow("release.yml", "Release");
        let newest = repo.truth(Kind::Runs)[1].handle;
        repo.at(NOW + 1).rerun(newest);
        newest
    };
    let ids = [REPO, "acme/site"].map(|name| {
        each(
            &at(&server, &format!("/repos/{name}/actions/workflows")).json()["workflows"],
            "/node_id",
        )
    });
    let selection = "... on Workflow { state updatedAt runs(first: 1, orderBy: { field: CREATED_AT, direction: DESC }) {
        totalCount nodes { databaseId updatedAt runAttempt } } }";
    let data = nodes(&server, json!([ids[0][0], ids[0][1], ids[1][0]]), selection).data();
    assert_eq!(each(&data["nodes"], "/runs/totalCount"), json!([2, 0, 1]));
    assert_eq!(data["nodes"][0]["state"], "ACTIVE");
    assert_eq!(
        data["nodes"][0]["runs"]["nodes"],
        json!([{ "databaseId": newest, "updatedAt": format_time(NOW + 1), "runAttempt": 2 }])
    );
}
